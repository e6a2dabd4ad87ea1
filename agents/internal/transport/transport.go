// Package transport runs an agent's CLI: it starts the process, feeds its stdin, and hands its output to a decoder, in
// bounded time and memory. It knows no CLI, and not what any message means.
// Layer: engine parts.
package transport

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"loopgate/internal/proc"
)

// Command is one start of a CLI.
type Command struct {
	Argv       []string
	Dir        string
	Env, Unset []string // changes to the inherited environment
	Stdin      *Input   // nil gives the CLI no input, and pipes for its output

	Stdout, Stderr io.Writer // never written to at the same time
	Raw            io.Writer // gets both as they come; may be nil

	// These are as in proc.Command.
	Timeout, Idle time.Duration
	Busy          func() bool
	Done          <-chan struct{}
	Confine       *proc.Confinement
	Hold          []*os.File
}

// Decoder reads one call's stdout.
type Decoder interface {
	io.Writer
	// End is called after the last Write, and returns what stdout held that may explain a failure.
	End(result proc.Result) string
}

// Run returns when the CLI and all that it started have ended.
func Run(ctx context.Context, c Command) (proc.Result, error) {
	command := proc.Command{
		Argv: c.Argv, Dir: c.Dir, Env: environment(c), Stdout: tap{c.Raw, c.Stdout}, Stderr: tap{c.Raw, c.Stderr},
		Timeout: c.Timeout, Idle: c.Idle, Busy: c.Busy, Done: c.Done, Confine: c.Confine, Hold: c.Hold,
	}
	if c.Stdin != nil {
		defer c.Stdin.Close()
		command.Stdin, command.PTY = c.Stdin, c.Stdin.terminal
	}
	if c.Stdin != nil && !c.Stdin.terminal && ctx.Err() == nil {
		var release func()
		ctx, release = afterNotice(ctx, c)
		defer release()
	}
	return proc.Run(ctx, command)
}

// environment is ours with the command's changes. Variables that point git elsewhere are dropped: inherited from a
// git hook, they would aim the agent's git at the user's repository.
func environment(c Command) []string {
	dropped := append([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}, c.Unset...)
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(dropped, name)
	})
	return append(inherited, c.Env...) // of two with one name, the last counts
}

// tap copies a stream to the raw log and to its reader.
type tap struct{ raw, next io.Writer }

func (t tap) Write(p []byte) (int, error) {
	if t.raw != nil {
		_, _ = t.raw.Write(p) // a full disk must not end the agent's work
	}
	return t.next.Write(p)
}
