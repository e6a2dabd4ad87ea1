package refine

import (
	"cmp"
	"fmt"
	"strings"

	"loopgate/runner/series"
	"loopgate/state"
)

// report is the whole sweep in Markdown, from the journal alone.
func (p *policy) report(run *state.Run) string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	s, progress := readSurvey(run), series.Read(run)
	line("# %s\n", series.Line(run.Spec.Goal))
	line("%s, %s upheld, %s, %d applied.%s", state.Plural(len(p.Regions), "region"), state.Plural(len(s.upheld()), "finding"),
		state.Plural(len(progress.Outcomes)+len(progress.ToDo), "plan"), len(progress.Accepted()), s.gaps())
	plan := func(status string, task series.Task) {
		line("\n### %s\n\n%s\n\nPlan: %s", task.Title, status, task.Detail)
	}
	line("\n## Plans")
	for _, outcome := range progress.Outcomes {
		if outcome.Failure == "" {
			plan(fmt.Sprintf("Applied in round %d.", outcome.Round), outcome.Task)
		} else {
			plan(fmt.Sprintf("ROLLED BACK after round %d: %s", outcome.Round, series.Line(outcome.Failure)), outcome.Task)
		}
	}
	for _, task := range progress.ToDo {
		plan("Not applied.", task)
	}
	line("\n## Regions")
	for i, contested := range s.contested {
		line("\n### %s (%s)\n", series.Line(p.Regions[i].Name), state.Plural(len(p.Regions[i].Files), "file"))
		switch {
		case s.found[i].Failure != "":
			line("NOT SEARCHED: %s", series.Line(s.found[i].Failure))
		case len(contested.Findings) == 0:
			line("Nothing found.")
		}
		for _, f := range contested.Findings {
			ruling := map[bool]string{true: "Upheld", false: "Dropped"}[f.Upheld]
			line("- %s\n  - %s: %s", f, ruling, cmp.Or(f.Ruling, "the second agent gave no reason"))
		}
	}
	return out.String()
}
