package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"loopgate/internal/git"
	"loopgate/specs"
	"loopgate/state"
)

// Child is a run that another run's process drives. If it was started with that run as its Outer, the two share a budget.
type Child struct {
	ID   string
	Name string // in warnings
	// Tell gives the line that one of its events gets in the parent's journal, or "" for none.
	Tell func(state.Payload) string
}

// Parent is a Policy with children that work beside its run. They start, pause and end with it.
type Parent interface {
	Children(run *state.Run) []Child
}

// children are the runs that an engine drives in goroutines of their own.
type children struct {
	running sync.WaitGroup
	stops   []func()
	pauses  []func()

	mutex sync.Mutex
	news  []func() error // to be done on the parent's goroutine
}

func (c *children) tell(news func() error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.news = append(c.news, news)
}

// startChild drives a child until it rests, and then calls done from its goroutine.
func (e *Engine) startChild(ctx context.Context, child Child, done func(*state.Run, error)) (stop func(), err error) {
	run, err := e.Store.Load(child.ID)
	if err != nil {
		return nil, err
	}
	if _, known := e.run.Children[child.ID]; !known && run.Outer == e.run.ID {
		// The calls that it has made already were copied into this run by loopgate 0.1.0.
		e.account.add(child.ID, len(run.Calls))
		if err := e.record(state.ChildSpent{Run: child.ID, After: len(run.Calls)}); err != nil {
			return nil, err
		}
	}
	observer := &Observer{
		Warn: func(text string) { e.children.tell(func() error { e.warn(errors.New(text)); return nil }) },
		Event: func(_ *state.Run, event state.Event) {
			if line := child.Tell(event.Data); line != "" {
				e.children.tell(func() error { return e.record(state.Marked{Kind: "child", Text: line}) })
			}
		},
	}
	e.workDeadline() // for the child to find
	ctx, stop = context.WithCancel(context.WithValue(ctx, accountKey{}, e.account))
	e.children.running.Go(func() {
		defer stop()
		run, err := e.Drive(ctx, child.ID, observer)
		done(run, errors.Join(err, ctx.Err()))
	})
	return stop, nil
}

// hearChildren records what the children have said and spent since it was last called.
func (e *Engine) hearChildren() error {
	e.children.mutex.Lock()
	news := e.children.news
	e.children.news = nil
	e.children.mutex.Unlock()
	var err error
	for _, record := range news {
		err = errors.Join(err, record())
	}
	shares := e.account.all()
	for _, id := range slices.Sorted(maps.Keys(e.run.Children)) {
		s := shares[id]
		if now := (state.ChildSpent{Run: id, After: s.after, Usage: s.spend.Usage, Unpriced: s.spend.Unpriced}); now != e.run.Children[id] {
			err = errors.Join(err, e.record(now))
		}
	}
	return err
}

func (e *Engine) startChildren(ctx context.Context) error {
	parent, is := e.policy.(Parent)
	if !is || e.run.Approved {
		return nil
	}
	for _, child := range parent.Children(e.run) {
		err := e.startBeside(ctx, child, func(run *state.Run, err error) {
			if err == nil && run.Pause != nil && run.Pause.Cause != state.ByRequest {
				err = errors.New(run.Reason())
			}
			if err != nil && !errors.Is(err, context.Canceled) {
				e.children.tell(func() error { e.warn(fmt.Errorf("%s has stopped: %w", child.Name, err)); return nil })
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// startBeside starts a child that pauses and stops with this run.
func (e *Engine) startBeside(ctx context.Context, child Child, done func(*state.Run, error)) error {
	stop, err := e.startChild(ctx, child, done)
	if err != nil {
		return err
	}
	e.children.stops = append(e.children.stops, stop)
	e.children.pauses = append(e.children.pauses, func() {
		if e.Store.Holder(child.ID).Run == "" || e.Pause(ctx, child.ID, false) != nil {
			stop() // it has not started, or has ended
		}
	})
	return nil
}

// pauseChildren lets each finish the phase that it has paid for.
func (e *Engine) pauseChildren() {
	for _, pause := range e.children.pauses {
		e.children.running.Go(pause)
	}
}

func (e *Engine) stopChildren() error {
	for _, stop := range e.children.stops {
		stop()
	}
	e.children.running.Wait()
	return e.hearChildren()
}

// finishChildren follows the loop. A child outlasts a run that can go on, but not one that has its result.
func (e *Engine) finishChildren(ctx context.Context, failed bool) error {
	if pause := e.run.Pause; !failed && pause != nil && pause.Text == pausedOnRequest {
		e.children.running.Wait()
	}
	hasResult := e.run.Status.Finished() || e.run.Gate != nil && e.run.Gate.Kind == state.Review
	if err := e.stopChildren(); err != nil || !hasResult {
		return err
	}
	return e.abandonChildren(context.WithoutCancel(ctx), e.policy)
}

func (s *session) abandonChildren(ctx context.Context, policy Policy) (err error) {
	if parent, is := policy.(Parent); is {
		for _, child := range parent.Children(s.run) {
			if run, loadErr := s.Store.Load(child.ID); loadErr == nil && !run.Status.Finished() {
				err = errors.Join(err, s.Abandon(ctx, child.ID))
			}
		}
	}
	return errors.Join(err, s.callOffRace(ctx))
}

// StartInner records a child with no maker, under the config and prompts that this run froze. It replaces an
// unfinished run of the same slug.
func (e *Engine) StartInner(ctx context.Context, spec specs.Spec, task, policy string, params json.RawMessage) (string, error) {
	outer := e.run
	spec.Maker = nobody
	if spec.Prove == nil {
		spec.Prove = outer.Spec.Prove
	}
	return e.create(ctx, state.Started{
		Spec: spec, Config: outer.Config, Context: outer.Context, Prompts: outer.Prompts, Task: task, Issue: outer.Issue, Head: outer.Head,
		Land: git.LandPR, Scripted: outer.Scripted, Policy: policy, Params: params, NoMaker: true, Outer: outer.ID, Memory: outer.Memory,
		Proven: outer.Ledger.Required(),
	}, nil, Options{Restart: true})
}

// DriveInner drives a child and waits until it rests. If it uses up the budget, that ends this run too.
func (e *Engine) DriveInner(ctx context.Context, id string) (inner *state.Run, err error) {
	rested := make(chan error, 1)
	stop, err := e.startChild(ctx, Child{ID: id, Tell: progressLine}, func(run *state.Run, err error) {
		inner = run
		rested <- err
	})
	if err != nil {
		return nil, err
	}
	err = e.Patiently(ctx, func(ctx context.Context) error {
		defer context.AfterFunc(ctx, stop)()
		return <-rested
	})
	if err = errors.Join(err, e.hearChildren()); err == nil && inner.Ending != nil && inner.Ending.Limit == state.OutOfBudget {
		err = &halt{*inner.Ending}
	}
	return inner, err
}

func progressLine(payload state.Payload) string {
	switch event := payload.(type) {
	case state.Called:
		return fmt.Sprintf("verifier (%s)", event.Agent)
	case state.Marked:
		return event.Text
	case state.RoundBegan:
		return event.Why
	case state.Noticed:
		return "note: " + event.Text
	case state.CheckEnded:
		return fmt.Sprintf("check %s: %s", event.Result.Name, event.Result.Outcome())
	case state.Tried:
		return event.String()
	case state.Judged:
		return "verdict: " + event.Verdict.Verdict
	}
	return ""
}
