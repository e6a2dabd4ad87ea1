package runner

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/internal/final"
	"loopgate/runner/internal/landing"
	"loopgate/runner/internal/pass"
	"loopgate/state"
)

// This file gets a run its commit message, and commits work that was applied earlier.

const shownSubjects = 10

var endsInTrailers = text.Pattern(`\n(\n[\w-]+: .*)+$`)

// sumsUp reports whether a run's maker works on the whole change, and so is asked to put it into words.
func sumsUp(run *state.Run) bool {
	return run.Spec.Autonomy.Edits() && run.Focus == nil && slices.Contains([]string{"", ScoredPolicy, RacePolicy}, run.Policy)
}

// Closing is what a prompt needs in order to ask for a summary and a commit message.
type Closing struct {
	Subjects        []string // of the repository's last commits
	Summary, Commit string   // so far
}

// Closing is nil for a run whose maker is not asked for them.
func (e *Engine) Closing(ctx context.Context) (*Closing, error) {
	if !sumsUp(e.run) {
		return nil, nil
	}
	subjects, err := e.Repo.RecentSubjects(ctx, e.run.Head.Commit, shownSubjects)
	closing := &Closing{}
	for _, subject := range subjects {
		closing.Subjects = append(closing.Subjects, text.Head(e.secrets.Mask(text.Line(subject)), 200))
	}
	before := wordsSoFar(e.run)
	closing.Summary, closing.Commit = before.Summary, before.Commit
	return closing, err
}

// wordsSoFar leaves out what a maker said while there was no change to speak of.
func wordsSoFar(run *state.Run) (words final.Words) {
	if result := run.Result(); result != nil && result.Made.Files > 0 {
		words.Summary, words.Commit = run.Proposal()
	}
	return words
}

// readClosing fills in a turn's summary and commit message from its final message.
func (s *session) readClosing(made *state.Made) {
	if !sumsUp(s.run) {
		return
	}
	words := final.Read(made.Message, wordsSoFar(s.run), func(id string) bool { return s.run.Ledger.Find(id) != nil })
	made.Summary, made.Commit = s.secrets.Mask(words.Summary), s.secrets.Mask(words.Commit)
}

// touches names the changed files in a few words.
func touches(changes []git.Change) string {
	var names []string
	for _, change := range changes {
		if name := text.Line(path.Base(change.Path)); len(names) < 3 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if more := len(changes) - len(names); more > 0 {
		names = append(names, state.Plural(more, "more file"))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// signed adds the trailer that names the run, to any that the message ends with.
func (s *session) signed(message string) string {
	if message = s.secrets.Mask(message); !endsInTrailers().MatchString(message) {
		message += "\n"
	}
	return message + "\nLoopgate-Run: " + s.run.ID + "\n"
}

// commitApplied commits the change that a run has applied to the user's files. Like any landing, it first checks a
// tree that has not been checked.
func (s *session) commitApplied(ctx context.Context, d Decision) error {
	switch {
	case d.Part != nil:
		return refuse("run %s is in your files already, so no part of it can be picked; commit that part with git", s.run.ID)
	case d.Land != git.LandCommit:
		return refuse("run %s is not at a gate: its work is in your files already. `loopgate approve %s --land commit` commits it on your branch", s.run.ID, s.Store.Handle(s.run))
	}
	e := &Engine{session: s, policy: Review{}, account: s.accountOf(ctx, s.run), untimed: true}
	e.dropStalePauses()
	turn, err := e.awaitLandingTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.Release()
	if err := s.finishCommit(ctx); err != nil || !s.run.Uncommitted() {
		return err
	}
	plan, err := s.Repo.PlanLateCommit(ctx, *s.run.Landing, s.signed(cmp.Or(d.Message, s.run.CommitMessage())))
	if err != nil {
		return refuse("nothing was committed: %v", err)
	}
	if !d.Force {
		if err := e.checkLateCommit(ctx, plan); err != nil {
			return err
		}
	}
	if err := s.record(state.CommitPlanned{Landing: plan, Message: d.Message, Force: d.Force}); err != nil {
		return err
	}
	if err := s.Repo.Apply(context.WithoutCancel(ctx), plan); errors.Is(err, git.ErrMoved) {
		return refuse("nothing was committed, since %v; try again", err)
	} else if err != nil {
		return err
	}
	if err := s.record(state.Committed{}); err != nil || plan.Note == "" {
		return err
	}
	return s.notice("%s", plan.Note)
}

func (e *Engine) checkLateCommit(ctx context.Context, plan git.Landing) error {
	run := *e.run
	run.Forced = false // that was said of another tree
	tree, err := landing.Unchecked(ctx, e.Repo, &run, plan)
	if err != nil || tree == "" {
		return err
	}
	checked, err := e.landingCheck(ctx, plan)("the tree that would be committed", tree, pass.Required(e.run))
	if err != nil {
		return err
	}
	const force = "`loopgate approve %s --land commit --force` commits it all the same"
	if red := state.Red(checked.Results); len(red) > 0 {
		result, _ := state.Named(checked.Results, red[0])
		return refuse("nothing was committed: on your last commit with this change alone, required checks are red: %s\n%s\n"+
			"If it needs uncommitted work of yours, commit that first; "+force, strings.Join(red, ", "), result.Why(1500), e.Store.Handle(e.run))
	}
	if flags := landing.NewFlags(e.run, checked); len(flags) > 0 {
		return refuse("nothing was committed: the checks pass on the commit, but %s; "+force, flags[0], e.Store.Handle(e.run))
	}
	return nil
}

// finishCommit completes a late commit that a kill cut short.
func (s *session) finishCommit(ctx context.Context) error {
	if s.run.Committing == nil {
		return nil
	}
	plan := s.run.Committing.Landing
	if begun, err := s.Repo.Begun(ctx, plan); err != nil || !begun {
		return err
	}
	if err := s.Repo.Apply(context.WithoutCancel(ctx), plan); errors.Is(err, git.ErrMoved) {
		return nil // what it had done is taken back
	} else if err != nil {
		return err
	}
	return s.record(state.Committed{})
}
