package runs

import (
	"context"
	"errors"
	"os"

	"loopgate/cmd/internal/cli"
	"loopgate/runner/recording"
	"loopgate/tui"
	"loopgate/tui/route"
)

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
	follower, tail := project.Store.Follow(id), &tail{app: a, store: project.Store, lines: cli.Printer{Out: a.Out}}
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
