package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

const (
	largestLoopsFile = 1 << 20
	envLead          = "env: "
)

// Untrusted means that the branch put commands in .loops, or changed the agents' settings, and nobody here has agreed.
type Untrusted struct{ Commands []string }

// Subject says what the branch changed, to follow "this branch changed".
func (e *Untrusted) Subject() string {
	if slices.ContainsFunc(e.Commands, func(line string) bool { return strings.HasPrefix(line, settingsLead) }) {
		return "your agents' settings, or what they would run"
	}
	return "what .loops/ would run"
}

func (e *Untrusted) Error() string {
	return "this branch changed " + e.Subject() + " on your machine:\n  " + strings.Join(e.Commands, "\n  ") +
		"\nIf you trust that, run again with --trust"
}

// vet stops a run that would use commands or settings from the branch, until a person agrees. The answer holds until
// they change.
func (p *Project) vet(ctx context.Context, run state.Started, o Options) error {
	b, err := p.branchOf(ctx, run, o.Base)
	if err != nil {
		return err
	}
	return p.vetBranch(ctx, run, b, o.Trust)
}

func (p *Project) vetBranch(ctx context.Context, run state.Started, b branch, trust bool) (err error) {
	var open []consent
	if changed := slices.DeleteFunc(slices.Clone(b.changed), outsideLoops); len(changed) > 0 && p.foreign(ctx, b, ".loops") {
		commands, contents := p.fromBranch(ctx, run, b, changed)
		open = p.consentTo(commands, contents...)
	}
	settings, _ := p.unagreedSettings(ctx, run, b)
	var lines []string
	for _, asked := range append(open, settings...) {
		if lines = append(lines, asked.lines...); trust {
			err = errors.Join(err, atomicfile.Write(asked.marker, nil, 0o600))
		}
	}
	if len(lines) > 0 && !trust {
		return &Untrusted{lines}
	}
	return err
}

func outsideLoops(name string) bool { return !strings.HasPrefix(name+"/", ".loops/") }

// fromBranch lists what the run would use that was not there at the fork, and the contents of the files behind it.
func (p *Project) fromBranch(ctx context.Context, run state.Started, b branch, changed []string) (commands, contents []string) {
	inUse := commandsOf(run.Config, run.Spec)
	namesScript := strings.Contains(strings.Join(inUse, "\n"), ".loops")
	for _, path := range changed {
		now := p.readFrom(ctx, b, path) // a deleted file supplies nothing
		var before []byte
		if b.fork != "" {
			before, _ = p.Repo.Read(ctx, b.fork, path, largestLoopsFile)
		}
		_, overrides := run.Prompts[strings.TrimSuffix(filepath.Base(path), ".md")]
		var found []string
		switch folder := filepath.Dir(path); {
		case path == ".loops" || path == ".loops/specs": // a link to somewhere else in the branch
			found = inUse
		case folder == ".loops" && strings.HasPrefix(filepath.Base(path), "config."):
			old, _ := specs.ParseConfig(path, before)
			current, _ := specs.ParseConfig(path, now)
			known, given := commandsOf(old, specs.Spec{Checks: old.Checks}), commandsOf(current, specs.Spec{Checks: current.Checks})
			found = slices.DeleteFunc(given, func(c string) bool { return slices.Contains(known, c) || !slices.Contains(inUse, c) })
		case folder == ".loops/specs":
			if filepath.Base(path) == filepath.Base(run.Spec.Path) {
				found = specCommands(path, before, now, run.Spec)
			}
		case folder == ".loops/missions":
			for _, check := range run.Spec.Checks {
				if bytes.Contains(now, []byte(check.Run)) && !bytes.Contains(before, []byte(check.Run)) {
					found = append(found, "the check "+check.Run)
				}
			}
		case folder == ".loops/prompts" && overrides:
			found = []string{"the prompt " + path}
		case bytes.Equal(now, specs.ConfigSchema.JSON()): // loopgate's own, for editors
		case namesScript && len(now) > 0 && !slices.Contains([]string{".md", ".jsonl"}, filepath.Ext(path)):
			found = []string{"the file " + path}
		}
		for _, command := range found {
			if entry, is := strings.CutPrefix(command, envLead); is {
				name, value, _ := strings.Cut(entry, "=")
				command = envLead + name + "=" + specs.Env{name: value}.Masked()[name]
			}
			commands = append(commands, text.Line(command))
		}
		if len(found) > 0 {
			contents = append(contents, string(now))
		}
	}
	return commands, contents
}

func specCommands(path string, before, now []byte, inUse specs.Spec) []string {
	old, _ := specs.Parse(path, before)
	current, _ := specs.Parse(path, now)
	known := commandsOf(specs.Config{}, old)
	found := slices.DeleteFunc(commandsOf(specs.Config{}, current), func(c string) bool { return slices.Contains(known, c) })
	if inUse.Autonomy.Edits() { // its goal can tell a maker to run anything
		found = append(found, fmt.Sprintf("an %s maker, on the orders in %s", inUse.Autonomy, path))
	}
	return found
}

func commandsOf(config specs.Config, spec specs.Spec) []string {
	var commands []string
	for _, check := range spec.Checks {
		commands = append(commands, "check: "+check.Run)
		if check.Holdout != "" {
			commands = append(commands, "holdout: "+check.Holdout)
		}
	}
	if config.Setup != "" {
		commands = append(commands, "setup: "+config.Setup)
	}
	if config.Prove || spec.Prove != nil && *spec.Prove {
		commands = append(commands, "prove: any command that the checker chooses")
	}
	if land := cmp.Or(spec.Land, config.Land); land != "" && land != string(git.LandApply) {
		commands = append(commands, "land: "+land)
	}
	if config.Notify != "" {
		commands = append(commands, "notify: "+config.Notify)
	}
	for _, pattern := range config.Copy {
		commands = append(commands, "copy: "+pattern)
	}
	for name, value := range config.Env.With(spec.Env) {
		commands = append(commands, envLead+name+"="+value)
	}
	for _, role := range config.NamedAgents() { // they choose who gets the code, and with what permissions
		commands = append(commands, role[0]+": "+role[1])
	}
	for name, agent := range config.Agents {
		commands = append(commands, "agent "+name+": "+strings.Join(agent.Command, " "))
	}
	slices.Sort(commands)
	return commands
}
