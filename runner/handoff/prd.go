package handoff

import (
	"context"
	"slices"
	"strings"

	"loopgate/runner"
)

type prdProse struct {
	Problem, Approach                 string
	Scope, OutOfScope, Risks, Success []string
}

// PRD writes .loops/output/<slug>-prd.md.
func PRD(ctx context.Context, project *runner.Project, id string, o Options) (Written, error) {
	d, err := open(ctx, project, id, o)
	if err != nil {
		return Written{}, err
	}
	prose, err := ask(ctx, d, "prd", func(p prdProse) bool { return strings.TrimSpace(p.Problem) != "" })
	if err == nil {
		err = d.save("output/"+d.stem()+"-prd", d.prd(prose))
	}
	return d.written, err
}

func (d *dossier) prd(prose prdProse) string {
	const unknown = "The run does not say."
	p := d.begin("PRD")
	p.heading("Problem")
	if !p.prose(prose.Problem) {
		p.list("- ", d.symptoms(p), unknown)
	}
	p.heading("Goal")
	d.goal(p)
	p.heading("Scope")
	p.list("- ", append(p.each(prose.Scope), d.files(p)...), unknown)
	p.heading("Out of scope")
	p.list("- ", append(p.each(prose.OutOfScope), d.limits(p)...), unknown)
	p.heading("Approach")
	if !p.prose(prose.Approach) {
		d.lastWord(p)
	}
	p.list("- ", d.decisions(p), "")
	p.heading("Risks")
	p.list("- ", append(p.each(prose.Risks), d.doubts(p)...), "None on record.")
	p.heading("Measure of success")
	p.list("- ", slices.Concat(p.each(prose.Success), d.rules(p), d.checks(p)), unknown)
	p.heading("Evidence from the run")
	p.list("- ", d.standing(p), "")
	return p.String()
}

func (d *dossier) symptoms(p *page) []string {
	lines := p.each([]string{d.run.Asked()})
	for _, check := range d.run.Spec.Checks {
		if before, ran := d.run.BaselineOf(check.Name); ran && !before.Passed {
			lines = append(lines, "Before the run, "+p.code(check.Run)+" "+before.Outcome())
		}
	}
	return lines
}

func (d *dossier) limits(p *page) (lines []string) {
	if scope := d.run.Spec.Scope; len(scope) > 0 {
		lines = append(lines, "Changes outside "+p.code(strings.Join(scope, ", ")))
	}
	for _, path := range d.run.Spec.Protect {
		lines = append(lines, "Changes to "+p.code(path))
	}
	return lines
}
