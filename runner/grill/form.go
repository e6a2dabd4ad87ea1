// Package grill turns an idea into a spec: it proposes defaults, challenges weak answers and saves the result.
// Layer: policies and tools.
package grill

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"loopgate/agents"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

// Field is one thing that the form asks. Its value is also the name of the flag that answers it.
type Field string

// The fields.
const (
	Goal     Field = "goal"
	Done     Field = "done"
	Rule     Field = "rule"
	Input    Field = "input"
	Scope    Field = "scope"
	Check    Field = "check"
	Autonomy Field = "autonomy"
	Gate     Field = "gate"
	Rounds   Field = "rounds"
	Budget   Field = "budget"
	Maker    Field = "maker"
	Checker  Field = "checker"
	Slug     Field = "slug"
)

// Fields lists the fields in the order that they are asked.
var Fields = []Field{Goal, Done, Rule, Input, Scope, Check, Autonomy, Gate, Rounds, Budget, Maker, Checker, Slug}

// IsList reports whether the field takes several answers.
func (f Field) IsList() bool { return f == Rule || f == Input || f == Scope || f == Check }

// Answers are what the user typed. A field that is absent takes its default; one that is present may be empty.
type Answers map[Field][]string

// One is the answer to a field that is not a list.
func (a Answers) One(field Field) string { return strings.TrimSpace(strings.Join(a[field], "\n")) }

// List is the answers to a field, less the blank ones.
func (a Answers) List(field Field) []string {
	var list []string
	for _, item := range a[field] {
		if item = strings.TrimSpace(item); item != "" {
			list = append(list, item)
		}
	}
	return list
}

// Form is one spec being written or edited, and what the repository says about it.
type Form struct {
	Edit string // the slug being edited; empty for a new spec

	store     *state.Store
	config    specs.Config
	files     []string // sorted
	base      specs.Spec
	detected  []specs.Check
	installed []string
}

// Open starts a form. edit names a spec or preset to change, or is empty.
func Open(ctx context.Context, project *runner.Project, edit string) (*Form, error) {
	files, err := project.Repo.Files(ctx)
	if err != nil {
		return nil, err
	}
	return open(project.Store, files, edit)
}

func open(store *state.Store, files []string, edit string) (*Form, error) {
	config, err := specs.LoadConfig(store.Root)
	if err != nil {
		return nil, err
	}
	f := &Form{
		Edit: edit, store: store, config: config, files: slices.Sorted(slices.Values(files)),
		base: specs.Default(), detected: specs.Detect(store.Root), installed: agents.Installed(),
	}
	f.base.Maker = StandIn(config)
	f.base.Checker = f.base.Maker
	if edit != "" {
		f.base, err = presets.Resolve(store.Root, edit)
	}
	return f, err
}

// donePrefix marks the rule that holds the answer to Done, so that the checker must give evidence for it.
const donePrefix = "Done when: "

// defaultOf is the answer that a field starts with, given the answers before it.
func (f *Form) defaultOf(field Field, a Answers) []string {
	done, rules := "", f.base.Rules
	if len(rules) > 0 && strings.HasPrefix(rules[0], donePrefix) {
		done, rules = strings.TrimPrefix(rules[0], donePrefix), rules[1:]
	}
	switch field {
	case Rule:
		return slices.Clone(rules)
	case Input:
		if f.Edit == "" {
			return f.mentioned(a.One(Goal) + " " + a.One(Done))
		}
		return slices.Clone(f.base.Inputs)
	case Scope:
		return slices.Clone(f.base.Scope)
	case Check:
		return commands(f.offeredChecks())
	case Autonomy:
		if f.Edit == "" && asksForChange(a.One(Goal)) {
			return []string{string(specs.L2)}
		}
	}
	return []string{map[Field]string{
		Goal: f.base.Goal, Done: done, Autonomy: string(f.base.Autonomy), Gate: strconv.FormatBool(f.base.HumanGate),
		Rounds: strconv.Itoa(f.base.MaxRounds), Budget: budgetText(f.base.Budget),
		Maker: f.base.Maker, Checker: f.base.Checker,
		Slug: cmp.Or(f.Edit, specs.Slugify(a.One(Goal))),
	}[field]}
}

// Filled returns the answers with a default in place of each one that is absent.
func (f *Form) Filled(a Answers) Answers {
	filled := Answers{}
	for _, field := range Fields {
		if answer, given := a[field]; given {
			filled[field] = answer
		} else {
			filled[field] = f.defaultOf(field, filled)
		}
	}
	return filled
}

// Differs reports whether the answers say anything that the form did not start with.
func (f *Form) Differs(a Answers) bool { return len(f.changed(a)) > 0 }

func (f *Form) changed(a Answers) Answers {
	changed, before := Answers{}, f.Filled(nil)
	for field, answer := range a {
		if !slices.Equal(a.List(field), before.List(field)) {
			changed[field] = answer
		}
	}
	return changed
}

// StandIn is the agent to use where runner.DefaultAgent is not installed, another is, and the config gives no agent
// a role. Otherwise it is empty.
func StandIn(config specs.Config) string {
	if cmp.Or(config.Agent, config.Maker, config.Checker) != "" {
		return ""
	}
	installed := agents.Installed()
	if _, custom := config.Agents[runner.DefaultAgent]; custom || len(installed) == 0 || slices.Contains(installed, runner.DefaultAgent) {
		return ""
	}
	return installed[0]
}

// offeredChecks are the spec's own checks, else the project's, else a guess.
func (f *Form) offeredChecks() []specs.Check {
	switch {
	case f.base.Checks != nil:
		return f.base.Checks
	case f.config.Checks != nil:
		return f.config.Checks
	}
	return f.detected
}

// CheckSource says where the checks that the form starts with come from.
func (f *Form) CheckSource() string {
	switch {
	case f.base.Checks != nil || len(f.offeredChecks()) == 0:
		return ""
	case f.config.Checks != nil:
		return "config.yaml"
	}
	return "the repository's build files"
}

func commands(checks []specs.Check) []string {
	var list []string
	for _, check := range checks {
		list = append(list, check.Run)
	}
	return list
}
