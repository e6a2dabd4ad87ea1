// Package agents drives agent CLIs headlessly and turns what each prints into one stream of events.
// Layer: engine parts.
package agents

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
)

// adapter is what differs from one CLI to the next. Running the process is left to package transport.
type adapter interface {
	// prepare writes the files that a call needs into req.Scratch and says how to start it and talk with it.
	prepare(model string, req Request) (invocation, error)
	preflight(ctx context.Context, dir string) (Readiness, *Failure)
	// fix says what a person can do about a failure, or "" if there is nothing particular to this CLI.
	fix(kind FailureKind) string
}

var builtins = map[string]adapter{
	"claude": claude{}, "gemini": gemini{}, "codex": codex{}, "cursor": cursor{}, "opencode": opencode{}, "copilot": copilot{}, "qwen": qwen{},
}

var builtinNames = []string{"claude", "gemini", "codex", "cursor", "opencode", "copilot", "qwen"}

// Agent is a CLI and, optionally, the model to ask it for. Make one with Resolve.
type Agent struct {
	Name, Model string
	cli         adapter
}

// Resolve finds the agent that ref names: "claude", "claude:opus", or a custom one, which may shadow a built-in.
func Resolve(ref string, custom map[string]specs.CustomAgent) (Agent, error) {
	name, model, _ := strings.Cut(ref, ":")
	name, model = strings.TrimSpace(name), strings.TrimSpace(model)
	if strings.HasPrefix(model, "-") || model != text.Line(model) {
		return Agent{}, fmt.Errorf("%q is not a model name; write AGENT:MODEL, such as claude:opus", model)
	}
	if c, ok := custom[name]; ok {
		if len(c.Command) == 0 || c.Command[0] == "" {
			return Agent{}, fmt.Errorf("agent %q has no command; in config.yaml write agents: {%s: {command: [my-agent]}}", name, name)
		}
		if c.Protocol == specs.ACP {
			return Agent{Name: name, Model: model, cli: acpCommand{command{argv: slices.Clone(c.Command)}}}, nil
		}
		return Agent{Name: name, Model: model, cli: command{argv: slices.Clone(c.Command), prompt: c.Prompt}}, nil
	}
	if cli, ok := builtins[strings.ToLower(name)]; ok {
		return Agent{Name: strings.ToLower(name), Model: model, cli: cli}, nil
	}
	return Agent{}, fmt.Errorf("unknown agent %q; choose one of %s, or define it under agents: in .loops/config.yaml",
		name, strings.Join(Names(custom), ", "))
}

// Names lists the built-in agents, then the custom ones.
func Names(custom map[string]specs.CustomAgent) []string {
	names := slices.Clone(builtinNames)
	for _, name := range slices.Sorted(maps.Keys(custom)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// String returns the form that Resolve reads.
func (a Agent) String() string {
	if a.Model == "" {
		return a.Name
	}
	return a.Name + ":" + a.Model
}

// Installed lists the built-in CLIs that are on PATH.
func Installed() []string {
	return slices.DeleteFunc(slices.Clone(builtinNames), func(name string) bool {
		if name == "cursor" {
			name = cursorProgram()
		}
		_, err := exec.LookPath(name)
		return err != nil
	})
}

// Readiness is what is known of an agent before it is called.
type Readiness struct {
	Version string `json:"version,omitempty"`
	Billing string `json:"billing,omitempty"` // the credential that calls will be charged to

	ReportsCost   bool `json:"reportsCost"`
	ReportsTokens bool `json:"reportsTokens"`
	ReportsQuota  bool `json:"reportsQuota"`
	Hooked        bool `json:"hooked"` // Request.Hook sees its tool calls

	Notes []string `json:"notes,omitempty"`
}

// Preflight checks, without calling a model, that the agent could work in dir. It returns a *Failure only when
// the agent is surely missing or logged out; in doubt, the first call will tell.
func (a Agent) Preflight(ctx context.Context, dir string) (Readiness, error) {
	ready, failure := a.cli.preflight(ctx, dir)
	if err := ctx.Err(); err != nil {
		return ready, err
	}
	if failure != nil {
		return ready, a.explain(failure)
	}
	return ready, nil
}
