package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"loopgate/agents"
	"loopgate/internal/git"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// This file is what a policy's own steps and prompts may do. An error from any of it must be returned as it is, since
// it may carry a pause or an ending.

// Run is the run as it stands. Only events change it.
func (e *Engine) Run() *state.Run { return e.run }

// Record writes events to the journal. It lets none through that claims a pass which the run does not have.
func (e *Engine) Record(events ...state.Payload) error { return e.record(events...) }

// Mark records an event of the policy's own, with a line for people unless that is empty.
func (e *Engine) Mark(kind, line string, data any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	return e.record(state.Marked{Kind: kind, Text: e.secrets.Mask(line), Data: encoded})
}

// Ask calls an agent that may only read the run's tip. The role's Side says whose agent plays it. If ok
// is false, the failure has been dealt with, and the step should return err.
func (e *Engine) Ask(ctx context.Context, role state.Role, prompt string, schema []byte) (reply agents.Reply, ok bool, err error) {
	if err := e.afford(ctx, true); err != nil {
		return reply, false, err
	}
	if reply, err = e.callReadOnly(ctx, role, prompt, schema); err != nil {
		return reply, false, e.failed(ctx, role, err)
	}
	return reply, true, nil
}

// Describe measures and flags a snapshot that no maker of this run handed in.
func (e *Engine) Describe(ctx context.Context, snapshot string) (state.Made, error) {
	return e.describe(ctx, git.Snapshot{Commit: snapshot})
}

// GoBack makes an earlier snapshot the tip, and the workspace with it. In place it does nothing, since the edits
// there may be the user's.
func (e *Engine) GoBack(ctx context.Context, snapshot string) error {
	if e.run.InPlace || e.site == nil || snapshot == e.run.Tip {
		return nil
	}
	return e.Show(ctx, snapshot)
}

// Show makes a snapshot the run's tip and the workspace's content, for a person to look at.
func (e *Engine) Show(ctx context.Context, snapshot string) error {
	if e.site != nil {
		if err := e.site.Restore(ctx, snapshot); err != nil {
			return err
		}
	}
	return e.record(state.Kept{Snapshot: snapshot})
}

// Isolate runs one command on a snapshot and on what setup and copy add to it. Nothing is left of what an agent or an
// earlier command wrote, ignored files and caches included. Memory and stdout are as in checks.Place.
func (e *Engine) Isolate(ctx context.Context, snapshot string, check specs.Check, memory int64, stdout io.Writer) (state.CheckResult, error) {
	if err := e.openSite(ctx); err != nil { // a budget may be spent before there is one
		return state.CheckResult{}, err
	}
	if err := e.site.Restore(ctx, snapshot); err != nil {
		return state.CheckResult{}, err
	}
	// Setup runs on the base, where it cannot be made to run the code under test.
	if failure, err := e.setUp(ctx, e.site, e.run.Base, true); err != nil {
		return state.CheckResult{}, err
	} else if failure != nil {
		return state.CheckResult{}, pause(state.BySetup, fmt.Sprintf("setup (%s) %s", failure.Command, failure.Outcome()), "fix the cause")
	}
	if !e.site.Holds(snapshot) {
		if err := e.site.Restore(ctx, snapshot); err != nil {
			return state.CheckResult{}, err
		}
	}
	place := e.site.Place(e.run.ID, e.run.Spec.Timeouts.Check)
	place.Memory, place.Stdout, place.Script = memory, stdout, nil
	return only(e.runChecks(ctx, checks.Together, place, []specs.Check{check}))
}

// Offer begins a round on a snapshot that no maker of this run made, and makes onto the base that it is judged against.
func (e *Engine) Offer(ctx context.Context, onto git.Head, snapshot, message, why string, flags []state.Flag) error {
	if err := e.record(state.Moved{Head: onto}); err != nil {
		return err
	}
	e.site.Head = onto
	made, err := e.Describe(ctx, snapshot)
	if err != nil {
		return err
	}
	made.Message, made.Flags = e.secrets.Mask(message), append(made.Flags, flags...)
	return e.record(state.RoundBegan{Round: len(e.run.Rounds) + 1, Rechecks: &made, Why: why})
}

// Patiently runs slow work that does not touch the run, and meanwhile heeds requests to stop and the time budget.
func (e *Engine) Patiently(ctx context.Context, work func(context.Context) error) error {
	return e.attend(ctx, func(ctx context.Context, _ func(func() error)) error { return work(ctx) })
}

// Await polls until ready says so. Meanwhile the run takes requests, and can be paused.
func (e *Engine) Await(ctx context.Context, ready func() bool) error {
	return e.attend(ctx, func(ctx context.Context, inTurn func(func() error)) error {
		for !ready() {
			inTurn(e.pauseIfAsked)
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(attendEvery):
			}
		}
		return nil
	})
}

// Notice tells the user something, once in a run.
func (e *Engine) Notice(format string, args ...any) error { return e.notice(format, args...) }
