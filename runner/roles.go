package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/specs"
	"loopgate/state"
)

// OpenAgents are the agents for roles that no flag or spec fills: the config's, else the only one that is ready
// where DefaultAgent is not installed, else DefaultAgent. A broken config is left for its user to report.
func OpenAgents(ctx context.Context, root string) (maker, checker string) {
	config, _ := specs.LoadConfig(root)
	maker, checker = config.Roles(specs.Spec{}, "")
	agent := DefaultFor(ctx, root, config)
	return cmp.Or(maker, agent), cmp.Or(checker, agent)
}

// DefaultFor is the agent that a run gives the roles which the config leaves open. It may ask each CLI if it is logged in.
func DefaultFor(ctx context.Context, root string, config specs.Config) string {
	if maker, checker := config.Roles(specs.Spec{}, ""); maker != "" && checker != "" {
		return DefaultAgent
	}
	agent, _ := standIn(ctx, root, config)
	return cmp.Or(agent, DefaultAgent)
}

// ValidateRoles finds an agent that the config names and nothing defines.
func ValidateRoles(config specs.Config) error {
	for _, role := range config.NamedAgents() {
		if _, err := agents.Resolve(role[1], config.Agents); err != nil {
			return fmt.Errorf("%s in the config: %w", role[0], err)
		}
	}
	return nil
}

// knowsAgent refuses an agent that the run's own copy of the config does not define.
func (s *session) knowsAgent(name string) error {
	_, unknown := agents.Resolve(name, s.run.Config.Agents)
	if unknown == nil {
		return nil
	}
	now, _ := specs.LoadConfig(s.Repo.Root)
	if _, err := agents.Resolve(name, now.Agents); err == nil {
		return refuse("agent %q was defined after run %s began, and a run keeps the config that it began with; start the task as a new run", name, s.run.ID)
	}
	return &Refusal{unknown}
}

// standIn finds the only ready agent on a machine that lacks the default one. It never picks one of several, since
// that would choose whose account gets the code.
func standIn(ctx context.Context, root string, config specs.Config) (agent string, notices []string) {
	if _, custom := config.Agents[DefaultAgent]; custom || slices.Contains(agents.Installed(), DefaultAgent) {
		return "", nil
	}
	switch ready := agents.Ready(ctx, root); len(ready) {
	case 0:
		return "", nil
	case 1:
		return ready[0], []string{fmt.Sprintf("%s is not installed, so %s is used, the only agent that is ready; set agent in .loops/config.yaml to change that", DefaultAgent, ready[0])}
	default:
		return "", []string{fmt.Sprintf("%s is not installed, and %s are ready; choose with --agent, or set agent in .loops/config.yaml", DefaultAgent, strings.Join(ready, " and "))}
	}
}

// fillOpenRoles gives a stand-in the roles that the run needs and nothing fills.
func fillOpenRoles(ctx context.Context, started *state.Started, o Options, root string) (notices []string) {
	if maker, checker := chosenAgents(started, o); !o.Chat && (checker == "" || maker == "" && !o.NoMaker) {
		started.Config.Agent, notices = standIn(ctx, root, started.Config)
	}
	return notices
}

// chosenAgents is what the flags, the spec and the config say, in that order. A role that they leave open is "".
func chosenAgents(started *state.Started, o Options) (maker, checker string) {
	spec := started.Spec
	spec.Maker, spec.Checker = cmp.Or(o.Maker, spec.Maker), cmp.Or(o.Checker, spec.Checker)
	if o.ReportOnly && spec.Unjudged() { // a report has no score to stand in for a checker
		spec.Checker = ""
	}
	return started.Config.Roles(spec, o.Agent)
}

// castRoles writes a run's agents and their effort into its spec.
func castRoles(started *state.Started, o Options) {
	spec, config := &started.Spec, started.Config
	maker, checker := chosenAgents(started, o)
	spec.Maker, spec.Checker = cmp.Or(maker, DefaultAgent), cmp.Or(checker, DefaultAgent)
	spec.Effort = o.Effort.Or(spec.Effort).Or(config.Effort)
	spec.Escalate = cmp.Or(spec.Escalate, config.Escalate)
	if o.Chat || o.NoMaker || spec.Measured { // there is no maker to replace, or a search has its own mix
		spec.Escalate = ""
	}
}

func effortOf(run *state.Run, role state.Role) string {
	if role.Side() == state.Maker {
		return run.Spec.Effort.Maker
	}
	return run.Spec.Effort.Checker
}

// discloseEffort says if a role's agent has no use for its effort.
func (e *Engine) discloseEffort(role state.Role) error {
	name := agentName(e.run, role)
	if agent, err := agents.Resolve(name, e.run.Config.Agents); err == nil && effortOf(e.run, role) != "" && !agent.TakesEffort() {
		return e.notice("effort cannot be set for %s, which goes by its own settings", name)
	}
	return nil
}

const escalateAfter = 2

// escalationDue reports whether the round that has just ended is the second to fail, on the piece of work under way.
func escalationDue(run *state.Run) bool {
	if slices.Contains([]string{"", run.Spec.Maker}, run.Spec.Escalate) {
		return false
	}
	failed, last := 0, false
	for _, round := range run.Rounds {
		last = round.Failure != "" && round.Failure != lateNote && !round.ByUser && (run.Focus == nil || round.Number > run.Focus.After)
		if last {
			failed++
		}
	}
	return last && failed == escalateAfter
}

// escalate hands the maker's role over for the rest of the run, if that is due. It comes before a round begins.
func (e *Engine) escalate(ctx context.Context) error {
	if !escalationDue(e.run) {
		return nil
	}
	from, to := e.run.Spec.Maker, e.run.Spec.Escalate
	if err := e.preflight(ctx, to); errors.As(err, new(*halt)) {
		return e.notice("%s goes on as maker, since the agent to escalate to is not ready: %v", from, err)
	} else if err != nil {
		return err
	}
	return errors.Join(e.notice("%s takes over as maker from %s after %d failed rounds", to, from, escalateAfter), e.record(state.Extended{Maker: to}))
}
