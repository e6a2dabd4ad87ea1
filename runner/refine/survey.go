package refine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/series"
	"loopgate/state"
)

const (
	findMark    = "found"
	contestMark = "contested"
	planMark    = "planned"

	mostFindings = 20 // in a region
	mostPlanned  = 200
	mostPlans    = 20
	mostListed   = 500 // files, in a prompt
)

var (
	findSchema = []byte(`{"type": "object", "additionalProperties": false, "required": ["findings"], "properties": {"findings": {"type": "array", "items":
		{"type": "object", "additionalProperties": false, "required": ["file", "line", "text", "codeDefect"],
		 "properties": {"file": {"type": "string"}, "line": {"type": "integer"}, "text": {"type": "string"}, "codeDefect": {"type": "boolean"}}}}}}`)

	contestSchema = []byte(`{"type": "object", "additionalProperties": false, "required": ["rulings"], "properties": {"rulings": {"type": "array", "items":
		{"type": "object", "additionalProperties": false, "required": ["id", "upheld", "why"],
		 "properties": {"id": {"type": "string"}, "upheld": {"type": "boolean"}, "why": {"type": "string"}}}}}}`)

	planSchema = []byte(`{"type": "object", "additionalProperties": false, "required": ["plans"], "properties": {"plans": {"type": "array", "items":
		{"type": "object", "additionalProperties": false, "required": ["title", "change", "findings"],
		 "properties": {"title": {"type": "string"}, "change": {"type": "string"}, "findings": {"type": "array", "items": {"type": "string"}}}}}}}`)
)

type finding struct {
	ID     string `json:"id"`
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Text   string `json:"text"`
	Defect bool   `json:"codeDefect,omitempty"` // the code is wrong: that is reported, and never planned
	Upheld bool   `json:"upheld,omitempty"`
	Ruling string `json:"ruling,omitempty"` // empty if the second agent gave none
}

// stage is the outcome of one question to an agent.
type stage struct {
	Findings []finding `json:"findings,omitempty"`
	Failure  string    `json:"failure,omitempty"`
	Calls    int       `json:"calls"` // the run's calls so far
}

// surveyed is what the stages add up to. Both lists are by region.
type surveyed struct {
	found, contested []stage
	planned          stage
	calls            int
}

func readSurvey(run *state.Run) (s surveyed) {
	for _, mark := range run.Marks {
		var done stage
		if !slices.Contains([]string{findMark, contestMark, planMark}, mark.Kind) || json.Unmarshal(mark.Data, &done) != nil {
			continue
		}
		switch s.calls = done.Calls; mark.Kind {
		case findMark:
			s.found = append(s.found, done)
		case contestMark:
			s.contested = append(s.contested, done)
		case planMark:
			s.planned = done
		}
	}
	return s
}

func (s surveyed) upheld() (findings []finding) {
	for _, region := range s.contested {
		for _, f := range region.Findings {
			if f.Upheld && !f.Defect {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// defects are the code defects that the second agent has not disproved.
func (s surveyed) defects() (findings []finding) {
	for i, region := range s.found {
		if i < len(s.contested) {
			region = s.contested[i]
		}
		for _, f := range region.Findings {
			if f.Defect && (f.Upheld || f.Ruling == "") {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

// remarks are the gaps, and then the defects.
func (s surveyed) remarks() string {
	var places []string
	for _, f := range s.defects() {
		places = append(places, state.Finding{File: f.File, Line: f.Line}.Place())
	}
	if len(places) == 0 {
		return s.gaps()
	}
	return fmt.Sprintf("%s The sweep found %s, which it does not mend: %s.", s.gaps(), state.Plural(len(places), "code defect"), text.Few(places))
}

// gaps says, in sentences that each start with a space, what the sweep did not get to see.
func (s surveyed) gaps() (words string) {
	failed := func(stages []stage) int {
		return len(slices.DeleteFunc(slices.Clone(stages), func(s stage) bool { return s.Failure == "" }))
	}
	if n := failed(s.found); n > 0 {
		words += fmt.Sprintf(" The search failed in %s.", state.Plural(n, "region"))
	}
	if n := failed(s.contested); n > 0 {
		words += fmt.Sprintf(" The findings of %s could not all be contested.", state.Plural(n, "region"))
	}
	if n := len(s.upheld()) - mostPlanned; n > 0 {
		words += fmt.Sprintf(" The last %s did not fit the planner's prompt.", state.Plural(n, "finding"))
	}
	if s.planned.Failure != "" {
		words += " The planner failed."
	}
	return words
}

// markGap records a stage that fell short. Its line is shown again at the gate.
func markGap(e *runner.Engine, kind, line string, done stage) error {
	data, err := json.Marshal(done)
	if err != nil {
		return err
	}
	return e.Record(state.Marked{Kind: kind, Text: e.Secrets(e.Run().Config).Mask(line), Data: data, Recap: true})
}

func sameID(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), b) }

// brief is what the sweep's templates can use.
type brief struct {
	Run      *state.Run
	Docs     bool
	Region   Region
	Findings []finding
}

func (p *policy) survey(run *state.Run) runner.Step {
	if step, needed := series.Open(run); needed {
		return step
	}
	s := readSurvey(run)
	step := func(phase string, i int, do func(context.Context, *runner.Engine, surveyed, int) error) runner.Step {
		if phase != "plan" {
			phase = fmt.Sprintf("%s %d/%d", phase, i+1, len(p.Regions))
		}
		return runner.Step{Phase: state.Phase(phase), Do: func(ctx context.Context, e *runner.Engine) error { return do(ctx, e, s, i) }}
	}
	switch {
	case len(run.Marks) == 0:
		return runner.Step{Event: state.Marked{Kind: "mapped", Text: "mapped " + state.Plural(len(p.Regions), "region")}}
	case len(s.found) < len(p.Regions):
		return step("find", len(s.found), p.find)
	case len(s.contested) < len(p.Regions):
		return step("contest", len(s.contested), p.contest)
	}
	return step("plan", 0, p.plan)
}

func (p *policy) find(ctx context.Context, e *runner.Engine, s surveyed, i int) error {
	run, region := e.Run(), p.Regions[i]
	if why, gaveUp := series.GaveUp(run, s.calls); gaveUp {
		return markGap(e, findMark, fmt.Sprintf("%s was NOT searched: %s", region.Name, why), stage{Failure: why, Calls: len(run.Calls)})
	}
	if extra := len(region.Files) - mostListed; extra > 0 {
		region.Files = append(region.Files[:mostListed:mostListed], fmt.Sprintf("and %d more, up to %s", extra, region.Files[len(region.Files)-1]))
	}
	type reply struct{ Findings []finding }
	question := series.Question{Role: state.Finder, Prompt: "refine-find", Data: brief{Run: run, Docs: p.Docs, Region: region}, Schema: findSchema}
	answer, ok, err := series.Ask(ctx, e, question, func(r reply) bool {
		return r.Findings != nil && !slices.ContainsFunc(r.Findings, func(f finding) bool { return series.Line(f.Text) == "" })
	})
	if !ok {
		return err
	}
	done := stage{Calls: len(run.Calls)}
	for n, f := range answer.Findings[:min(len(answer.Findings), mostFindings)] {
		done.Findings = append(done.Findings, finding{ID: fmt.Sprintf("R%d-%d", i+1, n+1), File: series.Line(f.File), Line: f.Line, Text: series.Line(f.Text), Defect: f.Defect})
	}
	return e.Mark(findMark, fmt.Sprintf("%s: %s", region.Name, state.Plural(len(done.Findings), "finding")), done)
}

// contest has the other agent rule on each finding. One that it leaves out is neither upheld nor disproved.
func (p *policy) contest(ctx context.Context, e *runner.Engine, s surveyed, i int) error {
	run, findings, name := e.Run(), s.found[i].Findings, p.Regions[i].Name
	if len(findings) == 0 {
		return e.Mark(contestMark, "", stage{Calls: len(run.Calls)})
	}
	if why, gaveUp := series.GaveUp(run, s.calls); gaveUp {
		return markGap(e, contestMark, fmt.Sprintf("%s was NOT contested: %s", name, why), stage{findings, why, len(run.Calls)})
	}
	type ruling struct {
		ID, Why string
		Upheld  *bool
	}
	type reply struct{ Rulings []ruling }
	rulingOn := func(r reply, f finding) int {
		return slices.IndexFunc(r.Rulings, func(r ruling) bool { return sameID(r.ID, f.ID) && r.Upheld != nil })
	}
	question := series.Question{Role: state.Sceptic, Prompt: "refine-contest", Data: brief{Run: run, Docs: p.Docs, Findings: findings}, Schema: contestSchema}
	answer, ok, err := series.Ask(ctx, e, question, func(r reply) bool {
		return slices.ContainsFunc(findings, func(f finding) bool { return rulingOn(r, f) >= 0 })
	})
	if !ok {
		return err
	}
	upheld, unruled := 0, 0
	for n, f := range findings {
		at := rulingOn(answer, f)
		if at < 0 {
			unruled++
			continue
		}
		findings[n].Ruling = cmp.Or(series.Line(answer.Rulings[at].Why), "the second agent gave no reason")
		if findings[n].Upheld = *answer.Rulings[at].Upheld; findings[n].Upheld {
			upheld++
		}
	}
	line := fmt.Sprintf("%s: %d of %d upheld", name, upheld, len(findings))
	if unruled > 0 {
		why := "the second agent did not rule on " + state.Plural(unruled, "finding")
		return markGap(e, contestMark, line+", and "+why, stage{findings, why, len(run.Calls)})
	}
	return e.Mark(contestMark, line, stage{Findings: findings, Calls: len(run.Calls)})
}

// plan keeps only the plans that answer an upheld finding.
func (p *policy) plan(ctx context.Context, e *runner.Engine, s surveyed, _ int) error {
	run, findings := e.Run(), s.upheld()
	finish := func(tasks []series.Task, failure string) error {
		if err := series.List(e, state.Plural(len(tasks), "plan"), tasks); err != nil {
			return err
		}
		return e.Mark(planMark, "", stage{Failure: failure, Calls: len(run.Calls)})
	}
	if why, gaveUp := series.GaveUp(run, s.calls); gaveUp {
		if err := e.Mark(planMark, "the planner failed: "+why, stage{Failure: why, Calls: s.calls}); err != nil {
			return err
		}
		return finish(nil, why)
	} else if len(findings) == 0 {
		return finish(nil, "")
	}
	findings = findings[:min(len(findings), mostPlanned)]
	question := series.Question{Role: state.Planner, Prompt: "refine-plan", Data: brief{Run: run, Docs: p.Docs, Findings: findings}, Schema: planSchema}
	answer, ok, err := series.Ask(ctx, e, question, func(r planned) bool {
		return r.Plans != nil && (len(r.Plans) == 0 || len(r.tasks(findings)) > 0)
	})
	if !ok {
		return err
	}
	return finish(answer.tasks(findings), "")
}

// planned is the planner's reply. Plans of which none can be used are a failure, and not a sign that nothing is to do.
type planned struct {
	Plans []struct {
		Title, Change string
		Findings      []string
	}
}

func (r planned) tasks(findings []finding) (tasks []series.Task) {
	for _, plan := range r.Plans {
		var cited []string
		for _, f := range findings {
			if slices.ContainsFunc(plan.Findings, func(id string) bool { return sameID(id, f.ID) }) {
				cited = append(cited, "- "+f.String())
			}
		}
		if len(cited) > 0 && len(tasks) < mostPlans {
			tasks = append(tasks, series.Task{Title: cmp.Or(series.Line(plan.Title), "Mend the findings below"), Detail: series.Line(plan.Change) + "\n" + strings.Join(cited, "\n")})
		}
	}
	return tasks
}

func (f finding) String() string {
	place := state.Finding{File: f.File, Line: f.Line}.Place()
	if f.Defect {
		place += " (a code defect)"
	}
	return fmt.Sprintf("%s at %s: %s", f.ID, place, f.Text)
}
