package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"loopgate/internal/proc"
	"loopgate/runner/internal/queue"
	"loopgate/specs"
	"loopgate/state"
)

const (
	// DefaultJobs is how many runs of a queue work at once, unless a flag or the config says otherwise.
	DefaultJobs = 2
	// MostQueued is how many tasks a queue takes.
	MostQueued = 500
	// queueLock is held while a queue's runs are started or given new terms.
	queueLock = ".queue"
)

// Task is one item of a queue. Its Name may be empty.
type Task struct {
	Name, Text string
	Issue      *state.Issue // set if Text is that of this issue
	Around     string       // as in Options
}

// Entry is the run that stands for a task of a queue.
type Entry struct {
	ID    string
	Fresh bool // it was started just now
}

// StartQueue gives each task a run, unless it has one that is unfinished, or that was accepted from the same list.
// list says where the tasks came from. o.Jobs and o.Budget are for the whole queue. Nothing runs until DriveAll.
func (p *Project) StartQueue(ctx context.Context, o Options, list string, tasks []Task) (entries []Entry, err error) {
	switch {
	case len(tasks) == 0:
		return nil, nil
	case len(tasks) > MostQueued:
		return nil, refuse("%s has %d tasks, and a queue takes %d; split it", list, len(tasks), MostQueued)
	case o.InPlace:
		return nil, refuse("the runs of a queue cannot share your checkout; leave out --in-place")
	}
	change := state.Terms{List: list, Jobs: o.Jobs}
	if o.Budget != nil {
		change.Budget = *o.Budget
	}
	o.Task, o.Budget, o.Queue = tasks[0].Text, nil, queue.NewName()
	sample, _, err := p.freeze(ctx, o)
	if err != nil {
		return nil, &Refusal{err}
	}
	lock, err := p.Store.Lock(ctx, queueLock)
	if err != nil {
		return nil, &Refusal{err}
	}
	defer lock.Release()
	_, _ = p.Store.Resolve(sample.Spec.Slug) // puts back the journals that `git clean` took
	all, err := p.loadAll(sample.Spec.Slug)
	if err != nil {
		return nil, err
	}
	o.terms = changed(state.Terms{Jobs: cmp.Or(sample.Config.Jobs, DefaultJobs)}, change)
	var kept []*state.Run
	for _, task := range tasks {
		if sample.Task, sample.Issue = cleanTask(task.Text), task.Issue; o.Restart {
			kept = append(kept, nil)
		} else {
			kept = append(kept, standsFor(all, sample, list))
		}
	}
	if i := slices.IndexFunc(kept, func(run *state.Run) bool { return run != nil && run.Terms.List == list && run.Status != state.Accepted }); i >= 0 {
		// The queue goes on, so what it has spent still counts.
		o.Queue, o.terms = kept[i].Queue, changed(kept[i].Terms, change)
		if err := p.requeue(ctx, all, o.Queue, change, kept); err != nil {
			return nil, err
		}
	}
	var started []state.Started
	for i, task := range tasks {
		sample.Task, sample.Issue = cleanTask(task.Text), task.Issue
		if slices.ContainsFunc(started, sample.SameWork) {
			continue
		}
		if started = append(started, sample); kept[i] != nil {
			entries = append(entries, Entry{ID: kept[i].ID})
			continue
		}
		o.Name, o.Task, o.Issue, o.Around = task.Name, task.Text, task.Issue, task.Around
		id, err := p.Start(ctx, o)
		if err != nil && len(entries) > 0 {
			err = fmt.Errorf("%w\nThe tasks before task %d are queued; the same command adds the rest", err, i+1)
		}
		if err != nil {
			return entries, err
		}
		entries, o.Restart = append(entries, Entry{id, true}), false
	}
	return entries, nil
}

// loadAll loads a spec's runs, or with no slug all, newest first. It leaves out children, and runs that cannot be read.
func (p *Project) loadAll(slug string) (runs []*state.Run, err error) {
	ids, err := p.Store.IDs()
	for _, id := range ids {
		if slug != "" && state.SlugOf(id) != slug {
			continue
		}
		if run, err := p.Store.Load(id); err == nil && run.Outer == "" {
			runs = append(runs, run)
		}
	}
	return runs, err
}

// standsFor finds the run that makes a new one of the same work needless.
func standsFor(runs []*state.Run, work state.Started, list string) *state.Run {
	i := slices.IndexFunc(runs, func(run *state.Run) bool { return run.SameWork(work) })
	if i < 0 {
		return nil
	}
	run := runs[i]
	done := run.Status == state.Accepted && !run.Undone
	sameList := run.Terms.List == list || run.Issue != nil && run.Spec.Autonomy.Edits() == work.Spec.Autonomy.Edits()
	if !run.Status.Finished() || sameList && (done || ranOutOfBudget(run) || run.InConflict()) {
		return run
	}
	return nil
}

func ranOutOfBudget(run *state.Run) bool {
	return run.Ending != nil && run.Ending.Limit == state.OutOfBudget
}

// changed is terms with what change sets.
func changed(terms, change state.Terms) state.Terms {
	return state.Terms{List: cmp.Or(terms.List, change.List), Jobs: cmp.Or(change.Jobs, terms.Jobs), Budget: Overlay(terms.Budget, change.Budget)}
}

// requeue changes the terms of a queue. A new budget reopens those of the wanted runs that the old one had ended.
func (p *Project) requeue(ctx context.Context, runs []*state.Run, name string, change state.Terms, wanted []*state.Run) error {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run *state.Run) bool {
		over := run.Status.Finished() && run.Status != state.NoPass
		return run.Queue != name || over || changed(run.Terms, change) == run.Terms
	})
	if i := slices.IndexFunc(runs, func(run *state.Run) bool { return run.State() == state.Running }); i >= 0 {
		return refuse("%s is running, so its queue cannot get other jobs or another budget; pause the queue's runs first", p.Store.Handle(runs[i]))
	}
	for _, run := range runs {
		terms := changed(run.Terms, change)
		events := []state.Payload{state.Requeued{Terms: terms}}
		if ranOutOfBudget(run) && terms.Budget != run.Terms.Budget && slices.Contains(wanted, run) && p.Store.Successor(run) == "" {
			events = append(events, state.Extended{})
		}
		if err := p.recordIn(ctx, run.ID, events...); err != nil {
			return err
		}
	}
	return nil
}

func (p *Project) recordIn(ctx context.Context, id string, events ...state.Payload) error {
	s, err := p.open(ctx, id)
	if err != nil {
		return err
	}
	defer s.close()
	return s.record(events...)
}

// Resumable readies every paused run to go on, and lists those and the runs at a gate, oldest first. A budget is for
// the whole of each queue, and reopens the runs that its old one had ended; a run in no queue gets it for itself.
func (p *Project) Resumable(ctx context.Context, jobs int, budget specs.Budget) (ids []string, err error) {
	lock, err := p.Store.Lock(ctx, queueLock)
	if err != nil {
		return nil, &Refusal{err}
	}
	defer lock.Release()
	all, err := p.loadAll("")
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, func(a, b *state.Run) int { return a.StartedAt.Compare(b.StartedAt) })
	paused := func(run *state.Run) bool { return run.State() == state.OnPause && run.Spec.Maker != ChatAgent }
	changedQueues := map[string]bool{}
	for _, run := range all {
		switch {
		case run.Queue != "" && !changedQueues[run.Queue] && (paused(run) || ranOutOfBudget(run) && budget != specs.Budget{}):
			changedQueues[run.Queue] = true
			err = p.requeue(ctx, all, run.Queue, state.Terms{Jobs: jobs, Budget: budget}, all)
		case run.Queue == "" && paused(run) && (jobs > 0 || budget != specs.Budget{}):
			err = p.recordIn(ctx, run.ID, state.Requeued{Terms: changed(run.Terms, state.Terms{Jobs: jobs})}, state.Extended{Budget: new(Overlay(run.Budget, budget))})
		}
		if err == nil && changedQueues[run.Queue] {
			run, err = p.Store.Load(run.ID)
		}
		if err != nil {
			return nil, err
		}
		if paused(run) || run.Gate != nil {
			ids = append(ids, run.ID)
		}
	}
	return ids, nil
}

// Follower hears of the runs that DriveAll drives. Its functions may be nil, and are never called at the same time.
type Follower struct {
	Event  func(run *state.Run, event state.Event)
	Rested func(id string, err error)
	Warn   func(text string)
}

// DriveAll drives those of the runs that are paused, each as a job comes free, and keeps the machine awake meanwhile.
func (p *Project) DriveAll(ctx context.Context, ids []string, follower Follower) error {
	var places []*queue.Place
	for _, id := range ids {
		run, err := p.Store.Load(id)
		if err != nil {
			return err
		} else if run.State() != state.OnPause {
			continue
		}
		// All join before any starts, or the quickest would go first.
		place := p.line().Place(run)
		defer place.Leave()
		if err := place.Join(ctx); err != nil {
			return err
		}
		places = append(places, place)
	}
	if len(places) == 0 {
		return nil
	}
	var mutex sync.Mutex
	inTurn := func(wanted bool, tell func()) {
		if mutex.Lock(); wanted {
			tell()
		}
		mutex.Unlock()
	}
	observer := &Observer{
		Event: func(run *state.Run, event state.Event) {
			inTurn(follower.Event != nil, func() { follower.Event(run, event) })
		},
		Warn: func(text string) { inTurn(follower.Warn != nil, func() { follower.Warn(text) }) },
	}
	defer proc.KeepAwake("a queue of tasks is working", func(err error) { observer.Warn("the machine may go to sleep, since " + err.Error()) })()
	var driving sync.WaitGroup
	for _, place := range places {
		driving.Go(func() {
			err := p.driveQueued(context.WithValue(ctx, placeKey{}, place), place.Run, observer)
			place.Leave()
			inTurn(follower.Rested != nil, func() { follower.Rested(place.Run, err) })
		})
	}
	driving.Wait()
	return nil
}

// driveQueued sends an unattended run that meets a conflict back to its maker, since the runs of a queue all start from
// one tree, and nobody is there to resume it.
func (p *Project) driveQueued(ctx context.Context, id string, observer *Observer) error {
	for rounds := -1; ; {
		run, err := p.Drive(ctx, id, observer)
		if err != nil || run.Queue == "" || !run.InConflict() || run.Approved || !CanGoBack(run) ||
			len(run.Rounds) >= run.MaxRounds || len(run.Rounds) == rounds {
			return err
		}
		rounds = len(run.Rounds)
		if err := p.Extend(ctx, id, state.Extended{}); err != nil {
			return errors.Join(err, ctx.Err())
		}
	}
}
