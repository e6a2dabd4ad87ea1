package runner

import (
	"context"
	"errors"
	"fmt"

	"loopgate/agents"
	"loopgate/internal/git"
	"loopgate/runner/internal/queue"
	"loopgate/state"
)

// Engine drives one run for as long as it can go on by itself.
type Engine struct {
	*session
	policy   Policy
	ready    map[string]agents.Readiness // by agent, once its preflight has passed
	quota    *agents.Quota
	account  *account
	children children
	shared
	place    *queue.Place // nil for a run that needs no job of its own
	needsJob bool         // an approved run has found that it cannot land without one

	checkTurn *state.Lock // see awaitCheckTurn

	failures int    // failed calls in a row
	rechecks int    // of a checkout that changed under a run in place
	uncapped bool   // a call has just used tokens at a cost that nobody knows
	untimed  bool   // the time budget has run out already, or no longer matters: see Closer
	alone    bool   // no person has the workspace open
	answer   string // the chat's reply, until its phase takes it
}

// halt is the error of a phase that cannot go on, and carries the event to record for it.
type halt struct{ event state.Payload }

func (h *halt) Error() string {
	if paused, is := h.event.(state.Paused); is {
		return paused.Text
	}
	return fmt.Sprintf("%+v", h.event)
}

func pause(cause state.Cause, text, fix string) error {
	return &halt{state.Paused{Cause: cause, Text: text, Fix: fix}}
}

// Drive takes a run on until its gate, a pause or its end. Cancelling ctx interrupts it, and it can be driven again.
func (p *Project) Drive(ctx context.Context, id string, observer *Observer) (*state.Run, error) {
	return p.drive(ctx, id, observer, "")
}

func (p *Project) drive(ctx context.Context, id string, observer *Observer, answer string) (*state.Run, error) {
	s, err := p.open(ctx, id)
	if err != nil {
		return nil, err
	}
	if observer != nil {
		s.observer = *observer
	}
	if s.run.Status.Finished() || s.run.Status == state.AtGate {
		defer s.close()
		s.summarise()
		return s.run, nil
	}
	e := &Engine{session: s, ready: map[string]agents.Readiness{}, answer: answer}
	if e.policy, err = p.policyFor(s.run); err == nil {
		e.account, e.shared = p.accountOf(ctx, s.run), p.sharedOf(s.run)
		ctx = e.takePlace(ctx)
		err = e.loop(ctx)
		err = errors.Join(err, e.finishChildren(ctx, err != nil))
	}
	if err == nil {
		e.warn(e.rest(context.WithoutCancel(ctx)))
	}
	s.run.Live = false
	s.close()
	e.leavePlace() // after the lock, so that the next run can take the workspace over
	if err == nil && ctx.Err() == nil && !awaitsChat(s.run) {
		s.notify(ctx)
	}
	return s.run, err
}

// loop is the one round loop. It returns an error only when the journal cannot be written.
func (e *Engine) loop(ctx context.Context) error {
	e.dropStalePauses()
	if err := e.lock.Claim(e.run.ID); err != nil {
		return err
	}
	e.run.Live = true
	if err := e.record(state.Resumed{}); err != nil {
		return err
	}
	for step := e.begin; e.run.Status == state.Running; step = e.step {
		err := e.closeIfSpent(ctx, step(ctx))
		if err == nil {
			continue
		}
		stop := &halt{state.Paused{Cause: state.ByFault, Text: e.secrets.Mask(err.Error()), Fix: "fix the cause; nothing is lost, and the work is in " + e.run.Workspace}}
		if !errors.As(err, &stop) && ctx.Err() != nil {
			stop.event = state.Paused{Cause: state.BySignal, Text: "interrupted"}
		}
		if _, ends := stop.event.(state.Ended); ends {
			if finisher, is := e.policy.(Finisher); is {
				e.warn(finisher.Finish(context.WithoutCancel(ctx), e))
			}
		}
		if err := e.write(stop.event); err != nil {
			return err
		}
	}
	return nil
}

// begin saves what changed in the workspace while no process drove the run, since that may change what comes next.
func (e *Engine) begin(ctx context.Context) error {
	if err := e.dropUnusedPlan(ctx); err != nil {
		return err
	}
	if e.run.Landing == nil {
		if err := e.rescue(ctx); err != nil {
			return err
		}
	}
	if err := e.beginWork(ctx); err != nil {
		return err
	}
	return e.startChildren(ctx)
}

func (e *Engine) step(ctx context.Context) error {
	if err := errors.Join(ctx.Err(), e.takeRequests(), e.hearChildren()); err != nil {
		return err
	}
	if editsAwaitChecks(e.run) {
		return e.beginRecheck(ctx)
	}
	step := e.policy.Next(e.run)
	if e.run.Landing != nil && e.run.Landing.Mode != git.LandPR { // it was let through, and may be half done
		step = Step{Phase: state.PhaseLand}
	}
	_, begins := step.Event.(state.RoundBegan)
	switch {
	case step.Event != nil && !begins:
		return e.record(step.Event)
	case e.run.PauseAsked:
		return e.pauseIfAsked()
	case !e.hasJob() && (e.needsJob || step.Phase != state.PhaseLand || step.Do != nil || e.run.Land == git.LandPR):
		return e.awaitJob(ctx)
	}
	if moved, err := e.checkoutMoved(ctx); moved || err != nil {
		return err
	}
	if step.Phase == state.PhaseLand {
		if err := e.RequirePass(); err != nil {
			return err
		} else if step.Do == nil {
			return e.land(ctx)
		}
	}
	if begins {
		if err := e.escalate(ctx); err != nil {
			return err
		}
	}
	if err := e.prepare(ctx); err != nil {
		return err
	}
	if err := e.afford(ctx, begins || step.Phase == state.PhaseMaker || step.Phase == state.PhaseChecker); err != nil {
		return err
	}
	if begins {
		return e.record(step.Event)
	}
	return e.perform(ctx, step)
}

func (e *Engine) perform(ctx context.Context, step Step) error {
	phase := step.Phase
	if e.run.Wait != nil {
		return e.countDown(ctx)
	}
	if err := e.record(state.Entered{Phase: phase}); err != nil {
		return err
	}
	if err := e.reviveService(ctx, phase); err != nil {
		return err
	}
	if step.Do != nil {
		return step.Do(ctx, e)
	}
	switch phase {
	case state.PhaseBaseline:
		return e.baseline(ctx)
	case state.PhaseMaker:
		return e.make(ctx)
	case state.PhaseChecks:
		return e.check(ctx)
	case state.PhaseOriginals:
		return e.runOriginals(ctx)
	case state.PhaseRedFirst:
		return e.proveRed(ctx)
	case state.PhaseChecker:
		return e.judge(ctx)
	case state.PhaseProofs:
		return e.prove(ctx)
	}
	return fmt.Errorf("the policy asked for the unknown phase %q", phase)
}
