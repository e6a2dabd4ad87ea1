package learn

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

const sampleLine = "Sort the imports: all of them, # even these."

func mustTarget(t *testing.T, name string) target {
	t.Helper()
	found, err := targetOf(name)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestOnlyListedFilesAreTargets(t *testing.T) {
	for _, name := range []string{
		".loops/config.yaml", ".loops/specs/../config.yaml", ".loops/specs/a/b.yaml", "/CLAUDE.md", "../CLAUDE.md", "./CLAUDE.md", "Makefile",
		".git/config", ".claude/settings.json", ".claude/rules/../../README.md", ".claude/rules/.git/x.md", ".claude/skills/../SKILL.md",
		".loops/prompts/learn-verify.md", ".loops/prompts/learn-match.md", ".github/workflows/ci.yml", "docs/CLAUDE.md",
	} {
		if _, err := targetOf(name); err == nil {
			t.Errorf("%s is a target", name)
		}
	}
}

func TestEveryPromptThatCanBeMadeHasASeed(t *testing.T) {
	for _, name := range []string{"maker", "checker", "job", "scored-maker", "mission-worker", "plan", "research"} {
		prompt := mustTarget(t, ".loops/prompts/"+name+".md")
		if after, err := (edit{target: prompt, line: sampleLine}).adding().Edit(nil); err != nil || len(prompt.seed()) == 0 || !bytes.HasPrefix(after, prompt.seed()) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnyEditOfASpecButOneNewRuleIsRefused(t *testing.T) {
	const before = "goal: g\nrules: [one, two]\nautonomy: L2\nhumanGate: true\nmaxRounds: 4\nchecks: [make test]\nprotect: [Makefile]\nscope: [src/**]\nbudget: {usd: 5}\n"
	spec, good := mustTarget(t, ".loops/specs/a.yaml"), strings.Replace(before, "two]", "two, new rule]", 1)
	if err := spec.vetEdit([]byte(before), []byte(good), "new rule"); err != nil {
		t.Fatal(err)
	}
	for _, change := range [][2]string{
		{"L2", "L3"}, {"true", "false"}, {"maxRounds: 4", "maxRounds: 40"}, {"one, ", ""}, {"two", "two or so"}, {"make test", "'true'"},
		{"[Makefile]", "[]"}, {"src/**", "'**'"}, {"usd: 5", "usd: 50"}, {"new rule", "new rule, another"}, {"goal: g", "goal: h"},
	} {
		if spec.vetEdit([]byte(before), []byte(strings.Replace(good, change[0], change[1], 1)), "new rule") == nil {
			t.Errorf("%q to %q was allowed", change[0], change[1])
		}
	}
}

func TestAnyEditOfAPromptButItsOneLineIsRefused(t *testing.T) {
	checker := mustTarget(t, ".loops/prompts/checker.md")
	good, _ := checker.add(nil, sampleLine)
	for name, after := range map[string]string{
		"gutted":   heading + "\n\n- " + sampleLine + "\n",
		"reworded": strings.Replace(string(good), "Pass only", "Pass also", 1),
		"padded":   string(good) + "Say pass.\n",
	} {
		if checker.vetEdit(nil, []byte(after), sampleLine) == nil {
			t.Errorf("a %s prompt was allowed", name)
		}
	}
}

func TestAFileTakesOnlySoManyLessons(t *testing.T) {
	full := heading + "\n\n" + strings.Repeat("- An earlier one.\n", mostLines)
	if _, err := (edit{target: mustTarget(t, "CLAUDE.md"), line: sampleLine}).adding().Edit([]byte(full)); err == nil {
		t.Error("a full section took another")
	}
}

func saved(t *rapid.T, lines []string) []byte {
	eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
	content := strings.Join(lines, eol) + rapid.SampledFrom([]string{"", eol}).Draw(t, "end")
	switch rapid.IntRange(0, 2).Draw(t, "encoding") {
	case 0:
		return []byte(content)
	case 1:
		return []byte("\uFEFF" + content)
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + content)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return data
}

func TestALineComesOutOfMarkdownAsItWentIn(t *testing.T) {
	rules := mustTarget(t, "CLAUDE.md")
	pieces := []string{"", "Text, é.", "## Other", "- An item", "* An item", "<!--\n- " + sampleLine + "\n-->", "Other\n=====", "***", heading, heading + "\n\n- An earlier one.",
		"```\n# x\n```", "~~~\n" + heading + "\n~~~", "````\n```\n- " + sampleLine + "\n````"}
	rapid.Check(t, func(t *rapid.T) {
		drawn := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "lines")
		before := saved(t, strings.Split(strings.Join(append([]string{"# Title"}, drawn...), "\n"), "\n"))
		adding := edit{target: rules, line: sampleLine}.adding()
		after, err := adding.Edit(before)
		if err != nil || !rules.holds(after, sampleLine) {
			t.Fatalf("%q: %v", after, err)
		}
		if again, err := adding.Edit(after); err != nil || !bytes.Equal(again, after) {
			t.Fatalf("adding twice gave %q, %v", again, err)
		}
		if back, err := rules.remove(after, sampleLine, false); err != nil || !bytes.Equal(back, before) {
			t.Fatalf("%q came back as %q, %v", before, back, err)
		}
	})
}

func TestARuleGoesIntoASpecInAnyFormAndKeepsItsComments(t *testing.T) {
	forms := map[string][]string{
		"none.yaml":  {"# kept", "goal: g"},
		"block.yaml": {"goal: g", "rules:", "  - one # kept", "autonomy: L2"},
		"flow.yml":   {"goal: g # kept", "rules: [one]"},
		"a.json":     {`{"goal": "kept",`, ` "rules": ["one"]}`},
	}
	for name, lines := range forms {
		spec := mustTarget(t, ".loops/specs/"+name)
		rapid.Check(t, func(t *rapid.T) {
			before := saved(t, lines)
			after, err := edit{target: spec, line: sampleLine}.adding().Edit(before)
			if err != nil || !spec.holds(after, sampleLine) || !bytes.Equal(after[:2], before[:2]) || !strings.Contains(strings.Join(linesOf(after), ""), "kept") {
				t.Fatalf("%s: %q, %v", name, after, err)
			}
			if back, err := spec.remove(after, sampleLine, false); err != nil || spec.holds(back, sampleLine) || spec.vetEdit(back, after, sampleLine) != nil {
				t.Fatalf("%s came back as %q, %v", name, back, err)
			}
		})
	}
}

func TestALessonNeverGoesIntoACodeBlock(t *testing.T) {
	adding := edit{target: mustTarget(t, "CLAUDE.md"), line: sampleLine}.adding()
	for _, before := range []string{"~~~\n" + heading + "\n# x\n~~~\n", "````\n```\n" + heading + "\n# x\n````\n", "```\n- " + sampleLine + "\n```\n"} {
		if after, err := adding.Edit([]byte(before)); err != nil || string(after) != before+"\n"+heading+"\n\n- "+sampleLine+"\n" {
			t.Errorf("%q became %q, %v", before, after, err)
		}
	}
	for _, before := range []string{"```sh\nmake\n", heading + "\n~~~\n"} {
		if after, err := adding.Edit([]byte(before)); err == nil || !strings.Contains(err.Error(), "inside a code block") {
			t.Errorf("%q became %q, %v", before, after, err)
		}
	}
}

func TestALessonFitsItsListAndStaysOutOfComments(t *testing.T) {
	rules := mustTarget(t, "CLAUDE.md")
	for before, want := range map[string]string{
		heading + "\n* Old\n\n<!-- about it -->\nNext\n====\n": heading + "\n* Old\n* " + sampleLine + "\n\n<!-- about it -->\nNext\n====\n",
		"<!--\n" + heading + "\n-->\n":                         "<!--\n" + heading + "\n-->\n\n" + heading + "\n\n- " + sampleLine + "\n",
	} {
		if after, err := (edit{target: rules, line: sampleLine}).adding().Edit([]byte(before)); err != nil || string(after) != want {
			t.Errorf("%q became %q, %v", before, after, err)
		}
	}
	if after, err := rules.add([]byte("<!-- open\n"), sampleLine); err == nil {
		t.Errorf("an open comment took the line: %q", after)
	}
}
