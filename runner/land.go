package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/internal/landing"
	"loopgate/state"
)

const (
	// These bound the race with a user who keeps saving files while the work is landing.
	mostPlans         = 8
	mostLandingChecks = 3
	longestTurnWait   = 2 * time.Hour
)

// land carries out an accepted result. The plan is on record before anything is touched, so a crash can finish it.
func (e *Engine) land(ctx context.Context) error {
	if err := e.record(state.Entered{Phase: state.PhaseLand}); err != nil {
		return err
	}
	made := e.run.Current().Made
	accept := func(text string) error { return e.record(state.Ended{Status: state.Accepted, Text: text}) }
	if !e.run.Spec.Autonomy.Edits() {
		report := filepath.Join(".loops", "output", e.run.ID+".md")
		if err := atomicfile.Write(filepath.Join(e.Repo.Root, report), []byte(made.Report()+"\n"), 0o644); err != nil {
			return err
		}
		if chosen := e.run.Posting(); chosen != nil {
			outcome, err := e.post(ctx, *chosen)
			if err != nil {
				return err
			}
			return accept(outcome + "; the report is in " + report)
		}
		return accept("the report is in " + report)
	}
	if made.Files == 0 && !e.run.AddsToPull() {
		return accept("no change, so nothing to land")
	}
	size := made.Size()
	if part := e.run.Part; part != nil {
		size = part.Size + "; without " + part.Without()
	}
	if e.run.Land == git.LandPR && e.Transact != nil {
		return e.Transact(ctx, e, e.run.ToLand())
	}
	if e.untimed = e.run.Approved; e.run.Land == git.LandDraft {
		return e.publish(ctx, size)
	}
	if err := e.planAndApply(ctx, e.run.ToLand()); err != nil || e.run.Landing == nil {
		return err
	}
	plan := e.run.Landing
	if plan.Note != "" {
		if err := e.notice("%s", plan.Note); err != nil {
			return err
		}
	}
	switch {
	case len(plan.Conflicts) > 0:
		return e.record(state.Ended{Status: state.NoPass, Limit: state.Conflict, Text: fmt.Sprintf(
			"landing conflict in %s; your files are untouched, and the work is on branch %s", text.Few(plan.Conflicts), plan.Branch)})
	case plan.Mode == git.LandBranch:
		return accept(fmt.Sprintf("landed on branch %s (%s)", plan.Branch, size))
	case plan.Mode == git.LandCommit:
		return accept(fmt.Sprintf("landed as commit %.10s (%s)", plan.Commit, size))
	}
	return accept(fmt.Sprintf("landed in your working tree (%s)", size))
}

// planAndApply leaves the run with no Landing if it has to do something else first.
func (e *Engine) planAndApply(ctx context.Context, result string) error {
	turn, err := e.awaitLandingTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.Release()
	lasting, notes := context.WithoutCancel(ctx), len(e.run.Notes)
	err = git.ErrMoved
	if e.run.Landing != nil {
		err = e.applyPlan(lasting)
	}
	for plans, checks := 0, 0; errors.Is(err, git.ErrMoved) && plans < mostPlans && len(e.run.Notes) == notes; plans++ {
		if err := e.Repo.ReadyToLand(lasting); err != nil && e.run.Land != git.LandBranch {
			return pause(state.BySetup, "cannot land yet: "+err.Error(), "")
		}
		plan, planErr := e.Repo.Plan(lasting, e.landRequest(e.run.Land, result))
		if planErr != nil {
			return planErr
		}
		switch tree, uncheckedErr := landing.Unchecked(lasting, e.Repo, e.run, plan); {
		case uncheckedErr != nil:
			return uncheckedErr
		case tree != "" && checks == mostLandingChecks:
			return e.holdLanding("Your files changed again each time that the checks had passed on the merged tree. Approve once they are at rest.")
		case tree != "":
			checks++
			if passed, err := e.checkMerged(ctx, plan, tree); !passed {
				return err
			}
			continue // the checks took time, so the plan may be out of date
		}
		// This is the last moment to stop, and the process may have been suspended since it last looked.
		if err := cmp.Or(e.takeRequests(), e.pauseIfAsked()); err != nil {
			return err
		} else if len(e.run.Notes) > notes {
			break
		}
		if err := e.record(state.Planned{Landing: plan}); err != nil {
			return err
		}
		err = e.applyPlan(lasting)
	}
	if len(e.run.Notes) > notes && e.run.Landing == nil {
		return nil // the policy decides what a note means
	}
	return err
}

func (s *session) applyPlan(ctx context.Context) error {
	err := s.Repo.Apply(ctx, *s.run.Landing)
	if err != nil {
		err = errors.Join(err, s.dropUnusedPlan(ctx))
	}
	return err
}

// dropUnusedPlan forgets a plan of which nothing is in the checkout. By the next try, another tree may be the one to check.
func (s *session) dropUnusedPlan(ctx context.Context) error {
	if s.run.Landing == nil || s.run.Landing.Mode == git.LandPR {
		return nil
	}
	if begun, err := s.Repo.Begun(ctx, *s.run.Landing); begun || err != nil {
		return err
	}
	return s.record(state.Unplanned{})
}

// awaitLandingTurn keeps any other run of the repository from landing between this one's checks and its landing.
func (e *Engine) awaitLandingTurn(ctx context.Context) (turn *state.Lock, err error) {
	err = e.attend(ctx, func(ctx context.Context, inTurn func(func() error)) (err error) {
		turn, err = e.Store.LockUnless(ctx, state.LandingLock, func(waited time.Duration, holder state.Holder) bool {
			if holder.Run != "" {
				inTurn(func() error { return e.notice("%s was landing, so this run waited for its turn", holder.Run) })
			}
			return waited > longestTurnWait
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	e.warn(turn.Claim(e.run.ID))
	return turn, nil
}

func (s *session) landRequest(mode git.LandMode, result string) git.LandRequest {
	branch := DefaultBranch(s.run)
	if s.run.Approved && s.run.Branch != "" {
		branch = s.run.Branch
	}
	return git.LandRequest{
		Mode: mode, Base: s.run.Base, Result: result, Head: s.run.Head, InPlace: s.run.InPlace,
		Ref: s.run.ID, Branch: branch, Message: s.signed(s.run.CommitMessage()),
	}
}

// Keep puts a run's unlanded work on a branch, and returns its name.
func (p *Project) Keep(ctx context.Context, id string) (string, error) {
	s, err := p.open(ctx, id)
	if err != nil {
		return "", err
	}
	defer s.close()
	if s.run.Land == state.LandByPolicy {
		return "", refuse("run %s only proposes, so there is nothing to keep; `loopgate diff %[1]s` shows what", id)
	}
	if err := s.rescue(ctx); err != nil {
		return "", err
	}
	if s.run.KeptOn != "" {
		if tip, err := p.Repo.Tip(ctx, s.run.KeptOn); tip != "" || err != nil {
			return s.run.KeptOn, err
		}
	}
	if changes, err := p.Repo.Changes(ctx, s.run.Base, s.run.Tip); err != nil {
		return "", err
	} else if len(changes) == 0 {
		return "", refuse("run %s changed no file, so there is nothing to keep", id)
	}
	request := s.landRequest(git.LandBranch, s.run.Tip)
	request.Ref += "/branched" // the refs of the run's own landing hold what its undo needs
	landing, err := p.Repo.Plan(ctx, request)
	if err == nil {
		err = p.Repo.Apply(ctx, landing)
	}
	if err == nil && landing.Note != "" {
		err = s.notice("%s", landing.Note)
	}
	if err != nil {
		return "", err
	}
	return landing.Branch, s.record(state.Branched{Branch: landing.Branch})
}

// LastLanded finds the run whose landing came last and still stands.
func (p *Project) LastLanded() (string, error) {
	ids, err := p.Store.IDs()
	if err != nil {
		return "", err
	}
	var last *state.Run
	for _, id := range ids {
		if run, err := p.Store.Load(id); err == nil && run.Landed && !run.Undone && (last == nil || run.LandedAt.After(last.LandedAt)) {
			last = run
		}
	}
	if last == nil {
		return "", refuse("there is no landing to undo")
	}
	return last.ID, nil
}

// Undo takes a run's landing back, keeping what was edited since.
func (p *Project) Undo(ctx context.Context, id string) error {
	s, err := p.open(ctx, id)
	if err != nil {
		return err
	}
	defer s.close()
	if !s.run.Landed || s.run.Undone {
		return refuse("run %s has no landing to undo", id)
	}
	if s.run.Drafted() {
		return undoingDraft(s.run)
	}
	if landing := s.run.Landing; landing.Mode == git.LandPR {
		return refuse("run %s was merged into %s; take that back with `git revert %.10s` in a new transaction", id, landing.Branch, landing.Commit)
	}
	if err := p.Repo.ReadyToLand(ctx); err != nil {
		return &Refusal{err}
	}
	turn, err := p.Store.Lock(ctx, state.LandingLock)
	if err != nil {
		return err
	}
	defer turn.Release()
	if err := s.finishCommit(ctx); err != nil {
		return err
	}
	note, err := p.Repo.Undo(context.WithoutCancel(ctx), *s.run.Landing)
	if err == nil && note != "" {
		err = s.notice("%s", note)
	}
	if err != nil {
		return err
	}
	return s.record(state.Undone{})
}
