package cron

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

// What a workflow for labelled issues gets when its options do not say.
const (
	LabelSchedule = "17 6 * * *"
	DefaultJobs   = 2
	DefaultIssues = 5
	MostIssues    = 256 // GitHub's limit on a matrix

	defaultBudget = "$5, 2M tokens" // tokens too, since most agents report no cost
)

// Backlog says which issues a workflow takes, and how many.
type Backlog struct {
	Label      string
	Slug       string // the spec that each is a task for
	Jobs, Most int    // at once, and in one run of the workflow
}

// Labelled renders the workflow that runs each labelled issue, and opens a draft pull request for each pass.
func Labelled(root string, b Backlog, run RunFlags, o Options) (Workflow, error) {
	b.Label, b.Jobs, b.Most = strings.TrimSpace(b.Label), cmp.Or(b.Jobs, DefaultJobs), cmp.Or(b.Most, DefaultIssues)
	if b.Label == "" {
		return Workflow{}, errors.New("--label is empty; name the label that maintainers put on an issue to have it run")
	}
	config, err := specs.LoadProjectConfig(root)
	if err != nil {
		return Workflow{}, err
	}
	spec, err := editingSpec(root, b.Slug)
	if err != nil {
		return Workflow{}, err
	}
	b.Slug = spec.Slug
	budget, err := run.capSpend(spec)
	if err != nil {
		return Workflow{}, err
	}
	name := specs.Slugify("issues " + b.Label)
	if name != "issues-"+strings.ToLower(b.Label) { // so that two labels never share a file
		name += "-" + text.Checksum(strings.ToLower(b.Label))[:6]
	}
	f, err := newFrame(root, name, o, run.agents(config, spec))
	if err != nil {
		return Workflow{}, err
	}
	f.notes = append(b.capNotes(budget, f.Installs), f.notes...)
	return f.render("labelled.yml", struct {
		frame
		Backlog
		Flags       []flag
		StepMinutes int
	}{f, b, run.given(), f.Minutes() + 5})
}

// editingSpec is the spec as an issue is run on it: it edits, and always stops at the gate.
func editingSpec(root, slug string) (specs.Spec, error) {
	spec, err := presets.Resolve(root, cmp.Or(slug, presets.Task))
	if err == nil && !spec.Autonomy.Edits() {
		err = fmt.Errorf("%s is %s, so it would have no change for a pull request; name a spec that edits, or none", spec.Slug, spec.Autonomy)
	}
	spec.Autonomy, spec.HumanGate = specs.L2, true
	return spec, err
}

// capSpend adds a budget if neither the flags nor the spec cap what an issue costs, and returns the caps that hold.
func (r *RunFlags) capSpend(spec specs.Spec) (specs.Budget, error) {
	budget := spec.Budget
	if r.Budget != "" {
		given, err := specs.ParseBudget(r.Budget)
		if err != nil {
			return budget, err
		}
		budget = runner.Overlay(budget, given)
	}
	if budget.USD > 0 || budget.Tokens > 0 {
		return budget, nil
	}
	r.Budget = strings.TrimSpace(defaultBudget + " " + r.Budget)
	given, err := specs.ParseBudget(r.Budget)
	return runner.Overlay(budget, given), err
}

func (b Backlog) capNotes(budget specs.Budget, installs []install) []string {
	var each, all []string
	if budget.USD > 0 {
		each, all = append(each, state.Dollars(budget.USD)), append(all, state.Dollars(budget.USD*float64(b.Most)))
	}
	if budget.Tokens > 0 {
		each, all = append(each, state.Count(budget.Tokens)+" tokens"), append(all, state.Count(budget.Tokens*int64(b.Most))+" tokens")
	}
	notes := []string{fmt.Sprintf("each run takes up to %s, %d at once; an issue may spend %s, and so a run %s",
		state.Plural(b.Most, "issue"), min(b.Jobs, b.Most), strings.Join(each, " or "), strings.Join(all, " or "))}
	if budget.Tokens == 0 && slices.ContainsFunc(installs, func(i install) bool { return i.Name != "claude" }) {
		notes = append(notes, "dollars do not cap an agent that reports no cost; cap tokens too, as in --budget '"+defaultBudget+"'")
	}
	return notes
}
