package landing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
)

// Pick makes a snapshot of one part of a run's change. It returns nil if that part is the whole.
func Pick(ctx context.Context, repo *git.Repo, run *state.Run, part state.Part) (*state.Approval, error) {
	changes, err := repo.Changes(ctx, run.Base, run.Tip)
	if err != nil {
		return nil, err
	}
	only, err := matching(changes, part.Only)
	if err != nil {
		return nil, err
	}
	except, err := matching(changes, part.Except)
	if err != nil {
		return nil, err
	}
	for _, hunk := range part.Hunks {
		if !slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == hunk.File }) {
			return nil, fmt.Errorf("the run did not change %s", hunk.File)
		}
	}
	var kept, leftOut []string
	work := run.Tip
	for _, change := range changes {
		dropped := except[change.Path] || len(part.Only) > 0 && !only[change.Path]
		hunks := slices.DeleteFunc(slices.Clone(part.Hunks), func(h state.Hunk) bool { return h.File != change.Path })
		if !dropped && len(hunks) > 0 {
			without, reverted, err := repo.Revert(ctx, run.Base, work, change, func(old bool, line int) bool {
				return slices.ContainsFunc(hunks, func(h state.Hunk) bool { return h.Holds(old, line) })
			})
			switch {
			case errors.Is(err, git.ErrNotRegular), err == nil && reverted == change.Added+change.Deleted && change.OldPath == "":
				dropped = true
			case err != nil:
				return nil, err
			case reverted == 0:
				return nil, fmt.Errorf("no changed line of %s is in the hunk to leave out", change.Path)
			default:
				work, leftOut = without, append(leftOut, "part of "+change.Path)
			}
		}
		if dropped {
			leftOut = append(leftOut, change.Path)
		} else {
			kept = append(kept, namesOf(change)...)
		}
	}
	switch {
	case len(leftOut) == 0:
		return nil, nil
	case len(kept) == 0:
		return nil, errors.New("that leaves nothing to land; `loopgate abandon` ends a run without landing it")
	}
	return pin(ctx, repo, run, work, kept, leftOut)
}

func pin(ctx context.Context, repo *git.Repo, run *state.Run, work string, kept, leftOut []string) (*state.Approval, error) {
	snapshot, err := repo.Overlay(ctx, run.Base, work, kept)
	if err != nil {
		return nil, err
	}
	changes, err := repo.Changes(ctx, run.Base, snapshot)
	if err != nil {
		return nil, err
	}
	size := state.Made{Files: len(changes)}
	for _, change := range changes {
		if slices.Contains(leftOut, change.Path) { // a file has become a folder, or a folder a file
			return nil, fmt.Errorf("the rest cannot land without the change to %s; take both, or neither", change.Path)
		}
		size.Added, size.Deleted = size.Added+change.Added, size.Deleted+change.Deleted
	}
	return &state.Approval{Snapshot: snapshot, Size: size.Size(), LeftOut: leftOut}, repo.Keep(ctx, run.ID+"/part", snapshot)
}

// namesOf gives both names of a rename, which lands whole or not at all.
func namesOf(change git.Change) []string {
	if change.OldPath != "" {
		return []string{change.Path, change.OldPath}
	}
	return []string{change.Path}
}

// matching finds the changes that the paths name. A path is a glob only if it names nothing as it stands, as
// pages/[id].js does.
func matching(changes []git.Change, paths []string) (map[string]bool, error) {
	found := map[string]bool{}
	find := func(matches func(name string) bool) (some bool) {
		for _, change := range changes {
			if slices.ContainsFunc(namesOf(change), matches) {
				found[change.Path], some = true, true
			}
		}
		return some
	}
	for _, path := range paths {
		named := func(name string) bool { return path == "." || name == path || strings.HasPrefix(name, path+"/") }
		if !find(named) && !find(func(name string) bool { return doublestar.MatchUnvalidated(path, name) }) {
			var changed []string
			for _, change := range changes {
				changed = append(changed, change.Path)
			}
			return nil, fmt.Errorf("the run changed nothing at %s; it changed %s", path, text.Few(changed))
		}
	}
	return found, nil
}
