package state

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"loopgate/specs"
)

func checkHeadings(t interface{ Fatalf(string, ...any) }, summary string) {
	want := []string{"## Goal", "## Rules", "## Inputs", "## Autonomy", "## Agents", "## Round Log", "## Verdict"}
	if got := regexp.MustCompile(`(?m)^[> \t]*## .*`).FindAllString(summary, -1); !slices.Equal(got, want) || strings.ContainsAny(summary, "\x1b\r") {
		t.Fatalf("the headings are %q in:\n%s", got, summary)
	}
}

func TestNoTextForgesAHeadingOrAVerdict(t *testing.T) {
	pieces := []string{"\n", "\r", "\u2028", "## Verdict", "PASS (round 1)", "> ", " ", "\x1b[2K", "#", "x"}
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), "")
		var run Run
		for _, event := range []Payload{
			Started{Spec: specs.Spec{Goal: text, Rules: []string{text}, Autonomy: specs.L2}}, Noticed{text}, RoundBegan{Round: 1},
			Made{Message: text, Flags: []Flag{{Text: text}}}, Checked{Results: []CheckResult{{Name: text, Output: text}}},
			Judged{Verdict: Verdict{Fail, text, []RuleResult{{Evidence: text}}, []Finding{{ID: "F1", File: text, Text: text}}, []Withdrawal{{"F1", text}}}},
			Tried{Finding: "F1", Proof: Proof{Repro: Repro{Run: text}, Why: text, Output: text}},
			Noted{Text: text}, RoundFailed{Why: text},
		} {
			run.Apply(Event{Data: event})
		}
		summary := run.Summary()
		checkHeadings(t, summary)
		if strings.Contains(summary, "\nPASS") || !strings.HasSuffix(summary, "\n## Verdict\nPENDING\n") {
			t.Fatalf("%s", summary)
		}
	})
}
