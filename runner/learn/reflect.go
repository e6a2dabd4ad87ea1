package learn

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/research"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/vault"
)

// The bounds of the one call that a self-review takes.
const (
	reviewTimeout = 3 * time.Minute
	reviewUSD     = 1.0
)

//go:embed review.schema.json
var reviewSchema []byte

// Reflects reports whether a run is one to reflect on by itself when it ends.
func Reflects(run *state.Run) bool {
	return run.Status.Finished() && len(run.Rounds) > 0 && run.Outer == "" && !run.Scripted && run.Policy != Kind && run.Policy != research.Kind
}

// Reflecting says how to reflect.
type Reflecting struct {
	Asked  bool          // a person asked, so neither the config nor the run's budget holds the review back
	Agent  string        // instead of the run's own
	Review *vault.Review // given by a chat, so that no agent is called
	Chat   string        // that chat's id, if its CLI gives one
	Open   []string      // more open items
	Begin  func(agent string)
}

// Reflection is what reflecting did.
type Reflection struct {
	Run     string        `json:"run,omitempty"`
	Written bool          `json:"written"` // false if the vault had it all already
	Note    string        `json:"note"`
	Open    []string      `json:"open"`
	Review  *vault.Review `json:"review"`
	Skipped string        `json:"skipped,omitempty"` // why there is no review
	Failed  bool          `json:"failed"`            // the agent was to give one, and did not
	Lessons []Seen        `json:"lessons"`
	Bill
}

// Seen is a lesson that a run met.
type Seen struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Source string `json:"source"`
	Echo   bool   `json:"echo"`
}

// Reflect writes a finished run's daily entry and lessons from its journal, and has an agent review it once. All but
// the review is written whatever becomes of that call, even if ctx has ended.
func (l *Learner) Reflect(ctx context.Context, id string, o Reflecting) (Reflection, error) {
	result := Reflection{Run: id, Open: []string{}, Lessons: []Seen{}}
	lasting := context.WithoutCancel(ctx)
	w := l.witness(id)
	switch {
	case w == nil:
		return result, refuse("the journal of %s cannot be read; `loopgate status %[1]s` says why", id)
	case !w.Status.Finished():
		return result, refuse("run %s is not over: its state is %s", id, w.State())
	case w.Policy == Kind || w.Outer != "":
		return result, refuse("run %s only served another, so there is nothing to reflect on", id)
	}
	if _, err := agents.Resolve(o.Agent, w.Config.Agents); o.Agent != "" && err != nil {
		return result, &runner.Refusal{Err: err}
	}
	if err := complete(o.Review); err != nil {
		return result, err
	}
	lock, err := l.project.Store.Lock(lasting, ".reflect-"+w.Handle()) // two at once would pay twice
	if err != nil {
		return result, err
	}
	defer lock.Release()
	result.Note = vault.ReflectionNote(w.UpdatedAt)
	done, err := l.vault.Reflected(l.scope, id, w.StartedAt, w.UpdatedAt)
	if err != nil {
		return result, err
	}
	entered := slices.Contains(done.Endings, endingOf(w.Run))
	switch {
	case done.Reviewed:
		result.Skipped = "it has been reviewed already"
	case o.Review != nil:
		result.Review, result.Agent = o.Review, runner.ChatAgent
	default:
		if err := l.vault.Ready(lasting); err != nil { // or the review would be paid for, and lost
			return result, err
		}
		l.review(ctx, w.Run, o, &result)
	}
	if entered && result.Review == nil && result.Calls == 0 {
		return result, nil
	}
	return result, l.file(lasting, w, !entered, o, &result)
}

// reviewerOf picks an agent that the run used anyway, so that no other account is billed.
func reviewerOf(run *state.Run) string {
	for _, name := range []string{run.Spec.Maker, run.Spec.Checker} {
		if name != runner.ChatAgent && name != specs.NoChecker {
			return name
		}
	}
	return ""
}

// holdsBack says why a review that nobody asked for should not be paid for, or returns "".
func (l *Learner) holdsBack(run *state.Run) string {
	config, err := specs.LoadConfig(l.project.Repo.Root)
	budget, spend := run.Budget, run.Spend()
	switch {
	case run.Config.NoReflect || (err == nil && config.NoReflect):
		return "the config says reflect: false"
	case run.Ending.Limit == state.OutOfBudget, budget.USD > 0 && spend.USD >= budget.USD,
		budget.Tokens > 0 && spend.Counted() >= budget.Tokens, budget.Time > 0 && run.Worked >= budget.Time:
		return "the run's budget is spent"
	case run.Terms.Budget.USD > 0 || run.Terms.Budget.Tokens > 0:
		return "a review would not count towards its queue's budget"
	}
	return ""
}

func (l *Learner) review(ctx context.Context, run *state.Run, o Reflecting, result *Reflection) {
	caller := runner.Caller{Agent: cmp.Or(o.Agent, reviewerOf(run)), Config: run.Config, BudgetUSD: reviewUSD, Timeout: reviewTimeout}
	if !o.Asked {
		if result.Skipped = l.holdsBack(run); run.Budget.USD > 0 {
			caller.BudgetUSD = min(reviewUSD, run.Budget.USD-run.Spend().USD)
		}
	}
	switch {
	case result.Skipped != "":
	case ctx.Err() != nil:
		result.Skipped = "interrupted"
	case caller.Agent == "":
		result.Skipped = "the run used no agent but the chat"
	}
	if result.Skipped != "" {
		return
	}
	if result.Agent = caller.Agent; o.Begin != nil {
		o.Begin(caller.Agent)
	}
	review, err := l.askReview(ctx, run, caller, &result.Bill)
	switch {
	case err == nil:
		result.Review = &review
	case ctx.Err() != nil:
		result.Skipped = "interrupted"
	default:
		result.Skipped, result.Failed = text.Head(text.Line(err.Error()), longestPart), true
	}
}

func (l *Learner) askReview(ctx context.Context, run *state.Run, caller runner.Caller, bill *Bill) (vault.Review, error) {
	prompt, err := presets.Prompt("learn-reflect", run.Prompts, struct {
		Record  string
		Targets []choice
	}{l.recordOf(run), l.choices(run)})
	if err != nil {
		return vault.Review{}, err
	}
	answered, err := l.project.AskApart(ctx, caller, runner.Apart{Role: reflector, Prompt: prompt, Schema: reviewSchema, Guarded: []string{l.vault.Root}})
	if bill.add(answered); err != nil {
		return vault.Review{}, err
	}
	review, found := text.LastObject(answered.Text, func(r vault.Review) bool { return complete(&r) == nil })
	if !found {
		return review, errors.New("the reply held no review with one lesson and what did not work")
	}
	return review, nil
}

// complete passes no review at all, and one with its lesson and something that did not work.
func complete(r *vault.Review) error {
	if r != nil && (len(wordsOf(r.Lesson)) == 0 || strings.TrimSpace(r.Didnt) == "") {
		return refuse(`a review needs --lesson and --didnt, which may be "no signal"`)
	}
	return nil
}

// file writes all that came of one reflection as one commit.
func (l *Learner) file(ctx context.Context, w *witness, enter bool, o Reflecting, result *Reflection) error {
	block := vault.Reflection{At: w.UpdatedAt, Project: l.scope, Title: w.Handle(), Run: w.ID, Ending: endingOf(w.Run), Cost: result.account()}
	if o.Review != nil {
		block.Chat = chatKey(o.Chat)
	}
	drawn := l.draftsOf(w)
	if result.Review != nil {
		result.Review = l.tidy(*result.Review, w.Run)
		block.Review = result.Review
		drawn = append(drawn, draft{fromReflection, block.Review.Lesson, block.Review.Target, block.Review.Change, w})
	}
	_, err := l.vault.Update(ctx, "Reflect on "+w.ID, func(c *vault.Change) (err error) {
		if result.Lessons, block.Lesson, err = l.count(ctx, c, drawn); err != nil {
			return err
		}
		if enter {
			entry, err := l.entryOf(w.Run, o.Open)
			if err = cmp.Or(err, c.AppendDaily(entry)); err != nil {
				return err
			}
			result.Open = entry.Open
		}
		return cmp.Or(c.AppendReflection(block), c.CloseOut())
	})
	result.Written = err == nil
	return err
}

func (r Reflection) account() string {
	switch {
	case r.Calls == 0 && r.Review != nil:
		return "given by the chat"
	case r.Calls == 0:
		return "none: " + r.Skipped
	case r.Review == nil:
		return fmt.Sprintf("none: %s (%s)", r.Skipped, r.Spent())
	}
	return r.Spent()
}

// tidy makes each part of a review one line with no secret in it. The run may be nil.
func (l *Learner) tidy(r vault.Review, run *state.Run) *vault.Review {
	line := l.liner(run)
	r = vault.Review{Worked: line(r.Worked), Didnt: line(r.Didnt), Lesson: line(r.Lesson), Target: nameTarget(line(r.Target), run), Change: line(r.Change)}
	if strings.EqualFold(strings.TrimSuffix(r.Change, "."), "none") {
		r.Change = ""
	}
	return &r
}

func (l *Learner) liner(run *state.Run) func(string) string {
	var config specs.Config
	if run != nil {
		config = run.Config
	} else {
		config, _ = specs.LoadConfig(l.project.Repo.Root) // without it, the environment's secrets are still masked
	}
	secrets := l.project.Secrets(config)
	return func(s string) string {
		return text.Head(text.Line(secrets.Scrub(s)), longestPart)
	}
}
