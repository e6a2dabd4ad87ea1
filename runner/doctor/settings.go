package doctor

import (
	"context"
	"slices"

	"loopgate/agents"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner/internal/workspace"
)

// agentSettings says what the agents take from the checkout, and what the checker may run.
func (e *exam) agentSettings(ctx context.Context) {
	for _, ready := range e.agents {
		agent, _ := agents.Resolve(ready.name, e.config.Agents) // it is ready
		if files := agent.SettingsFiles(e.root); len(files) > 0 {
			e.info(ready.name + ": the limits and the model in " + text.Few(files) + " hold for every role")
		}
	}
	ignored, _ := e.project.Repo.IgnoredPaths(ctx) // a run would report the fault
	if own := slices.DeleteFunc(ignored, func(name string) bool { return !agents.IsOwnFile(e.root, name) }); len(own) > 0 {
		e.info("git ignores " + text.Few(own) + ", so agents get a copy from your checkout")
	}
	if included, err := workspace.Included(ctx, e.project.Repo); err != nil {
		e.miss(Fail, err.Error(), "correct "+workspace.IncludeFile)
	} else if len(included) > 0 {
		e.info(workspace.IncludeFile + " brings " + text.Few(included) + " into the workspace")
	}
	maker, makerErr := agents.Resolve(e.openMaker, e.config.Agents)
	checker, checkerErr := agents.Resolve(e.openChecker, e.config.Agents)
	const optIn = "; `run --prove` lets it run any command"
	switch {
	case makerErr != nil || checkerErr != nil || checker.Name == "codex":
	case !slices.ContainsFunc(e.agents, func(ready readyAgent) bool { return ready.name == checker.Name && ready.Hooked }):
	case e.config.Prove:
		e.info("the checker may run any command, since the config says prove: true")
	case proc.Sandbox() == "":
		e.info("the checker may run only the checks, since no kernel guard is active" + optIn)
	case maker.Sandboxed(agents.Checkout{Root: e.root}):
		e.info("the checker may run only the checks, since " + maker.Name + " works in a sandbox" + optIn)
	case maker.Vetted(agents.Checkout{Root: e.root}) || checker.Vetted(agents.Checkout{Root: e.root}):
		e.info("the checker may run only the checks, since your hooks would not see its commands" + optIn)
	default:
		e.info("the checker may run any command at L2 and L3, and at L1 with `run --prove`")
	}
}
