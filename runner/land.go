package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
)

// mostPlans bounds the race with a user who keeps saving the very files that are landing.
const mostPlans = 5

// land carries out an accepted result. The plan is on record before anything is touched, so a crash can finish it.
func (e *Engine) land(ctx context.Context) error {
	if err := e.record(state.Entered{Phase: state.PhaseLand}); err != nil {
		return err
	}
	made := e.run.Current().Made
	accept := func(text string) error { return e.record(state.Ended{Status: state.Accepted, Text: text}) }
	if !e.run.Spec.Autonomy.Edits() {
		report := filepath.Join(".loops", "output", e.run.ID+".md")
		if err := atomicfile.Write(filepath.Join(e.Repo.Root, report), []byte(made.Message+"\n"), 0o644); err != nil {
			return err
		}
		return accept("the report is in " + report)
	}
	if made.Files == 0 {
		return accept("no change, so nothing to land")
	}
	if e.run.Land == git.LandPR && e.Transact != nil {
		return e.Transact(ctx, e, made.Snapshot)
	}
	if err := e.applyPlan(context.WithoutCancel(ctx), made.Snapshot); err != nil {
		return err
	}
	landing := e.run.Landing
	if landing.Note != "" {
		if err := e.notice("%s", landing.Note); err != nil {
			return err
		}
	}
	switch {
	case len(landing.Conflicts) > 0:
		return e.record(state.Ended{Status: state.NoPass, Limit: state.Conflict, Text: fmt.Sprintf(
			"landing conflict in %s; your files are untouched, and the work is on branch %s", text.Few(landing.Conflicts), landing.Branch)})
	case landing.Mode == git.LandBranch:
		return accept(fmt.Sprintf("landed on branch %s (%s)", landing.Branch, made.Size()))
	case landing.Mode == git.LandCommit:
		return accept(fmt.Sprintf("landed as commit %.10s (%s)", landing.Commit, made.Size()))
	}
	return accept(fmt.Sprintf("landed in your working tree (%s)", made.Size()))
}

func (e *Engine) applyPlan(ctx context.Context, result string) error {
	turn, err := e.takeLandingTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.Release()
	err = git.ErrMoved
	if e.run.Landing != nil {
		err = e.Repo.Apply(ctx, *e.run.Landing)
	}
	for plans := 0; errors.Is(err, git.ErrMoved) && plans < mostPlans; plans++ {
		if err := e.Repo.Ready(ctx); err != nil && e.run.Land != git.LandBranch {
			return pause(state.BySetup, "cannot land yet: "+err.Error(), "")
		}
		var landing git.Landing
		if landing, err = e.Repo.Plan(ctx, e.landRequest(e.run.Land, result)); err != nil {
			return err
		}
		if err := e.record(state.Planned{Landing: landing}); err != nil {
			return err
		}
		err = e.Repo.Apply(ctx, landing)
	}
	return err
}

// takeLandingTurn keeps two runs from changing the checkout at the same moment.
func (p *Project) takeLandingTurn(ctx context.Context) (*state.Lock, error) {
	return p.Store.Lock(ctx, ".landing")
}

func (s *session) landRequest(mode git.LandMode, result string) git.LandRequest {
	subject := s.run.Spec.Goal
	if s.run.Task != "" {
		subject = s.run.Task
	}
	return git.LandRequest{
		Mode: mode, Base: s.run.Base, Result: result, Head: s.run.Head, InPlace: s.run.InPlace,
		Ref: s.run.ID, Branch: "loopgate/" + s.run.ID,
		Message: s.secrets.Mask(text.Head(text.Line(subject), 72)) + "\n\nLoopgate-Run: " + s.run.ID + "\n",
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
	if s.run.KeptOn != "" {
		return s.run.KeptOn, nil
	}
	if err := s.rescue(ctx); err != nil {
		return "", err
	}
	if changes, err := p.Repo.Changes(ctx, s.run.Base, s.run.Tip); err != nil {
		return "", err
	} else if len(changes) == 0 {
		return "", refuse("run %s changed no file, so there is nothing to keep", id)
	}
	landing, err := p.Repo.Plan(ctx, s.landRequest(git.LandBranch, s.run.Tip))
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
		if run, err := p.Store.Load(id); err == nil && run.Landed && !run.Undone && (last == nil || run.UpdatedAt.After(last.UpdatedAt)) {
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
	if landing := s.run.Landing; landing.Mode == git.LandPR {
		return refuse("run %s was merged into %s; take that back with `git revert %.10s` in a new transaction", id, landing.Branch, landing.Commit)
	}
	if err := p.Repo.Ready(ctx); err != nil {
		return &Refusal{err}
	}
	turn, err := p.takeLandingTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.Release()
	if err := p.Repo.Undo(context.WithoutCancel(ctx), *s.run.Landing); err != nil {
		return err
	}
	return s.record(state.Undone{})
}
