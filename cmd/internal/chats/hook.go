package chats

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopgate/agents/guard"
	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/curate"
	"loopgate/runner/scored"
	"loopgate/state"
	"loopgate/state/vault"
)

// HookCommand builds `loopgate hook` alone.
func HookCommand(shared *cli.App) *cobra.Command {
	a := &app{shared}
	var gitHook string
	var chat, failure, guarded, push, start, stop, onBase bool
	command := &cobra.Command{
		Use:   "hook",
		Short: "Vet one tool call or push; loopgate sets this up by itself",
		Long: `Read a tool call as JSON on stdin. Exit 0 allows it; exit 2 denies it, with the reason on stderr.
With --pre-push, read what git gives that hook instead; exit 1 refuses the push.`,
		Example: "  loopgate hook --guard <tool-call.json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 && !push {
				return errors.New("only --pre-push takes arguments")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case failure:
				_ = curate.Capture(command.Context(), a.In) // a lost record must never disturb a chat
				return nil
			case start:
				a.sessionStartHook(command.Context())
				return nil
			case stop:
				return a.stopHook(command.Context())
			case push:
				remote := append(args, "the remote")[0]
				return cli.ExitCode(guard.ServePush(command.Context(), remote, a.In, a.ErrOut, os.Getenv))
			case gitHook != "":
				return cli.ExitCode(guard.ServeGit(command.Context(), gitHook, a.In, a.ErrOut, os.Environ()))
			case onBase:
				return cli.ExitCode(guard.ServeTx(command.Context(), a.In, a.ErrOut, os.Getenv))
			case chat || guarded:
				return cli.ExitCode(guard.ServeChat(guarded, a.In, a.ErrOut, os.Getenv))
			}
			return cli.ExitCode(guard.Serve(a.In, a.ErrOut, os.Getenv))
		},
	}
	flags := command.Flags()
	flags.String("agent", "", "the CLI that is calling: claude, gemini or codex")
	flags.BoolVar(&chat, "chat", false, "for a user's own chat: hold it to its role, and keep the gate for a person")
	flags.BoolVar(&guarded, "guard", false, "as --chat, and deny destructive git at any time")
	flags.BoolVar(&start, "session-start", false, "for a chat's SessionStart event: give it the working memory")
	flags.BoolVar(&stop, "stop", false, "for Claude's Stop event: score the chat's attempt, and keep it working until its scored run rests")
	flags.BoolVar(&failure, "failure", false, "for Claude's PostToolUseFailure event: record the failed command")
	flags.BoolVar(&push, "pre-push", false, "refuse a push that deletes a ref or is not a fast-forward")
	flags.BoolVar(&onBase, "tx", false, "as --chat, and deny edits and commits on the base while transactions are on")
	flags.StringVar(&gitHook, "git", "", "be the git `hook` of this name, and refuse a commit or merge on that base")
	return command
}

// sessionContext is how Claude, Gemini and Codex all take text from a SessionStart hook.
type sessionContext struct {
	Output struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

// sessionStartHook never fails a chat: whatever is wrong with the vault, it gives what it can.
func (a *app) sessionStartHook(ctx context.Context) {
	v, err := vault.Find()
	if errors.Is(err, vault.ErrNone) || vault.RefuseInRun() != nil {
		return
	} else if err != nil {
		a.Warn(err.Error())
		return
	}
	project := vault.ProjectOf(a.chatFolder(ctx))
	memory, err := v.Recall(vault.Request{Project: project, Chat: true, Secrets: project.Secrets()})
	if a.WarnOfVault(err); memory.Text != "" {
		var reply sessionContext
		reply.Output.Event, reply.Output.Context = "SessionStart", memory.Text
		_ = a.PrintJSON(reply) // the chat has gone
	}
}

// chatFolder reads the hook's event. It does not wait long for a caller that sends none.
func (a *app) chatFolder(ctx context.Context) string {
	const largestEvent, patience = 1 << 20, 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	event, _ := cli.ReadEvent[struct{ Cwd string }](ctx, a.In, largestEvent) // then the hook's own folder serves
	return event.Cwd
}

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
	handle := run.Handle()
	run, err := project.Answer(ctx, run.ID, cmp.Or(strings.TrimSpace(message), "(The chat stopped without a message.)"), observer)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return errors.Join(err, fmt.Errorf("go on with `loopgate chat next %s`", handle))
	}
	answer := stopAnswer{Message: "loopgate: " + told.String()}
	switch role, prompt, waiting := project.Turn(run); {
	case !waiting:
		answer.Message += fmt.Sprintf("%s: %s\nSee `loopgate watch %[1]s`.", handle, run.Reason())
	case role == state.Maker && len(prompt) < largestStopReason:
		answer.Decision, answer.Reason = "block", prompt
	default:
		answer.Decision = "block"
		answer.Reason = fmt.Sprintf("%sIt is now the %s's turn. Run `loopgate chat next %s`, and do as it says.", told.String(), role, handle)
	}
	return a.PrintJSON(answer)
}
