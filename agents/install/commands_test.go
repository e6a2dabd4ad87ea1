package install

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

func TestEveryPromptSuitsEveryChat(t *testing.T) {
	// What the chats would run, attach or replace, were it in a command.
	expanded := regexp.MustCompile("!`|[!@]\\{|\\$[0-9]|(^|\\s)@\\w|'''|<no value>")
	for _, tool := range tools {
		for _, name := range []string{"init", "grill", "engineer", "compass", "baton", "harvest", "guard"} {
			if tool.files()[fill(tool.commands, name)] == "" {
				t.Errorf("%s has no %s", tool.Name, name)
			}
		}
		if has := slices.Contains(tool.Invocations(), fill(tool.invocation, "engineer-agents")); has != (tool.Name == "claude") {
			t.Errorf("%s has engineer-agents: %t", tool.Name, has)
		}
		for _, p := range tool.commandPrompts() {
			body := tool.render(p)
			if found := expanded.FindString(body); found != "" || !strings.Contains(body, tool.arguments) {
				t.Errorf("%s for %s holds %q, or ignores its arguments", p.name, tool.Name, found)
			}
			if slices.ContainsFunc(p.Runs, func(c string) bool { return slices.Contains([]string{"approve", "reject", "waive", "guard"}, c) }) {
				t.Errorf("%s would run a person's command without asking: %v", p.name, p.Runs)
			}
		}
		for path, content := range tool.files() {
			if header, _, isMarkdown := strings.Cut(stamp(content), "\n---\n"); isMarkdown {
				var fields struct{ Description string }
				if err := yaml.Unmarshal([]byte(header), &fields); err != nil || fields.Description == "" {
					t.Errorf("%s has no description: %v", path, err)
				}
			}
		}
	}
}

func TestUpgradeReplacesOnlyUneditedFiles(t *testing.T) {
	root, did := scratch(t), actions(t)
	const loop = ".claude/commands/loop/"
	did(Install(root, tools, false))
	// loopAI's own text is not in this repository; make e2e upgrades a folder that the real one installed.
	const loopAIs = "a stand-in for a command of loopAI's\n"
	sums := loopAISums
	t.Cleanup(func() { loopAISums = sums })
	loopAISums += text.Checksum(loopAIs) + "\n"

	edited := get(t, root+"/"+loop+"guard.md") + "Also block rm.\n"
	want := map[string]Action{}
	for _, file := range []struct {
		path, content string
		want          Action
	}{
		{loop + "init.md", stamp("---\ndescription: old\n---\nAn earlier release.\n"), Updated},
		{loop + "retired.md", stamp("An earlier release.\n"), Removed},
		{loop + "grill.md", "\ufeff" + strings.ReplaceAll(get(t, root+"/"+loop+"grill.md"), "\n", "\r\n"), Unchanged},
		{loop + "guard.md", edited, Kept},
		{loop + "compass.md", loopAIs, Updated},
		{loop + "baton.md", loopAIs + "and an edit\n", Kept},
		{loop + "mine.md", "My own command.\n", ""},
		{".cursor/commands/loop-init.md", loopAIs, Removed},
		{".cursor/commands/loop-grill.md", loopAIs + "and an edit\n", Kept},
	} {
		put(t, root+"/"+file.path, file.content)
		want[file.path] = file.want
	}
	got := did(Install(root, tools, false))
	for path := range want {
		if got[path] != want[path] {
			t.Errorf("%s: %q, want %q", path, got[path], want[path])
		}
	}
	after := tree(t, root)
	did(Install(root, tools, false))
	wantTree(t, root, after)

	put(t, root+"/"+loop+"guard.md.bak", "an older backup")
	did(Install(root, tools, true))
	if get(t, root+"/"+loop+"guard.md.2.bak") != edited || get(t, root+"/"+loop+"guard.md.bak") != "an older backup" ||
		authorOf(get(t, root+"/"+loop+"guard.md")) != byLoopgate {
		t.Error("force lost an edit, or did not replace it")
	}
}

func TestUninstallLeavesTheProjectAsItWas(t *testing.T) {
	root, did := scratch(t), actions(t)
	put(t, root+"/.claude/commands/loop/mine.md", "My own command.\n")
	put(t, root+"/dotfiles/gemini.json", "{\n\t// mine\n\t\"theme\": \"dark\"\n}\n")
	check(t, os.Chmod(root+"/dotfiles/gemini.json", 0o600), os.Mkdir(root+"/.gemini", 0o755), os.Symlink("../dotfiles/gemini.json", root+"/.gemini/settings.json"),
		os.Mkdir(root+"/shared", 0o755), os.Symlink("shared", root+"/.agents"))
	before := tree(t, root)
	did(Install(root, tools, false))
	if !strings.Contains(get(t, root+"/dotfiles/gemini.json"), "loopgate hook --chat") {
		t.Error("the hook is not in the linked file")
	}
	did(Uninstall(root, tools))
	wantTree(t, root, before)
}

func TestOneBrokenFileChangesNothing(t *testing.T) {
	root := scratch(t)
	put(t, root+"/.codex/hooks.json", "{\n\"hooks\": []\n}")
	before := tree(t, root)
	if _, err := Install(root, tools, false); err == nil || !strings.Contains(err.Error(), `.codex/hooks.json: line 2: "hooks" must be an object`) {
		t.Errorf("got %v", err)
	}
	wantTree(t, root, before)
}

func TestAudit(t *testing.T) {
	root, did := scratch(t), actions(t)
	repo, err := git.Init(t.Context(), root, "start")
	check(t, err)
	want := func(texts ...string) {
		t.Helper()
		before := tree(t, root)
		problems := Audit(root)
		if !slices.EqualFunc(problems, texts, func(p Problem, text string) bool { return p.Fix != "" && strings.Contains(fmt.Sprint(p), text) }) {
			t.Errorf("got %q, want %q", problems, texts)
		}
		wantTree(t, root, before)
	}
	want("the guard is off")
	did(Install(root, tools, false))
	did(Guard(t.Context(), repo, tools[:2]))
	want("the guard is off in codex")
	did(Guard(t.Context(), repo, tools))
	put(t, root+"/.claude/commands/loop/init.md", "edited")
	want()

	put(t, root+"/.claude/commands/loop/init.md", stamp("old\n"))
	put(t, root+"/.gemini/settings.json", `{"hooksConfig": {"enabled": false}}`)
	check(t, os.Remove(root+"/.claude/agents/loop-maker.md"), os.Remove(root+"/.git/hooks/pre-push"))
	want("claude: 1 out of date, 1 missing", "lacks the hook", "no hook runs", "off in gemini", "pre-push hook is missing")

	did(Unguard(t.Context(), repo))
	did(Uninstall(root, tools))
	put(t, root+"/"+recordPath, `{"tools": ["emacs"]}`)
	want(`no tool "emacs"`, "the guard is off")
}

func TestACommandsFrontMatterIsReadAsPeopleTypeIt(t *testing.T) {
	if command, err := ParseCommand("ship.md", "--- \ndescription: Ship\n--- \nShip it.\n"); err != nil || command.Body() != "Ship it.\n" {
		t.Errorf("with spaces after the dashes: %q, %v", command.Body(), err)
	}
	for source, want := range map[string]string{
		"---\ndescription:\u00a0Ship\nhint: x\n---\nShip it.": "non-breaking spaces",
		"---\ndescription: Ship\nShip it.":                    `another "---"`,
		"Ship it.":                                            `another "---"`,
	} {
		if _, err := ParseCommand("ship.md", source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", source, err)
		}
	}
}
