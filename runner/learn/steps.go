package learn

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"loopgate/internal/git"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/series"
	"loopgate/state"
	"loopgate/state/vault"
)

// runsVerified is how many of a lesson's runs its verifier reads.
const runsVerified = 4

func candidateOf(s Standing) *candidate {
	return &candidate{ID: s.ID, Text: s.Text, Target: s.Target, Change: s.Change, Note: s.Note, Runs: s.Runs}
}

func (p policy) choose(ctx context.Context, e *runner.Engine) error {
	survey, err := p.Survey(ctx)
	if err != nil {
		return err
	}
	for _, s := range survey.Lessons[:min(len(survey.Lessons), mostPerPass)] { // those that are ready come first
		if s.State == Ready {
			if err := p.storeProposal(context.WithoutCancel(ctx), &s); err != nil {
				return err
			}
			if err := note(e, chosenMark, fmt.Sprintf("lesson %s, %s: %s", s.ID, s.Why, s.Text), candidateOf(s)); err != nil {
				return err
			}
		}
	}
	return note(e, listedMark, "", nil)
}

func settled(e *runner.Engine, c candidate, standing, why string) error {
	c.State, c.Why = standing, why
	return note(e, settledMark, fmt.Sprintf("%s %s", standing, c.ID), &c)
}

// errAgain means that a call failed, and the engine has dealt with that.
var errAgain = errors.New("the step is to be taken again")

func (p policy) verify(ctx context.Context, e *runner.Engine, c candidate) error {
	run := e.Run()
	if why, gaveUp := series.GaveUp(run, passOf(run).calls); gaveUp {
		return settled(e, c, Held, "the verifier failed: "+why)
	}
	proof, ofChats := newEvidence(p.vault), false
	for _, id := range c.Runs[max(0, len(c.Runs)-runsVerified):] {
		if w := p.witness(id); w != nil {
			proof.add(id+".txt", []byte(p.recordOf(w.Run)))
		} else if record, found := p.chatRecord(id); found && strings.HasPrefix(id, vault.ChatPrefix) {
			proof.add(id+".txt", []byte(record))
			ofChats = true
		}
	}
	if len(proof.files) < leastRuns {
		return settled(e, c, Held, "the journals of its runs, or the notes of its chats, are gone")
	}
	claim, err := presets.Prompt("learn-claim", run.Prompts, struct {
		Runs                int
		Chats               bool
		Lesson, Instruction string
	}{leastRuns, ofChats, c.Text, c.Change})
	if err != nil {
		return err
	}
	ruling, err := rule(claim, proof, run.Prompts, func(q runner.Apart) (runner.Answered, error) {
		answered, ok, err := e.AskApart(ctx, q)
		if !ok && err == nil {
			err = errAgain
		}
		return answered, err
	})
	if errors.Is(err, errAgain) {
		return nil
	} else if err != nil {
		return err
	}
	if c.Ruling = &ruling; ruling.Verdict == Keep {
		return note(e, ruledMark, fmt.Sprintf("kept %s: %s", c.ID, ruling.Why), &c)
	}
	why := fmt.Sprintf("%s (%s)", ruling.Why, ruling.Evidence)
	// On record, so that the same evidence is not tried until some verifier gives in.
	_, err = p.amend(context.WithoutCancel(ctx), "Hold lesson "+c.ID, c.ID, func(_ *vault.Change, lesson *vault.Lesson) error {
		lesson.Dropped, lesson.Reason = c.Runs, why
		return nil
	})
	if err != nil && !errors.Is(err, errNoLesson) {
		return err
	}
	return settled(e, c, Held, "the verifier dropped it: "+why)
}

func (p policy) offer(ctx context.Context, e *runner.Engine, c candidate) error {
	run := e.Run()
	if c.Round > 0 && run.Current().Why == "" {
		if err := e.Notice("edits in the workspace are not taken; to reword a lesson, edit its note in the vault"); err != nil {
			return err
		}
	}
	edit, err := p.plan(c.Target, c.Change)
	if err != nil {
		return settled(e, c, Refused, err.Error())
	} else if edit.needless() {
		return settled(e, c, Held, c.Target+" says so already")
	}
	before, after, err := p.snapshots(ctx, run.Base, edit)
	if err == nil {
		err = e.Repo.Keep(ctx, fmt.Sprintf("%s/lesson-%d", run.ID, len(run.Rounds)+1), after)
	}
	if err == nil {
		c.Promise, err = p.promise(ctx, edit)
	}
	if err == nil {
		err = e.Offer(ctx, git.Head{Commit: before, Branch: run.Head.Branch}, after, c.Text, "lesson "+c.ID, nil)
	}
	if err != nil {
		return err
	}
	c.Round, c.Creates = len(run.Rounds), edit.before == nil
	return note(e, offeredMark, "", &c)
}

func (p policy) gate(run *state.Run, c candidate) state.Gate {
	return state.Gate{
		Kind: state.Review, Round: c.Round, Snapshot: run.Current().Made.Snapshot, File: filepath.Join(p.vault.Root, c.Note),
		Text: fmt.Sprintf("Lesson %s: %s\nMet in %s: %s\nIt adds: %s\n%s",
			c.ID, c.Text, Witnesses(c.Runs), strings.Join(c.Runs, ", "), c.Change, c.Promise),
	}
}

// settle acts on the decision. The gate may have waited for days, so the lesson and its target are read afresh.
func (p policy) settle(ctx context.Context, e *runner.Engine, c candidate) error {
	ctx, run := context.WithoutCancel(ctx), e.Run()
	lesson, err := p.lesson(c.ID)
	switch {
	case errors.Is(err, errNoLesson):
		return settled(e, c, Held, err.Error())
	case err != nil:
		return err
	case lesson.Status == vault.Applied && lesson.AppliedBy == run.ID: // before a kill
		return settled(e, c, string(vault.Applied), whereItWent(c.Target, lesson.Commit, "", lesson.Reason))
	case lesson.Status != vault.Proposed:
		return settled(e, c, string(lesson.Status), lesson.Reason)
	case !run.Approved:
		decisions := run.Current().Decisions
		why := "you rejected it: " + p.liner(run)(decisions[len(decisions)-1].Note)
		_, err := p.amend(ctx, "Reject lesson "+c.ID, c.ID, func(_ *vault.Change, lesson *vault.Lesson) error {
			lesson.Status, lesson.Reason = vault.Rejected, why
			return nil
		})
		if err != nil {
			return err
		}
		return settled(e, c, string(vault.Rejected), why)
	case lesson.Text != c.Text || lesson.Target != c.Target || lesson.Change != c.Change:
		standing := p.weigh(ctx, *lesson)
		if standing.State != Ready {
			return settled(e, c, standing.State, standing.Why)
		}
		if err := p.storeProposal(ctx, &standing); err != nil {
			return err
		}
		return note(e, chosenMark, c.ID+" was reworded, so it is verified and shown again", candidateOf(standing))
	}
	return p.land(ctx, e, c)
}

func (p policy) land(ctx context.Context, e *runner.Engine, c candidate) error {
	if err := e.RequirePass(); err != nil {
		return err
	}
	edit, err := p.plan(c.Target, c.Change)
	if err != nil {
		return settled(e, c, Refused, err.Error())
	}
	if err := e.Repo.Ready(ctx); err != nil {
		return e.Record(state.Paused{Cause: state.BySetup, Text: "cannot apply yet: " + err.Error()})
	}
	where, err := p.apply(ctx, c, edit, e.Run().ID)
	if err != nil {
		return err
	}
	return settled(e, c, string(vault.Applied), where)
}

func (p policy) finish(ctx context.Context, e *runner.Engine) error {
	run := e.Run()
	report, err := p.Report(ctx, run)
	if err != nil {
		return err
	}
	ending := state.Ended{Status: state.Accepted, Text: report.String()}
	if len(report.Applied) == 0 && len(run.Rounds) > 0 {
		ending.Status = state.Abandoned
	}
	return e.Record(ending)
}
