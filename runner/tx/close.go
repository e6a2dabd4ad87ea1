package tx

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/internal/pass"
	"loopgate/specs"
	"loopgate/state"
)

// CloseOptions say which transaction to close, and how.
type CloseOptions struct {
	Slug, Message, Checker string
	Wait                   time.Duration
	Budget                 *specs.Budget
	Committed              bool     // uncommitted changes are left out on purpose
	Ours                   []string // files that loopgate wrote, which may stay uncommitted
	Trust                  bool
}

// Close returns the run that closes a transaction, ready to be driven: the last one if it can go on, or a new one.
func Close(ctx context.Context, p *runner.Project, o CloseOptions) (id string, err error) {
	t, err := find(ctx, p.Repo, o.Slug)
	if err != nil {
		return "", err
	}
	work, err := p.Repo.Tip(ctx, t.Branch())
	if err != nil {
		return "", err
	}
	merged, _ := t.sentAs(t.Head)
	last := t.lastRun(p)
	switch {
	case t.State == Merged && work != "" && work != merged.Work:
		return "", refuse("%s was merged without the latest commits of its branch; `loopgate tx open %[1]s` makes them a new transaction", t.Slug)
	case t.State == Aborted:
		return "", refuse("%s was aborted; `loopgate tx open %[1]s` takes it up again", t.Slug)
	case t.State == Merged && last == nil:
		return "", refuse("%s is closed already: it was %s", t.Slug, t.outcome(true))
	case t.State == Merged:
		return last.ID, nil
	case last != nil && last.State() == state.Running:
		return "", &runner.Refusal{Err: &state.BusyError{Slug: t.Branch(), Holder: p.Store.Holder(t.Branch())}}
	}
	if err := t.refuseUncommitted(ctx, o); err != nil {
		return "", err
	}
	judges, prompts, err := judgesHere(p.Repo.Root)
	if err != nil {
		return "", &runner.Refusal{Err: err}
	}
	message := cmp.Or(strings.TrimSpace(text.Clean(o.Message)), t.Message)
	// A verdict covers the message too, and a run never outlasts a change to its checks.
	renew := last != nil && (message != t.Message || (t.Piece == "" && !slices.Equal(judges, judgesIn(last))))
	t.Message, t.Wait = message, o.Wait
	start := func(rules []string, frozen params) (string, error) {
		spec, err := t.spec(prompts, rules)
		if err != nil {
			return "", &runner.Refusal{Err: err}
		}
		checker, budget := o.Checker, o.Budget
		if last != nil {
			checker, budget = cmp.Or(checker, last.Spec.Checker), cmp.Or(budget, &last.Budget)
		}
		if last != nil && t.Piece != "" { // a run's piece stays under that run's checks
			spec.Checks, spec.Protect, spec.Scope = last.Spec.Checks, last.Spec.Protect, last.Spec.Scope
		}
		encoded, err := json.Marshal(frozen)
		if err != nil {
			return "", err
		}
		return p.Start(ctx, runner.Options{
			Spec: &spec, Agent: checker, Policy: Kind, Params: encoded, NoMaker: true, Land: git.LandPR,
			Budget: budget, Restart: true, Trust: o.Trust,
		})
	}
	if renew {
		err = t.replace(last, start)
	} else {
		err = t.takeUp(ctx, p, last, state.Extended{Checker: o.Checker, Budget: o.Budget}, start)
	}
	return t.Run, err
}

func (t *Tx) refuseUncommitted(ctx context.Context, o CloseOptions) error {
	head, err := t.repo.Head(ctx)
	if err != nil || head.Branch != t.Branch() || o.Committed || t.Commit != "" {
		return err
	}
	if err := t.repo.Ready(ctx); err != nil {
		return &runner.Refusal{Err: err}
	}
	paths, err := t.repo.Uncommitted(ctx)
	if paths = slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(o.Ours, path) }); len(paths) > 0 {
		return refuse("only commits are merged, and there is uncommitted work in %s; commit it, or leave it out with --committed", text.Few(paths))
	}
	return err
}

// lastRun is nil if there was none, or if it was cleaned away or belongs to another worktree.
func (t *Tx) lastRun(p *runner.Project) *state.Run {
	if t.Run == "" {
		return nil
	}
	run, err := p.Store.Load(t.Run)
	if err != nil {
		return nil
	}
	return run
}

// starter records a closing run. The rules are those of the run that it replaces.
type starter func(rules []string, frozen params) (id string, err error)

// takeUp sets t.Run to a run that is ready to be driven. The last one goes on where it can, with its findings.
func (t *Tx) takeUp(ctx context.Context, p *runner.Project, last *state.Run, more state.Extended, start starter) error {
	if last == nil || last.Status == state.Abandoned || last.InConflict() {
		return t.replace(last, start)
	}
	work, err := p.Repo.Tip(ctx, t.Branch())
	if err != nil {
		return err
	}
	if c, holds := standing(last.Marks); holds && c.Work != work && t.Commit == "" && (last.Gate != nil || !pass.Of(last).Passed()) {
		return t.replace(last, start)
	}
	var first []state.Payload
	if last.Gate != nil && len(last.Current().CI) > 0 { // the check may have been run again
		first = []state.Payload{state.CIDoubted{}, state.Paused{Cause: state.ByRequest, Text: "CI is to be looked at again"}}
	}
	if last.Status == state.NoPass || more != (state.Extended{}) || first != nil {
		if err := p.Extend(ctx, last.ID, more, first...); err != nil {
			return err
		}
	}
	return t.save()
}

func (t *Tx) replace(last *state.Run, start starter) (err error) {
	frozen := params{Slug: t.Slug, OpenedAt: t.OpenedAt}
	var rules []string
	if last != nil {
		var before params
		if err := json.Unmarshal(last.Params, &before); err != nil {
			return fmt.Errorf("read run %s: %w", last.ID, err)
		}
		rules, frozen.Rejected = last.Rules(), before.Rejected || rejected(last)
		frozen.Failed = cmp.Or(failedTree(last), before.Failed)
	}
	if t.Run, err = start(rules, frozen); err != nil {
		return err
	}
	return t.save()
}

func (t *Tx) spec(prompts map[string]string, rules []string) (specs.Spec, error) {
	goal, err := presets.Prompt("tx", prompts, t)
	spec := specs.Default()
	// Its rounds have no maker, so the engine adds each to this count.
	spec.Slug, spec.Goal, spec.Rules, spec.Autonomy, spec.MaxRounds = t.Branch(), strings.TrimSpace(goal), rules, specs.L2, 0
	return spec, err
}

// judgesHere is judgesOf for a run that would start now, with the prompts that it would have.
func judgesHere(root string) (judges []string, prompts map[string]string, _ error) {
	config, configErr := specs.LoadConfig(root)
	prompts, promptsErr := presets.PromptOverrides(root)
	if err := cmp.Or(configErr, promptsErr); err != nil {
		return nil, nil, err
	}
	checks := config.Checks
	if checks == nil {
		checks = specs.SurveyOf(root).Checks()
	}
	config.Setup = cmp.Or(config.GuessSetup(root, checks), config.Setup)
	return judgesOf(checks, config, prompts), prompts, nil
}

func judgesIn(run *state.Run) []string { return judgesOf(run.Spec.Checks, run.Config, run.Prompts) }

// Sweep removes the workspace of a closing run that has merged. Without it, the next run takes that workspace over.
func Sweep(ctx context.Context, p *runner.Project, id string) {
	if run, err := p.Store.Load(id); err == nil && run.Landed && run.Workspace != "" {
		_ = p.Clean(ctx, runner.Sweep{Workspaces: []string{filepath.Base(filepath.Dir(run.Workspace))}}) // `loopgate clean` gets what is left
	}
}
