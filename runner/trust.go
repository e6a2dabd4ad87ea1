package runner

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

const (
	largestLoopsFile = 1 << 20
	envLead          = "env: "
)

// Untrusted means that the branch put commands in .loops, and nobody here has agreed to run them.
type Untrusted struct{ Commands []string }

func (e *Untrusted) Error() string {
	return "this branch changed what .loops/ would run on your machine:\n  " + strings.Join(e.Commands, "\n  ") +
		"\nIf you trust that, run again with --trust"
}

// vet stops a run that would use commands from the branch, until a person agrees. The answer holds until they change.
func (p *Project) vet(ctx context.Context, run state.Started, o Options) error {
	bases := []string{o.Base}
	if branch, err := p.Repo.DefaultBranch(ctx); err == nil {
		bases = append(bases, branch)
	}
	base := cmp.Or(bases...)
	if base == "" || run.Head.Commit == "" {
		return nil
	}
	changed, err := p.Repo.ChangedSince(ctx, base, ".loops")
	if err != nil || len(changed) == 0 {
		return err
	}
	if len(run.Diffs) == 0 && run.Spec.Slug != "pr-review" {
		if own, err := p.Repo.MadeHere(ctx, base, ".loops"); own || err != nil {
			return err
		}
	}
	fork, err := p.Repo.MergeBase(ctx, base, run.Head.Commit)
	if err != nil {
		fork = "" // an unrelated history: all of it is the branch's
	}
	commands, contents := p.fromBranch(ctx, run, fork, changed)
	if len(commands) == 0 {
		return nil
	}
	marker := filepath.Join(p.Repo.CommonDir, "loopgate", "trusted", digest(append(contents, commands...)...))
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	if !o.Trust {
		return &Untrusted{commands}
	}
	return atomicfile.Write(marker, nil, 0o600)
}

// fromBranch lists what the run would use that was not there at the fork, and the contents of the files behind it.
func (p *Project) fromBranch(ctx context.Context, run state.Started, fork string, changed []string) (commands, contents []string) {
	inUse := commandsOf(run.Config, run.Spec)
	namesScript := strings.Contains(strings.Join(inUse, "\n"), ".loops")
	for _, path := range changed {
		now, _ := os.ReadFile(filepath.Join(p.Repo.Root, path)) // a deleted file supplies nothing
		var before []byte
		if fork != "" {
			before, _ = p.Repo.Read(ctx, fork, path, largestLoopsFile)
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
