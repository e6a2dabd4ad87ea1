package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"loopgate/agents"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/internal/pass"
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
	ctx = outlasting(ctx)
	made := state.Made{Snapshot: e.run.Tip, Unchanged: true}
	if e.run.Spec.Autonomy.Edits() {
		snapshot, err := e.keep(ctx, fmt.Sprintf("round-%d", len(e.run.Rounds)))
		if err != nil {
			return err
		}
		if made, err = e.handIn(ctx, snapshot); err != nil {
			return err
		}
	}
	made.Call = len(e.run.Calls)
	made.Message = text.Ends(e.secrets.Mask(strings.TrimSpace(text.Clean(reply.Text))), longestMessage)
	made.Question, made.Answers = questionOf(reply, e.secrets), readAnswers(made.Message, e.run.Ledger)
	e.readClosing(&made)
	if e.run.Spec.Autonomy.Edits() {
		made.Denied = deniedOf(reply, e.secrets)
	}
	if err := e.readReview(reply, &made); err != nil {
		return err
	}
	if made.Unchanged && made.Denied != "" {
		if err := e.notice("the maker changed nothing, and was denied %s", made.Denied); err != nil {
			return err
		}
	}
	return e.record(made)
}

// handIn describes the snapshot that a turn in the workspace has ended with, and deals with what it does not hold.
func (s *session) handIn(ctx context.Context, snapshot git.Snapshot) (state.Made, error) {
	made, err := s.describe(ctx, snapshot)
	if err != nil {
		return made, err
	}
	moved, installed, err := s.site.AfterMaker(snapshot)
	if len(installed) > 0 && len(pass.Required(s.run)) > 0 {
		made.Flags = append(made.Flags, state.Flag{Kind: "installed", Text: "the checks ran with " + text.Few(installed) +
			", which neither setup nor a check made and a fresh checkout lacks; if they need it, set setup in .loops/config.yaml"})
	}
	if err != nil || len(moved) == 0 {
		return made, err
	}
	made.Swept = fmt.Sprintf("git ignores %s, so what was written there cannot land, and was moved away before the checks", text.Few(moved))
	return made, s.notice("%s, to %s", made.Swept, s.site.MovedTo())
}

// callEditing keeps what a maker had done when its call failed or was stopped.
func (e *Engine) callEditing(ctx context.Context, role state.Role, prompt string, schema []byte) (agents.Reply, error) {
	var err error
	if e.run.InPlace && agentName(e.run, role) != ChatAgent {
		_, err = e.takeInCheckout(ctx)
	} else {
		err = e.site.Restore(ctx, e.run.Tip)
	}
	if err == nil {
		prompt, err = withPreface(e.run, role, prompt)
	}
	if err == nil && agentName(e.run, role) == ChatAgent {
		_, err = e.handOver(role, prompt, "")
	}
	if err != nil {
		return agents.Reply{}, err
	}
	reply, err := e.call(ctx, e.site, role, prompt, schema)
	if err = errors.Join(err, e.guardJournal(role)); err != nil {
		if keepErr := e.keepUnfinished(context.WithoutCancel(ctx)); keepErr != nil {
			return reply, keepErr
		}
	}
	return reply, err
}

// callReadOnly voids the round if the tree is not as it was, however the agent managed to write.
func (e *Engine) callReadOnly(ctx context.Context, role state.Role, prompt string, schema []byte) (agents.Reply, error) {
	before, err := e.restoreTip(ctx)
	if err == nil {
		prompt, err = e.withRuleFiles(ctx, role, prompt)
	}
	if err == nil {
		prompt, err = withPreface(e.run, role, prompt)
	}
	if err != nil {
		return agents.Reply{}, err
	}
	if agentName(e.run, role) == ChatAgent {
		if before, err = e.handOver(role, prompt, before); err != nil {
			return agents.Reply{}, err
		}
	}
	reply, callErr := e.call(ctx, e.site, role, prompt, schema)
	if callErr = errors.Join(callErr, e.guardJournal(role)); callErr != nil && ctx.Err() != nil {
		return reply, callErr
	}
	ctx = context.WithoutCancel(ctx)
	changes, err := e.changesSince(ctx, before)
	if err == nil && len(changes) > 0 {
		err = e.site.Restore(ctx, before)
	}
	if err != nil {
		return reply, err
	}
	if paths := unexplained(changes, e.run.Litter); len(paths) > 0 && !errors.As(callErr, new(*halt)) {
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
