package cmd

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/tx"
	"loopgate/state"
)

// app is what all commands share: the streams, and the flags that choose a form of output.
type app struct {
	in, out, errOut *os.File
	plain, json     bool
	begun           bool   // the command line was understood
	toldChange      string // the size of the change, if the lines of a run have given it already
	answers         *bufio.Reader
	endings         []ending
	endingsLock     sync.Mutex
}

// interactive reports whether screens and questions may be used.
func (a *app) interactive() bool {
	return !a.plain && !a.json && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(a.in.Fd())) && term.IsTerminal(int(a.out.Fd()))
}

func (a *app) project(ctx context.Context) (*runner.Project, error) {
	project, err := runner.Open(ctx, ".")
	if err == nil {
		project.Policies, project.Transact, project.Ended = policies, tx.Transact, a.noteEnding
	}
	return project, usage(err)
}

// find opens the run that args name. With no name, it takes the one run that is unfinished, or else the latest.
func (a *app) find(ctx context.Context, args []string) (*runner.Project, string, error) {
	project, err := a.project(ctx)
	if err != nil {
		return nil, "", err
	}
	if len(args) > 0 {
		id, err := project.Store.Resolve(args[0])
		return project, id, usage(err)
	}
	runs, err := a.loadRuns(project, false)
	if err != nil {
		return nil, "", err
	}
	var open []string
	for _, run := range runs {
		if !run.Status.Finished() && (run.Outer == "" || run.Gate != nil) { // an inner run goes on with its outer one
			open = append(open, run.ID)
		}
	}
	switch {
	case len(runs) == 0:
		return nil, "", usage(errors.New("nothing has run here yet; `loopgate spec` lists what can"))
	case len(open) > 1:
		return nil, "", usage(fmt.Errorf("several runs are unfinished, so name one: %s", strings.Join(open, ", ")))
	case len(open) == 1:
		return project, open[0], nil
	}
	return project, runs[0].ID, nil
}

// loadRuns loads all runs, or only the latest of each spec, newest first.
func (a *app) loadRuns(project *runner.Project, all bool) ([]*state.Run, error) {
	ids, err := project.Store.IDs()
	var runs []*state.Run
	seen := map[string]bool{}
	for _, id := range ids {
		if seen[state.SlugOf(id)] && !all {
			continue
		}
		seen[state.SlugOf(id)] = true
		if run, err := project.Store.Load(id); err != nil {
			a.warn(err.Error())
		} else {
			runs = append(runs, run)
		}
	}
	return runs, err
}

// say prints a line that can hold no escape code, wherever its parts came from.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.out, text.Clean(fmt.Sprintf(format, args...)))
}

func (a *app) warn(message string) { fmt.Fprintln(a.errOut, "loopgate: "+text.Clean(message)) }

func (a *app) warnAll(warnings []string) {
	for _, warning := range warnings {
		a.warn(warning)
	}
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
