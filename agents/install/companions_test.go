package install

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestUninstallRestoresEveryByteAroundTheCompanions(t *testing.T) {
	for _, source := range append([]string{
		`{"hooks": {"SessionStart": [], "PostToolUseFailure": []}}`, `{"hooks": {"SessionStart": [` + theirs + `]}}`,
	}, userSettings...) {
		for _, tool := range tools[:3] {
			edited, added, err := tool.hooks.withAll(source, true, chatHook)
			left, dropped, dropErr := tool.hooks.withoutAll(edited, chatHook)
			check(t, err, dropErr)
			if left != source || !slices.Contains(added, startHook) || !slices.Equal(added, dropped) {
				t.Errorf("%s: %q became %q, with %v added and %v dropped", tool.Name, source, left, added, dropped)
			}
		}
	}
}

func TestAnOlderInstallGetsTheMemoryHooks(t *testing.T) {
	root, did := scratch(t), actions(t)
	before, settings := tree(t, root), root+"/"+claudeHooks.path
	did(Install(root, tools[:1], false))
	current := get(t, settings)
	older := claudeHooks
	older.companions = []companion{atStop}
	source, _, err := older.withAll("", false, chatHook)
	check(t, err)
	put(t, settings, source)
	if problems := Audit(root); len(problems) != 3 || !strings.Contains(problems[0].Text, "your memory") || !strings.Contains(problems[1].Text, "failed commands") {
		t.Errorf("doctor says %q", problems)
	}
	if did(Install(root, tools[:1], false)); get(t, settings) != current {
		t.Errorf("upgrade left %s", get(t, settings))
	}

	source, err = claudeHooks.without(current, chatHook) // as if by hand: the rest must still go
	check(t, err)
	put(t, settings, source)
	did(Uninstall(root, tools))
	wantTree(t, root, before)
}

func TestMemoryHooksAreSilentWithNoLoopgateOrAnOlderOne(t *testing.T) {
	older := t.TempDir()
	check(t, os.WriteFile(older+"/loopgate", []byte("#!/bin/sh\necho unknown flag >&2\nexit 2\n"), 0o755))
	for _, path := range []string{t.TempDir(), older} {
		for _, kind := range []hookKind{startHook, failureHook} {
			hook := exec.Command("/bin/sh", "-c", kind.command())
			hook.Env = []string{"PATH=" + path}
			if output, err := hook.CombinedOutput(); err != nil || len(output) > 0 {
				t.Errorf("%s: %v, %s", kind, err, output)
			}
		}
	}
}
