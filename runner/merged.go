package runner

import (
	"context"
	"fmt"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/internal/landing"
	"loopgate/runner/internal/pass"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// This file deals with work that passed on one tree, and would land on another.

// checkMerged runs the required checks on the tree that a plan would land. If it may not land, the run has gone to its
// gate or back to its maker.
func (e *Engine) checkMerged(ctx context.Context, plan git.Landing, tree string) (passed bool, err error) {
	if e.needsJob = !e.hasJob(); e.needsJob { // it gives up its turn to land while it waits
		return false, nil
	}
	check := e.landingCheck(ctx, plan)
	part, what := e.run.Part, "the tree that would land, since it is not the one that passed"
	if part != nil {
		what = "the work without " + part.Without()
	}
	checked, err := check(what, tree, pass.Required(e.run))
	if err != nil {
		return false, err
	}
	flags, red := landing.NewFlags(e.run, checked), state.Red(checked.Results)
	if err := e.record(state.LandingChecked{Tree: tree, Results: checked.Results, Flags: flags, Part: part != nil}); err != nil {
		return false, err
	}
	if part != nil && len(red)+len(flags) > 0 {
		return false, e.holdPart(red, flags)
	} else if len(red) == 0 && len(flags) > 0 {
		return false, e.holdLanding("The checks pass on the merged tree, but " + flags[0].String() + ". Approve to land it all the same.")
	} else if len(red) == 0 {
		return true, nil
	}
	var users string
	if !e.run.AddsToPull() { // which holds nothing of the checkout
		users, err = landing.UsersPart(ctx, e.Repo, e.run, plan, checked.Results, check)
	}
	switch {
	case err != nil:
		return false, err
	case users != "":
		return false, e.holdLanding(users)
	case !e.run.Approved && len(e.run.Rounds) < e.run.MaxRounds && CanGoBack(e.run):
		return false, e.sendBack(ctx, git.Head{}, checked.Results)
	}
	return false, e.holdLanding(fmt.Sprintf("The work passed by itself, but merged with the project as it is now, required checks are red: %s. "+
		"Reject it with a note to have that mended.", strings.Join(red, ", ")))
}

// landingCheck runs checks on a tree as it would stand after the plan.
func (e *Engine) landingCheck(ctx context.Context, plan git.Landing) landing.Check {
	return func(what, tree string, list []specs.Check) (checked state.Checked, err error) {
		head := plan.Head
		if plan.Mode == git.LandBranch {
			head = e.run.Head
		}
		snapshot, err := e.Repo.Pin(ctx, e.run.ID+"/merged", tree, head.Commit)
		if err == nil {
			err = e.record(state.Marked{Kind: "landing-check", Text: "checking " + what})
		}
		if err != nil {
			return checked, err
		}
		err = e.withPrivateSite(ctx, func(w *workspace.Workspace) (err error) {
			defer func(own git.Head) { w.Head = own }(w.Head)
			w.Head = head
			checked, err = e.checkSnapshot(ctx, w, snapshot, list)
			return err
		})
		if err == nil {
			err = e.checkProofs(ctx, snapshot, &checked)
		}
		return checked, err
	}
}

func (e *Engine) holdLanding(why string) error {
	return e.record(gate(e.run, state.Review, "Nothing has landed. "+why+" `loopgate approve --force` lands it without these checks."))
}

// CanGoBack reports whether a run has a maker that could fit its work to a project which has moved on.
func CanGoBack(run *state.Run) bool {
	unknownBase := run.Land == git.LandPR && (run.Ending == nil || run.Ending.Onto == git.Head{})
	return !run.NoMaker && !run.Spec.Measured && !run.InPlace && !unknownBase
}

// sendBack moves the run's work onto a commit or, with none, onto the checkout as it is now, for the maker to go on from.
func (s *session) sendBack(ctx context.Context, onto git.Head, results []state.CheckResult) (err error) {
	var back state.SentBack
	if s.run.AddsToPull() {
		back, err = s.carryOntoPull(ctx, results)
	} else {
		back, err = landing.Carry(ctx, s.Repo, s.run, onto, results)
	}
	if err == nil {
		err = s.record(back)
	}
	if err != nil || s.site == nil {
		return err
	}
	s.site.Head = back.Head
	return s.site.Rest(ctx, back.Snapshot)
}

// takeUpConflict sends the work back to be merged, unless it can land by now as it is.
func (s *session) takeUpConflict(ctx context.Context) error {
	if err := s.rescue(ctx); err != nil {
		return err
	}
	if s.run.Land == git.LandPR || s.run.AddsToPull() {
		return s.sendBack(ctx, s.run.Ending.Onto, nil)
	}
	if err := s.Repo.Ready(ctx); err != nil {
		return &Refusal{err}
	}
	now, err := s.Repo.Snapshot(ctx, "")
	if err != nil {
		return err
	}
	if _, conflicts, err := s.Repo.Carry(ctx, s.run.Base, s.run.ToLand(), now.Commit); err != nil {
		return err
	} else if len(conflicts) > 0 {
		return s.sendBack(ctx, git.Head{}, nil)
	}
	plan, err := s.Repo.Plan(ctx, s.landRequest(git.LandApply, s.run.ToLand()))
	if err == nil && len(plan.Conflicts) > 0 {
		return refuse("a file that git does not track is in the way of %s, and no maker can merge that; move it away, and resume again", text.Few(plan.Conflicts))
	}
	return err
}
