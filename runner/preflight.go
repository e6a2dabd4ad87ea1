package runner

import (
	"context"
	"errors"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/proc"
	"loopgate/state"
)

var roles = []state.Role{state.Maker, state.Checker}

func agentName(run *state.Run, role state.Role) string {
	if role.Side() == state.Maker {
		return run.Spec.Maker
	}
	return run.Spec.Checker
}

// prepare makes sure of the agents and the workspace. It does its work once for each process that drives the run.
func (e *Engine) prepare(ctx context.Context) error {
	var infos []state.AgentInfo
	for _, role := range roles {
		if role == state.Checker && e.run.Spec.Unjudged() {
			continue
		}
		if role == state.Maker && (e.run.NoMaker || e.run.Racing()) {
			continue
		}
		name := agentName(e.run, role)
		if err := e.preflight(ctx, name); err != nil {
			return err
		}
		if err := e.discloseEffort(role); err != nil {
			return err
		}
		infos = append(infos, state.AgentInfo{Role: role, Name: name, Version: e.ready[name].Version, Billing: e.ready[name].Billing})
	}
	if !slices.Equal(infos, e.run.Agents) {
		if err := e.record(state.Readied{Agents: infos}); err != nil {
			return err
		}
	}
	if err := e.disclose(); err != nil {
		return err
	}
	if err := e.openSite(ctx); err != nil {
		return err
	}
	return e.pauseIfVisited(ctx)
}

func (e *Engine) preflight(ctx context.Context, name string) error {
	if _, done := e.ready[name]; done {
		return nil
	}
	if name == ChatAgent {
		e.ready[name] = agents.Readiness{Billing: "the chat that started the run"}
		return nil
	}
	agent, err := agents.Resolve(name, e.run.Config.Agents)
	if err != nil {
		return err
	}
	readiness, err := agent.PreflightWith(ctx, e.Repo.Root, e.run.Config.Env)
	if failure := (*agents.Failure)(nil); errors.As(err, &failure) && ctx.Err() == nil {
		return pause(state.ByAgent, e.secrets.Mask(failure.Message), fixFor(e.run, name, failure))
	} else if err != nil {
		return err
	}
	e.ready[name] = readiness
	for _, note := range readiness.Notes {
		err = errors.Join(err, e.notice("%s: %s", name, note))
	}
	if e.caps().USD > 0 && !readiness.ReportsCost {
		err = errors.Join(err, e.notice("budget.usd cannot be enforced for %s, which reports no cost", name))
	}
	if e.caps().Tokens > 0 && !readiness.ReportsTokens {
		err = errors.Join(err, e.notice("budget.tokens cannot be enforced for %s, which reports no tokens", name))
	}
	if e.caps().Quota > 0 && !readiness.ReportsQuota {
		err = errors.Join(err, e.notice("budget.quota cannot be enforced for %s, which reports no subscription window", name))
	}
	return err
}

// fixFor offers resume for a missing CLI, since a run keeps its agents whatever the config says later.
func fixFor(run *state.Run, missing string, failure *agents.Failure) string {
	install := failure.HowToInstall()
	if install == "" || run.Outer != "" || run.Racing() { // these take their agents from another run, or have several
		return failure.Fix
	}
	cliOf := func(ref string) string {
		name, _, _ := strings.Cut(ref, ":")
		return name
	}
	flag := "--agent"
	if cliOf(run.Spec.Maker) != cliOf(missing) {
		flag = "--checker"
	} else if cliOf(run.Spec.Checker) != cliOf(missing) {
		flag = "--maker"
	}
	return install + ", or go on with another: `loopgate resume " + flag + " NAME`"
}

// disclose says which layers of protection this run lacks.
func (e *Engine) disclose() error {
	switch {
	case e.run.InPlace:
		return e.notice("in place: agents work in your checkout, and nothing they do there is reverted")
	case proc.Sandbox() == "":
		return e.notice("no kernel guard (bubblewrap or Landlock) is active, so an agent or check could write to your checkout by its path")
	}
	return nil
}
