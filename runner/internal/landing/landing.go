// Package landing works out what follows when the tree that would land is not the tree that passed: whether it needs
// checking, whose fault a failure is, and how the work moves to the new base.
// Layer: engine parts.
package landing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

// Unchecked returns the tree that a plan would land, unless the required checks need not run on it.
func Unchecked(ctx context.Context, repo *git.Repo, run *state.Run, plan git.Landing) (tree string, err error) {
	hasChecks := slices.ContainsFunc(run.Checks(), func(check specs.Check) bool { return !check.Optional }) || len(run.Ledger.Required()) > 0
	if run.Forced || !hasChecks || len(plan.Conflicts) > 0 {
		return "", nil
	}
	if tree = plan.Files.To; plan.Commit != "" {
		if tree, err = repo.Tree(ctx, plan.Commit); err != nil {
			return "", err
		}
	}
	if last := run.LandingCheck; last != nil && last.Tree == tree && len(state.Red(last.Results)) == 0 && (len(last.Flags) == 0 || last.Shown) {
		return "", nil
	}
	// A search measures its solutions on the setup of its base.
	passed, err := repo.Tree(ctx, run.Tip)
	if tree == passed && (!run.Spec.Measured || run.Config.Setup == "") {
		return "", err
	}
	return tree, err
}

// NewFlags lists the flags of a merged tree's checks that the round's own checks did not raise.
func NewFlags(run *state.Run, checked state.Checked) []state.Flag {
	return slices.DeleteFunc(slices.Clone(checked.Flags), func(flag state.Flag) bool { return slices.Contains(run.Current().Flags(), flag) })
}

// Check runs checks on a tree, and tells people what that is.
type Check func(what, tree string, list []specs.Check) (state.Checked, error)

// UsersPart says how the user's uncommitted work explains red results on the tree that a plan would land. It is empty
// if the change has to be mended instead.
func UsersPart(ctx context.Context, repo *git.Repo, run *state.Run, plan git.Landing, results []state.CheckResult, check Check) (string, error) {
	red := state.Red(results)
	passed, err := repo.Tree(ctx, run.Tip)
	if err != nil {
		return "", err
	}
	// All of them, since one check may need what an earlier one built.
	required := slices.DeleteFunc(slices.Clone(run.Checks()), func(c specs.Check) bool { return c.Optional })
	passes := func(what, tree string) (bool, error) {
		if tree == passed {
			return true, nil
		}
		checked, err := check(what, tree, required)
		return !slices.ContainsFunc(state.Red(checked.Results), func(name string) bool { return slices.Contains(red, name) }), err
	}
	explain := editsBreakIt
	if plan.Commit != "" {
		explain = needsUncommitted
	}
	return explain(ctx, repo, run, plan, strings.Join(red, ", "), passes)
}

type passes func(what, tree string) (bool, error)

// needsUncommitted finds a commit that is red only for want of what the user has not committed.
func needsUncommitted(ctx context.Context, repo *git.Repo, run *state.Run, plan git.Landing, red string, passes passes) (string, error) {
	whole, err := repo.Tree(ctx, run.Tip)
	if plan.Mode == git.LandCommit {
		whole = plan.Files.To
	}
	if err != nil {
		return "", err
	}
	uncommitted, err := pathsBetween(ctx, repo, plan.Commit, whole)
	if err != nil || uncommitted == "" {
		return "", err
	}
	if green, err := passes("it again, with your uncommitted work", whole); err != nil || !green {
		return "", err
	}
	why := fmt.Sprintf("Required checks are red on the commit (%s): they pass only with your uncommitted work in %s", red, uncommitted)
	if run.InPlace {
		why += ", or only in your checkout"
	}
	if plan.Mode == git.LandBranch { // it starts from the commit that the run did
		return why + ". Commit that, and approve with --land commit, or with --land apply as it is.", nil
	}
	return why + ". Commit that and approve again, or approve with --land apply.", nil
}

// editsBreakIt finds a working tree that is red without the change too, because of the user's unfinished edits.
func editsBreakIt(ctx context.Context, repo *git.Repo, run *state.Run, plan git.Landing, red string, passes passes) (string, error) {
	withoutEdits, err := repo.Tree(ctx, run.Tip)
	if err == nil && plan.Head.Commit != run.Head.Commit {
		var conflicts []string
		if withoutEdits, conflicts, err = repo.Carry(ctx, run.Base, run.Tip, plan.Head.Commit); len(conflicts) > 0 {
			return "", err
		}
	}
	if err != nil {
		return "", err
	}
	edits, err := pathsBetween(ctx, repo, withoutEdits, plan.Files.To)
	if err != nil || edits == "" {
		return "", err
	}
	if green, err := passes("your files without the change", plan.Files.From); err != nil || green {
		return "", err
	}
	if green, err := passes("the change without your uncommitted edits", withoutEdits); err != nil || !green {
		return "", err
	}
	return fmt.Sprintf("With your own uncommitted edits in %s, required checks are red even without this change: %s. "+
		"The change passes without those edits, so finish or stash them, and approve again.", edits, red), nil
}

func pathsBetween(ctx context.Context, repo *git.Repo, from, to string) (string, error) {
	changes, err := repo.Changes(ctx, from, to)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return text.Few(paths), err
}

// Carry puts a run's work on a commit or, with none, on the checkout as it is now. Results are those that were red there.
func Carry(ctx context.Context, repo *git.Repo, run *state.Run, onto git.Head, results []state.CheckResult) (back state.SentBack, err error) {
	ref := fmt.Sprintf("%s/back-%d", run.ID, len(run.Rounds))
	back.Head, back.Base = onto, onto.Commit
	if onto == (git.Head{}) {
		base, err := repo.Snapshot(ctx, ref+"-base")
		if err != nil {
			return back, err
		}
		back.Base = base.Commit
		if back.Head, err = repo.Head(ctx); err != nil {
			return back, err
		}
	}
	tree, conflicts, err := repo.Carry(ctx, run.Base, run.ToLand(), back.Base)
	if err != nil {
		return back, err
	}
	back.Conflicts, back.Results = conflicts, slices.DeleteFunc(slices.Clone(results), func(r state.CheckResult) bool { return r.Passed })
	switch back.Why = "the project has moved on since the work passed"; {
	case len(conflicts) > 0:
		back.Why += ", and the two conflict in " + text.Few(conflicts)
	case len(back.Results) > 0:
		back.Why += ", and merged with it, required checks are red: " + strings.Join(state.Red(results), ", ")
	}
	if run.Part != nil {
		back.Why += "; the user has dropped the change to " + run.Part.Without() + ", which is to stay out"
	}
	back.Snapshot, err = repo.Pin(ctx, ref, tree, back.Base)
	return back, err
}
