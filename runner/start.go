package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

const (
	// DefaultAgent plays each role that no flag, spec or config fills.
	DefaultAgent = "claude"
	nobody       = "none" // stands where a run with no maker would name it
	// LargestContext is the most bytes of CONTEXT.md that a run takes.
	LargestContext = 128 << 10
)

// Options say which spec to run, and what to change about it for this run.
type Options struct {
	Slug, Task, Base      string
	Name                  string // of the run; the default comes from the task's words
	Agent, Maker, Checker string
	Land                  git.LandMode
	InPlace               bool
	Restart               bool // abandon the spec's unfinished runs
	Trust                 bool // run the commands that this branch put in .loops
	Prove                 bool // the checker may run any command
	ReportOnly            bool // L1, whatever the spec says
	Chat                  bool // the calling agent chat is the maker, in place, and the checker too unless one is named
	NoMaker               bool // the policy offers the snapshots; see Engine.Offer
	BringsChecks          bool // the policy adds checks of its own to the project's
	Scripted              bool
	Rounds                int
	Jobs                  int // it waits while this many runs are working; zero leaves that to the config
	Tries                 int // of each maker; more than one try, or several names in Maker, make a race
	Budget                *specs.Budget
	Effort                specs.Effort

	Fix      string          // a review, whose findings become the task
	Only     []string        // the ids of those findings; empty for all that hold up
	Comments *state.Comments // the user's own on the reviewed lines, to be dealt with too
	fix      *fix

	Spec   *specs.Spec     // used instead of the one that Slug names
	Policy string          // a key of Project.Policies
	Params json.RawMessage // frozen for that policy
	Outer  string          // the parent run, whose budget this one shares
	Queue  string          // names the runs that hand workspaces on to one another; each leases one only when it is driven

	Issue  *state.Issue // set if Task is the text of this issue
	Around string       // the text around Task in the list that it came from

	Reviewed *state.Reviewed // a pull request, already fetched, to review instead of the checkout

	terms state.Terms // see StartQueue
}

// NeedsTask means that the spec cannot run until its question is answered in Options.Task.
type NeedsTask struct{ Question string }

func (e *NeedsTask) Error() string {
	return fmt.Sprintf("this spec needs a task: %s\nAnswer with --task TEXT", text.Line(e.Question))
}

// Start freezes a spec and the user's tree into a new run, and returns its id. Nothing runs until Drive.
func (p *Project) Start(ctx context.Context, o Options) (id string, err error) {
	if o.fix, err = p.planFix(ctx, &o); err != nil {
		return "", &Refusal{err}
	}
	started, notices, err := p.freeze(ctx, o)
	if err != nil {
		return "", &Refusal{err}
	}
	notices = slices.DeleteFunc(notices, func(notice string) bool { return o.BringsChecks && notice == noChecks })
	notices = append(notices, p.recall(&started)...)
	if o.fix != nil {
		notices = append(notices, o.fix.handOn(&started)...)
	}
	if id, err = p.create(ctx, started, notices, o); err == nil {
		p.acceptReview(ctx, o.fix)
	}
	return id, err
}

// create holds the lock of the slug, under which a spec's runs start one at a time, and then the run's own.
func (p *Project) create(ctx context.Context, started state.Started, notices []string, o Options) (string, error) {
	starting, err := p.Store.Lock(ctx, started.Spec.Slug)
	if err != nil {
		return "", &Refusal{err}
	}
	defer starting.Release()
	if err := p.Store.Prepare(); err != nil {
		return "", err
	}
	abandoned, err := p.makeWay(ctx, started, o)
	if err != nil {
		return "", err
	}
	notices = append(notices, abandoned...)
	started.ID = p.Store.NewID(started.Spec.Slug)
	lock, err := p.Store.Lock(ctx, started.ID)
	if err != nil {
		return "", err
	}
	defer lock.Release()
	if !started.InPlace && started.Queue == "" {
		if started.Workspace, err = p.lease(ctx, started); err != nil {
			return "", err
		}
	}
	base, err := p.Repo.Snapshot(ctx, started.ID+"/base")
	if err != nil {
		return "", err
	}
	if started.Base = base.Commit; started.Reviewed != nil {
		if err := p.pinPull(ctx, &started, base.Commit); err != nil {
			return "", err
		}
		base.Skipped = nil
	}
	notices = append(notices, p.leftOut(base.Skipped, started)...)
	journal, err := p.createNamed(ctx, started, o.Name != "")
	if err != nil {
		return "", err
	}
	defer journal.Close()
	if p.Began != nil {
		p.Began(p.Repo.Root)
	}
	s := p.newSession(lock, journal)
	for _, notice := range notices {
		if err := s.notice("%s", notice); err != nil {
			return "", err
		}
	}
	return started.ID, nil
}

// freeze reads and checks all that a run depends on. It changes nothing.
func (p *Project) freeze(ctx context.Context, o Options) (started state.Started, notices []string, err error) {
	root := p.Repo.Root
	started = state.Started{
		Task: cleanTask(o.Task), Around: o.Around, Issue: o.Issue, InPlace: o.InPlace || o.Chat,
		Scripted: o.Scripted, Policy: o.Policy, Params: o.Params, Outer: o.Outer, Queue: o.Queue,
	}
	if o.Reviewed != nil {
		started.Reviewed = new(*o.Reviewed)
	}
	if o.Spec != nil {
		started.Spec = *o.Spec
	} else if started.Spec, err = presets.Resolve(root, o.Slug); err != nil {
		return started, nil, err
	}
	if started.Config, err = specs.LoadConfig(root); err != nil {
		return started, nil, err
	}
	if started.Name, err = nameFor(o, p.Secrets(started.Config).Mask(started.Task)); err != nil {
		return started, nil, err
	}
	if started.Prompts, err = presets.PromptOverrides(root); err != nil {
		return started, nil, err
	}
	if started.Context, err = ReadContext(root); err != nil {
		return started, nil, err
	}
	if o.fix != nil && (o.ReportOnly || !started.Spec.Autonomy.Edits()) {
		return started, nil, errFixOnlyReads
	} else if o.fix != nil {
		notices = o.fix.ready(ctx, p, &started)
	} else if isReview(started.Spec) {
		notices = p.borrowFromBase(ctx, &started, o.Base)
	}
	started.Terms = termsFor(o, started.Config)
	standsIn := fillOpenRoles(ctx, &started, o, root)
	if err := cmp.Or(p.refuseAgents(), p.Repo.Ready(ctx), ValidateRoles(started.Config), applyOptions(&started, o), TryPrompts(started)); err != nil {
		return started, nil, err
	}
	if err := p.refuseSettingsBelow(started.Config, started.Spec.Maker, started.Spec.Checker, started.Spec.Fallback, started.Spec.Escalate); err != nil {
		return started, nil, err
	}
	if started.Head, err = p.Repo.Head(ctx); err != nil {
		return started, nil, err
	}
	if started.InPlace {
		started.Workspace = root
	}
	notices = slices.Concat(notices, standsIn, chooseChecks(&started, root), started.Spec.Warnings)
	if err := cmp.Or(scorable(started.Spec), p.freezeHoldouts(&started)); err != nil {
		return started, nil, err
	}
	exposed, err := p.holdoutWarnings(ctx, started)
	if err != nil {
		return started, nil, err
	}
	unpushed, err := p.readyToDraft(ctx, started)
	if err != nil {
		return started, nil, err
	}
	notices = slices.Concat(notices, exposed, unpushed)
	var more []string
	if started.Reviewed != nil {
		more, err = p.freezePull(ctx, &started)
	} else {
		more, err = p.expandDiffs(ctx, &started, o.Base)
	}
	if err != nil {
		return started, nil, err
	}
	branch, err := p.branchOf(ctx, started, o.Base)
	if err != nil {
		return started, nil, err
	}
	if err := p.vetBranch(ctx, started, branch, o.Trust); err != nil {
		return started, nil, err
	}
	if started.Reviewed != nil {
		if err := p.turnToPull(ctx, &started, o.Trust); err != nil {
			return started, nil, err
		}
	}
	included, err := workspace.Included(ctx, p.Repo)
	if err != nil {
		return started, nil, err
	}
	started.RulesAt, started.Config.Copy = p.rulesAt(ctx, branch), append(started.Config.Copy, included...)
	if started.Spec.Ask != "" && started.Task == "" {
		return started, nil, &NeedsTask{started.Spec.Ask}
	}
	if started.Config.Env, err = p.Store.Seal(started.Config.Env.With(started.Spec.Env)); err != nil {
		return started, nil, err
	}
	started.Spec.Env = nil
	if !started.InPlace {
		for _, hint := range p.IgnoredInputs(ctx, started.Spec, started.Config) {
			more = append(more, hint.Text+"; "+hint.Fix)
		}
	}
	p.expandBacklog(&started)
	return started, append(notices, more...), nil
}

func cleanTask(task string) string { return strings.TrimSpace(text.Clean(task)) }

func applyOptions(started *state.Started, o Options) error {
	spec := &started.Spec
	castRoles(started, o)
	spec.MaxRounds = cmp.Or(o.Rounds, spec.MaxRounds)
	if o.Budget != nil {
		spec.Budget = Overlay(spec.Budget, *o.Budget)
	}
	if o.Prove || spec.Prove == nil && started.Config.Prove {
		spec.Prove = new(true)
	}
	if o.ReportOnly {
		spec.Autonomy, spec.HumanGate, spec.RedFirst, spec.Scoring = specs.L1, true, false, specs.Scoring{}
	}
	chooseLand(started, o)
	if spec.Scored() {
		started.Policy = cmp.Or(started.Policy, ScoredPolicy)
	}
	if err := enterRace(started, o); err != nil {
		return err
	}
	checker := spec.Checker
	if spec.Unjudged() {
		if checker = ""; len(spec.Rules) > 0 {
			spec.Warnings = append(spec.Warnings, "there is no checker, so the maker is told the rules and nobody verifies them")
		}
	}
	if o.Chat {
		if spec.Maker = ChatAgent; !spec.Unjudged() {
			spec.Checker = cmp.Or(o.Checker, ChatAgent)
			checker = spec.Checker
		}
		spec.HumanGate = true // the chat could have written its own verdict
	}
	for _, name := range []string{spec.Maker, checker, spec.Fallback, spec.Escalate} {
		if name == ChatAgent && !o.Chat {
			return fmt.Errorf("the agent name %q is kept for loops run from inside a chat; use another", name)
		}
		if _, err := agents.Resolve(name, started.Config.Agents); name != "" && name != ChatAgent && err != nil {
			return err
		}
	}
	if started.NoMaker = o.NoMaker; o.NoMaker {
		spec.Maker = nobody
	}
	return nil
}

// Overlay returns a budget with the caps that change sets, and the rest as they were.
func Overlay(budget, change specs.Budget) specs.Budget {
	return specs.Budget{
		USD: cmp.Or(change.USD, budget.USD), Tokens: cmp.Or(change.Tokens, budget.Tokens),
		Time: cmp.Or(change.Time, budget.Time), Quota: cmp.Or(change.Quota, budget.Quota),
	}
}

// TryPrompts finds a broken override before any money is spent.
func TryPrompts(started state.Started) error {
	for _, role := range roles {
		if _, err := presets.Prompt(string(role), started.Prompts, briefFor(&state.Run{Started: started}, role)); err != nil {
			return err
		}
	}
	return nil
}

const noChecks = "there are no checks, so a pass rests on the checker alone"

// chooseChecks guesses the tests and setup only for a maker that edits. A review must not run a stranger's code unasked.
func chooseChecks(started *state.Started, root string) (notices []string) {
	spec := &started.Spec
	if spec.Checks == nil {
		spec.Checks = started.Config.Checks
	}
	if spec.Checks == nil && spec.Autonomy.Edits() {
		spec.Checks = specs.SurveyOf(root).Checks()
		for _, check := range spec.Checks {
			notices = append(notices, fmt.Sprintf("no checks are configured, so `%s` is used; set checks in .loops/config.yaml to change that", check.Run))
		}
	}
	if spec.Autonomy.Edits() && !started.InPlace && !spec.Standalone {
		if setup := started.Config.GuessSetup(root, spec.Checks); setup != "" {
			started.Config.Setup = setup
			notices = append(notices, fmt.Sprintf("no setup is configured, so `%s` prepares the workspace; set setup in .loops/config.yaml to change that", setup))
		}
	}
	if len(spec.Checks) == 0 && spec.Autonomy.Edits() {
		notices = append(notices, noChecks)
	}
	if !spec.HumanGate && spec.Autonomy != specs.L3 {
		notices = append(notices, fmt.Sprintf("humanGate: false takes effect only at L3, so this %s run stops at the gate", spec.Autonomy))
	}
	return notices
}
