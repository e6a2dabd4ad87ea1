// Package compass turns a wish and the state of a repository into one command. It calls no agent.
// Layer: policies and tools.
package compass

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

// Situation is what the advice rests on.
type Situation struct {
	Specs       []presets.Listing
	Initialised bool
	Trouble     string // what stops every run, if anything does
	NoAgent     bool
	StandIn     string // an agent to name, as the default one is not installed
	Branch      string // set when it has commits that the default branch lacks
	Dirty       bool
	// Tasks has, by slug, the unfinished runs of a spec that its slug does not single out, each under its own handle.
	Tasks map[string][]presets.Listing
}

// Look reads the situation. It runs none of the project's code.
func Look(ctx context.Context, project *runner.Project) (s Situation, err error) {
	repo := project.Repo
	if s.Specs, err = presets.Catalog(project.Store); err != nil {
		return s, err
	}
	s.Tasks = tasksOf(project.Store, s.Specs)
	_, err = os.Stat(filepath.Join(repo.Root, ".loops", "CONTEXT.md"))
	s.Initialised = err == nil
	config, err := specs.LoadConfig(repo.Root)
	if err != nil {
		s.Trouble = "the config is broken"
	} else if repo.Ready(ctx) != nil {
		s.Trouble = "git is not ready for a run"
	}
	callable := agents.Installed()
	for name := range config.Agents {
		callable = append(callable, name)
	}
	slices.Sort(callable[len(callable)-len(config.Agents):])
	if s.NoAgent = len(callable) == 0; !s.NoAgent && cmp.Or(config.Agent, config.Maker, config.Checker) == "" && !slices.Contains(callable, runner.DefaultAgent) {
		s.StandIn = callable[0]
	}
	head, err := repo.Head(ctx)
	if err != nil {
		return s, err
	}
	if base, err := repo.DefaultBranch(ctx); err == nil && head.Commit != "" {
		if fork, err := repo.MergeBase(ctx, base, head.Commit); err == nil && fork != head.Commit {
			s.Branch = head.Branch
		}
	}
	s.Dirty, err = repo.Dirty(ctx)
	return s, err
}

func tasksOf(store *state.Store, all []presets.Listing) map[string][]presets.Listing {
	tasks := map[string][]presets.Listing{}
	for _, spec := range all {
		runs := store.Unfinished(spec.Slug)
		if len(runs) == 1 && spec.Last != nil && runs[0].ID == spec.Last.Run {
			continue
		}
		for _, run := range runs {
			last := &presets.Outcome{Run: run.ID, State: run.State(), Maker: run.Spec.Maker}
			tasks[spec.Slug] = append(tasks[spec.Slug], presets.Listing{Slug: store.Handle(run), Last: last})
		}
	}
	return tasks
}

// open lists the unfinished runs.
func (s Situation) open() (all []presets.Listing) {
	for _, spec := range s.Specs {
		if tasks := s.Tasks[spec.Slug]; tasks != nil {
			all = append(all, tasks...)
		} else if unfinished(spec) {
			all = append(all, spec)
		}
	}
	return all
}

// Facts says in a few short phrases what was seen.
func (s Situation) Facts() []string {
	own := slices.DeleteFunc(slices.Clone(s.Specs), func(l presets.Listing) bool { return l.Path == "" })
	facts := []string{state.Plural(len(own), "spec") + " of your own"}
	note := func(holds bool, fact string) {
		if holds {
			facts = append(facts, text.Line(fact))
		}
	}
	for _, spec := range s.Specs {
		note(spec.Error != "", spec.Slug+" is broken")
	}
	for _, run := range s.open() {
		note(true, run.Slug+" is "+run.Last.String())
	}
	note(!s.Initialised, "not initialised")
	note(s.NoAgent, "no agent installed")
	note(s.Trouble != "", s.Trouble)
	note(s.Branch != "", s.Branch+" has unmerged commits")
	note(s.Dirty, "uncommitted changes")
	return facts
}

func unfinished(spec presets.Listing) bool { return spec.Last != nil && !spec.Last.State.Finished() }

// Advice is one command, and the reason for it.
type Advice struct {
	Command string   `json:"command"` // ready for a shell
	Args    []string `json:"args"`    // the same, after "loopgate"
	Why     string   `json:"why"`
}

func advise(why string, args ...string) Advice {
	words, plain := []string{"loopgate"}, regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	for _, arg := range args {
		if !plain.MatchString(arg) {
			arg = text.ShellQuote(arg)
		}
		words = append(words, arg)
	}
	return Advice{strings.Join(words, " "), args, text.Line(why)}
}

// Recommend returns the best command, then up to two others. With no wish, it goes by the situation alone.
func (s Situation) Recommend(wish string) []Advice {
	const most = 3
	all := s.unasked()
	if wish = strings.TrimLeft(text.Line(wish), "- "); wish != "" { // a leading dash would read as a flag
		all = s.forWish(wish)
	}
	if slices.Contains([]string{"run", "resume", "plan", "refine", "research"}, all[0].Args[0]) { // these call an agent
		all = append(s.obstacle(), all...)
	}
	var distinct []Advice
	for _, advice := range all {
		if !slices.ContainsFunc(distinct, func(a Advice) bool { return a.Command == advice.Command }) {
			distinct = append(distinct, advice)
		}
	}
	return distinct[:min(len(distinct), most)]
}

func (s Situation) obstacle() []Advice {
	switch {
	case s.Trouble != "":
		return []Advice{advise("No run can start, as "+s.Trouble+". This says how to fix it.", "doctor", "--quick")}
	case s.NoAgent:
		return []Advice{advise("No agent CLI is installed. This says how to get one.", "doctor", "--quick")}
	}
	return nil
}

func (s Situation) unasked() []Advice {
	all := s.waiting()
	if !s.Initialised {
		all = append(all, advise("The project has no .loops/CONTEXT.md yet. This detects its commands and writes one.", "init"))
	}
	all = append(all, s.obstacle()...)
	for _, spec := range s.Specs {
		if spec.Error != "" || (spec.Path != "" && spec.Last == nil) {
			all = append(all, s.start(spec, "", "Your spec "+spec.Slug+" has never run."))
		}
	}
	if s.Branch != "" {
		all = append(all, s.start(s.spec("pr-review"), "", s.Branch+" has commits that are not merged. This reviews them and edits nothing."))
	}
	return append(all, advise("Nothing is waiting. This turns an idea into a spec, one question at a time.", "grill"),
		advise("Shows every spec and preset, with its last verdict.", "list"))
}

// waiting has the unfinished runs, those at a gate first.
func (s Situation) waiting() (all []Advice) {
	for _, status := range []state.Status{state.AtGate, state.OnPause, state.Running} {
		for _, run := range s.open() {
			if run.Last.State == status {
				all = append(all, goOn(run))
			}
		}
	}
	return all
}

func goOn(spec presets.Listing) Advice {
	switch spec.Last.State {
	case state.AtGate:
		return advise(spec.Slug+" waits for your decision at its gate.", "watch", spec.Slug)
	case state.OnPause:
		if spec.Last.Maker == runner.ChatAgent {
			return advise(spec.Slug+" waits for the agent chat that plays its roles. Run this there.", "chat", "next", spec.Slug)
		}
		return advise(spec.Slug+" is paused. This goes on from where it stopped.", "resume", spec.Slug)
	}
	return advise(spec.Slug+" is running now.", "watch", spec.Slug)
}

// spec finds one that the catalog is known to have, as it has every preset or the user's copy of it.
func (s Situation) spec(slug string) presets.Listing {
	return s.Specs[slices.IndexFunc(s.Specs, func(l presets.Listing) bool { return l.Slug == slug })]
}

// start is the advice to run a spec, unless that would be refused.
func (s Situation) start(spec presets.Listing, task, why string, flags ...string) Advice {
	switch {
	case unfinished(spec) && flags == nil && (task == "" || spec.Spec.Ask == ""):
		return goOn(spec)
	case spec.Error != "":
		return advise(fmt.Sprintf("The spec %s is broken: %s", spec.Slug, spec.Error), "doctor", "--quick")
	}
	args := append([]string{"run", spec.Slug}, flags...)
	if spec.Spec.Ask != "" && task != "" {
		args = append(args, "--task", task)
	}
	if s.StandIn != "" && spec.Spec.Agent == "" && (spec.Spec.Maker == "" || spec.Spec.Checker == "") {
		args = append(args, "--agent", s.StandIn)
	}
	return advise(why, args...)
}
