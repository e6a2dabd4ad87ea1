// Package cli is what every command stands on: the streams, exit codes, opening the project, and driving and
// reporting a run.
// Layer: commands.
package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"loopgate/internal/git"
	"loopgate/internal/repolist"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/tx"
	"loopgate/state"
)

// App is what all commands share: the streams, and the flags that choose a form of output.
type App struct {
	In, Out, ErrOut *os.File
	Plain, JSON     bool
	Begun           bool   // the command line was understood
	ToldChange      string // the size of the change, if the lines of a run have given it already
	answers         *bufio.Reader

	// Each project that a command opens gets these two.
	Policies map[string]func(*runner.Project, *state.Run) (runner.Policy, error)
	Ended    func(project *runner.Project, id string)
}

// Interactive reports whether screens and questions may be used.
func (a *App) Interactive() bool {
	return !a.Plain && !a.JSON && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(a.In.Fd())) && term.IsTerminal(int(a.Out.Fd()))
}

func (a *App) Project(ctx context.Context) (*runner.Project, error) {
	project, err := runner.Open(ctx, ".")
	if err == nil {
		project.Policies, project.Transact, project.Ended = a.Policies, tx.Transact, a.Ended
		project.Began = repolist.Add
	}
	return project, Usage(err)
}

// Say prints a line that can hold no escape code, wherever its parts came from.
func (a *App) Say(format string, args ...any) {
	fmt.Fprintln(a.Out, text.Clean(fmt.Sprintf(format, args...)))
}

func (a *App) Warn(message string) { fmt.Fprintln(a.ErrOut, "loopgate: "+text.Clean(message)) }

func (a *App) WarnAll(warnings []string) {
	for _, warning := range warnings {
		a.Warn(warning)
	}
}

// Result is for a command that has failed or was given --json. It returns the failure, or else prints the value.
func (a *App) Result(value any, failure error) error {
	if failure != nil {
		return failure
	}
	return a.PrintJSON(value)
}

func (a *App) PrintJSON(value any) error {
	encoder := json.NewEncoder(a.Out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// StoreHere is for the commands that also work outside git, where the current folder stands for the project.
func StoreHere(ctx context.Context) (store *state.Store, inGit bool, err error) {
	project, err := runner.Open(ctx, ".")
	if err == nil {
		return project.Store, true, nil
	} else if !errors.Is(err, git.ErrNotRepo) {
		return nil, false, Usage(err)
	}
	root, err := filepath.Abs(".")
	return state.NewStore(root, filepath.Join(root, ".git")), false, err
}

func (a *App) WarnOfVault(err error) {
	if err != nil {
		a.Warn("part of the vault is left out: " + err.Error())
	}
}
