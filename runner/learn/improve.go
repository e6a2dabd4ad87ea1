package learn

import (
	"context"
	"encoding/json"
	"slices"

	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/vault"
)

// Kind is the policy's key in Project.Policies, and the slug of its runs.
const Kind = "improve"

const (
	phaseCompare state.Phase = "compare"
	phaseVerify  state.Phase = "verify"
	phaseLearn   state.Phase = "learn"
)

// The marks of a pass.
const (
	comparedMark = "compared"
	chosenMark   = "chosen"  // a candidate, in the place of any of the same id
	listedMark   = "listed"  // every candidate has been chosen
	ruledMark    = "ruled"   // a candidate with its ruling
	offeredMark  = "offered" // a candidate, with the round that shows it
	settledMark  = "settled" // a candidate with its outcome
	mostPerPass  = 5         // each costs a verifier's call, and the user's attention
	goal         = "Apply the lessons that independent runs agree on"
)

// params freezes the vault, since the decision may come from a terminal that has another.
type params struct {
	Vault string `json:"vault"`
}

// candidate is a lesson on its way through a pass.
type candidate struct {
	ID      string   `json:"id"`
	Text    string   `json:"text"`
	Target  string   `json:"target"`
	Change  string   `json:"change"`
	Note    string   `json:"note"`
	Runs    []string `json:"runs"`
	Ruling  *Ruling  `json:"ruling,omitempty"`
	Round   int      `json:"round,omitempty"`
	Promise string   `json:"promise,omitempty"`
	Creates bool     `json:"creates,omitempty"`
	State   string   `json:"state,omitempty"` // set once it is settled
	Why     string   `json:"why,omitempty"`
}

type mark struct {
	Calls     int        `json:"calls"` // so far, so that a question's tries can be counted
	Candidate *candidate `json:"candidate,omitempty"`
}

// pass is what a run's marks add up to.
type pass struct {
	compared, listed bool
	calls            int
	candidates       []candidate
}

func passOf(run *state.Run) (p pass) {
	for _, marked := range run.Marks {
		var m mark
		if json.Unmarshal(marked.Data, &m) != nil {
			continue
		}
		p.calls, p.compared, p.listed = m.Calls, p.compared || marked.Kind == comparedMark, p.listed || marked.Kind == listedMark
		if m.Candidate == nil {
			continue
		}
		if at := slices.IndexFunc(p.candidates, func(c candidate) bool { return c.ID == m.Candidate.ID }); at >= 0 {
			p.candidates[at] = *m.Candidate
		} else {
			p.candidates = append(p.candidates, *m.Candidate)
		}
	}
	return p
}

func (p pass) first(wanted func(candidate) bool) (candidate, bool) {
	if at := slices.IndexFunc(p.candidates, func(c candidate) bool { return c.State == "" && wanted(c) }); at >= 0 {
		return p.candidates[at], true
	}
	return candidate{}, false
}

func note(e *runner.Engine, kind, line string, c *candidate) error {
	return e.Mark(kind, line, mark{len(e.Run().Calls), c})
}

// Options completes the options of a pass. It returns false if there is nothing for an agent or a person to judge.
func (l *Learner) Options(ctx context.Context, o runner.Options) (runner.Options, bool, error) {
	survey, err := l.Survey(ctx)
	if err != nil {
		return o, false, err
	}
	spec := specs.Default()
	spec.Slug, spec.Goal, spec.Autonomy, spec.MaxRounds, spec.Checks = Kind, goal, specs.L2, 0, []specs.Check{}
	o.Spec, o.Policy, o.NoMaker, o.BringsChecks, o.Land = &spec, Kind, true, true, state.LandByPolicy
	o.Params, err = json.Marshal(params{l.vault.Root})
	return o, len(toCompare(survey)) > 0 || slices.ContainsFunc(survey.Lessons, func(s Standing) bool { return s.State == Ready }), err
}

type policy struct{ *Learner }

// New builds the policy of a run.
func New(project *runner.Project, run *state.Run) (runner.Policy, error) {
	var frozen params
	err := json.Unmarshal(run.Params, &frozen)
	return policy{For(project, &vault.Vault{Root: frozen.Vault})}, err
}

// Labels speak of a lesson, where others speak of a maker's work.
func (policy) Labels(*state.Run) runner.Labels {
	return runner.Labels{
		RejectHint: "Why not? The lesson is not offered again.", ExplainsGate: true,
		AfterEdit: "If you reworded it, approving has it verified and shown again first.",
	}
}

// Prompt is never asked for: no step is a maker's or a checker's.
func (policy) Prompt(context.Context, *runner.Engine, state.Role) (string, error) { return "", nil }

// Next verifies every candidate first, so that the gates then follow one another with no wait. The only way to apply
// is a decision to approve, in the round that showed that candidate's diff.
func (p policy) Next(run *state.Run) runner.Step {
	so, round := passOf(run), run.Current()
	with := func(phase state.Phase, c candidate, do func(context.Context, *runner.Engine, candidate) error) runner.Step {
		return runner.Step{Phase: phase, Do: func(ctx context.Context, e *runner.Engine) error { return do(ctx, e, c) }}
	}
	shown, isShown := so.first(func(c candidate) bool { return c.Round > 0 && c.Round == len(run.Rounds) })
	unruled, isUnruled := so.first(func(c candidate) bool { return c.Ruling == nil })
	kept, isKept := so.first(func(c candidate) bool { return c.Ruling != nil && c.Ruling.Verdict == Keep })
	switch {
	case !so.compared:
		return runner.Step{Phase: phaseCompare, Do: p.compare}
	case !so.listed:
		return runner.Step{Phase: phaseCompare, Do: p.choose}
	case isShown && len(round.Decisions) > 0:
		return with(phaseLearn, shown, p.settle)
	case isShown && round.Verdict == nil:
		summary := shown.Ruling.Why + " (" + shown.Ruling.Evidence + ")"
		return runner.Step{Event: state.Judged{Verdict: state.Verdict{Verdict: state.Pass, Summary: summary}}}
	case isShown:
		return runner.Step{Event: p.gate(run, shown)}
	case run.Approved: // that approval is spent
		return runner.Step{Event: state.Moved{Head: run.Head}}
	case isUnruled:
		return with(phaseVerify, unruled, p.verify)
	case isKept:
		return with(phaseLearn, kept, p.offer)
	}
	return runner.Step{Phase: phaseLearn, Do: p.finish}
}

// Unfinished returns the pass that has begun and not ended, or "" if there is none.
func (l *Learner) Unfinished() string {
	id, err := l.project.Store.Latest(Kind)
	if err != nil {
		return ""
	}
	if run, err := l.project.Store.Load(id); err != nil || run.Policy != Kind || run.Status.Finished() || len(run.Rounds) == 0 {
		return ""
	}
	return id
}
