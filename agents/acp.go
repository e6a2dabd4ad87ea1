package agents

import (
	"context"
	"os"

	"loopgate/agents/internal/transport"
	"loopgate/internal/text"
)

// acpCommand is a custom agent that speaks the Agent Client Protocol.
type acpCommand struct{ command }

func (c acpCommand) prepare(model string, req Request) (invocation, error) {
	inv := invocation{argv: c.argv, unset: []string{"LOOPGATE_MODEL", "LOOPGATE_EFFORT"}}
	if model != "" {
		inv.env = []string{"LOOPGATE_MODEL=" + model}
	}
	inv.speakACP(req).choices = []acpChoice{{"model", model}, {"thought_level", req.Effort}}
	return inv, nil
}

func (c acpCommand) preflight(ctx context.Context, dir string) (Readiness, *Failure) {
	ready, failure := c.command.preflight(ctx, dir)
	ready.Hooked, ready.Notes = true, []string{"loopgate's hook sees only the tool calls that it asks permission for"}
	return ready, failure
}

// speakACP makes an invocation talk the Agent Client Protocol, and returns its session for the adapter to adjust.
func (inv *invocation) speakACP(req Request) *acpSession {
	s := &acpSession{req: req, stdin: transport.TwoWay(), message: newReply(), tools: map[string]*acpTool{}}
	inv.stdin, inv.decoder = s.stdin, s.start
	return s
}

// acpLogin opens a session in an empty folder, which calls no model. It fails only if the agent asks for a login.
func acpLogin(ctx context.Context, inv invocation) *Failure {
	dir, err := os.MkdirTemp("", "loopgate-probe-")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(dir)
	t := newTranscript(nil)
	inv.speakACP(Request{Dir: dir}).openOnly = true
	_, _ = transport.Run(ctx, transport.Command{
		Argv: inv.argv, Dir: dir, Env: inv.env, Stdin: inv.stdin, Stdout: inv.decoder(t), Stderr: text.NewWindow(maxSummary),
		Timeout: 4 * probeTimeout, Done: t.done,
	})
	if t.failure != nil && t.failure.Kind == Login {
		return failf(Login, "not logged in")
	}
	return nil
}
