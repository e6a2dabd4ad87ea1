package runner

import (
	"context"
	"errors"

	"loopgate/agents"
	"loopgate/state"
)

// Vetter is a Policy that asks more of a verdict than that it be readable. Its error tells the checker what is missing.
type Vetter interface {
	Vet(run *state.Run, verdict state.Verdict) (state.Verdict, error)
}

func (e *Engine) judge(ctx context.Context) error {
	prompt, err := e.policy.Prompt(ctx, e, state.Checker)
	if err != nil {
		return err
	}
	reply, err := e.callReadOnly(ctx, state.Checker, prompt, verdictSchema)
	if failure, is := errors.AsType[*agents.Failure](err); is && failure.Kind == agents.Crashed && ctx.Err() == nil {
		if refused := refusedObjection(reply, e.secrets); refused != nil { // a plain retry would forget it
			return e.record(state.Misread{Call: len(e.run.Calls), Why: refused.Error()})
		}
	}
	if err != nil {
		return e.failed(ctx, state.Checker, err)
	}
	summary, _ := e.run.Proposal()
	verdict, err := verdictOf(reply, summary+"\n"+e.run.Current().Made.Message, e.run.Ledger, e.secrets)
	if vetter, is := e.policy.(Vetter); is && err == nil {
		verdict, err = vetter.Vet(e.run, verdict)
	}
	if err != nil {
		return e.record(state.Misread{Call: len(e.run.Calls), Why: err.Error()})
	}
	late, err := e.lateBlockers(outlasting(ctx), verdict)
	if err != nil {
		return err
	}
	return e.record(state.Judged{Call: len(e.run.Calls), Verdict: verdict, Late: late})
}
