package runner

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"loopgate/internal/git"
	"loopgate/runner/internal/workspace"
)

const mostLitter = 500

// keep takes a snapshot that stays reachable until the run is cleaned away.
func (s *session) keep(ctx context.Context, name string) (git.Snapshot, error) {
	ref := fmt.Sprintf("%s/%s-%d", s.run.ID, name, time.Now().UnixMilli())
	snapshot, err := s.site.Snapshot(ctx, s.run.Tip, ref)
	if err != nil || !s.run.InPlace || len(s.run.Litter) == 0 {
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

// restoreTip brings the workspace to the run's tip, and returns a snapshot of what is there.
func (s *session) restoreTip(ctx context.Context) (string, error) {
	if !s.run.InPlace {
		return s.run.Tip, s.site.Restore(ctx, s.run.Tip)
	}
	snapshot, err := s.site.Snapshot(ctx, s.run.Tip, "")
	return snapshot.Commit, err
}

// changesSince lists what differs in the workspace from a snapshot.
func (s *session) changesSince(ctx context.Context, since string) ([]git.Change, error) {
	now, err := s.site.Snapshot(ctx, s.run.Tip, "")
	if err != nil {
		return nil, err
	}
	return s.Repo.Changes(ctx, since, now.Commit)
}

// unexplained lists the changes that running the checks does not explain.
func unexplained(changes []git.Change, litter []string) []string {
	var paths []string
	for _, change := range changes {
		besideLitter := slices.ContainsFunc(litter, func(known string) bool {
			return path.Dir(known) != "." && path.Dir(known) == path.Dir(change.Path) && path.Ext(known) == path.Ext(change.Path)
		})
		leftover := change.Status == 'A' && (besideLitter || workspace.Artefact().MatchString(change.Path))
		if !leftover && !slices.Contains(litter, change.Path) {
			paths = append(paths, cmp.Or(change.OldPath, change.Path))
		}
	}
	return paths
}
