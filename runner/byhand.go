package runner

import (
	"context"
	"os"
	"slices"
	"time"

	"loopgate/runner/internal/workspace"
	"loopgate/state"
)

// This file lets a person work in a run's workspace, and have that work checked.

// Stay is a person's time in the workspace of a run that stands still. No other run takes it over before End.
type Stay struct {
	Dir string
	Env []string // the whole environment, such that commands find the workspace's code and services
	// Keeps is set if edits become a part of the run. They do not once it is over, or if its maker only reads.
	Keeps bool

	project *Project
	id      string
	leave   func()
}

// Visit is Enter for a caller that has the edits checked itself.
func (p *Project) Visit(ctx context.Context, id string) (dir string, leave func(), err error) {
	stay, err := p.Enter(ctx, id)
	if err != nil {
		return "", nil, err
	}
	return stay.Dir, stay.leave, nil
}

// Enter fills a workspace with a run's work. A run whose own was taken over gets another.
func (p *Project) Enter(ctx context.Context, id string) (*Stay, error) {
	s, err := p.open(ctx, id)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if s.run.InPlace {
		return &Stay{Dir: p.Repo.Root, Env: os.Environ(), Keeps: true, leave: func() {}}, nil
	}
	if err := s.rescueIdle(ctx); err != nil {
		return nil, err
	}
	if err := s.openSite(ctx); err != nil {
		return nil, err
	}
	if err := s.site.Rest(ctx, s.run.Tip); err != nil {
		return nil, err
	}
	env, err := s.site.PersonEnv()
	if err != nil {
		return nil, err
	}
	stay := &Stay{Dir: s.run.Workspace, Env: append(os.Environ(), env...), Keeps: s.takesEdits(), project: p, id: id}
	stay.leave, err = workspace.Visit(stay.Dir)
	return stay, err
}

// End saves what the person has changed, and lists it. If the run has been resumed meanwhile, that has saved it.
func (v *Stay) End(ctx context.Context) (edited []string, err error) {
	defer v.leave()
	if v.project == nil {
		return nil, nil
	}
	lock, err := v.project.Store.LockUnless(ctx, v.id, func(waited time.Duration, holder state.Holder) bool {
		return holder.Run != "" || waited > time.Minute
	})
	if err != nil {
		return nil, nil //nolint:nilerr // the holder has the workspace now
	}
	s, err := v.project.openLocked(lock, v.id)
	if err != nil {
		return nil, err
	}
	defer s.close()
	s.visited, s.observer.Event = true, func(_ *state.Run, event state.Event) {
		if e, is := event.Data.(state.Edited); is {
			edited = slices.Concat(edited, e.Paths)
		}
	}
	err = s.rescueIdle(ctx)
	return edited, err
}

// pauseIfVisited keeps agents and checks out of a workspace that a person has open. They would overwrite that person's
// next edit, or pass it off as the maker's. Once is enough, since Enter needs the lock that the engine holds.
func (e *Engine) pauseIfVisited(ctx context.Context) error {
	if e.alone || e.run.InPlace {
		return nil
	}
	visited, err := e.pool().Visited(ctx, e.run.Workspace)
	if visited && err == nil {
		return pause(state.BySetup, "your shell or editor is still open in this run's workspace", "close it; your edits are kept")
	}
	e.alone = err == nil
	return err
}

// rescueIdle is rescue for a run that nothing drives. If its process died, the time since must not count as work, and
// a lease is an event before which none does.
func (s *session) rescueIdle(ctx context.Context) error {
	if s.run.Status == state.Running {
		if err := s.record(state.Leased{Workspace: s.run.Workspace}); err != nil {
			return err
		}
	}
	return s.rescue(ctx)
}

// takesEdits reports whether a change in the workspace is somebody's work. Before round 1 it is only after a visit.
func (s *session) takesEdits() bool {
	run := s.run
	if len(run.Rounds) > 0 {
		return holdsWork(run) && !s.handedIn()
	}
	return run.Spec.Autonomy.Edits() && run.Policy == "" && !run.InPlace && !run.Status.Finished() && s.pool().Resting(run.Workspace)
}

// handedIn reports a candidate whose race has been ranked. Only the work that it had then can land.
func (s *session) handedIn() bool {
	if s.run.Policy != RacePolicy || s.run.Outer == "" {
		return false
	}
	race, err := s.Store.Load(s.run.Outer)
	return err == nil && race.Race != nil
}

// CanSkipMaker reports whether a run that stands still may go straight to its checks.
func CanSkipMaker(run *state.Run) bool {
	return (run.Policy == "" || run.Policy == ScoredPolicy || run.Race != nil && !run.Racing()) && run.Spec.Autonomy.Edits() && run.Spec.Maker != ChatAgent &&
		run.Baseline != nil && !run.Approved && run.Landing == nil && !run.InConflict() &&
		(run.State() == state.OnPause || run.Status == state.AtGate || run.Status == state.NoPass)
}

// SkipMaker starts a round on the files as they are, with no maker. Drive then checks and judges them.
func (p *Project) SkipMaker(ctx context.Context, id string) error {
	s, err := p.open(ctx, id)
	if err != nil {
		return err
	}
	defer s.close()
	switch later := p.Store.Successor(s.run); {
	case later != "":
		return refuse("run %s has been followed by %s; `loopgate diff %[1]s` shows its work", id, later)
	case s.run.Baseline == nil && !s.run.Status.Finished():
		return refuse("run %s has not run its baseline yet, so there is nothing to compare with; resume it as it is", id)
	case !CanSkipMaker(s.run):
		return refuse("run %s cannot go straight to the checks; that takes an L2 or L3 run of a spec whose work has not been approved or abandoned", id)
	}
	if err := s.rescueIdle(ctx); err != nil {
		return err
	}
	if s.run.InPlace {
		if _, err := s.takeInCheckout(ctx); err != nil {
			return err
		}
	}
	began, err := s.recheckRound(ctx)
	if err != nil {
		return err
	}
	if round := s.run.Current(); round == nil || round.Made == nil {
		began.Rechecks.Message = "(There is none: the user had the files checked before a maker had finished its turn.)"
	}
	if began.SkipsMaker = true; s.run.Status == state.NoPass {
		return s.record(state.Extended{}, began)
	}
	return s.record(began)
}
