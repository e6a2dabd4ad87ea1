// Package editor hands the terminal to the user's editor.
// Layer: screens.
package editor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/proc"
)

// Open edits path from dir, and then sends the message that done makes.
func Open(ctx context.Context, dir, path string, done tea.ExecCallback) tea.Cmd {
	return tea.Exec(&editor{ctx: ctx, dir: dir, path: path}, done)
}

// editor runs the user's editor on the terminal. The screen waits for it, so it is ended when the context is.
type editor struct {
	ctx       context.Context
	dir, path string
	in        io.Reader
	out       io.Writer
}

func (e *editor) SetStdin(in io.Reader)   { e.in = in }
func (e *editor) SetStdout(out io.Writer) { e.out = out }
func (e *editor) SetStderr(io.Writer)     {}

func (e *editor) Run() error {
	// As for git, the setting is a shell command, and may hold options.
	name := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	cmd := proc.Foreground(append(proc.Shell("exec "+name+` "$1"`), "sh", e.path), e.dir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = e.in, e.out, e.out
	err := cmd.Start()
	if err == nil {
		defer context.AfterFunc(e.ctx, func() { _ = cmd.Process.Signal(syscall.SIGTERM) })()
		err = cmd.Wait()
	}
	if err != nil {
		return fmt.Errorf("the editor %q failed (%w); set $VISUAL or $EDITOR to one that works", name, err)
	}
	return nil
}
