package state

import (
	"strings"
	"testing"

	"loopgate/specs"
)

func TestAStandInMessageIsNeverCutOff(t *testing.T) {
	report := "When I import an empty file, " + strings.Repeat("which happens a lot, ", 4) + "it crashes."
	for _, c := range []struct{ slug, task, summary, want string }{
		{"task", "rename isError to isErr", "done", "rename isError to isErr"},
		{"task", "# Größe " + strings.Repeat("ö", 60) + "\n\nMore.", "", "Größe " + strings.Repeat("ö", 60)},
		{"bug-hunt", "an empty file crashes the import", "", "Fix: an empty file crashes the import"},
		{"bug-hunt", report, "I guarded the empty slice.", "Guarded the empty slice"},
		{"bug-hunt", "I ran this:\n\nimport x", "All tests pass now.", "Update a.go\n\nAll tests pass now."},
		{"bug-hunt", "When I import an empty\nfile it crashes", "Fixed F1 now", "Update a.go"},
		{"fix", "", "", "Keep it tidy"},
	} {
		run := &Run{Started: Started{Task: c.task, Spec: specs.Spec{Slug: c.slug, Goal: "Keep it tidy. " + report}}, Tip: "tip"}
		run.Rounds = []Round{{Number: 1, Made: &Made{Files: 1, Touches: "a.go", Summary: c.summary}}}
		if got := run.CommitMessage(); got != c.want {
			t.Errorf("%q and %q gave %q, want %q", c.task, c.summary, got, c.want)
		}
	}
}
