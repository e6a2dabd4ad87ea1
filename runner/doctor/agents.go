package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
)

type readyAgent struct {
	agents.Readiness
	name string
}

// need is an agent and what depends on it.
type need struct {
	agent    agents.Agent
	refs     []string // as written, models included; empty for an agent that is only installed
	specs    []string
	required bool // a spec, the config or --agent names it, so nothing stands in for it
}

// roles are the agents that a run of the spec would get.
func (e *exam) roles(spec specs.Spec) (maker, checker string) {
	maker, checker = e.config.Roles(spec, e.Agent)
	return cmp.Or(maker, e.openMaker), cmp.Or(checker, e.openChecker)
}

func (e *exam) needs() []*need {
	var all []*need
	add := func(ref string) *need {
		agent, err := agents.Resolve(ref, e.config.Agents)
		if err != nil {
			return &need{} // reported with its spec
		}
		if i := slices.IndexFunc(all, func(n *need) bool { return n.agent.Name == agent.Name }); i >= 0 {
			return all[i]
		}
		all = append(all, &need{agent: agent})
		return all[len(all)-1]
	}
	maker, checker := e.roles(specs.Spec{})
	for _, ref := range []string{maker, checker, e.config.Escalate} {
		n := add(ref)
		n.refs = appendNew(n.refs, ref)
		n.required = n.required || slices.Contains([]string{e.Agent, e.config.Agent, e.config.Maker, e.config.Checker, e.config.Escalate}, ref)
	}
	for _, spec := range e.specs {
		for _, ref := range []string{spec.Maker, spec.Checker, spec.Agent, spec.Fallback, spec.Escalate} {
			n := add(ref)
			n.refs, n.specs, n.required = appendNew(n.refs, ref), appendNew(n.specs, spec.Slug), true
		}
	}
	for _, name := range append(agents.Installed(), slices.Sorted(maps.Keys(e.config.Agents))...) {
		add(name)
	}
	return all
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (e *exam) findAgents(ctx context.Context) {
	if _, err := agents.Resolve(e.Agent, e.config.Agents); e.Agent != "" && err != nil {
		e.miss(Fail, "--agent cannot be used", err.Error())
	}
	if err := runner.ValidateRoles(e.config); err != nil {
		e.miss(Fail, "the config names an agent that cannot be used", err.Error())
	}
	needs, failures := e.needs(), map[*need]error{}
	for _, n := range needs {
		readiness, err := n.agent.PreflightWith(ctx, e.root, e.config.Env)
		if failures[n] = err; err != nil {
			continue
		}
		e.agents = append(e.agents, readyAgent{readiness, n.agent.Name})
		e.ok(fmt.Sprintf("%s; billed to: %s", strings.TrimSpace(n.agent.Name+" "+readiness.Version), cmp.Or(readiness.Billing, "unknown")))
		for _, note := range readiness.Notes {
			e.info(n.agent.Name + ": " + note)
		}
	}
	for _, n := range needs {
		switch {
		case ctx.Err() != nil:
		case failures[n] != nil:
			e.unready(n, failures[n])
		case e.Probe && e.Agent == "":
			for _, ref := range n.refs {
				e.probe(ctx, ref)
			}
		case e.Probe && slices.Contains(n.refs, e.Agent):
			e.probe(ctx, e.Agent)
		}
	}
}

func (e *exam) unready(n *need, err error) {
	what, fix := explain(err)
	switch {
	case len(n.specs) > 0:
		e.miss(Fail, fmt.Sprintf("%s (needed by %s)", what, strings.Join(n.specs, ", ")), fix)
	case n.required || (len(e.agents) == 0 && n.refs != nil):
		e.miss(Fail, what, fix)
	case n.refs != nil:
		e.miss(Warn, what+" (it is the default agent, and "+e.agents[0].name+" is ready)", fix)
	default:
		e.add(Finding{Status: Info, Text: what + " (no spec names it)", Fix: fix})
	}
}

func explain(err error) (what, fix string) {
	const otherwise = "run the agent by hand to see what it needs"
	if failure := (*agents.Failure)(nil); errors.As(err, &failure) {
		return failure.Message, cmp.Or(failure.Fix, otherwise)
	} else if errors.As(err, new(*runner.Untrusted)) {
		return untrusted(err)
	}
	return err.Error(), otherwise
}

func (e *exam) probe(ctx context.Context, ref string) {
	const role = "probe"
	e.busy("calling " + ref)
	prompt, err := presets.Prompt(role, nil, nil)
	var reply string
	if err == nil {
		reply, err = e.project.Consult(ctx, ref, role, prompt, nil, nil)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		what, fix := explain(err)
		e.miss(Fail, "the probe of "+ref+" failed: "+what, fix)
	case !strings.Contains(strings.ToUpper(reply), "READY"):
		e.add(Finding{Status: Warn, Text: ref + " answered the probe, but not as asked", Output: tail(reply), Fix: "check that it reads its prompt and prints its reply"})
	default:
		e.ok(ref + " answered the probe")
	}
}
