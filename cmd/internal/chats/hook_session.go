package chats

import (
	"context"
	"errors"
	"time"

	"loopgate/cmd/internal/cli"
	"loopgate/state/vault"
)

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
