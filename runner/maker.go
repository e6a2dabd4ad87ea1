package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"loopgate/agents"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
)

const longestMessage = 200 << 10

func (e *Engine) make(ctx context.Context) error {
	prompt, err := e.policy.Prompt(ctx, e, state.Maker)
	if err != nil {
		return err
	}
	call := e.callReadOnly
	if e.run.Spec.Autonomy.Edits() {
		call = e.callEditing
	}
	reply, err := call(ctx, state.Maker, prompt, nil)
	if err != nil {
		return e.failed(ctx, state.Maker, err)
	}
	// The call is paid for, so an interrupt now waits until its result is on record.
	ctx = context.WithoutCancel(ctx)
	made := state.Made{Snapshot: e.run.Tip, Unchanged: true}
	if e.run.Spec.Autonomy.Edits() {
		snapshot, err := e.keep(ctx, e.site, fmt.Sprintf("round-%d", len(e.run.Rounds)))
		if err != nil {
			return err
		}
		if made, err = e.describe(ctx, snapshot); err != nil {
			return err
		}
		if made.Swept, err = e.sweep(snapshot); err != nil {
			return err
		}
	}
	made.Message = text.Ends(e.secrets.Mask(strings.TrimSpace(text.Clean(reply.Text))), longestMessage)
	made.Question, made.Answers = readQuestion(made.Message), readAnswers(made.Message, e.run.Ledger)
	return e.record(made)
}

func (e *Engine) sweep(snapshot git.Snapshot) (string, error) {
	swept, err := e.site.sweepIgnored(snapshot)
	if err != nil || len(swept) == 0 {
		return "", err
	}
	told := fmt.Sprintf("git ignores %s, so what the maker wrote there cannot land, and was moved away before the checks", text.Few(swept))
	return told, e.notice("%s, to %s", told, e.site.path("swept"))
}

// callEditing keeps what a maker had done when its call failed or was stopped.
func (e *Engine) callEditing(ctx context.Context, role state.Role, prompt string, schema []byte) (agents.Reply, error) {
	prompt = withMemory(e.run, role, prompt)
	if _, err := e.readySite(ctx); err != nil {
		return agents.Reply{}, err
	}
	if agentName(e.run, role) == ChatAgent {
		if _, err := e.handOver(role, prompt, ""); err != nil {
			return agents.Reply{}, err
		}
	}
	e.site.Fresh = false
	reply, err := e.call(ctx, role, prompt, schema)
	if err = errors.Join(err, e.guardJournal(role)); err != nil {
		if keepErr := e.salvage(context.WithoutCancel(ctx), e.site); keepErr != nil {
			return reply, keepErr
		}
	}
	return reply, err
}

// callReadOnly voids the round if the tree is not as it was, however the agent managed to write.
func (e *Engine) callReadOnly(ctx context.Context, role state.Role, prompt string, schema []byte) (agents.Reply, error) {
	prompt = withMemory(e.run, role, prompt)
	before, err := e.readySite(ctx)
	if err != nil {
		return agents.Reply{}, err
	}
	if agentName(e.run, role) == ChatAgent {
		if before, err = e.handOver(role, prompt, before); err != nil {
			return agents.Reply{}, err
		}
	}
	reply, callErr := e.call(ctx, role, prompt, schema)
	if callErr = errors.Join(callErr, e.guardJournal(role)); callErr != nil && ctx.Err() != nil {
		return reply, callErr
	}
	ctx = context.WithoutCancel(ctx)
	changes, err := e.written(ctx, e.site, before)
	if err == nil && len(changes) > 0 {
		err = e.site.restore(ctx, before)
	}
	if err != nil {
		return reply, err
	}
	if paths := meddling(changes, e.run.Litter); len(paths) > 0 && !errors.As(callErr, new(*halt)) {
		why := fmt.Sprintf("voided: the %s may only read, but it changed %s", role, text.Few(paths))
		if e.run.InPlace {
			why = fmt.Sprintf("voided: %s changed while the %s was reading, and was left so", text.Few(paths), role)
		}
		return reply, &halt{state.RoundFailed{Why: why, Voided: true}}
	}
	return reply, callErr
}

// guardJournal puts back a journal that was written to during a call, and voids the round.
func (e *Engine) guardJournal(role state.Role) error {
	if err := e.journal.Repair(); err != nil || !e.journal.Tampered() {
		return err
	}
	return &halt{state.RoundFailed{Why: fmt.Sprintf("voided: the journal was changed while the %s ran, and has been put back", role), Voided: true}}
}
