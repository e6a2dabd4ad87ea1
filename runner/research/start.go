// Package research is the policy that searches for a program with a better score. Each round of the engine is one
// iteration, and each island is one run.
// Layer: policies and tools.
package research

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopgate/agents"
	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/research/problem"
	"loopgate/specs"
	"loopgate/state"
)

// Kind is the policy's key in runner.Project.Policies.
const Kind = "research"

const (
	slugPrefix = Kind + "-"
	mostSeeds  = 20
)

// Site is a problem, and where in the repository it lies.
type Site struct {
	problem.Problem `json:"problem"`
	Dir             string   `json:"dir"`                // from the root; "." for the root itself
	FromRoot        []string `json:"fromRoot,omitempty"` // the commands that run from the root, and not from Dir
	Warnings        []string `json:"-"`
}

// Locate reads the problem that a path names, as its file or its folder. With no path, it looks in the current folder
// and in those above it, up to root.
func Locate(root, name string) (site Site, err error) {
	dir, file := cmp.Or(name, "."), ""
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		dir, file = problem.Split(name)
	}
	if site.Dir, err = Within(root, dir); err != nil {
		return site, err
	}
	for {
		site.Problem, site.Warnings, err = problem.Open(dir, file)
		switch {
		case !errors.Is(err, fs.ErrNotExist):
			site.FromRoot = site.rootRelative(root)
			return site, err
		case name != "" || site.Dir == ".":
			return site, fmt.Errorf("there is no %s in %s, nor OpenEvolve's evaluator.py and initial_program; name its folder, or make one with `loopgate research init`", problem.FileName, cmp.Or(name, "this folder"))
		}
		site.Dir = path.Dir(site.Dir)
		dir = filepath.Join(root, site.Dir)
	}
}

// Within is the path from root to a folder, which need not exist yet.
func Within(root, dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(fspath.Resolve(root), fspath.Resolve(absolute))
	if err != nil || !filepath.IsLocal(relative) || strings.Split(relative, "/")[0] == ".loops" {
		return "", fmt.Errorf("%s is outside the repository %s, or inside its .loops; a problem needs an ordinary folder of the project", dir, root)
	}
	return filepath.ToSlash(relative), nil
}

// Slug names the problem's runs.
func (s Site) Slug() string { return slugPrefix + specs.Slugify(s.Name) }

// islandSlug gives the first island the problem's own slug, since its run stands for them all.
func (s Site) islandSlug(island int) string {
	if island <= 1 {
		return s.Slug()
	}
	return fmt.Sprintf("%s.island-%d", s.Slug(), island)
}

func (s Site) solutionPath() string { return path.Join(s.Dir, s.SolutionFile) }

// check makes a command of the problem into one that runs from the repository's root.
func (s Site) check(name string, command problem.Command) specs.Check {
	script := strings.ReplaceAll(command.Run, "{solution}", quote(s.SolutionFile))
	if slices.Contains(s.FromRoot, command.Run) {
		script = strings.ReplaceAll(command.Run, "{solution}", quote(s.solutionPath()))
	} else if s.Dir != "." {
		script = fmt.Sprintf("cd %s || exit; %s", quote("./"+s.Dir), script)
	}
	return specs.Check{Name: name, Run: script, Timeout: command.Timeout}
}

// checks are the tests, if there are any, and then the benchmark.
func (s Site) checks() (list []specs.Check) {
	if s.Correctness.Run != "" {
		list = append(list, s.check("correctness", s.Correctness))
	}
	return append(list, s.check("benchmark", s.Benchmark.Command))
}

func quote(word string) string {
	if quoted, err := syntax.Quote(word, syntax.LangPOSIX); err == nil {
		return quoted
	}
	return text.ShellQuote(word)
}

// params are frozen into each island's journal.
type params struct {
	Site
	Group  string   `json:"group"`            // the same for the islands of one search
	Island int      `json:"island,omitempty"` // from 1, when there are several
	Seeds  []string `json:"seeds,omitempty"`  // the code of an earlier search's best solutions

	Said map[string]string `json:"said,omitempty"` // what their agents said of the seeds, by id
}

// Options change a problem's settings for one search.
type Options struct {
	Agents                            []string
	Jobs, Iterations, Seed, GateEvery *int
	Run                               runner.Options // Land, Restart, Trust, Budget and Checker count
}

func (o Options) apply(p *problem.Problem) {
	e, l := &p.Evolution, &p.Loop
	l.Iterations = *cmp.Or(o.Iterations, &l.Iterations)
	e.Islands = min(*cmp.Or(o.Jobs, &e.Islands), l.Iterations)
	e.Seed, l.GateEvery = *cmp.Or(o.Seed, &e.Seed), *cmp.Or(o.GateEvery, &l.GateEvery)
	if len(o.Agents) > 0 {
		e.Agents = o.Agents
	}
	if len(e.Agents) == 0 {
		e.Agents = []string{runner.DefaultAgent}
	}
	if o.Run.Budget != nil {
		l.Budget = runner.Overlay(l.Budget, *o.Run.Budget)
	}
}

// Resumable is the id of the run to go on with, if there is one that got going.
func Resumable(store *state.Store, site Site, o Options) (string, error) {
	id, err := store.Latest(site.Slug())
	if errors.Is(err, state.ErrNoRun) || o.Run.Restart {
		return "", nil
	} else if err != nil {
		return "", err
	}
	run, err := store.Load(id)
	switch {
	case err != nil:
		return "", &runner.Refusal{Err: err}
	case run.State() == state.Running:
		return "", &runner.Refusal{Err: &state.BusyError{Slug: run.Spec.Slug, Holder: store.Holder(run.Spec.Slug)}}
	case run.Status.Finished() || (run.Status == state.OnPause && len(run.Rounds) == 0):
		return "", nil
	case !continues(run, site, o):
		return "", &runner.Refusal{Err: fmt.Errorf("%s is unfinished, and its settings were frozen when it started; these differ\n"+
			"Go on as it was with `loopgate resume %s`, or start anew from its archive with --restart", id, run.Spec.Slug)}
	}
	return id, nil
}

// continues reports whether a run has these settings. A flag that is left out agrees with whatever was frozen.
func continues(run *state.Run, site Site, o Options) bool {
	frozen, err := paramsOf(run)
	if err != nil || (o.Run.Land != "" && o.Run.Land != run.Land) || (o.Run.Checker != "" && o.Run.Checker != run.Spec.Checker) {
		return false
	}
	e, l := frozen.Evolution, frozen.Loop
	Options{Agents: e.Agents, Jobs: &e.Islands, Iterations: &l.Iterations, Seed: &e.Seed, GateEvery: &l.GateEvery}.apply(&site.Problem)
	site.Loop.Budget = l.Budget
	o.apply(&site.Problem)
	was, _ := json.Marshal(frozen.Site)
	now, _ := json.Marshal(site)
	return bytes.Equal(was, now)
}

// Starter records a run: runner.Project.Start, or something that also asks the user what that needs.
type Starter func(context.Context, runner.Options) (string, error)

// Start records a run for each island, and returns the id of the first. Drive then takes them all on.
func Start(ctx context.Context, p *runner.Project, site Site, o Options, start Starter) (lead string, err error) {
	if len(o.Agents) == 0 && len(site.Evolution.Agents) == 0 {
		maker, _ := runner.OpenAgents(ctx, p.Repo.Root)
		o.Agents = []string{maker}
	}
	o.apply(&site.Problem)
	frozen, err := prepare(ctx, p, site)
	if err != nil {
		return "", &runner.Refusal{Err: err}
	}
	islands := site.Evolution.Islands
	for island := 1; island <= islands; island++ {
		if islands > 1 {
			frozen.Island = island
		}
		options := o.Run
		options.Spec, options.Policy, options.Budget = new(frozen.spec(island)), Kind, nil
		options.Restart, options.Outer = options.Restart || island > 1, lead
		if island > 1 { // only the first has a winner to read
			options.Checker = ""
		}
		options.Scripted = !slices.ContainsFunc(site.Evolution.Agents, func(name string) bool { return !strings.HasPrefix(name, "scripted") })
		if options.Params, err = json.Marshal(frozen); err != nil {
			return "", err
		}
		id, err := start(ctx, options)
		if err != nil {
			return "", err
		}
		lead = cmp.Or(lead, id)
	}
	return lead, endIslands(ctx, p, site.Slug(), islands)
}

// prepare finds what would go wrong before any money is spent, and returns what the islands start from.
func prepare(ctx context.Context, p *runner.Project, site Site) (*params, error) {
	config, err := specs.LoadConfig(p.Repo.Root)
	if err != nil {
		return nil, err
	}
	for _, name := range site.Evolution.Agents {
		if _, err := agents.Resolve(name, config.Agents); err != nil {
			return nil, err
		}
	}
	overrides, err := presets.PromptOverrides(p.Repo.Root)
	if err == nil {
		_, err = presets.Prompt(Kind, overrides, brief{Site: site})
	}
	if err != nil {
		return nil, err
	}
	files, err := p.Repo.Files(ctx)
	if err != nil {
		return nil, err
	}
	if site.Dir != "." && !slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, site.Dir+"/") }) {
		return nil, fmt.Errorf("git ignores %s, so a run would not have its evaluator; take it out of .gitignore", site.Dir)
	}
	if info, err := os.Lstat(filepath.Join(p.Repo.Root, site.solutionPath())); err == nil && (!info.Mode().IsRegular() || info.Size() > largestSolution) {
		return nil, fmt.Errorf("%s must be a regular file of at most %d KiB, not a link or a folder", site.solutionPath(), largestSolution>>10)
	} else if err == nil && !slices.Contains(files, site.solutionPath()) {
		return nil, fmt.Errorf("git ignores %s, so a run could neither start from it nor replace it; take it out of .gitignore, or `git add -f` it", site.solutionPath())
	}
	earlier, err := Load(p.Store, site)
	if err != nil {
		return nil, err
	}
	frozen := &params{Site: site, Group: rand.Text()}
	frozen.Seeds, frozen.Said, err = earlier.seeds()
	return frozen, err
}

// spec is what the engine runs for one island. The islands split the iterations, and share the first one's dollars and tokens.
func (p params) spec(island int) specs.Spec {
	spec, e := specs.Default(), p.Evolution
	spec.Slug, spec.Goal = p.islandSlug(island), "Research: "+p.Name
	spec.Autonomy, spec.Checks, spec.Scope = specs.L2, p.checks(), []string{p.solutionPath()}
	spec.Maker, spec.Fallback = p.agent(1), e.Fallback
	spec.Checker, spec.Measured = specs.NoChecker, true
	spec.Env, spec.Standalone = p.Env(), p.OpenEvolve()
	spec.MaxRounds = (p.Loop.Iterations + e.Islands - island) / e.Islands
	spec.Timeouts.Phase, spec.Budget = p.Loop.Timeout, p.Loop.Budget
	if island > 1 {
		spec.Budget.USD, spec.Budget.Tokens = 0, 0
	}
	return spec
}

// agent is whose turn an iteration is. Each island starts with another.
func (p params) agent(iteration int) string {
	mix := p.Evolution.Agents
	return mix[(iteration-1+max(0, p.Island-1))%len(mix)]
}
