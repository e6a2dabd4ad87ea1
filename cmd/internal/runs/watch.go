package runs

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/recording"
	"loopgate/state"
	"loopgate/tui"
	"loopgate/tui/route"
)

const watchBacklog = 1 << 20

func (a *app) watchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "watch [RUN]",
		Short: "Follow a run from any terminal, answer its gate, or replay it",
		Long: `Follow a run from any terminal, answer its gate, or replay it. Leaving does not stop the run.

Without a terminal, it prints the run from its start until it rests, and exits as run would.
With --json, it prints each journal event as a line.

RUN may also be the folder of a recorded run, such as examples/test-fix.`,
		Example: `  loopgate watch
  loopgate watch bug-hunt --plain`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 1 && (strings.Contains(args[0], "/") || recording.Is(args[0])) { // no slug has a slash
				return a.replay(command.Context(), args[0])
			}
			return cli.With(a.Look, a.watch)(command, args)
		},
	}
}

func (a *app) watch(ctx context.Context, project *runner.Project, id string) error {
	if a.Interactive() {
		return a.Browse(ctx, project, route.Watch{ID: id})
	}
	tail := &tail{app: a, store: project.Store, lines: cli.Printer{Out: a.Out}, backlog: watchBacklog}
	run, err := tail.print(ctx, id, true)
	switch {
	case err != nil:
		return err
	case a.JSON:
		return cli.CodeOf(run)
	}
	a.ToldChange = tail.lines.Change
	return a.Conclude(project, id)
}

// tail prints a journal with each call's transcript in its place.
type tail struct {
	app        *app
	store      *state.Store
	lines      cli.Printer
	run        state.Run // as of the last event printed
	call       state.Called
	transcript *state.Transcript
	backlog    int64 // the most of a call's earlier output to print
}

// print tells a run from its start up to now, or until it rests.
func (t *tail) print(ctx context.Context, id string, follow bool) (*state.Run, error) {
	defer t.lines.EndLine()
	for follower := t.store.Follow(id); ctx.Err() == nil; time.Sleep(cli.PollEvery) {
		events, err := follower.Poll()
		for _, event := range events {
			if err == nil {
				err = t.add(event)
			}
		}
		t.catchUp()
		if err != nil || !follow || follower.Run.State() != state.Running {
			return follower.Run, err
		}
	}
	return nil, ctx.Err()
}

func (t *tail) add(event state.Event) error {
	if t.app.JSON {
		return t.app.PrintJSON(event)
	}
	t.catchUp()
	t.run.Apply(event)
	t.lines.Event(&t.run, event)
	switch data := event.Data.(type) {
	case state.Started:
		t.lines.Opening(&t.run)
	case state.Called:
		t.call, t.transcript = data, t.store.Transcript(t.run.ID, data.Number, t.backlog)
	}
	return nil
}

func (t *tail) catchUp() {
	if t.transcript == nil {
		return
	}
	outputs, _ := t.transcript.Poll() // the journal tells the run without it
	for _, output := range outputs {
		t.lines.Output(t.call, output)
	}
}

// replay is `watch` for a recording. It plays a copy, so it needs no repository and changes nothing in one.
func (a *app) replay(ctx context.Context, dir string) error {
	scratch, err := os.MkdirTemp("", "loopgate-replay-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	project, id, err := recording.Open(ctx, dir, scratch)
	if err != nil {
		return cli.Usage(err)
	}
	if a.Interactive() {
		// The recording's own config has no say in the theme, and nothing may drive it.
		return a.Show(ctx, "", tui.Options{
			Project: project, Open: route.Watch{ID: id, Replay: true},
			Drive: func(context.Context, string) error { return errors.New("a recording cannot be continued") },
		})
	}
	follower, tail := project.Store.Follow(id), &tail{app: a, store: project.Store, lines: cli.Printer{Out: a.Out}, backlog: watchBacklog}
	events, err := follower.Poll()
	for _, event := range events {
		err = errors.Join(err, tail.add(event))
	}
	if !a.JSON {
		tail.catchUp()
		tail.lines.Line("")
		tail.lines.Line("%s: %s (a recording)", id, cli.Standing(follower.Run))
	}
	return err
}
