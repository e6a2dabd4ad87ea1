package research

import (
	"cmp"
	"context"
	"fmt"

	"loopgate/runner"
	"loopgate/runner/research/problem"
	"loopgate/state"
)

const (
	phaseSelect state.Phase = "select"
	phaseOffer  state.Phase = "offer"
	mostIdle                = 10
	mostBarren              = 25
)

// policy is one island. It is a function of the run's marks, which it reads once each.
type policy struct {
	*record
	project *runner.Project
	peers   []*island // opened when first needed
}

// New builds the policy of a research run, for runner.Project.Policies.
func New(p *runner.Project, run *state.Run) (runner.Policy, error) {
	r, err := newRecord(p.Store, run)
	return &policy{record: r, project: p}, err
}

// Labels leads from the run to its archive.
func (*policy) Labels(*state.Run) runner.Labels {
	return runner.Labels{ExplainsGate: true, HasArchive: true}
}

// Next follows the iteration: select, maker, checks.
func (p *policy) Next(run *state.Run) runner.Step {
	p.catchUp(run)
	round := run.Current()
	switch {
	case run.Approved:
		return runner.Step{Phase: state.PhaseLand}
	case run.Baseline == nil:
		return runner.Step{Phase: state.PhaseBaseline, Do: p.baseline}
	case round == nil || p.settled == round.Number:
		return p.betweenRounds(run)
	case round.Closed || round.Made != nil:
		return runner.Step{Phase: state.PhaseChecks, Do: p.assess}
	case p.plan.Iteration != round.Number:
		return runner.Step{Phase: phaseSelect, Do: p.choose}
	case run.Tip != p.plan.Snapshot: // also after a broken call, whose half-made edits would change the search
		return runner.Step{Event: state.Kept{Snapshot: p.plan.Snapshot}}
	}
	return runner.Step{Phase: state.PhaseMaker}
}

func (p *policy) betweenRounds(run *state.Run) runner.Step {
	done := len(run.Rounds)
	next := runner.Step{Event: state.RoundBegan{Round: done + 1}}
	if done > 0 && p.stop.Round == done {
		return p.afterStop(run, next)
	}
	best := p.search.Best()
	if done == 0 && p.reached() && best.Operator == fromStart {
		return runner.Step{Event: state.Ended{Status: state.Accepted, Text: fmt.Sprintf(
			"%s scores %s, which meets the target already", p.solutionPath(), problem.Figure(best.Score))}}
	}
	if _, due := p.due(run); due {
		return runner.Step{Phase: phaseOffer, Do: p.offer}
	}
	return next
}

// afterStop rests at the stop until a person answers it, and then runs at least one more iteration.
func (p *policy) afterStop(run *state.Run, next runner.Step) runner.Step {
	stop := p.stop
	switch {
	case stop.Gate == "" && run.MaxRounds == stop.MaxRounds:
		return runner.Step{Event: state.Ended{Status: state.NoPass, Limit: stop.Limit, Text: stop.Text}}
	case p.unaudited(run):
		return p.audit(run)
	case stop.Gate != "" && len(run.Current().Decisions) == stop.Decisions:
		return runner.Step{Event: state.Gate{Kind: stop.Gate, Round: stop.Round, Snapshot: run.Current().Made.Snapshot, Text: stop.Text}}
	case p.rejected(run):
		return runner.Step{Phase: phaseSelect, Do: p.strike}
	}
	return next
}

// rejected reports whether the solution at the gate has been turned down, and is still in the archive.
func (p *policy) rejected(run *state.Run) bool {
	stop := p.stop
	return stop.Gate == state.Review && stop.Round == len(run.Rounds) && len(run.Current().Decisions) > stop.Decisions && !p.struck[stop.Offered]
}

func (p *policy) strike(_ context.Context, e *runner.Engine) error {
	return e.Mark(markStruck, "solution "+p.stop.Offered+" was rejected, so it leaves the archive", p.stop.Offered)
}

func (p *policy) reached() bool {
	best := p.search.Best()
	return best != nil && p.Benchmark.Reached(best.Score)
}

// stall says why the calls are being wasted: an idle agent, one that repeats itself, or an evaluator that fails all.
func (p *policy) stall() string {
	if p.idle >= mostIdle {
		return fmt.Sprintf("%d iterations in a row left nothing to evaluate (in the last, %s)", p.idle, p.last.Failure)
	}
	return fmt.Sprintf("%d iterations in a row left no new correct solution (in the last, %s)", p.barren, cmp.Or(p.last.Failure, "a duplicate of "+p.last.ID))
}

// due says why the search should rest now, if it should.
func (p *policy) due(run *state.Run) (stop, bool) {
	done, leads := len(run.Rounds), p.Island <= 1
	switch {
	case p.refused >= mostGamed:
		return stop{Limit: state.OutOfProgress, Text: "the checker turned down " + state.Plural(p.refused, "winner")}, true
	case p.reached():
		return stop{Limit: state.OutOfProgress, Text: "the target is reached"}, true
	case done >= run.MaxRounds:
		return stop{Limit: state.OutOfRounds, Text: "the iterations ran out"}, true
	case done-p.improved >= p.Loop.Patience:
		return stop{Limit: state.OutOfProgress, Text: "nothing better was found in " + state.Plural(done-p.improved, "iteration")}, true
	case p.idle >= mostIdle || p.barren >= mostBarren:
		why := p.stall()
		if leads {
			return stop{Gate: state.Stalled, Text: "Stalled: " + why}, true
		}
		return stop{Limit: state.OutOfProgress, Text: why}, true
	case leads && done > 0 && p.Loop.GateEvery > 0 && done%p.Loop.GateEvery == 0:
		return stop{Gate: state.Checkpoint, Text: "Checkpoint after " + state.Plural(done, "iteration")}, true
	}
	return stop{}, false
}
