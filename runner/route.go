package runner

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"loopgate/internal/proc"
	"loopgate/runner/reroute"
	"loopgate/specs"
	"loopgate/state"
)

// planRoutes sees to it that what runs in the workspace uses its code, and leaves the user's environment alone.
func (w *worksite) planRoutes(ctx context.Context, run state.Started) error {
	if w.inPlace {
		return nil
	}
	repo, ctx := w.project.Repo, context.WithoutCancel(ctx)
	var tracked sync.Map
	w.routes = reroute.New(repo.Root, w.Dir, func(name string) bool {
		known, asked := tracked.Load(name)
		if !asked {
			is, err := repo.Tracks(ctx, name)
			known = is || err != nil // in doubt, the workspace's is the one to use
			tracked.Store(name, known)
		}
		return known == true
	})
	if w.Fresh {
		if err := w.routes.Forget(); err != nil {
			return err
		}
	}
	var commands []string
	for _, check := range run.Spec.Checks {
		commands = append(commands, check.Run)
	}
	borrowed, err := w.routes.Prepare(ctx, run.Config.Setup, commands)
	// Landlock cannot guard a folder without barring new files beside it.
	if len(borrowed) > 0 && proc.Sandbox() == "bubblewrap" {
		w.confine.ReadOnly = append(w.confine.ReadOnly, borrowed...)
	}
	return err
}

// router is for one series of commands on one snapshot. In place there is nothing to route.
func (w *worksite) router() func(specs.Check) (*reroute.Route, error) {
	if w.inPlace {
		return nil
	}
	dropBytecode := sync.OnceValue(w.routes.DropBytecode)
	return func(check specs.Check) (*reroute.Route, error) {
		if err := dropBytecode(); err != nil {
			return nil, err
		}
		return w.routes.Route(check.Run, check.Run == w.config.Setup)
	}
}

// agentRoutes are the variables with which an agent's own test runs see its own work.
func (w *worksite) agentRoutes(scratch string) ([]string, error) {
	if w.routes == nil { // in place, or apart from the project
		return nil, nil
	}
	return w.routes.AgentEnv(scratch)
}

// mendRoutes undoes what an agent wrote into a Python stand-in. Setup then has to install there again.
func (w *worksite) mendRoutes(since time.Time) error {
	if w.routes == nil {
		return nil
	}
	dropped, err := w.routes.DropPatched(since)
	if dropped {
		err = errors.Join(err, os.RemoveAll(w.path("setup")))
	}
	return err
}

// doubtFlags keeps a pass that may be about other code from landing unseen.
func doubtFlags(results []state.CheckResult) (flags []state.Flag) {
	seen := map[string]bool{}
	for _, result := range results {
		for _, doubt := range result.Doubts {
			if !seen[doubt] {
				seen[doubt] = true
				flags = append(flags, state.Flag{Kind: "other-code", Text: state.DoubtLead + doubt})
			}
		}
	}
	return flags
}
