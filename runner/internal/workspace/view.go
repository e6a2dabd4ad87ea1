package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// sideBranch holds the work when the user's branch has to stay where it is.
const sideBranch = "loopgate-work"

// baseBranch matches the branches that work is usually compared with.
var baseBranch = text.Pattern(`^(main|master|trunk|default|dev|develop|development|next|stable)$`)

// View runs checks that see a snapshot as CI would: committed on the user's HEAD. A check that asks git about
// uncommitted work sees none there, so it runs again with the work uncommitted.
type View struct {
	Reveal   bool // keeps the output of held-out checks, for a person outside any run
	w        *Workspace
	snapshot string
	message  string
	changes  []git.Change // from HEAD; with none, there is only one way to see the snapshot
	work     git.Head
}

// View is for a workspace that holds snapshot. In place, git's view stays as it is, and a check that it blinds is flagged.
func (w *Workspace) View(ctx context.Context, snapshot, message string) (v *View, err error) {
	v = &View{w: w, snapshot: snapshot, message: message, work: w.Head}
	if v.changes, err = w.repo.Changes(ctx, w.Head.Commit, snapshot); err != nil || len(v.changes) == 0 || w.InPlace {
		return v, err
	}
	if v.work.Commit, err = w.repo.Draft(ctx, snapshot, w.Head.Commit, message); err != nil {
		return nil, err
	}
	readsName := func(check specs.Check) bool { return readsBranchName().MatchString(scriptOf(w.Dir, check.Run)) }
	if w.Head.Commit != "" && baseBranch().MatchString(w.Head.Branch) && !slices.ContainsFunc(w.checks, readsName) {
		v.work.Branch = sideBranch
	}
	return v, w.files.ShowCommitted(ctx, w.Head, v.work)
}

// Close leaves the work uncommitted, as agents see it.
func (v *View) Close(ctx context.Context) error {
	if v.w.InPlace {
		return nil
	}
	return v.w.files.ShowUncommitted(ctx, v.w.Head, v.snapshot, git.Untracked)
}

// Together is checks.Together. The checks that have to run again do so one at a time.
func (v *View) Together(ctx context.Context, place checks.Place, batch []specs.Check) ([]state.CheckResult, error) {
	if batch[0].Holdout != "" { // it is alone in its batch
		restart := v.w.interruptService(ctx, place)
		result, err := v.heldOut(ctx, place, batch[0])
		return []state.CheckResult{result}, cmp.Or(err, restart())
	}
	if len(v.changes) == 0 {
		return checks.Together(ctx, place, batch)
	}
	traces := v.w.path("traces")
	if err := errors.Join(removeTree(traces), os.Mkdir(traces, 0o700)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(traces)
	results, needs, errs := make([]state.CheckResult, len(batch)), make([]needs, len(batch)), make([]error, len(batch))
	var running sync.WaitGroup
	for i, check := range batch {
		running.Go(func() {
			results[i], needs[i], errs[i] = v.trace(ctx, place, check, filepath.Join(traces, strconv.Itoa(i)))
		})
	}
	running.Wait()
	err := errors.Join(errs...)
	for i := 0; i < len(batch) && err == nil; i++ {
		switch n := needs[i]; {
		case results[i].TimedOut:
		case v.w.InPlace:
			if n.blindInPlace != "" && results[i].Passed {
				doubt(place, &results[i], "ran `git %s`, which cannot see all of the work, since in place it is not committed", n.blindInPlace)
			}
		case n.fromOwnBranch || len(n.stagings) > 0:
			results[i], err = v.again(ctx, place, batch[i], results[i], n)
			err = cmp.Or(err, v.w.files.ShowCommitted(ctx, v.w.Head, v.work))
		}
	}
	return results, err
}

func (v *View) trace(ctx context.Context, place checks.Place, check specs.Check, file string) (state.CheckResult, needs, error) {
	place.Env = slices.Concat(place.Env, git.TraceEnv(file))
	before := v.lastWrite()
	result, err := checks.Run(ctx, place, check)
	if err != nil {
		return result, needs{}, err
	}
	questions, err := v.w.files.Questions(ctx, file, v.work)
	return result, v.needsOf(questions, scriptOf(v.w.Dir, check.Run), v.lastWrite() > before), err
}

// lastWrite is when a file of the work was last written.
func (v *View) lastWrite() (latest int64) {
	for _, change := range v.changes {
		if changed := changeTime(filepath.Join(v.w.Dir, change.Path)); !changed.IsZero() {
			latest = max(latest, changed.UnixNano())
		}
	}
	return latest
}

// again runs a check in the other views that it needs, and returns the result that counts.
func (v *View) again(ctx context.Context, place checks.Place, check specs.Check, first state.CheckResult, n needs) (result state.CheckResult, err error) {
	if n.fromOwnBranch {
		if err := v.w.files.ShowCommitted(ctx, v.w.Head, git.Head{Commit: v.work.Commit, Branch: sideBranch}); err != nil {
			return first, err
		}
		if first, err = checks.Run(ctx, place, check); err != nil {
			return first, err
		}
	}
	if !first.Passed && n.committed {
		return first, nil
	}
	for _, staging := range n.stagings {
		if err := v.w.files.ShowUncommitted(ctx, v.w.Head, v.snapshot, staging); err != nil {
			return first, err
		}
		if result, err = checks.Run(ctx, place, check); err != nil || !result.Passed {
			break
		}
	}
	switch {
	case err != nil || len(n.stagings) == 0:
		return first, err
	case !n.committed && !n.unclear: // it is only about uncommitted work
		return result, nil
	case first.Passed && !result.Passed:
		doubt(place, &first, "ran `git %s`, and passes with the work committed but not with it uncommitted: %s", n.asked, text.Ends(result.Output, 200))
	case !first.Passed && result.Passed:
		doubt(place, &result, "ran `git %s`, and passes only with the work uncommitted", n.asked)
		return result, nil
	}
	return first, nil
}

func doubt(place checks.Place, result *state.CheckResult, format string, args ...any) {
	result.Doubts = append(result.Doubts, place.Secrets.Mask(text.Line("the check "+result.Name+" "+fmt.Sprintf(format, args...))))
}
