package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/proc"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/onboard"
	"loopgate/specs"
	"loopgate/state"
)

func (e *exam) setUp(ctx context.Context) {
	config, configErr := specs.LoadConfig(e.root)
	e.config, e.configBroken, e.secrets = config, configErr != nil, e.project.Secrets(config)
	e.openMaker, e.openChecker = runner.OpenAgents(ctx, e.root)
	if err := e.project.Repo.Ready(ctx); err != nil {
		e.miss(Fail, "git is not ready for a run", err.Error())
	} else {
		e.ok("git is ready")
	}
	if configErr != nil {
		e.miss(Fail, configErr.Error(), "correct that line: no run starts until the config loads")
	}
	switch about, err := specs.ReadText(filepath.Join(e.root, ".loops", "CONTEXT.md"), runner.LargestContext); {
	case errors.Is(err, fs.ErrNotExist):
		e.miss(Warn, "there is no .loops/CONTEXT.md, so agents start with no word on the project", "loopgate init")
	case err != nil:
		e.miss(Fail, err.Error(), "make it a short text file")
	case onboard.SaysNothing(about):
		e.miss(Warn, ".loops/CONTEXT.md says nothing about the project yet", "describe the stack, commands and conventions there, or delete it and run `loopgate init`")
	case e.outdatedCommand(about) != "":
		e.miss(Warn, ".loops/CONTEXT.md tells agents to run `"+e.outdatedCommand(about)+"`, which the config does not use", "correct its Commands section, or delete that")
	default:
		e.ok(".loops/CONTEXT.md describes the project")
	}
	overrides, err := presets.PromptOverrides(e.root)
	if err == nil {
		err = runner.TryPrompts(state.Started{Spec: specs.Default(), Prompts: overrides})
	}
	if err != nil {
		e.miss(Fail, "a prompt override is broken", err.Error())
	}
	heavy, _ := e.project.Repo.Heavy(ctx) // a git that cannot list files has failed above
	for _, path := range heavy {
		e.miss(Warn, fmt.Sprintf("%s is left out of runs (%s)", path.Path, path.Why), "add it to .gitignore")
	}
}

// outdatedCommand finds a command that init wrote to both files, and that the user has corrected only in the config.
func (e *exam) outdatedCommand(about string) string {
	survey := specs.SurveyOf(e.root)
	if setup := survey.Setup(survey.Checks()); setup != "" && !strings.Contains(e.config.Setup, setup) && strings.Contains(about, "- Set up: `"+setup+"`") {
		return setup
	}
	for _, detected := range specs.Detect(e.root) {
		inUse := slices.ContainsFunc(e.config.Checks, func(check specs.Check) bool { return strings.Contains(check.Run, detected.Run) })
		if len(e.config.Checks) > 0 && !inUse && strings.Contains(about, "- Test: `"+detected.Run+"`") {
			return detected.Run
		}
	}
	return ""
}

func (e *exam) readSpecs(ctx context.Context) {
	entries, err := specs.List(e.root)
	if err != nil {
		e.miss(Fail, err.Error(), "make .loops/specs a folder that you can read")
	} else if len(entries) == 0 {
		e.info("no specs of your own yet; the presets run as they are, and `loopgate grill` writes one")
	}
	for _, entry := range entries {
		if entry.Err != nil {
			e.miss(Fail, entry.Err.Error(), "edit the file, or delete it")
		} else {
			e.specs = append(e.specs, entry.Spec)
			e.judgeSpec(ctx, entry.Spec)
		}
	}
}

func (e *exam) judgeSpec(ctx context.Context, spec specs.Spec) {
	for _, warning := range spec.Warnings {
		e.info(spec.Slug + ": " + warning)
	}
	var fault *specs.Error
	switch inputErr := e.project.TryInputs(ctx, spec); {
	case ctx.Err() != nil:
	case !e.configBroken && errors.As(runner.Validate(e.root, spec, e.config), &fault): // the config names the custom agents
		e.miss(Fail, spec.Path+" cannot start", fault.Message)
	case inputErr != nil:
		e.miss(Fail, inputErr.Error(), "correct inputs in "+spec.Path+"; "+specs.BasePlaceholder+" stands for the default branch")
	case spec.Autonomy == specs.L3 && !spec.HumanGate && !e.hasRequiredCheck(spec):
		e.miss(Warn, spec.Slug+" lands with no gate and no required check, on the checker's word alone", "give it a check, or set humanGate: true")
	case spec.Autonomy != specs.L3 && !spec.HumanGate:
		e.miss(Warn, fmt.Sprintf("%s: humanGate: false has no effect at %s", spec.Slug, spec.Autonomy), "remove it, or set autonomy: L3")
	default:
		maker, checker := e.roles(spec)
		e.ok(fmt.Sprintf("%s: %s, maker %s, checker %s", spec.Slug, spec.Autonomy, maker, checker))
	}
}

func (e *exam) guards(context.Context) {
	e.ok("workspace: agents work in a private copy, compared with a snapshot after each phase")
	hooked := map[bool][]string{}
	for _, agent := range e.agents {
		hooked[agent.Hooked] = append(hooked[agent.Hooked], agent.name)
	}
	if names := hooked[true]; names != nil {
		e.ok("hooks: each tool call is vetted for " + strings.Join(names, ", "))
	}
	if names := hooked[false]; names != nil {
		e.info("hooks: tool calls are not vetted for " + strings.Join(names, ", ") + "; the other guards still apply")
	}
	if sandbox := proc.Sandbox(); sandbox != "" {
		e.ok("kernel: " + sandbox + " makes your checkout read-only to agents and checks")
	} else {
		e.miss(Warn, "kernel: no guard is active, so an agent or check could write to your checkout by its path",
			"on Linux, install bubblewrap or use a kernel with Landlock, and unset LOOPGATE_SANDBOX; elsewhere, run in a container")
	}
}

func (e *exam) upkeep(context.Context) {
	before := len(e.findings)
	e.phaseLock()
	e.runs()
	if damaged, err := e.project.Store.History(func(*state.Row) {}); err != nil {
		e.miss(Fail, err.Error(), "make .loops/history.jsonl a file that you can read")
	} else if damaged > 0 {
		e.miss(Warn, ".loops/history.jsonl has "+state.Plural(damaged, "unreadable row")+", which stats skips", "delete those lines; a merge conflict can leave them")
	}
	if !slices.ContainsFunc(e.findings[before:], func(f Finding) bool { return f.Status != Info }) {
		e.ok("no stale locks or runs")
	}
}

func (e *exam) chats(context.Context) {
	problems := e.Installs(e.root)
	for _, problem := range problems {
		e.miss(Warn, problem.Text, problem.Fix)
	}
	if len(problems) == 0 {
		e.ok("the git guard is on, and no chat command is stale")
	}
}

func (e *exam) phaseLock() {
	const remove = "rm .loops/.phase-lock.json"
	switch lock, err := state.ReadPhaseLock(state.PhaseLockPath(e.root)); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		e.miss(Warn, err.Error(), remove)
	case !lock.Active():
		e.miss(Warn, fmt.Sprintf("a stale phase lock is left from the %s of %s", lock.Phase, lock.Slug), remove)
	default:
		e.info(fmt.Sprintf("the %s of %s holds the phase lock in this checkout", lock.Phase, lock.Slug))
	}
}

// runs looks at each spec's latest run, and at any older one that may be unfinished.
func (e *exam) runs() {
	ids, err := e.project.Store.IDs()
	if err != nil {
		e.miss(Fail, err.Error(), "make .loops/state/runs a folder that you can read")
	}
	seen := map[string]bool{}
	for _, id := range ids {
		slug := state.SlugOf(id)
		if seen[slug] && e.project.Store.HasEnded(id) {
			continue
		}
		seen[slug] = true
		switch run, err := e.project.Store.Load(id); {
		case errors.Is(err, state.ErrNewer):
			e.miss(Warn, err.Error(), "install the current loopgate")
		case err != nil:
			e.miss(Warn, err.Error(), "loopgate clean")
		case run.Status.Finished():
		case run.Damage != "" && run.Name != "":
			e.miss(Warn, id+": "+run.Damage, "loopgate abandon "+id)
		case run.Damage != "":
			e.miss(Warn, id+": "+run.Damage, "loopgate run "+slug+" --restart")
		case run.State() == state.OnPause && run.Spec.Maker == runner.ChatAgent:
			e.info(fmt.Sprintf("%s waits for its agent chat: `loopgate chat next %s` there, or `loopgate abandon %[2]s`", id, e.project.Store.Handle(run)))
		case run.State() == state.OnPause:
			reason, _, _ := strings.Cut(run.Reason(), "\n")
			e.miss(Warn, id+" is paused: "+strings.TrimSuffix(reason, ":"), fmt.Sprintf("`loopgate resume %s`, or `loopgate abandon %[1]s`", e.project.Store.Handle(run)))
		case run.State() == state.AtGate:
			e.info(fmt.Sprintf("%s waits for you at its gate: `loopgate watch %s`", id, e.project.Store.Handle(run)))
		}
	}
}
