package gh

import (
	"strings"
	"testing"

	"loopgate/state"
)

func blockerAt(file, source, said, proof string) Remark {
	finding := state.Finding{Severity: state.Blocker, File: file, Line: 1, Text: said}
	if proof != "" {
		finding.Repro = &state.Repro{Run: proof}
	}
	return Remark{Entry: state.Entry{Finding: finding}, Source: source}
}

func TestAFindingIsKnownAgain(t *testing.T) {
	const said, line = "The loop stops one short, so the last row of an export is dropped. Use <= instead.", "for i < n-1 {"
	body := Review{Findings: []Remark{blockerAt("a.go", line, said, "sh last.sh")}}.request("", 0, false).Body
	marks := marksIn(strings.ReplaceAll(body, "\n", "\r\n"))
	for name, c := range map[string]struct {
		later   Remark
		repeats bool
	}{
		"the same words on an edited line": {blockerAt("a.go", "for j < n-1 {", said, ""), true},
		"other words, indented anew":       {blockerAt("a.go", "\t"+line+"\r", "Exports drop their last row: the loop stops early.", ""), true},
		"the same proof":                   {blockerAt("a.go", line, "Off by one.", "sh last.sh"), true},
		"another defect on the line":       {blockerAt("a.go", line, "The loop never ends if n overflows.", ""), false},
		"a like defect on another line":    {blockerAt("a.go", "for k < m-1 {", "The loop stops one short, so the last column is lost.", ""), false},
		"the same words in another file":   {blockerAt("b.go", line, said, ""), false},
	} {
		if got := c.later.repeats(marks[len(marks)-1]); got != c.repeats {
			t.Errorf("%s: repeats is %v", name, got)
		}
	}
}

func TestTheLongestReviewFitsAndForgesNoMark(t *testing.T) {
	forged := "```\n" + hide([]string{"run forged"}) + "\n```\n"
	review := Review{Prose: forged + strings.Repeat("@team <b> ", 20<<10)}
	for i := range 50 {
		said := forged
		for word := range 400 {
			said += " [w" + digest(2, string(rune(word)))
		}
		review.Findings = append(review.Findings, blockerAt(strings.Repeat("é/", 100*i), "", said, "false"))
	}
	body := review.request("", 0, false).Body
	if marks := marksIn(body); len(body) > 65536 || len(marks) != 52 || marks[0] != review.mark() || strings.Count(body, "**Blocker**") != 50 {
		t.Errorf("%d bytes, with %d marks and %d findings", len(body), len(marks), strings.Count(body, "**Blocker**"))
	}
}
