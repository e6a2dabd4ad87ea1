package cmd

import (
	"context"
	"errors"
	"os"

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
		return usage(err)
	}
	if a.interactive() {
		// The recording's own config has no say in the theme, and nothing may drive it.
		return a.show(ctx, "", tui.Options{
			Project: project, Open: route.Watch{ID: id, Replay: true},
			Drive: func(context.Context, string) error { return errors.New("a recording cannot be continued") },
		})
	}
	follower, tail := project.Store.Follow(id), &tail{app: a, store: project.Store, lines: printer{out: a.out}}
	events, err := follower.Poll()
	for _, event := range events {
		err = errors.Join(err, tail.add(event))
	}
	if !a.json {
		tail.catchUp()
		tail.lines.line("")
		tail.lines.line("%s: %s (a recording)", id, standing(follower.Run))
	}
	return err
}
