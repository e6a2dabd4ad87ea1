package runner

import (
	"context"
	"slices"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
)

// This file keeps what a workspace holds and no snapshot does, and tells a maker's work from a person's and from damage.

// mostRechecks stops a run in place whose checkout something keeps writing to.
const mostRechecks = 5

const longestHandDiff = 8 << 10

func holdsWork(run *state.Run) bool {
	return run.Spec.Autonomy.Edits() && len(run.Rounds) > 0 && run.Status != state.Accepted && run.Status != state.Abandoned
}

// makerUnfinished reports that the round's maker was called, and that nothing has kept its work.
func (s *session) makerUnfinished() bool {
	round, call := s.run.Current(), s.lastCall()
	return round != nil && round.Made == nil && !round.Closed && call.Role == state.Maker && call.Round == round.Number && s.run.Salvaged != call.Number
}

// rest leaves the workspace at the run's tip, so that a later difference is known not to be an agent's.
func (e *Engine) rest(ctx context.Context) error {
	// After a fault or an interrupt, it may hold work that could not be saved.
	if e.site == nil || !holdsWork(e.run) || e.run.InPlace || e.unsaved || (e.run.Pause != nil && e.run.Pause.Cause == state.ByFault) {
		return nil
	}
	return e.site.Rest(ctx, e.run.Tip)
}

// keepUnfinished keeps what a maker had done when its call failed or was stopped.
func (s *session) keepUnfinished(ctx context.Context) error {
	if !s.makerUnfinished() {
		return nil
	}
	s.unsaved = true
	snapshot, changes, err := s.keepChanges(ctx, "unfinished")
	if err == nil && len(changes) == 0 {
		snapshot = s.run.Tip
	}
	if err == nil {
		err = s.record(state.Kept{Snapshot: snapshot})
	}
	s.unsaved = err != nil
	return err
}

// keepChanges keeps a snapshot of the workspace, if that differs from the tip.
func (s *session) keepChanges(ctx context.Context, name string) (snapshot string, changes []git.Change, err error) {
	if changes, err = s.changesSince(ctx, s.run.Tip); err != nil || len(changes) == 0 {
		return s.run.Tip, nil, err
	}
	kept, err := s.keep(ctx, name)
	if err == nil {
		changes, err = s.Repo.Changes(ctx, s.run.Tip, kept.Commit)
	}
	return kept.Commit, changes, err
}

func pathsOf(changes []git.Change) (paths []string) {
	for _, change := range changes {
		if paths = append(paths, change.Path); change.OldPath != "" {
			paths = append(paths, change.OldPath)
		}
	}
	return paths
}

// rescue keeps what was done in the workspace while no process drove the run: a killed maker's work, or a person's edits.
func (s *session) rescue(ctx context.Context) (err error) {
	if s.site != nil || !s.hasWorkspace() || !s.takesEdits() || (s.run.InPlace && !s.makerUnfinished()) {
		return nil
	}
	defer func() { s.unsaved = err != nil }()
	if err := s.openSite(ctx); err != nil || !s.site.Holds(s.run.Tip) {
		return err
	}
	now, changes, err := s.keepChanges(ctx, "edit")
	if err != nil || len(changes) == 0 {
		return err
	}
	keep, byHand := pathsOf(changes), s.site.ChangedWhileIdle(pathsOf(changes))
	if s.lastCall().Agent == ChatAgent { // it works while no process of ours does
		byHand = nil
	}
	if !s.makerUnfinished() { // the rest is what killed checks or a killed checker left
		keep = byHand
	}
	if lost := s.lostFiles(changes, byHand); len(lost) > 0 {
		if err := s.notice("%s vanished from the workspace while no agent was at work, as after a cache cleaner, so it was put back", text.Few(lost)); err != nil {
			return err
		}
		keep, byHand = without(keep, lost), without(byHand, lost)
	}
	if err := s.keepPaths(ctx, now, keep, byHand); err != nil || s.run.InPlace {
		return err
	}
	return s.site.Rest(ctx, s.run.Tip)
}

func without(paths, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, found := slices.BinarySearch(others, path)
		return found
	})
}

// lostFiles lists the deletions that are taken for damage. They are a person's only where a person may be expected to
// have been at work: in a shell, at a gate, or beside other edits.
func (s *session) lostFiles(changes []git.Change, byHand []string) []string {
	others := without(byHand, pathsOf(slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return c.Status != 'D' })))
	expected := s.visited || len(others) > 0 || s.run.Status == state.AtGate || s.run.Status == state.NoPass
	if s.run.InPlace || (expected && !s.site.Cleaned()) {
		return nil
	}
	return without(byHand, others)
}

// keepPaths takes these paths from a snapshot into the run's tip.
func (s *session) keepPaths(ctx context.Context, from string, paths, byHand []string) error {
	if len(paths) == 0 {
		return nil
	}
	snapshot, err := s.Repo.Overlay(ctx, s.run.Tip, from, paths)
	if err == nil {
		err = s.Repo.Keep(ctx, s.run.ID+"/kept-"+snapshot, snapshot)
	}
	if err == nil && len(byHand) > 0 { // first, so that a crash cannot make them the maker's
		err = s.recordEdit(ctx, from, byHand)
	}
	if err != nil {
		return err
	}
	return s.record(state.Kept{Snapshot: snapshot})
}

// recordEdit keeps a short diff too, since a path does not say which lines are whose where the maker changed it as well.
func (s *session) recordEdit(ctx context.Context, from string, paths []string) error {
	edited, err := s.Repo.Overlay(ctx, s.run.Tip, from, paths)
	if err != nil {
		return err
	}
	patch, err := s.Repo.Diff(ctx, s.run.Tip, edited, longestHandDiff)
	if err != nil {
		return err
	}
	event := state.Edited{Paths: capNames(paths)}
	if !s.makerUnfinished() || s.pool().Resting(s.run.Workspace) { // else a killed maker's lines may be among them
		event.Diff = s.secrets.Mask(text.Clean(patch.Text))
	}
	return s.record(event)
}

// takeInCheckout makes what has changed in the checkout a part of a run in place, and lists that.
func (s *session) takeInCheckout(ctx context.Context) (paths []string, err error) {
	if err := s.openSite(ctx); err != nil {
		return nil, err
	}
	now, changes, err := s.keepChanges(ctx, "edit")
	if paths = without(pathsOf(changes), s.run.Litter); err != nil {
		return nil, err
	}
	return paths, s.keepPaths(ctx, now, paths, paths)
}

// checkoutMoved holds a run in place to one snapshot: if the checkout has moved on since the maker, the round starts over.
func (e *Engine) checkoutMoved(ctx context.Context) (bool, error) {
	round := e.run.Current()
	if !e.run.InPlace || !holdsWork(e.run) || e.run.Approved || e.run.Landing != nil || e.answer != "" ||
		round.Made == nil || round.Closed || e.calling() && e.lastCall().Agent == ChatAgent {
		return false, nil
	}
	paths, err := e.takeInCheckout(ctx)
	if err != nil || len(paths) == 0 {
		return false, err
	}
	if e.rechecks++; e.rechecks > mostRechecks {
		return false, pause(state.BySetup, "something keeps changing "+text.Few(paths), "stop it, or add the file to .gitignore")
	}
	return true, nil
}

// editsAwaitChecks reports edits by hand to work that was handed in, and that no maker is about to go on from.
func editsAwaitChecks(run *state.Run) bool {
	round := run.Current()
	return round != nil && round.Edited && round.Made != nil && (!round.Closed || run.Approved) &&
		!slices.ContainsFunc(round.Decisions, func(d state.Decided) bool { return d.Action == state.Reject })
}

// beginRecheck starts a round with no maker on the run's tip.
func (s *session) beginRecheck(ctx context.Context) error {
	began, err := s.recheckRound(ctx)
	if err != nil {
		return err
	}
	return s.record(began)
}

func (s *session) recheckRound(ctx context.Context) (began state.RoundBegan, err error) {
	made, result := state.Made{Snapshot: s.run.Tip}, s.run.Result()
	if s.run.Spec.Autonomy.Edits() {
		if made, err = s.describeTip(ctx); err != nil {
			return began, err
		}
	}
	if result != nil {
		made.Message, made.Review = result.Made.Message, result.Made.Review
	}
	if s.run.InPlace && result != nil && s.run.Current().Edited {
		taken, err := s.Repo.Changes(ctx, result.Made.Snapshot, s.run.Tip)
		if err != nil {
			return began, err
		}
		made.Flags = append(made.Flags, state.Flag{Kind: "taken-in",
			Text: "what changed in " + text.Few(pathsOf(taken)) + " after the maker had finished is now part of this run: it lands with it, and undo removes it"})
	}
	return state.RoundBegan{Round: len(s.run.Rounds) + 1, Rechecks: &made}, nil
}

// describeTip also tells of what the workspace holds beside the tip.
func (s *session) describeTip(ctx context.Context) (state.Made, error) {
	if s.site == nil || !s.site.Holds(s.run.Tip) {
		return s.describe(ctx, git.Snapshot{Commit: s.run.Tip})
	}
	snapshot, err := s.site.Snapshot(ctx, s.run.Tip, "")
	if err != nil {
		return state.Made{}, err
	}
	snapshot.Commit = s.run.Tip
	return s.handIn(ctx, snapshot)
}
