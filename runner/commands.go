package runner

import (
	"slices"

	"loopgate/agents"
	"loopgate/internal/proc"
)

// mayProve reports whether commands of the checker's choosing may run. Unless the user asked for that, they run only
// where they add no risk: the maker could have run the same, and the kernel keeps them from the checkout.
func (s *session) mayProve() bool {
	run := s.run
	if run.Spec.Prove != nil && *run.Spec.Prove {
		return true
	}
	if !run.Spec.Autonomy.Edits() || run.InPlace || proc.Sandbox() == "" {
		return false
	}
	maker, err := agents.Resolve(run.Spec.Maker, run.Config.Agents)
	return err == nil && !maker.Sandboxed(agents.Checkout{Root: s.Repo.Root}) && !s.commandsAreVetted()
}

// commandsAreVetted reports whether the user has a hook on an agent's commands, which the checker's would go around.
func (s *session) commandsAreVetted() bool {
	return slices.ContainsFunc([]string{s.run.Spec.Maker, s.run.Spec.Checker}, func(name string) bool {
		agent, err := agents.Resolve(name, s.run.Config.Agents)
		return err == nil && agent.Vetted(agents.Checkout{Root: s.Repo.Root})
	})
}
