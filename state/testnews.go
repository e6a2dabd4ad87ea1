package state

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
)

const mostNamedTests = 50

// TestGroup counts some tests, and names the first of them.
type TestGroup struct {
	Count int      `json:"count"`
	Names []string `json:"names"`
}

// TestNews is TestChanges in a bounded form, for the journal and for people.
type TestNews struct {
	NewlyFailing TestGroup `json:"newlyFailing,omitzero"`
	StillFailing TestGroup `json:"stillFailing,omitzero"`
	Gone         TestGroup `json:"gone,omitzero"`
	NewlyPassing TestGroup `json:"newlyPassing,omitzero"`
	New          TestGroup `json:"new,omitzero"`
}

// News names the first tests of each group.
func (c TestChanges) News() TestNews {
	group := func(tests []Test) (g TestGroup) {
		if len(tests) > 0 {
			g = TestGroup{len(tests), TestNames(tests[:min(len(tests), mostNamedTests)])}
		}
		return g
	}
	return TestNews{group(c.NewlyFailing), group(c.StillFailing), group(c.Gone), group(c.NewlyPassing), group(c.New)}
}

// Lines says how many tests ran, and what has become of them since the baseline, with at most so many names on a line.
func (t *Tests) Lines(most int) []string {
	if t == nil {
		return nil
	}
	counts := fmt.Sprintf("%d of %s passed", t.Passed, Plural(t.Passed+t.Failed, "test"))
	if t.Skipped > 0 {
		counts += fmt.Sprintf(", %d skipped", t.Skipped)
	}
	if t.Partial {
		counts += "; the runner named only its failures"
	}
	lines := []string{counts}
	labels := []string{"newly failing", "still failing", "gone or skipped", "newly passing", "new"}
	for i, group := range []TestGroup{t.NewlyFailing, t.StillFailing, t.Gone, t.NewlyPassing, t.New} {
		names := group.Names[:min(len(group.Names), most)]
		if line := labels[i] + ": " + strings.Join(names, ", "); group.Count > len(names) {
			lines = append(lines, fmt.Sprintf("%s and %d more", line, group.Count-len(names)))
		} else if group.Count > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// Causes gives a line for each of the first failures, new ones first, with its reason.
func (t *Tests) Causes(most int) (lines []string) {
	failures := t.Failures()
	for _, test := range failures[:min(len(failures), most)] {
		lines = append(lines, strings.TrimSuffix(test.Name+": "+test.Cause(), ": "))
	}
	if len(lines) > 0 && t.Failed > len(lines) {
		lines = append(lines, fmt.Sprintf("and %d more", t.Failed-len(lines)))
	}
	return lines
}

// Messages gives the failures in full, new ones first, in about limit bytes.
func (t *Tests) Messages(limit int) string {
	var all strings.Builder
	shown := 0
	for _, test := range t.Failures() {
		if all.Len() > limit {
			break
		}
		fmt.Fprintf(&all, "%s\n\n", strings.TrimSpace("FAILED "+test.Name+"\n"+test.Message))
		shown++
	}
	if shown > 0 && shown < t.Failed {
		fmt.Fprintf(&all, "and %d more", t.Failed-shown)
	}
	return strings.TrimSpace(all.String())
}

// Why says in about limit bytes why a check failed: its failing tests or, where they do not say, its output.
func (c CheckResult) Why(limit int) string {
	if !c.Tests.Explained() {
		return text.Ends(c.Output, limit)
	}
	return text.Head(strings.Join(c.Tests.Causes(5), "\n"), limit)
}

// Explained reports whether a failing test gives a reason. One that stands for a whole file leaves that to the output.
func (t *Tests) Explained() bool {
	return slices.ContainsFunc(t.Failures(), func(test Test) bool { return test.Message != "" && !test.Broken })
}

// ExitCodeOnly names the checks of which nothing else is known, or is empty.
func ExitCodeOnly(results []CheckResult) string {
	var names []string
	for _, result := range results {
		if result.Tests == nil && result.Score == nil && !result.HeldOut {
			names = append(names, result.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "only an exit code, no test results: " + text.Few(names)
}

// TestReport is a check's tests as --json gives them.
type TestReport struct {
	Passed   int    `json:"passed"`
	Failed   int    `json:"failed"`
	Skipped  int    `json:"skipped"`
	Partial  bool   `json:"partial,omitempty"`
	Failures []Test `json:"failures,omitempty"` // the first of them
	TestNews
}

// Report is nil where there is only an exit code.
func (t *Tests) Report() *TestReport {
	if t == nil {
		return nil
	}
	failures := t.Failures()
	return &TestReport{t.Passed, t.Failed, t.Skipped, t.Partial, failures[:min(len(failures), mostNamedTests)], t.TestNews}
}
