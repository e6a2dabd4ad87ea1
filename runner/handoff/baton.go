package handoff

import (
	"context"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner"
)

type batonProse struct {
	Summary                         string
	Decisions, NextSteps, Questions []string
}

// Baton writes .loops/handoffs/<slug>.md, from which someone else can take up the run.
func Baton(ctx context.Context, project *runner.Project, id string, o Options) (Written, error) {
	d, err := open(ctx, project, id, o)
	if err != nil {
		return Written{}, err
	}
	prose, err := ask(ctx, d, "baton", func(p batonProse) bool { return strings.TrimSpace(p.Summary) != "" })
	if err == nil {
		err = d.save("handoffs/"+d.stem(), d.baton(prose))
	}
	return d.written, err
}

func (d *dossier) baton(prose batonProse) string {
	p := d.begin("Handoff")
	// The agent's lines stand apart, so that none can pass for one of the journal's.
	section := func(title string, facts, agents []string, otherwise string) {
		p.heading(title)
		if agents = p.each(agents); agents == nil {
			p.list("- ", facts, otherwise)
			return
		}
		p.list("- ", facts, "")
		p.block("The agent adds:")
		p.list("- ", agents, "")
	}
	p.heading("Goal")
	d.goal(p)
	p.list("- ", d.rules(p), "")
	section("State now", d.standing(p), nil, "")
	if prose.Summary != "" {
		p.block("The agent's account:")
		p.prose(prose.Summary)
	}
	d.lastWord(p)
	if result := d.run.Result(); result != nil {
		for _, check := range result.Checks {
			if !check.Passed && check.Output != "" {
				p.block("The output of %s:", p.code(check.Name))
				p.quote(text.Ends(d.secrets.Mask(check.Output), longestLine))
			}
		}
	}
	section("Key decisions", d.decisions(p), prose.Decisions, "None on record.")
	section("Files touched", d.files(p), nil, "None.")
	section("Next steps", d.steps(p), prose.NextSteps, "The run is over, and needs nothing more.")
	section("Open questions", d.doubts(p), prose.Questions, "None on record.")
	section("How to verify", d.checks(p), nil, "The run had no required checks. Go through the rules under Goal.")
	return p.String()
}
