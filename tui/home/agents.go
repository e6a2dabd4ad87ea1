package home

import (
	"cmp"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/agents"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/tui/interview"
	"loopgate/tui/theme"
)

// defaultFound names the agent that a run would give the roles which nothing fills.
type defaultFound struct{ agent string }

// findDefault is apart from the polling, since it may have to start every agent CLI.
func (s *Screen) findDefault() tea.Cmd {
	config := s.config
	return func() tea.Msg { return defaultFound{runner.DefaultFor(s.ctx, s.project.Store.Root, config)} }
}

// sameAgents reports whether two readings leave the same roles open, with the same CLIs to fill them.
func (o overview) sameAgents(other overview) bool {
	maker, checker := o.config.Roles(specs.Spec{}, "")
	otherMaker, otherChecker := other.config.Roles(specs.Spec{}, "")
	return maker == otherMaker && checker == otherChecker && slices.Equal(o.installed, other.installed)
}

// taskAgents are the maker and the checker of a task that is started here. One that is not known yet is "".
func (s *Screen) taskAgents() (maker, checker string) {
	maker, checker = s.config.Roles(specs.Spec{}, "")
	return cmp.Or(maker, s.agent), cmp.Or(checker, s.agent)
}

// recipients says who will get a new task, before it is typed.
func (s *Screen) recipients(width int) []string {
	maker, checker := s.taskAgents()
	if maker == "" || checker == "" {
		return interview.Paragraph(s.theme.Muted, " ", "Looking for agents…", width)
	}
	for _, ref := range []string{maker, checker} {
		agent, err := agents.Resolve(ref, s.config.Agents)
		if _, custom := s.config.Agents[agent.Name]; err == nil && !custom && !slices.Contains(s.installed, agent.Name) {
			return interview.Paragraph(s.theme.Warning, " "+theme.Warn+" ", agent.Name+" is not installed. Install it, or set agent in .loops/config.yaml.", width)
		}
	}
	return interview.Paragraph(s.theme.Muted, " ", "Maker: "+maker+theme.Dot+"checker: "+checker, width)
}
