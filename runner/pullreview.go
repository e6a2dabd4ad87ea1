package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// This file starts the review of a pull request that is not checked out. Its files are the run's, and all else is the user's.

// freezePull takes the place of expandDiffs. Whichever commits a "git diff" input names, it shows the pull request.
func (p *Project) freezePull(ctx context.Context, started *state.Started) (notices []string, err error) {
	spec, pull := &started.Spec, started.Reviewed
	if !isReview(*spec) || started.Policy != "" || started.InPlace {
		return nil, fmt.Errorf("--pr goes with a spec that only reviews a diff, and %s does not; use `loopgate run pr-review --pr %d`", spec.Slug, pull.Number)
	}
	spec.Inputs = slices.Clone(spec.Inputs)
	for i, input := range spec.Inputs {
		spec.Inputs[i] = strings.ReplaceAll(input, specs.BasePlaceholder, pull.Fork)
		for _, args := range (specs.Spec{Inputs: []string{input}}).DiffInputs(pull.Fork) {
			spec.Inputs[i] = strings.TrimSuffix(fmt.Sprintf("git diff %s...%s -- %s", pull.Fork, pull.Commit, p.pathsAmong(args)), " -- ")
		}
	}
	spec.Inputs = slices.Compact(spec.Inputs)
	return p.expandDiffs(ctx, started, "")
}

// pathsAmong gives the arguments of a "git diff" that are paths, as a spec would write them.
func (p *Project) pathsAmong(args []string) string {
	var paths []string
	for i, arg := range args {
		if _, err := os.Lstat(filepath.Join(p.Repo.Root, arg)); slices.Contains(args[:i], "--") || err == nil && i > 0 {
			paths = append(paths, `"`+arg+`"`)
		}
	}
	return strings.Join(paths, " ")
}

// turnToPull makes the pull request the run's tree, once the user's side has been vetted. It asks about those of its
// files that the user's checks and agents' settings would run. Its config, specs, prompts and settings are never read.
func (p *Project) turnToPull(ctx context.Context, started *state.Started, trust bool) error {
	pull := started.Reviewed
	changed, err := p.Repo.Differing(ctx, pull.Fork, pull.Commit)
	if err != nil {
		return err
	}
	changed = slices.DeleteFunc(changed, func(name string) bool {
		return name == workspace.IncludeFile || strings.HasPrefix(name, ".loops/config.") ||
			slices.Contains([]string{".loops/specs", ".loops/missions", ".loops/prompts"}, filepath.Dir(name))
	})
	pull.OwnHead, started.Head = started.Head.Commit, git.Head{Commit: pull.Commit}
	return p.vetBranch(ctx, *started, branch{fork: pull.Fork, pull: pull.Commit, changed: changed, review: true}, trust)
}

// readFrom reads a file as the branch has it. One that is not there reads as nil.
func (p *Project) readFrom(ctx context.Context, b branch, name string) []byte {
	if b.pull != "" {
		data, _ := p.Repo.Read(ctx, b.pull, name, largestSettingsFile) // of a link, that is where it leads
		return data
	}
	data, _ := os.ReadFile(filepath.Join(p.Repo.Root, name))
	return data
}

// pinPull keeps the pull request's files as the run's base, and own as the user's tree.
func (p *Project) pinPull(ctx context.Context, started *state.Started, own string) error {
	tree, err := p.Repo.Tree(ctx, started.Reviewed.Commit)
	if err != nil {
		return err
	}
	if err := p.Repo.Keep(ctx, started.ID+"/own", own); err != nil {
		return err
	}
	started.Reviewed.OwnTree = own
	started.Base, err = p.Repo.Pin(ctx, started.ID+"/base", tree, started.Reviewed.Commit)
	return err
}

// ownSide is the user's commit and tree when the run started.
func ownSide(run *state.Run) (head, tree string) {
	if run.Reviewed != nil {
		return run.Reviewed.OwnHead, run.Reviewed.OwnTree
	}
	return run.Head.Commit, run.Base
}
