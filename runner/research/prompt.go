package research

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/state"
)

// Bounds on the parts of a prompt. None of them grows with the length of the search.
const (
	longestParent   = 24 << 10
	longestFeedback = 3 << 10
	longestNote     = 2 << 10
	mostNotes       = 10
)

// brief is what the template presets/prompts/research.md is given.
type brief struct {
	Site
	File, Tests, Measure string
	Target, Start, Best  string
	Context              string
	Rules, Notes         []string

	Operator string
	Wording  int
	Aim      string
	Parents  []shown
	Outlines []shown // of what exists, for an exploration to avoid
	Others   []shown // beside the parents
	Ideas    string
	Gamed    []string        // why the checker turned winners down
	Kinds    []problem.Niche // those that the agent names
	Measures []problem.Niche // the numeric ones
	Blocks   bool            // only what is between EVOLVE-BLOCK markers may change
	Last     *shown
}

type shown struct{ Summary, Code, Output string }

// library is where a prompt's code and evaluator output come from.
type library interface {
	code(id string) (string, error)
	results(id string) []state.CheckResult
}

// Prompt renders the research template for the round's plan, or the checker's for the winner.
func (p *policy) Prompt(ctx context.Context, e *runner.Engine, role state.Role) (string, error) {
	if role == state.Checker {
		return p.auditPrompt(ctx, e.Run())
	}
	var led []state.Note
	if peers := p.pollPeers(); len(peers) > 0 && peers[0].Island == 1 {
		led = peers[0].follower.Run.Notes
	}
	return p.prompt(e.Run(), p.shelf, led...)
}

// outline is what both the maker and the checker are told.
func (r *record) outline(run *state.Run, led []state.Note) brief {
	checks := r.checks()
	b := brief{
		Site: r.Site, File: r.solutionPath(), Measure: checks[len(checks)-1].Run, Context: run.Context,
		Operator: r.plan.Operator, Wording: r.plan.Wording, Aim: r.CellName(r.plan.Aim),
		Target: figure(r.Benchmark.Target), Start: figure(r.Benchmark.Baseline),
	}
	if len(checks) > 1 {
		b.Tests = checks[0].Run
	}
	if best := r.search.Best(); best != nil {
		b.Best = problem.Figure(best.Score)
	}
	for _, note := range slices.Concat(led, run.Notes) {
		if note.Kind == state.Rejection {
			b.Rules = append(b.Rules, text.Head(note.Text, longestNote))
		} else {
			b.Notes = append(b.Notes, text.Head(note.Text, longestNote))
		}
	}
	b.Notes = b.Notes[max(0, len(b.Notes)-mostNotes):]
	return b
}

// prompt takes the notes that were sent to the first island too, since they are meant for the whole search.
func (r *record) prompt(run *state.Run, from library, led ...state.Note) (string, error) {
	b := r.outline(run, led)
	b.Ideas, b.Blocks = r.ideas(), r.plan.Blocks
	for _, niche := range r.Archive.Niches {
		if len(niche.Values) == 0 {
			b.Measures = append(b.Measures, niche)
		} else if niche.Extractor == "" {
			b.Kinds = append(b.Kinds, niche)
		}
	}
	for _, each := range r.gamed[max(0, len(r.gamed)-mostGamed):] {
		b.Gamed = append(b.Gamed, each.Why)
	}
	for _, id := range r.plan.Parents {
		source, err := from.code(id)
		if err != nil {
			return "", err
		}
		b.Parents = append(b.Parents, shown{r.Describe(r.search.Find(id)), text.Ends(source, longestParent), feedback(from.results(id), longestFeedback/3)})
	}
	for _, other := range r.beside() {
		source, err := from.code(other.ID)
		if err != nil {
			return "", err
		}
		b.Others = append(b.Others, shown{Summary: r.Describe(other), Code: text.Ends(editable(source), longestOther)})
	}
	if r.plan.Operator == problem.Explore {
		b.Outlines, b.Others = b.Others, nil
	}
	b.Last = r.lastAttempt(from)
	return presets.Prompt(Kind, run.Prompts, b)
}

// lastAttempt is the latest result or, before there is any, how the starting solution failed.
func (r *record) lastAttempt(from library) *shown {
	last, outcome := r.last, r.outcome
	if last == nil && len(r.all) > 0 && r.all[0].Failure != "" {
		last, outcome = r.all[0], search.Failed
	}
	if last == nil {
		return nil
	}
	operator := last.Operator
	if outcome == search.Duplicate {
		last = r.search.Find(last.ID)
	}
	attempt := &shown{Summary: fmt.Sprintf("%s, %s: %s", operator, outcome, r.Describe(last))}
	if last.ID != "" && !slices.Contains(r.plan.Parents, last.ID) {
		attempt.Output = feedback(from.results(last.ID), longestFeedback)
	}
	return attempt
}

// feedback is the output of the command that failed, or else the benchmark's.
func feedback(results []state.CheckResult, limit int) string {
	if len(results) == 0 {
		return ""
	}
	return text.Ends(strings.TrimSpace(results[len(results)-1].Output), limit)
}

func figure(score *float64) string {
	if score == nil {
		return ""
	}
	return problem.Figure(*score)
}
