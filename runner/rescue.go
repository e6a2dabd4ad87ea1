package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
)

// mostRechecks stops a run in place whose checkout something keeps writing to.
const mostRechecks = 5

// rest leaves the workspace at the run's tip and notes that, so that a later difference is known to be a person's.
func (e *Engine) rest(ctx context.Context) error {
	faulted := e.run.Pause != nil && e.run.Pause.Cause == state.ByFault
	over := e.run.Status == state.Accepted || e.run.Status == state.Abandoned
	if faulted || over || e.run.InPlace || !e.run.Spec.Autonomy.Edits() || len(e.run.Rounds) == 0 {
		return nil
	}
	if err := e.salvage(ctx, e.site); err != nil {
		return err
	}
	if err := e.site.restore(ctx, e.run.Tip); err != nil {
		return err
	}
	return atomicfile.Write(e.site.path("resting"), []byte(e.run.ID+" "+e.run.Tip), 0o600)
}

// edits lists what a person changed in the workspace while the run stood still.
func (s *session) edits(ctx context.Context, w *worksite) (paths []string, err error) {
	if w.Fresh { // the cache was cleared
		return nil, w.restore(ctx, s.run.Tip)
	}
	changes, err := s.written(ctx, w, s.run.Tip)
	for _, change := range changes {
		if !w.inPlace || !slices.Contains(s.run.Litter, change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}

// rescue keeps whatever the workspace holds that no snapshot does: a crashed maker's work, or a person's edits.
func (s *session) rescue(ctx context.Context) error {
	_, err := s.rescueAndLook(ctx)
	return err
}

// rescueAndLook also returns the workspace, if that took a look at it.
func (s *session) rescueAndLook(ctx context.Context) (looked *git.Workspace, err error) {
	if !s.run.Spec.Autonomy.Edits() || len(s.run.Rounds) == 0 || (s.run.Status.Finished() && !s.resting()) {
		return nil, nil
	}
	w, err := s.bareSite(ctx, s.run.Started, s.lock, nil)
	if err != nil {
		return nil, err
	}
	defer w.close()
	if w.Fresh { // it is about to be filled
		if err := w.planRoutes(ctx, s.run.Started); err != nil {
			return nil, err
		}
	}
	if err := s.rescueFrom(ctx, w); err != nil || !w.looked {
		return nil, err
	}
	return w.Workspace, nil
}

func (s *session) resting() bool {
	note, _ := os.ReadFile(filepath.Join(s.Cache, s.run.Spec.Slug, ".loopgate-resting"))
	return string(note) == s.run.ID+" "+s.run.Tip && !s.run.Approved
}

func (s *session) rescueFrom(ctx context.Context, w *worksite) error {
	if s.run.Status != state.AtGate && !s.resting() {
		return s.salvage(ctx, w)
	}
	paths, err := s.edits(ctx, w)
	if err != nil || len(paths) == 0 {
		return err
	}
	// A round that has its snapshot may have been checked in part, so the edits need a round of their own.
	if round := s.run.Current(); s.run.Status == state.Running && round.Made != nil && !round.Closed {
		return s.beginRecheck(ctx, w, paths)
	}
	snapshot, err := s.keep(ctx, w, "edit")
	if err != nil {
		return err
	}
	return s.record(state.Kept{Snapshot: snapshot.Commit})
}

// beginRecheck starts a round with no maker, on the tip and a person's edits to these paths.
func (s *session) beginRecheck(ctx context.Context, w *worksite, paths []string) (err error) {
	made, snapshot := state.Made{Snapshot: s.run.Tip}, git.Snapshot{Commit: s.run.Tip}
	if len(paths) > 0 {
		snapshot, err = s.keep(ctx, w, "edit")
	}
	if err == nil && s.run.Spec.Autonomy.Edits() {
		made, err = s.describe(ctx, snapshot)
	}
	if err != nil {
		return err
	}
	if len(paths) > 0 && s.run.InPlace {
		made.Flags = append(made.Flags, state.Flag{Kind: "taken-in",
			Text: "what changed in " + text.Few(paths) + " after the maker had finished is now part of this run: it lands with it, and undo removes it"})
	}
	if result := s.run.Result(); result != nil {
		made.Message = result.Made.Message
	}
	return s.record(state.RoundBegan{Round: len(s.run.Rounds) + 1, Rechecks: &made})
}

// drifted holds a run in place to one snapshot: if the checkout has moved on since the maker, the round starts over.
func (e *Engine) drifted(ctx context.Context) (bool, error) {
	round := e.run.Current()
	if !e.run.InPlace || !e.run.Spec.Autonomy.Edits() || e.run.Approved || e.run.Landing != nil || e.answer != "" ||
		round == nil || round.Made == nil || round.Closed || e.calling() && e.lastCall().Agent == ChatAgent {
		return false, nil
	}
	paths, err := e.edits(ctx, e.site)
	if err != nil || len(paths) == 0 {
		return false, err
	}
	if e.rechecks++; e.rechecks > mostRechecks {
		return false, pause(state.BySetup, "something keeps changing "+text.Few(paths), "stop it, or add the file to .gitignore")
	}
	return true, e.beginRecheck(ctx, e.site, paths)
}

// setAside moves a workspace that git cannot read to where no run or clean-up touches it, and says so.
func (s *session) setAside(cause error) (string, error) {
	if s.run.InPlace {
		return "its last edits are in your checkout only", nil
	}
	aside := filepath.Join(filepath.Dir(filepath.Dir(s.Cache)), "unsaved", filepath.Base(s.Cache), s.run.ID)
	if err := errors.Join(os.MkdirAll(filepath.Dir(aside), 0o700), os.Rename(s.run.Workspace, aside)); err != nil {
		return "", fmt.Errorf("keep the work of %s: %w", s.run.ID, errors.Join(cause, err))
	}
	return fmt.Sprintf("its last edits could not be stored (%s), and are in %s", s.secrets.Mask(cause.Error()), aside), nil
}
