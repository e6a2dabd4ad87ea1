package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"loopgate/agents"
	"loopgate/runner/integrity"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// This file is the engine's part in a race: the runs of its candidates. Package race decides among them.

const (
	// RacePolicy is the key in Project.Policies for a run with several makers, and for each of its candidates.
	RacePolicy = "race"
	// MostCandidates bounds a race, whose cross tests grow with the square of its size.
	MostCandidates = 8
)

// splitMakers leaves a comma alone in brackets, where it is part of a model's settings.
func splitMakers(list string) (makers []string) {
	depth, start := 0, 0
	for i, letter := range list + "," {
		switch {
		case letter == '[':
			depth++
		case letter == ']':
			depth--
		case letter == ',' && (depth <= 0 || i == len(list)):
			makers, start = append(makers, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return makers
}

// enterRace makes the run a race if it was given several makers or tries.
func enterRace(started *state.Started, o Options) error {
	spec := &started.Spec
	makers := []string{spec.Maker}
	if o.Maker != "" {
		makers = splitMakers(o.Maker)
	}
	if makers = slices.Repeat(makers, max(1, o.Tries)); len(makers) == 1 {
		return nil
	}
	switch {
	case slices.Contains(makers, ""):
		return fmt.Errorf("--maker %q has an empty name; write it as in --maker claude,codex", o.Maker)
	case len(makers) > MostCandidates:
		return fmt.Errorf("a race takes at most %d candidates, and this one has %d", MostCandidates, len(makers))
	case started.Policy != "" || o.NoMaker:
		return errors.New("only `loopgate run` holds a race, on a spec with no target score; name one maker")
	case started.InPlace:
		return errors.New("each candidate of a race needs a workspace of its own, so it cannot run in place; name one maker, or leave out --in-place")
	case !spec.Autonomy.Edits():
		return errors.New("a race compares changes by their tests, and this run only reports (L1); name one maker")
	}
	for _, maker := range makers {
		if _, err := agents.Resolve(maker, started.Config.Agents); err != nil {
			return err
		}
	}
	started.Policy, started.Makers, spec.Maker = RacePolicy, makers, makers[0]
	return nil
}

// readyCandidate starts the run of a candidate, or brings it up to date with what the race has been given since.
func (e *Engine) readyCandidate(ctx context.Context, id, maker string) error {
	lock, err := e.Store.Lock(ctx, id)
	if err != nil {
		return err
	}
	budget := e.run.Budget
	budget.Time = 0 // the race keeps the time
	journal, err := e.Store.Reopen(id)
	if errors.Is(err, fs.ErrNotExist) {
		started := e.run.Started
		started.ID, started.Outer, started.Makers, started.Workspace, started.Queue = id, e.run.ID, nil, "", ""
		started.Name, started.NameIsSlug = fmt.Sprint(e.run.Handle(), id[len(e.run.ID):]), false
		started.Spec.Maker, started.Spec.Escalate, started.Spec.Budget, started.Config.Notify = maker, "", budget, ""
		journal, err = e.Store.Create(started)
	}
	if err != nil {
		lock.Release()
		return err
	}
	s := e.newSession(lock, journal)
	defer s.close()
	if s.run.Status.Finished() && s.run.Ending.Limit != state.OutOfBudget {
		return nil
	}
	more := state.Extended{Rounds: max(0, e.run.MaxRounds-s.run.MaxRounds), Budget: &budget, Checker: e.run.Spec.Checker}
	if e.run.Spec.Maker != e.run.Makers[0] { // by `resume --maker`
		more.Maker = e.run.Spec.Maker
	}
	news := []state.Payload{more}
	for _, note := range e.run.Notes[min(len(s.run.Notes), len(e.run.Notes)):] {
		news = append(news, state.Noted{ID: note.ID, Text: note.Text})
	}
	for _, name := range without(e.run.WaivedFailures, s.run.WaivedFailures) {
		news = append(news, state.Decided{Action: state.Waive, Failure: name})
	}
	return s.record(news...)
}

// DriveCandidates has all the candidates work at once, and waits until each has come to rest. Tell is as in Child.
func (e *Engine) DriveCandidates(ctx context.Context, tell func(number int, event state.Payload) string) error {
	e.site.Close() // or a service of its setup would be in their way
	e.site = nil
	var children []Child
	for i, id := range e.run.CandidateIDs() {
		if err := e.readyCandidate(ctx, id, e.run.Makers[i]); err != nil {
			return err
		}
		children = append(children, Child{ID: id, Tell: func(event state.Payload) string { return tell(i+1, event) }})
	}
	var working sync.WaitGroup
	faults := make([]error, len(children))
	e.account.setRivals(len(children))
	defer e.account.setRivals(0)
	for i, child := range children {
		working.Add(1)
		err := e.startBeside(ctx, child, func(_ *state.Run, err error) {
			faults[i] = err
			working.Done()
		})
		if err != nil {
			return err
		}
	}
	stops := e.children.stops
	err := e.Patiently(ctx, func(ctx context.Context) error {
		defer context.AfterFunc(ctx, func() {
			for _, stop := range stops {
				stop()
			}
		})()
		working.Wait()
		return errors.Join(ctx.Err(), errors.Join(faults...))
	})
	e.children.stops, e.children.pauses = nil, nil
	return errors.Join(err, e.hearChildren())
}

func (a *account) setRivals(n int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.rivals = n
}

// fairShare is what a candidate has left of an equal part of the dollars. It keeps the first to call from being given
// all of them. One that has used its part up may still have a like part of what is left.
func (a *account) fairShare(run string, left float64) (usd float64, racing bool) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.rivals == 0 {
		return 0, false
	}
	return max(a.budget.USD/float64(a.rivals)-a.shares[run].spend.USD, left/float64(a.rivals)), true
}

// CloseCandidates ends those that have not ended, and returns the runs of all, with their whole lists of tests.
func (e *Engine) CloseCandidates(ctx context.Context) ([]*state.Run, error) {
	return e.closeCandidates(ctx, func(run *state.Run) state.Ended { return state.Ended{Status: state.Abandoned, Text: run.Reason()} })
}

func (s *session) closeCandidates(ctx context.Context, ending func(*state.Run) state.Ended) (runs []*state.Run, err error) {
	for _, id := range s.run.CandidateIDs() {
		candidate, err := s.open(ctx, id)
		if err != nil {
			return runs, err
		}
		if !candidate.run.Status.Finished() {
			if err = candidate.rescue(ctx); err == nil {
				err = candidate.record(ending(candidate.run))
			}
		}
		if candidate.close(); err != nil {
			return runs, err
		}
		runs = append(runs, candidate.run)
	}
	return runs, nil
}

// callOffRace ends the candidates of a race that ends before its ranking. They can go on if it does. The run takes
// the work that got furthest, so that `diff`, `keep` and `clean` know of it.
func (s *session) callOffRace(ctx context.Context) error {
	if !s.run.Racing() {
		return nil
	}
	runs, err := s.closeCandidates(ctx, func(*state.Run) state.Ended {
		return state.Ended{Status: state.NoPass, Limit: state.OutOfBudget, Text: "the race ended first"}
	})
	if errors.Is(err, fs.ErrNotExist) { // they had not begun
		err = nil
	}
	runs = slices.DeleteFunc(runs, func(run *state.Run) bool { return !run.Unlanded() })
	if err != nil || len(runs) == 0 {
		return err
	}
	green := slices.IndexFunc(runs, func(run *state.Run) bool { return run.Current().Checked && len(state.Red(run.Current().Checks)) == 0 })
	return s.record(state.Kept{Snapshot: runs[max(0, green)].Tip})
}

// NewTests finds the tests that a snapshot adds to the run's base.
func (e *Engine) NewTests(ctx context.Context, snapshot string) (integrity.Tests, error) {
	changes, err := e.Repo.Changes(ctx, e.run.Base, snapshot)
	if err != nil {
		return integrity.Tests{}, err
	}
	return integrity.NewTests(e.integrityInput(ctx, changes, snapshot))
}

// TryChecks runs checks on another tree than the tip. What they say is no part of any round.
func (e *Engine) TryChecks(ctx context.Context, snapshot string, list []specs.Check) (results []state.CheckResult, err error) {
	err = e.withPrivateSite(ctx, func(w *workspace.Workspace) error {
		checked, err := e.checkSnapshot(ctx, w, snapshot, list)
		results = checked.Results
		return err
	})
	return results, err
}
