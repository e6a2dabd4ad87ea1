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
	if defects := s.defects(); len(defects) > 0 {
		line("\n## Code defects\n\nA sweep changes no behaviour, so these are left for you.\n")
		for _, f := range defects {
			line("- %s\n  - %s", f, cmp.Or(f.Ruling, "NOT RULED ON by the second agent."))
		}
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
	for i, region := range p.Regions {
		line("\n### %s (%s)\n", series.Line(region.Name), state.Plural(len(region.Files), "file"))
		var findings []finding
		if i < len(s.contested) {
			findings = s.contested[i].Findings
		} else if i < len(s.found) {
			findings = s.found[i].Findings
		}
		switch {
		case i >= len(s.found):
			line("NOT SEARCHED: the sweep stopped before it.")
		case s.found[i].Failure != "":
			line("NOT SEARCHED: %s", series.Line(s.found[i].Failure))
		case len(findings) == 0:
			line("Nothing found.")
		}
		for _, f := range findings {
			switch {
			case f.Upheld:
				line("- %s\n  - Upheld: %s", f, f.Ruling)
			case f.Ruling != "":
				line("- %s\n  - Dropped: %s", f, f.Ruling)
			default:
				line("- %s\n  - NOT RULED ON, so not planned.", f)
			}
		}
	}
	return out.String()
}
