package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/state"
)

// listedFor is how long a task stays in the list of runs after its spec has been run on another.
const listedFor = 3 * 24 * time.Hour

// Find is Look for a command that changes the run, so it never guesses among the unfinished runs of a spec.
func (a *App) Find(ctx context.Context, args []string) (*runner.Project, string, error) {
	project, id, err := a.Look(ctx, args)
	if err != nil || len(args) == 0 || args[0] != state.SlugOf(id) {
		return project, id, err
	}
	switch open := project.Store.Unfinished(args[0]); {
	case len(open) > 1:
		return nil, "", nameOne(args[0]+" has several unfinished runs", open)
	case len(open) == 1 && open[0].ID != id:
		a.Warn(fmt.Sprintf("%s means its latest run, %s; the unfinished one is %s", args[0], id, project.Store.Handle(open[0])))
	}
	return project, id, nil
}

// Look opens the run that args name. With no name, it takes the one run that is unfinished, or else the latest.
func (a *App) Look(ctx context.Context, args []string) (*runner.Project, string, error) {
	project, err := a.Project(ctx)
	if err != nil {
		return nil, "", err
	}
	if len(args) > 0 {
		id, err := project.Store.Resolve(args[0])
		return project, id, noSuchRun(project, err)
	}
	runs, err := a.LoadRuns(project, false)
	if err != nil {
		return nil, "", err
	}
	open := slices.DeleteFunc(slices.Clone(runs), func(run *state.Run) bool {
		return run.Status.Finished() || run.Outer != "" && run.Gate == nil // an inner run goes on with its outer one
	})
	switch {
	case len(runs) == 0:
		return nil, "", noSuchRun(project, errors.New("nothing has run here yet; `loopgate spec` lists what can"))
	case len(open) > 1:
		return nil, "", nameOne("several runs are unfinished", open)
	case len(open) == 1:
		return project, open[0].ID, nil
	}
	return project, runs[0].ID, nil
}

// noSuchRun names the real cause for a command that is typed in `loopgate shell`.
func noSuchRun(project *runner.Project, err error) error {
	workspaces := fspath.Resolve(filepath.Dir(project.Cache))
	if err != nil && strings.HasPrefix(project.Repo.Root, workspaces+"/") {
		err = errors.New("this folder is a run's workspace; leave it with `exit`, and give the command in your checkout")
	}
	return Usage(err)
}

func nameOne(why string, runs []*state.Run) error {
	lines := []string{why + ", so name one:"}
	for _, run := range runs {
		lines = append(lines, "  "+text.Line(fmt.Sprintf("%s %s (%s)", run.ID, run.Name, run.State())))
	}
	return Usage(errors.New(strings.Join(lines, "\n")))
}

// LoadRuns loads all runs, newest first, or only those that matter now: each unfinished one, the latest of each spec,
// and the latest of each recent task.
func (a *App) LoadRuns(project *runner.Project, all bool) ([]*state.Run, error) {
	ids, err := project.Store.IDs()
	var runs []*state.Run
	seen := map[string]bool{}
	for _, id := range ids {
		wanted := all || !seen[state.SlugOf(id)]
		seen[state.SlugOf(id)] = true
		recent := !wanted && time.Since(state.StartOf(id, time.Time{})) < listedFor && project.Store.NameOf(id) != ""
		if !wanted && !recent && project.Store.HasEnded(id) {
			continue
		}
		switch run, err := project.Store.Load(id); {
		case err != nil && wanted:
			a.Warn(err.Error())
		case err != nil:
		case wanted, !run.Status.Finished(),
			recent && !slices.ContainsFunc(runs, func(later *state.Run) bool { return later.SameWork(run.Started) }):
			runs = append(runs, run)
		}
	}
	return runs, err
}
