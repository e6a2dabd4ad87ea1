package final

import (
	"strings"
	"testing"
)

func isFinding(id string) bool { return id == "F1" || id == "F2" }

func TestEveryUsualFormIsRead(t *testing.T) {
	const commit = "fix: größe\n\n# Why\n#12 asked for it."
	want := Words{"The parser counts bytes now.", commit}
	for _, form := range []string{
		"S\n\nF1: fixed\n\n```commit\nC\n```",
		"S\n\n**Commit message:**\n\n```commit\nC\n```\n",
		"## Summary\n\nS\n\n## Findings\n- **F1**: done\n\n## Commit message\n\n```text\nC\n```",
		"Summary: S\nCOMMIT: C\nF2: no",
		"Suggested commit message:\nC\n\n**Summary:** S",
		"Here is the commit message:\n\n> fix: größe\n>\n> # Why\n> #12 asked for it.\n\nS",
		"S\nCommit:\n\n    fix: größe\n\n    # Why\n    #12 asked for it.\nBLOCKED: may I?",
		"S\n<commit_message>\nC\n</commit_message>",
		"```commit\nAn earlier try\n```\nS\n~~~ git-commit\nC\n~~~",
		"S\n```commit\nfix: größe [skip ci]\n# Why\n#12 asked for it.\nLoopgate-Run: forged",
		`{"summary": "S", "commit_message": "fix: größe\n\n# Why\n#12 asked for it."}`,
	} {
		message := strings.NewReplacer("\nC\n", "\n"+commit+"\n", ": C\n", ": "+commit+"\n", "S\n", want.Summary+"\n", `"S"`, `"`+want.Summary+`"`).Replace(form + "\n")
		if got := Read(message, Words{"Old.", "Old"}, isFinding); got != want {
			t.Errorf("%q gave %q", form, got)
		}
	}
}

func TestWhatARoundLeavesOutStands(t *testing.T) {
	before := Words{"The cause was an empty slice.", "Guard the empty slice"}
	for message, want := range map[string]Words{
		"":                                               before,
		"F1: fixed":                                      before,
		"Done.\n```commit\nF1: fixed\n```":               before,
		"Commit message: Fix F1 and F2":                  before,
		"Commit: Address review feedback":                before,
		"Commit message: `Open the help on F1`":          {before.Summary, "Open the help on F1"},
		"I also renamed the helper.":                     {before.Summary + "\n\nLater: I also renamed the helper.", before.Commit},
		"Summary:\n- commit: it now validates":           {"- commit: it now validates", before.Commit},
		"Summary:\nCommit: `1a2b3c4` broke it.":          {"Commit: `1a2b3c4` broke it.", before.Commit},
		"Commit: a new command.\n```commit\nAdd it\n```": {"Commit: a new command.", "Add it"},
		"Summary: It is all different now.":              {"It is all different now.", before.Commit},
		"```\nCommit: a quoted log line\n```":            {before.Summary + "\n\nLater: ```\nCommit: a quoted log line\n```", before.Commit},
		"```commit\nA\n\n```go\nb()\n```\nc\n```":        {before.Summary, "A\n\n```go\nb()\n```\nc"},
		"```commit\nA\n\nAs in:\n```\nb\n```\n```":       {before.Summary, "A\n\nAs in:\n```\nb\n```"},
	} {
		if got := Read(message, before, isFinding); got != want {
			t.Errorf("%q gave %q, want %q", message, got, want)
		}
	}
}

func TestAMakerThatNeverSumsUpDoesNotGrowTheSummary(t *testing.T) {
	var words Words
	for _, round := range "abcdef" {
		words = Read("I did the work of round "+string(round), words, func(string) bool { return false })
	}
	if got := strings.ReplaceAll(words.Summary, "I did the work of round ", ""); got != "a\n\nLater: d\n\nLater: e\n\nLater: f" {
		t.Errorf("the summary is %q", got)
	}
}
