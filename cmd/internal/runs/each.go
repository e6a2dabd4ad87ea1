package runs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/tasklist"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
)

const largestList = 1 << 20

// runEach queues the items of a file that are not ticked.
func (a *app) runEach(ctx context.Context, project *runner.Project, options runner.Options, file string, args []string, detached bool) error {
	if options.Slug = presets.Task; len(args) > 0 {
		options.Slug = args[0]
	}
	if options.Task != "" || options.Name != "" || strings.Contains(options.Slug, " ") {
		return cli.Usage(errors.New("--each takes each run's task and name from the file; give only a spec beside it, or nothing"))
	}
	list, err := a.readList(file)
	if err != nil {
		return cli.Usage(fmt.Errorf("--each %s: %w", file, err))
	}
	var tasks []runner.Task
	for _, item := range list.Items {
		tasks = append(tasks, runner.Task{Text: item.Text(), Around: list.Background(item)})
	}
	for _, note := range list.NotRun() {
		a.Warn(file + ": " + note)
	}
	if note := list.Unboxed(); note != "" {
		a.Warn(file + ": " + note)
	}
	if len(tasks) == 0 && !a.JSON {
		a.Say("Every task in %s is %s, so there is nothing to do.", file, list.WhyNone())
		return nil
	}
	return a.RunQueue(ctx, project, options, listName(project.Repo.Root, file), tasks, detached)
}

// readList also takes a pipe, and "-" for standard input.
func (a *app) readList(file string) (list tasklist.List, err error) {
	in := a.In
	if file != "-" {
		if in, err = os.Open(file); err != nil {
			return list, errors.Unwrap(err)
		}
		defer in.Close()
	}
	data, err := io.ReadAll(io.LimitReader(in, largestList+1))
	if err != nil {
		return list, errors.Unwrap(err)
	}
	source, _ := specs.DecodeText(data)
	if len(data) > largestList || strings.ContainsRune(source, 0) {
		return list, errors.New("it is not a text file of at most 1 MiB")
	}
	if list, err = tasklist.Parse(source); err == nil && list.Empty() {
		err = errors.New("it has no task; write one on each line")
	}
	return list, err
}

// listName is the same for one file, from whichever folder it is named.
func listName(root, file string) string {
	if info, err := os.Stat(file); file == "-" || err != nil || !info.Mode().IsRegular() {
		return "standard input"
	}
	path, _ := filepath.Abs(file)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return strings.TrimPrefix(path, root+"/")
}

// resumeAll goes on with every paused run, or else with only those given.
func (a *app) resumeAll(ctx context.Context, project *runner.Project, only []string, jobs int, budget *specs.Budget, detached bool) (err error) {
	if budget == nil {
		budget = &specs.Budget{}
	}
	if len(only) == 0 {
		if only, err = project.Resumable(ctx, jobs, *budget); err != nil {
			return err
		}
	}
	if len(only) == 0 && !a.JSON {
		a.Say("No run is paused.")
	}
	return a.DriveAll(ctx, project, only, detached)
}
