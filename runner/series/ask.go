package series

import (
	"cmp"
	"context"
	"slices"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/state"
)

// Question is one thing to ask an agent that may only read.
type Question struct {
	Role   state.Role
	Prompt string // the template's name
	Data   any
	Schema []byte
}

// Ask puts a question once, and returns the last JSON object in the reply that is wanted. If there is none, the step
// returns err and is taken again, until GaveUp. Secrets are masked, but for those in what its Commands method returns.
func Ask[T any](ctx context.Context, e *runner.Engine, q Question, wanted func(T) bool) (answer T, ok bool, err error) {
	prompt, err := presets.Prompt(q.Prompt, e.Run().Prompts, q.Data)
	if err != nil {
		return answer, false, err
	}
	reply, ok, err := e.Ask(ctx, q.Role, prompt, q.Schema)
	if !ok {
		return answer, false, err
	}
	said, secrets := cmp.Or(string(reply.Structured), reply.Text), e.Secrets(e.Run().Config)
	whole, _ := text.LastObject(said, wanted)
	if has, is := any(whole).(interface{ Commands() []string }); is {
		secrets = secrets.Sparing(has.Commands()...)
	}
	answer, ok = text.LastObject(secrets.Mask(said), wanted)
	return answer, ok, nil
}

// GaveUp reports whether the calls after the first so many have used up a question's tries, and how the last one
// ended. A usage limit, a login error or an interruption uses none.
func GaveUp(run *state.Run, after int) (why string, gaveUp bool) {
	used := 0
	for _, call := range run.Calls[min(after, len(run.Calls)):] {
		if slices.Contains([]agents.FailureKind{agents.Crashed, agents.Timeout}, agents.FailureKind(call.FailureKind)) {
			used, why = used+1, call.Failure
		} else if call.Failure == "" && !call.EndedAt.IsZero() {
			used, why = used+1, "the reply could not be used"
		}
	}
	return why, used >= tries
}

// Open gives the step that a run needs before agents can be asked anything: its baseline, or an open round.
func Open(run *state.Run) (step runner.Step, needed bool) {
	if run.Baseline == nil {
		return runner.Step{Phase: state.PhaseBaseline}, true
	}
	round := run.Current()
	return runner.Step{Event: state.RoundBegan{Round: len(run.Rounds) + 1}}, round == nil || round.Closed
}

// Line makes an agent's words fit for one line of a list.
func Line(s string) string { return text.Head(text.Line(s), 2000) }
