package workspace

import (
	"context"
	"errors"
	"sync"
	"time"

	"loopgate/internal/proc"
	"loopgate/runner/reroute"
	"loopgate/specs"
)

func (w *Workspace) newRoutes(ctx context.Context) *reroute.Map {
	repo, ctx := w.repo, context.WithoutCancel(ctx)
	var tracked sync.Map
	routes := reroute.New(repo.Root, w.Dir, func(name string) bool {
		known, asked := tracked.Load(name)
		if !asked {
			is, err := repo.Tracks(ctx, name)
			known = is || err != nil // in doubt, the workspace's is the one to use
			tracked.Store(name, known)
		}
		return known == true
	})
	routes.Env = w.env
	return routes
}

// prepareRoutes sees to it that what runs in the workspace uses its code, and leaves the user's environment alone.
func (w *Workspace) prepareRoutes(ctx context.Context) error {
	if w.routed {
		return nil
	}
	w.routed = true
	var commands []string
	for _, check := range w.checks {
		commands = append(commands, check.Run)
	}
	borrowed, err := w.routes.Prepare(context.WithoutCancel(ctx), w.Config.Setup, commands)
	// Landlock cannot guard a folder without barring new files beside it.
	if len(borrowed) > 0 && proc.Sandbox() == "bubblewrap" {
		w.confine.ReadOnly = append(w.confine.ReadOnly, borrowed...)
	}
	return err
}

// router is for one series of commands on one snapshot. In place there is nothing to route.
func (w *Workspace) router() func(specs.Check) (*reroute.Route, error) {
	if w.InPlace {
		return nil
	}
	dropBytecode := sync.OnceValue(w.routes.DropBytecode)
	return func(check specs.Check) (*reroute.Route, error) {
		if err := dropBytecode(); err != nil {
			return nil, err
		}
		return w.routes.Route(check.Run, check.Run == w.Config.Setup)
	}
}

// mendRoutes undoes what an agent wrote into a Python stand-in. Setup then has to install there again.
func (w *Workspace) mendRoutes(since time.Time) error {
	if w.routes == nil {
		return nil
	}
	dropped, err := w.routes.DropPatched(since)
	if dropped {
		w.lease.Setup.Inputs = ""
		err = errors.Join(err, w.lease.save())
	}
	return err
}
