package runner

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
)

const mostLitter = 500

// artefact matches what test runners and compilers write. A read-only role may run tests its own way.
var artefact = text.Pattern(`(^|/)(__pycache__|\.\w+_cache|\.cache|\.tox|\.nyc_output|\.gradle|node_modules|target|coverage|htmlcov|test-results)/` +
	`|(^|/)(\.coverage[^/]*|cover(age)?\.\w+|junit\.xml)$|\.(pyc|log|out|test|prof|class|o|tmp|tsbuildinfo)$`)

// keep takes a snapshot that stays reachable until the run is cleaned away.
func (s *session) keep(ctx context.Context, w *worksite, name string) (git.Snapshot, error) {
	ref := fmt.Sprintf("%s/%s-%d", s.run.ID, name, time.Now().UnixMilli())
	snapshot, err := w.snapshot(ctx, s.run.Tip, ref)
	if err != nil || !w.inPlace || len(s.run.Litter) == 0 {
		return snapshot, err
	}
	// In place nothing is swept away after the checks, so their files are taken out here.
	changes, err := s.Repo.Changes(ctx, s.run.Tip, snapshot.Commit)
	var litter []string
	for _, change := range changes {
		if change.Status == 'A' && slices.Contains(s.run.Litter, change.Path) {
			litter = append(litter, change.Path)
		}
	}
	if err == nil && len(litter) > 0 {
		if snapshot.Commit, err = s.Repo.Overlay(ctx, snapshot.Commit, s.run.Tip, litter); err == nil {
			err = s.Repo.Keep(ctx, ref+"-swept", snapshot.Commit)
		}
	}
	return snapshot, err
}

// look takes a snapshot that is only compared.
func (s *session) look(ctx context.Context, w *worksite) (git.Snapshot, error) {
	return w.snapshot(ctx, s.run.Tip, "")
}

// readySite brings the workspace to the run's tip, and returns a snapshot of what is there.
func (e *Engine) readySite(ctx context.Context) (string, error) {
	if !e.site.inPlace {
		return e.run.Tip, e.site.restore(ctx, e.run.Tip)
	}
	snapshot, err := e.look(ctx, e.site)
	return snapshot.Commit, err
}

// written lists what differs in the workspace from a snapshot.
func (s *session) written(ctx context.Context, w *worksite, since string) ([]git.Change, error) {
	now, err := s.look(ctx, w)
	if err != nil {
		return nil, err
	}
	return s.Repo.Changes(ctx, since, now.Commit)
}

// meddling lists the changes that running the checks does not explain.
func meddling(changes []git.Change, litter []string) []string {
	var paths []string
	for _, change := range changes {
		besideLitter := slices.ContainsFunc(litter, func(known string) bool {
			return path.Dir(known) != "." && path.Dir(known) == path.Dir(change.Path) && path.Ext(known) == path.Ext(change.Path)
		})
		leftover := change.Status == 'A' && (besideLitter || artefact().MatchString(change.Path))
		if !leftover && !slices.Contains(litter, change.Path) {
			paths = append(paths, cmp.Or(change.OldPath, change.Path))
		}
	}
	return paths
}

// salvage keeps the work of a maker that did not finish, before anything resets the workspace.
func (s *session) salvage(ctx context.Context, w *worksite) error {
	round, call := s.run.Current(), s.lastCall()
	unfinished := round != nil && round.Made == nil && !round.Closed && call.Role == state.Maker && call.Round == round.Number
	if !unfinished || !s.run.Spec.Autonomy.Edits() || w.Fresh || s.run.Salvaged == call.Number {
		return nil
	}
	return s.keepUnfinished(ctx, w)
}

func (s *session) keepUnfinished(ctx context.Context, w *worksite) error {
	snapshot, err := s.keep(ctx, w, "unfinished")
	if err != nil {
		return err
	}
	changes, err := s.Repo.Changes(ctx, s.run.Tip, snapshot.Commit)
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		snapshot.Commit = s.run.Tip
	}
	return s.record(state.Kept{Snapshot: snapshot.Commit})
}
