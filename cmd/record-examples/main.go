// Command record-examples runs the scripted project of each folder that it is given, and saves the run beside it.
// Layer: programs.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"loopgate/internal/git"
	"loopgate/runner"
	"loopgate/runner/recording"
	"loopgate/state"
)

func main() {
	for _, dir := range os.Args[1:] {
		if err := record(context.Background(), dir); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", dir, err)
			os.Exit(1)
		}
		fmt.Println("recorded", dir)
	}
}

func record(ctx context.Context, dir string) error {
	scratch, err := os.MkdirTemp("", "loopgate-example-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return err
	}
	slug := filepath.Base(dir)
	root := filepath.Join(scratch, slug)
	// The user's config must not reach the recording.
	if err := errors.Join(os.CopyFS(root, os.DirFS(filepath.Join(dir, "project"))), os.Setenv("XDG_CONFIG_HOME", scratch)); err != nil {
		return err
	}
	repo, err := git.Init(ctx, root, "Start")
	if err != nil {
		return err
	}
	project := &runner.Project{Repo: repo, Store: state.NewStore(repo.Root, repo.CommonDir), Cache: filepath.Join(scratch, "workspaces")}
	id, err := project.Start(ctx, runner.Options{Slug: slug, Scripted: true})
	if err != nil {
		return err
	}
	run, err := project.Drive(ctx, id, nil)
	if err != nil {
		return err
	} else if run.Gate == nil {
		return fmt.Errorf("the run did not reach its gate: %s", run.Reason())
	}
	if err := project.Decide(ctx, id, runner.Decision{Action: state.Approve, Snapshot: run.Gate.Snapshot}); err != nil {
		return err
	}
	if _, err := project.Drive(ctx, id, nil); err != nil {
		return err
	}
	return recording.Save(ctx, project, id, dir, strings.NewReplacer(scratch, "/example"))
}
