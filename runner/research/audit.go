package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"loopgate/agents"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/state"
)

// This file has the checker, if the search has one, read a winner before it comes to the gate.

const (
	mostGamed   = 3 // winners that the checker turns down before the search ends, since each costs a call
	auditTries  = 2
	largestDiff = 240 << 10
)

// gamed is a winner that the checker turned down.
type gamed struct {
	ID  string `json:"id"`
	Why string `json:"why"`
}

// verdict is the checker's word on the solution that is offered, or nil.
func verdict(run *state.Run) *state.Verdict {
	if round := run.Current(); round.JudgedOn == round.Made.Snapshot {
		return round.Verdict
	}
	return nil
}

// unaudited reports a winner that waits for the checker's pass.
func (p *policy) unaudited(run *state.Run) bool {
	stop := p.stop
	if run.Spec.Unjudged() || stop.Gate != state.Review || stop.Round != len(run.Rounds) || len(run.Current().Decisions) > stop.Decisions {
		return false
	}
	return verdict(run) == nil || verdict(run).Verdict != state.Pass
}

// audit is the next step for such a winner.
func (p *policy) audit(run *state.Run) runner.Step {
	if verdict(run) != nil {
		return runner.Step{Phase: phaseSelect, Do: p.turnDown}
	}
	tries := 0
	for _, call := range run.Calls[p.stop.Calls:] { // the engine sets the limit for other failures
		if call.Role == state.Checker && !call.EndedAt.IsZero() && slices.Contains([]string{"", string(agents.Timeout)}, call.FailureKind) {
			tries++
		}
	}
	if tries >= auditTries {
		return runner.Step{Phase: phaseOffer, Do: p.pauseUnheard}
	}
	return runner.Step{Phase: state.PhaseChecker}
}

func (p *policy) turnDown(_ context.Context, e *runner.Engine) error {
	said := verdict(e.Run())
	why := said.Summary
	for _, finding := range said.Findings {
		if finding.Severity == state.Blocker {
			why += " " + finding.Text
		}
	}
	why = cmp.Or(text.Head(text.Line(why), longestNote/4), "it gave no reason")
	return e.Mark(markGamed, fmt.Sprintf("the checker turned down %s, so it leaves the archive: %s", p.stop.Offered, why), gamed{p.stop.Offered, why})
}

// pauseUnheard leaves the winner unjudged, and gives the checker new tries for when the run is resumed.
func (p *policy) pauseUnheard(_ context.Context, e *runner.Engine) error {
	run, again := e.Run(), p.stop
	why := run.Current().Failure
	if unread := run.Current().Unread; len(unread) > 0 {
		why = unread[len(unread)-1]
	}
	again.Calls = len(run.Calls)
	if err := e.Mark(markStop, "", again); err != nil {
		return err
	}
	return e.Record(state.Paused{
		Cause: state.ByAgent, Text: fmt.Sprintf("the checker gave no verdict on %s in %d calls: %s", again.Offered, auditTries, why),
		Fix: "resume to ask again, with a note or with another --checker",
	})
}

// Vet takes only a pass or a fail, since a search has no maker to answer a question or a proof.
func (*policy) Vet(_ *state.Run, said state.Verdict) (state.Verdict, error) {
	if said.Verdict == state.Blocked {
		return said, errors.New("it said neither pass nor fail, but asked: " + text.Head(text.Line(said.Summary), longestNote))
	}
	for i := range said.Findings {
		said.Findings[i].Repro = nil
	}
	return said, nil
}

// auditBrief is what the template presets/prompts/research-checker.md is given.
type auditBrief struct {
	brief
	Gain, Output, Unread string
	Diff                 git.Patch
}

func (p *policy) auditPrompt(ctx context.Context, run *state.Run) (prompt string, err error) {
	winner := p.search.Find(p.stop.Offered)
	b := auditBrief{brief: p.outline(run, nil), Gain: p.gain(winner), Output: feedback(p.shelf.results(winner.ID), longestFeedback)}
	if unread := run.Current().Unread; len(unread) > 0 && len(run.Calls) > p.stop.Calls {
		b.Unread = unread[len(unread)-1]
	}
	if b.Diff, err = p.project.Repo.Diff(ctx, run.Base, run.Tip, largestDiff); err != nil {
		return "", err
	}
	return presets.Prompt(Kind+"-checker", run.Prompts, b)
}
