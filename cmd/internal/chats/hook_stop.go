package chats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/scored"
	"loopgate/state"
)

// largestStopReason is what Claude passes on whole from a hook.
const largestStopReason = 9 << 10

type stopEvent struct {
	Session    string            `json:"session_id"`
	Message    string            `json:"last_assistant_message"`
	Background []json.RawMessage `json:"background_tasks"`
}

type stopAnswer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`        // for the agent
	Message  string `json:"systemMessage,omitempty"` // for the user
}

// stopHook hands in what a held chat said last as its attempt, and sends it back to work if the run goes on. A fault
// lets the chat stop, with exit 1: to Claude, exit 2 would mean "go on", and stopping passes nothing.
func (a *app) stopHook(ctx context.Context) error {
	event, err := cli.ReadEvent[stopEvent](ctx, a.In, 16*largestChatReply)
	if err != nil {
		err = fmt.Errorf("stdin is not the JSON of Claude's Stop event: %w", err)
	} else if project, run := a.heldRun(ctx, event); run != nil {
		err = a.takeStop(ctx, project, run, event.Message)
	}
	if err != nil {
		a.Warn(err.Error())
		return cli.ExitNoPass
	}
	return nil
}

// heldRun returns the run that waits for this chat's work, or nil.
func (a *app) heldRun(ctx context.Context, event stopEvent) (*runner.Project, *state.Run) {
	if os.Getenv("LOOPGATE_RUN") != "" || len(event.Background) > 0 { // a chat that waits for a task is not done
		return nil, nil
	}
	project, err := a.Project(ctx)
	if err != nil {
		return nil, nil
	}
	return project, scored.Held(project, event.Session)
}

func (a *app) takeStop(ctx context.Context, project *runner.Project, run *state.Run, message string) error {
	var told strings.Builder
	observer := &runner.Observer{Warn: a.Warn, Event: func(_ *state.Run, event state.Event) {
		if mark, is := event.Data.(state.Marked); is && mark.Text != "" {
			told.WriteString(mark.Text + ". ")
		}
	}}
	slug := run.Spec.Slug
	run, err := project.Answer(ctx, run.ID, cmp.Or(strings.TrimSpace(message), "(The chat stopped without a message.)"), observer)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return errors.Join(err, fmt.Errorf("go on with `loopgate chat next %s`", slug))
	}
	answer := stopAnswer{Message: "loopgate: " + told.String()}
	switch role, prompt, waiting := project.Turn(run); {
	case !waiting:
		answer.Message += fmt.Sprintf("%s: %s\nSee `loopgate watch %[1]s`.", slug, run.Reason())
	case role == state.Maker && len(prompt) < largestStopReason:
		answer.Decision, answer.Reason = "block", prompt
	default:
		answer.Decision = "block"
		answer.Reason = fmt.Sprintf("%sIt is now the %s's turn. Run `loopgate chat next %s`, and do as it says.", told.String(), role, slug)
	}
	return a.PrintJSON(answer)
}
