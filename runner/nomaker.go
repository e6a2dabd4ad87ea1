package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"loopgate/internal/git"
	"loopgate/specs"
	"loopgate/state"
)

// This file serves runs that have no maker and judge work done elsewhere, by a person or by another run.

// nobody stands where such a run would name its maker.
const nobody = "none"

// Offer begins a round on a snapshot that no maker of this run made, and makes onto the base that it is judged against.
func (e *Engine) Offer(ctx context.Context, onto git.Head, snapshot, message, why string, flags []state.Flag) error {
	if err := e.record(state.Moved{Head: onto}); err != nil {
		return err
	}
	e.site.head = onto
	made, err := e.Describe(ctx, snapshot)
	if err != nil {
		return err
	}
	made.Message, made.Flags = e.secrets.Mask(message), append(made.Flags, flags...)
	return e.record(state.RoundBegan{Round: len(e.run.Rounds) + 1, Rechecks: &made, Why: why})
}

// StartInner records a run with no maker, under the config and prompts that this run froze. It replaces an unfinished
// run of the same slug.
func (e *Engine) StartInner(ctx context.Context, spec specs.Spec, task, policy string, params json.RawMessage) (string, error) {
	outer := e.run
	spec.Maker = nobody
	return e.create(ctx, state.Started{
		Spec: spec, Config: outer.Config, Context: outer.Context, Prompts: outer.Prompts, Task: task, Head: outer.Head,
		Workspace: e.workspaceDir(spec.Slug), Land: git.LandPR, Scripted: outer.Scripted, Policy: policy, Params: params,
		NoMaker: true, Outer: outer.ID, Memory: outer.Memory,
	}, nil, true)
}

// DriveInner drives a run of StartInner's until it rests. Its calls count against this run's budget, and its
// progress shows in this run's journal.
func (e *Engine) DriveInner(ctx context.Context, id string) (inner *state.Run, err error) {
	err = e.attend(ctx, func(ctx context.Context, inTurn func(func() error)) (err error) {
		inner, err = e.Drive(ctx, id, &Observer{
			Event: func(_ *state.Run, event state.Event) { inTurn(func() error { return e.echo(event.Data) }) },
			Warn:  func(text string) { inTurn(func() error { e.warn(errors.New(text)); return nil }) },
		})
		return errors.Join(err, ctx.Err())
	})
	return inner, err
}

func (e *Engine) echo(payload state.Payload) error {
	line := ""
	switch inner := payload.(type) {
	case state.Called:
		return e.record(state.Called{Number: len(e.run.Calls) + 1, Role: "verifier", Agent: inner.Agent})
	case state.Used, state.Returned:
		return e.record(inner)
	case state.Marked:
		line = inner.Text
	case state.RoundBegan:
		line = inner.Why
	case state.Noticed:
		return e.notice("%s", inner.Text)
	case state.CheckEnded:
		line = fmt.Sprintf("check %s: %s", inner.Result.Name, inner.Result.Outcome())
	case state.Judged:
		line = fmt.Sprintf("verdict: %s", inner.Verdict.Verdict)
	}
	if line == "" {
		return nil
	}
	return e.record(state.Marked{Kind: "inner", Text: line})
}
