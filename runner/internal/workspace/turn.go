package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"loopgate/agents"
	"loopgate/state"
)

// HandoutPath is where, in its own folder, an agent finds what is too long for its prompt. No snapshot holds it.
const HandoutPath = ".loops/record.md"

// Turn is one call to an agent, under a phase lock.
type Turn struct {
	request agents.Request
	site    *Workspace
	handout bool
}

// BeginTurn readies the workspace for a call, and completes a request that has its prompt and bounds. Handout may be nil.
func (w *Workspace) BeginTurn(request agents.Request, lock state.PhaseLock, round int, handout func(io.Writer) error) (*Turn, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find the loopgate binary for the hook: %w", err)
	}
	lock.PID = os.Getpid()
	request.Dir, request.Scratch, request.Edits, request.Hook = w.Dir, w.path("scratch"), !lock.ReadOnly(), []string{self, "hook"}
	request.Hold, request.Guarded, request.Writable = w.hold, w.confine.ReadOnly, w.confine.Writable
	request.Hidden = w.confine.Hidden
	t := &Turn{request: request, site: w, handout: handout != nil}
	t.End() // a killed process may have left one
	// The hook reads the copy in the store, which the agent cannot write. Hooks that the user installed read the other.
	err = errors.Join(os.MkdirAll(request.Scratch, 0o700), lock.Write(w.lockCopy), lock.Write(state.PhaseLockPath(w.Dir)))
	if t.request.Env = slices.Clone(w.env); err == nil && w.routes != nil {
		t.request.Env, err = w.routes.AgentEnv(request.Scratch)
	}
	if err == nil && t.handout {
		err = w.handOut(handout)
	}
	if err != nil {
		t.End()
		return nil, err
	}
	t.request.Env = append(t.request.Env,
		"LOOPGATE_RUN="+lock.Run, "LOOPGATE_ROLE="+lock.Phase, "LOOPGATE_ROUND="+strconv.Itoa(round), "LOOPGATE_LOCK="+w.lockCopy)
	return t, nil
}

// MovedCheck is a check whose command, as the user wrote it, would miss the workspace.
type MovedCheck struct{ Written, Here string }

// MovedChecks gives the form in which an agent has to run each such command.
func (w *Workspace) MovedChecks(commands []string) (moved []MovedCheck, err error) {
	if w.routes == nil || w.InPlace {
		return nil, nil
	}
	for _, command := range commands {
		here, err := w.routes.Rewritten(command)
		if err != nil {
			return nil, err
		} else if here != command {
			moved = append(moved, MovedCheck{command, here})
		}
	}
	return moved, nil
}

// handOut follows the phase lock, which has made sure that .loops is a real folder.
func (w *Workspace) handOut(write func(io.Writer) error) error {
	file, err := os.OpenFile(filepath.Join(w.Dir, HandoutPath), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	return errors.Join(write(out), out.Flush(), file.Close())
}

// Take runs the agent. A failure quotes what the agent printed, so its secrets are masked.
func (t *Turn) Take(ctx context.Context, agent agents.Agent, emit func(agents.Event)) (agents.Reply, error) {
	began := time.Now()
	reply, err := agent.Call(ctx, t.request, emit)
	if mendErr := t.site.mendRoutes(began); mendErr != nil {
		return reply, mendErr
	}
	return reply, t.site.MaskFailure(err)
}

// End removes what BeginTurn put in place.
func (t *Turn) End() {
	_ = os.Remove(t.site.lockCopy)
	t.site.ClearPhaseLock()
	if t.handout {
		_ = os.RemoveAll(filepath.Join(t.site.Dir, HandoutPath))
	}
	_ = os.RemoveAll(t.request.Scratch)
}

// ClearPhaseLock never follows a link that an agent put in the place of .loops.
func (w *Workspace) ClearPhaseLock() {
	lock := state.PhaseLockPath(w.Dir)
	if info, err := os.Lstat(filepath.Dir(lock)); err == nil && !info.IsDir() && !w.InPlace {
		_ = os.Remove(filepath.Dir(lock))
	}
	_ = os.RemoveAll(lock)
}

// MaskFailure masks the secrets in an agent's failure.
func (w *Workspace) MaskFailure(err error) error {
	if failure, is := errors.AsType[*agents.Failure](err); is {
		failure.Message = w.Secrets.Mask(failure.Message)
	}
	return err
}
