package runner

import (
	"context"

	"loopgate/state"
)

func (e *Engine) judge(ctx context.Context) error {
	prompt, err := e.policy.Prompt(ctx, e, state.Checker)
	if err != nil {
		return err
	}
	reply, err := e.callReadOnly(ctx, state.Checker, prompt, verdictSchema)
	if err != nil {
		return e.failed(ctx, state.Checker, err)
	}
	verdict, err := readVerdict(reply.Structured, reply.Text, e.run.Ledger, e.secrets)
	if err != nil {
		return e.record(state.Misread{Why: err.Error()})
	}
	return e.record(state.Judged{Verdict: verdict})
}
