package tx

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"loopgate/runner"
	"loopgate/runner/internal/pass"
	"loopgate/state"
)

// Kind is the policy's key in Project.Policies.
const Kind = "tx"

// Why a transaction was not merged, besides state.Conflict.
const (
	redChecks  state.Limit = "checks"
	noVerdict  state.Limit = "verdict"
	redCI      state.Limit = "ci"
	inTheWay   state.Limit = "branch"
	unverified state.Limit = "unverified" // it was merged, but not as the tree that passed
)

const (
	phaseRebase state.Phase = "rebase"
	phaseStop   state.Phase = "stop"

	offered    = "tx-offered" // its data is a candidate
	voided     = "tx-voided"
	stopped    = "tx-stopped"
	unreviewed = "tx-unreviewed"

	// mostVoids bounds what one close pays for verdicts on a base that keeps moving.
	mostVoids = 3
)

// params is what a closing run freezes.
type params struct {
	Slug     string       `json:"slug"`
	OpenedAt time.Time    `json:"openedAt"`           // tells it from a later transaction of the same name
	Rejected bool         `json:"rejected,omitempty"` // by a person, in an earlier run
	Failed   string       `json:"failed,omitempty"`   // a tree that a checker failed there
	Accepted []state.Flag `json:"accepted,omitempty"` // by a person, at the outer run's gate
	Work     string       `json:"work,omitempty"`     // the commit that Accepted is about
	Proof    *proof       `json:"proof,omitempty"`
}

// proof is an outer run's pass. It stands in for a round only on the same tree over the same base.
type proof struct {
	BaseTree string              `json:"baseTree"`
	Tree     string              `json:"tree"`
	Checks   []state.CheckResult `json:"checks"`
	Verdict  state.Verdict       `json:"verdict"`
}

// candidate is what a round's checks and verdict are bound to.
type candidate struct {
	Work     string `json:"work"` // the branch's tip
	Base     string `json:"base"`
	Tree     string `json:"tree"` // Work rebased on Base
	Snapshot string `json:"snapshot"`
}

type policy struct {
	runner.Review // for the checker's prompt
	params
}

// New builds the policy of a run that closes a transaction.
func New(_ *runner.Project, run *state.Run) (runner.Policy, error) {
	p := policy{}
	return &p, json.Unmarshal(run.Params, &p.params)
}

// standing returns the last candidate among marks, and whether nothing has voided or stopped it since.
func standing(marks []state.Marked) (c candidate, holds bool) {
	holds = true
	for _, mark := range slices.Backward(marks) {
		switch mark.Kind {
		case offered:
			return c, json.Unmarshal(mark.Data, &c) == nil && holds
		case voided, stopped:
			holds = false
		}
	}
	return c, false
}

func decided(round *state.Round, action state.Action) bool {
	return slices.ContainsFunc(round.Decisions, func(d state.Decided) bool { return d.Action == action })
}

// Next follows a close: rebase, checks, checker, a person if it is flagged, and the merge.
func (p *policy) Next(run *state.Run) runner.Step {
	round := run.Current()
	c, holds := standing(run.Marks)
	answer := pass.Of(run)
	stop := func(limit state.Limit, why string) runner.Step {
		return p.step(phaseStop, func(_ context.Context, k *closing) error { return k.stop(limit, why) })
	}
	gate := func(kind state.GateKind, text string) runner.Step {
		return runner.Step{Event: state.Gate{Kind: kind, Round: round.Number, Snapshot: c.Snapshot, Text: text}}
	}
	switch {
	case !holds || round == nil:
		return p.step(phaseRebase, func(ctx context.Context, k *closing) error { return k.offer(ctx) })
	case run.Tip != c.Snapshot:
		return stop(inTheWay, fmt.Sprintf("only commits are merged, and the workspace was edited; `loopgate diff %s` has the edit", run.ID))
	case round.Closed && round.Failure != "":
		return stop(noVerdict, round.Failure)
	case round.Closed && run.Notes[len(run.Notes)-1].Kind == state.Rejection:
		return stop(noVerdict, "you rejected it")
	case round.Closed:
		return runner.Step{Event: state.RoundBegan{Round: round.Number + 1, Rechecks: round.Made, Why: "your answer"}}
	case answer.Needs != "":
		return runner.Step{Phase: answer.Needs}
	case answer.Asks != "":
		return gate(state.Question, "The checker asks: "+answer.Asks)
	case answer.Dispute != "":
		return gate(state.Stalled, answer.Dispute)
	case !answer.Passed() && len(state.Red(round.Checks)) > 0:
		return stop(redChecks, answer.Failure)
	case !answer.Passed():
		return stop(noVerdict, answer.Failure)
	case len(run.Undelivered()) > 0:
		return runner.Step{Event: state.RoundBegan{Round: round.Number + 1, Rechecks: round.Made, Why: "your note"}}
	case answer.Waits && len(p.accepted(run, c, answer.Doubts)) > len(round.Excused):
		return runner.Step{Event: state.Excused{Doubts: p.accepted(run, c, answer.Doubts)}}
	case answer.Waits:
		return gate(state.Review, fmt.Sprintf("The checker passed the change (%s).%s It is merged only if you approve.", round.Made.Size(), answer.Remarks()))
	}
	return p.step(state.PhaseLand, func(ctx context.Context, k *closing) error { return k.merge(ctx, c) })
}

// accepted picks the doubts that a person has accepted for this very commit, so that a moved base alone does not ask again.
// Those about CI are never among them: they may have come after the approval.
func (p *policy) accepted(run *state.Run, c candidate, doubts []state.Flag) (accepted []state.Flag) {
	var seen []state.Flag
	if p.Work == c.Work {
		seen = slices.Clone(p.Accepted)
	}
	for _, round := range run.Rounds {
		if then, _ := standing(round.Marks); then.Work == c.Work && decided(&round, state.Approve) {
			seen = append(seen, pass.Doubts(run, &round)...)
		}
	}
	for _, doubt := range doubts {
		if doubt.Kind != state.CIFlag && slices.Contains(seen, doubt) {
			accepted = append(accepted, doubt)
		}
	}
	return accepted
}

// closing is one step's view of the transaction and its run.
type closing struct {
	*Tx
	params params
	e      *runner.Engine
	run    *state.Run
}

func (p *policy) step(phase state.Phase, do func(context.Context, *closing) error) runner.Step {
	return runner.Step{Phase: phase, Do: func(ctx context.Context, e *runner.Engine) error {
		t, err := load(e.Repo, p.Slug)
		if errors.Is(err, fs.ErrNotExist) || (err == nil && (t.State == Aborted || !t.OpenedAt.Equal(p.OpenedAt))) {
			return e.Record(state.Ended{Status: state.Abandoned, Text: "its transaction is no longer open"})
		} else if err != nil {
			return err
		}
		err = do(ctx, &closing{t, p.params, e, e.Run()})
		if failure := (*ghFailure)(nil); errors.As(err, &failure) && ctx.Err() == nil {
			return e.Record(state.Paused{Cause: state.BySetup, Text: e.Secrets(e.Run().Config).Mask(failure.text), Fix: failure.fix})
		}
		return err
	}}
}

// stop ends the run unmerged. Closing again takes it up.
func (k *closing) stop(limit state.Limit, why string) error {
	return k.e.Record(state.Marked{Kind: stopped}, state.Branched{Branch: k.Branch()}, state.Ended{
		Status: state.NoPass, Limit: limit,
		Text: fmt.Sprintf("%s; nothing was merged. The work is on branch %s, and `loopgate tx close %s` goes on", why, k.Branch(), k.Slug),
	})
}

func (k *closing) pause(why, fix string) error {
	return k.e.Record(state.Paused{Cause: state.BySetup, Text: why, Fix: fix})
}
