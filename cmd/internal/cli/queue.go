package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/state"
	"loopgate/tui"
	"loopgate/tui/layout"
	"loopgate/tui/route"
)

// RunQueue starts a run for each task that needs one, and drives them all. list says where the tasks came from.
func (a *App) RunQueue(ctx context.Context, project *runner.Project, options runner.Options, list string, tasks []runner.Task, detached bool) error {
	const quickToQueue = 20
	if len(tasks) > quickToQueue {
		fmt.Fprintf(a.ErrOut, "queuing %d tasks...\n", len(tasks))
	}
	var entries []runner.Entry
	err := a.asking(ctx, &options, func() (err error) {
		entries, err = project.StartQueue(ctx, options, list, tasks)
		return err
	})
	if err != nil {
		return err
	}
	var ids []string
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	lines := a.progress()
	lines.Line("%s from %s", state.Plural(len(ids), "task"), text.Line(list))
	if twice := len(tasks) - len(ids); twice > 0 {
		lines.Line("note: %s left out for repeating an earlier one", state.Plural(twice, "item"))
	}
	if old := slices.DeleteFunc(entries, func(entry runner.Entry) bool { return entry.Fresh }); len(old) > 0 {
		lines.Line("note: %d of them had a run already, which is kept; --restart starts all afresh", len(old))
	}
	if dropped := droppedFrom(project, list, ids); len(dropped) > 0 {
		lines.Line("note: the list no longer has the task of %s as it was queued; `loopgate abandon` ends such a run", text.Few(dropped))
	}
	return a.DriveAll(ctx, project, ids, detached)
}

// droppedFrom names the unfinished runs whose item has since been reworded, ticked or deleted.
func droppedFrom(project *runner.Project, list string, ids []string) (names []string) {
	if len(ids) == 0 {
		return nil
	}
	for _, run := range project.Store.Unfinished(state.SlugOf(ids[0])) {
		if run.Terms.List == list && run.Outer == "" && !slices.Contains(ids, run.ID) {
			names = append(names, run.Handle())
		}
	}
	return names
}

// DriveAll takes on those of the runs that are paused, and says where all stand: at once if detached, when the board is
// left on a terminal, and else when all are at rest.
func (a *App) DriveAll(ctx context.Context, project *runner.Project, ids []string, detached bool) error {
	runs, err := loadEach(project, ids)
	if err != nil {
		return err
	}
	paused := idsIn(runs, state.OnPause)
	if len(paused) > 0 {
		a.progress().terms(runs[slices.Index(ids, paused[len(paused)-1])])
	}
	switch {
	case !detached && !a.Interactive():
		err = a.driveAllInLines(ctx, project, ids)
	case len(paused) > 0 && ctx.Err() == nil:
		// An interrupt can stop only runs that are under way, so it does not cut the wait for that short.
		err = launch(context.WithoutCancel(ctx), project, []string{"resume", "--all", "--only", strings.Join(paused, ","), "--plain"}, paused)
	}
	if err == nil && !detached && a.Interactive() {
		err = a.showBoard(ctx, project, ids)
	}
	return cmp.Or(err, a.concludeAll(project, ids, detached))
}

func loadEach(project *runner.Project, ids []string) (runs []*state.Run, err error) {
	for _, id := range ids {
		run, err := project.Store.Load(id)
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func idsIn(runs []*state.Run, states ...state.Status) (ids []string) {
	for _, run := range runs {
		if slices.Contains(states, run.State()) {
			ids = append(ids, run.ID)
		}
	}
	return ids
}

// showBoard opens home while the runs work in a process of their own. They go on when it is left, or its terminal is
// closed, but Ctrl+C stops them.
func (a *App) showBoard(ctx context.Context, project *runner.Project, ids []string) error {
	runs, err := loadEach(project, ids)
	if err != nil || ctx.Err() == nil && len(idsIn(runs, state.Running, state.AtGate)) == 0 {
		return err
	}
	if ctx.Err() == nil {
		err = a.Browse(ctx, project, route.Home{})
	}
	if errors.Is(err, tui.ErrInterrupted) || ctx.Err() != nil && !errors.Is(context.Cause(ctx), ExitSignal+ExitCode(syscall.SIGHUP)) {
		var stopping sync.WaitGroup
		for _, id := range ids { // all at once, or a queued run would take each job that comes free
			stopping.Go(func() { _ = project.Pause(context.WithoutCancel(ctx), id, true) }) // the table shows any that goes on
		}
		stopping.Wait()
	}
	return err
}

func (a *App) driveAllInLines(ctx context.Context, project *runner.Project, ids []string) error {
	lines, told := a.progress(), map[string]bool{}
	err := project.DriveAll(ctx, ids, runner.Follower{
		Warn:  a.Warn,
		Event: func(run *state.Run, event state.Event) { lines.oneOfMany(run, event, told) },
		Rested: func(id string, err error) {
			if err != nil && ctx.Err() == nil {
				a.Warn(fmt.Sprintf("%s: %v", id, err))
			}
		},
	})
	// Some may have been taken up elsewhere, as after a decision at a gate.
	for err == nil && ctx.Err() == nil && slices.ContainsFunc(ids, func(id string) bool { return project.Store.Holder(id).Run != "" }) {
		time.Sleep(5 * PollEvery)
	}
	return err
}

// terms opens the lines of many runs with what holds for all of them.
func (p *Printer) terms(run *state.Run) {
	if run.Queue == "" {
		return
	}
	if caps := (&state.Run{Budget: run.Terms.Budget}).Caps(); caps != "" {
		p.Line("%s at a time, with a budget of %s for all", state.Plural(run.Terms.Jobs, "run"), caps)
	} else {
		p.Line("%s at a time, with no budget for all; --budget sets one", state.Plural(run.Terms.Jobs, "run"))
	}
}

// oneOfMany tells only the turning points of a run. A note that many runs have is told once.
func (p *Printer) oneOfMany(run *state.Run, event state.Event, told map[string]bool) {
	tell := func(format string, args ...any) { p.Line("run %s: %s", run.Handle(), fmt.Sprintf(format, args...)) }
	switch e := event.Data.(type) {
	case state.Resumed, state.Noticed:
		for _, notice := range run.Notices {
			if !told[notice] {
				told[notice] = true
				tell("note: %s", notice)
			}
		}
	case state.Called:
		tell("round %d, %s (%s)", len(run.Rounds), e.Role, e.Agent)
	case state.RoundFailed:
		tell("round %d failed: %s", len(run.Rounds), e.Why)
	case state.Waiting:
		tell("waiting until %s: %s", e.Until.Local().Format("Mon 15:04:05"), e.Why)
	case state.Gate, state.Paused, state.Ended:
		if run.Pause == nil || run.Pause.Cause != state.BySignal {
			tell("%s", Standing(run))
		}
	}
}

// concludeAll lists where the runs stand, and returns the exit code of the one that most needs a person.
func (a *App) concludeAll(project *runner.Project, ids []string, detached bool) error {
	runs, err := loadEach(project, ids)
	if err != nil {
		return err
	}
	reports := []state.Report{}
	for _, run := range runs {
		reports = append(reports, project.Store.Report(run))
	}
	if a.JSON {
		err = a.PrintJSON(reports)
	} else if len(runs) > 0 {
		a.Say("\n%s", project.Secrets(runs[0].Config).Mask(strings.Join(overview(runs), "\n")))
	}
	for _, code := range []ExitCode{ExitGate, ExitPaused, ExitNoPass} {
		if err == nil && (!detached || code == ExitPaused) && slices.ContainsFunc(runs, func(run *state.Run) bool { return CodeOf(run) == code }) {
			return code
		}
	}
	return err
}

// overview is a line for each run, with its reason unless the run above has the same, then the total and what to do next.
func overview(runs []*state.Run) (lines []string) {
	var rows [][]string
	var spend state.Spend
	for _, run := range runs {
		rows, spend = append(rows, []string{"  " + run.Handle(), text.Line(Standing(run))}), spend.Plus(run.Spend())
	}
	above := ""
	for i, line := range layout.Columns(rows) {
		lines = append(lines, strings.TrimRight(line, " "))
		reason := runs[i].Reason()
		if pause := runs[i].Pause; pause != nil && pause.Fix != "" {
			reason += "; fix: " + pause.Fix
		}
		if reason != "" && reason != above {
			lines = append(lines, "    "+text.Head(text.Line(reason), 400))
		}
		above = reason
	}
	if spend.HasTokens || spend.HasCost {
		lines = append(lines, "in all: "+spend.String())
	}
	next := func(step string, applies func(*state.Run) bool) {
		if i := slices.IndexFunc(runs, applies); i >= 0 {
			lines = append(lines, "next: loopgate"+strings.ReplaceAll(step, "RUN", runs[i].Handle()))
		}
	}
	next(", to follow them; they go on in the background", func(run *state.Run) bool { return run.State() == state.Running })
	next(", to decide at the gates; or loopgate status RUN", func(run *state.Run) bool { return run.Gate != nil })
	next(" resume --all", func(run *state.Run) bool { return run.State() == state.OnPause })
	next(" resume --all --budget CAPS", func(run *state.Run) bool {
		return run.Ending != nil && run.Ending.Limit == state.OutOfBudget && run.Terms.Budget != (state.Terms{}).Budget
	})
	next(" status RUN, for one in conflict", (*state.Run).InConflict)
	next(" status RUN, for one with no pass", func(run *state.Run) bool { return run.Status == state.NoPass && !run.InConflict() })
	return lines
}
