package home

import (
	"cmp"
	"slices"

	"loopgate/agents"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/tui/interview"
	"loopgate/tui/theme"
)

// taskAgents are the maker and the checker of a task that is started here.
func taskAgents(config specs.Config, standIn string) (maker, checker string) {
	maker, checker = config.Roles(specs.Spec{}, standIn)
	return cmp.Or(maker, runner.DefaultAgent), cmp.Or(checker, runner.DefaultAgent)
}

// absentAgent is a built-in agent that a task needs and that is not installed, or "".
func absentAgent(config specs.Config, standIn string) string {
	maker, checker := taskAgents(config, standIn)
	installed := agents.Installed()
	for _, ref := range []string{maker, checker} {
		agent, err := agents.Resolve(ref, config.Agents)
		if _, custom := config.Agents[agent.Name]; err == nil && !custom && !slices.Contains(installed, agent.Name) {
			return agent.Name
		}
	}
	return ""
}

// recipients says who will get a new task, before it is typed.
func (s *Screen) recipients(width int) []string {
	if s.absent != "" {
		return interview.Paragraph(s.theme.Warning, " "+theme.Warn+" ", s.absent+" is not installed. Install it, or set agent in .loops/config.yaml.", width)
	}
	maker, checker := taskAgents(s.config, s.agent)
	return interview.Paragraph(s.theme.Muted, " ", "Maker: "+maker+theme.Dot+"checker: "+checker, width)
}
