package runner

import (
	"context"
	"sync"

	"loopgate/internal/proc"
	"loopgate/runner/reroute"
	"loopgate/specs"
	"loopgate/state"
)

// planRoutes sees to it that what runs in the workspace uses its code, and leaves the user's environment alone.
func (b *bench) planRoutes(ctx context.Context, run state.Started) error {
	repo, ctx := b.project.Repo, context.WithoutCancel(ctx)
	var tracked sync.Map
	b.routes = reroute.New(repo.Root, b.Dir, func(name string) bool {
		known, asked := tracked.Load(name)
		if !asked {
			is, err := repo.Tracks(ctx, name)
			known = is || err != nil // in doubt, the workspace's is the one to use
			tracked.Store(name, known)
		}
		return known == true
	})
	if b.Fresh {
		if err := b.routes.Forget(); err != nil {
			return err
		}
	}
	var commands []string
	for _, check := range run.Spec.Checks {
		commands = append(commands, check.Run)
	}
	borrowed, err := b.routes.Prepare(ctx, run.Config.Setup, commands)
	// Landlock cannot guard a folder without barring new files beside it.
	if len(borrowed) > 0 && proc.Sandbox() == "bubblewrap" {
		b.confine.ReadOnly = append(b.confine.ReadOnly, borrowed...)
	}
	return err
}

// router is for one series of commands on one snapshot. In place there is nothing to route.
func (b *bench) router() func(specs.Check) (*reroute.Route, error) {
	if b.inPlace {
		return nil
	}
	dropBytecode := sync.OnceValue(b.routes.DropBytecode)
	return func(check specs.Check) (*reroute.Route, error) {
		if err := dropBytecode(); err != nil {
			return nil, err
		}
		return b.routes.Route(check.Run, check.Run == b.config.Setup)
	}
}

// agentRoutes are the variables with which an agent's own test runs see its own work.
func (b *bench) agentRoutes(scratch string) ([]string, error) {
	if b.routes == nil { // in place, or apart from the project
		return nil, nil
	}
	return b.routes.AgentEnv(scratch)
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

// checkEnded records a result, and says at once if it is in doubt.
func (s *session) checkEnded(result state.CheckResult) error {
	err := s.record(state.CheckEnded{Result: result})
	for i := 0; i < len(result.Doubts) && err == nil; i++ {
		err = s.notice("%s%s", state.DoubtLead, result.Doubts[i])
	}
	return err
}
