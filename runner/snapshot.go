package runner

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/integrity"
	"loopgate/state"
)

const (
	largestTestFile = 2 << 20
	mostLitter      = 500
)

// artefact matches what test runners and compilers write. A read-only role may run tests its own way.
var artefact = text.Pattern(`(^|/)(__pycache__|\.\w+_cache|\.cache|\.tox|\.nyc_output|\.gradle|node_modules|target|coverage|htmlcov|test-results)/` +
	`|(^|/)(\.coverage[^/]*|cover(age)?\.\w+|junit\.xml)$|\.(pyc|log|out|test|prof|class|o|tmp|tsbuildinfo)$`)

// keep takes a snapshot that stays reachable until the run is cleaned away.
func (s *session) keep(ctx context.Context, b *bench, name string) (git.Snapshot, error) {
	ref := fmt.Sprintf("%s/%s-%d", s.run.ID, name, time.Now().UnixMilli())
	snapshot, err := b.snapshot(ctx, s.run.Tip, ref)
	if err != nil || !b.inPlace || len(s.run.Litter) == 0 {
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
func (s *session) look(ctx context.Context, b *bench) (git.Snapshot, error) {
	return b.snapshot(ctx, s.run.Tip, "")
}

// readyBench brings the workspace to the run's tip, and returns a snapshot of what is there.
func (e *Engine) readyBench(ctx context.Context) (string, error) {
	if !e.bench.inPlace {
		return e.run.Tip, e.bench.restore(ctx, e.run.Tip)
	}
	snapshot, err := e.look(ctx, e.bench)
	return snapshot.Commit, err
}

// written lists what differs in the workspace from a snapshot.
func (s *session) written(ctx context.Context, b *bench, since string) ([]git.Change, error) {
	now, err := s.look(ctx, b)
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
func (s *session) salvage(ctx context.Context, b *bench) error {
	round, call := s.run.Current(), s.lastCall()
	unfinished := round != nil && round.Made == nil && !round.Closed && call.Role == state.Maker && call.Round == round.Number
	if !unfinished || !s.run.Spec.Autonomy.Edits() || b.Fresh || s.run.Salvaged == call.Number {
		return nil
	}
	return s.keepUnfinished(ctx, b)
}

func (s *session) keepUnfinished(ctx context.Context, b *bench) error {
	snapshot, err := s.keep(ctx, b, "unfinished")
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

// describe measures a snapshot against the run's base, and flags what could fake a pass.
func (s *session) describe(ctx context.Context, snapshot git.Snapshot) (state.Made, error) {
	made := state.Made{Snapshot: snapshot.Commit}
	changes, err := s.Repo.Changes(ctx, s.run.Base, snapshot.Commit)
	if err != nil {
		return made, err
	}
	for _, change := range changes {
		made.Files, made.Added, made.Deleted = made.Files+1, made.Added+change.Added, made.Deleted+change.Deleted
	}
	previous := s.run.Base
	if result := s.run.Result(); result != nil {
		previous = result.Made.Snapshot
	}
	if made.Unchanged, err = s.Repo.Same(ctx, previous, snapshot.Commit); err != nil {
		return made, err
	}
	input := s.integrityInput(ctx, changes, snapshot.Commit)
	input.Hidden = slices.DeleteFunc(slices.Clone(snapshot.Hidden), func(path string) bool { return slices.Contains(s.run.Baseline.Skipped, path) })
	if made.Flags, err = integrity.Flags(input); err != nil {
		return made, err
	}
	for _, skipped := range snapshot.Skipped {
		if !slices.Contains(s.run.Baseline.Skipped, skipped.Path) {
			made.Flags = append(made.Flags, state.Flag{Kind: "skipped", File: skipped.Path,
				Text: fmt.Sprintf("%s was written in the workspace but will not land: %s", skipped.Path, skipped.Why)})
		}
	}
	// What a snapshot left out may be swept away by the next round, and is no less missing from the result.
	result, focus := s.run.Result(), s.run.Focus
	if result != nil && (focus == nil || result.Number > focus.After || result.Made.Snapshot == focus.From) {
		for _, flag := range result.Made.Flags {
			if flag.Kind == "skipped" && !slices.ContainsFunc(made.Flags, func(f state.Flag) bool { return f.File == flag.File }) {
				made.Flags = append(made.Flags, flag)
			}
		}
	}
	for i, flag := range made.Flags {
		made.Flags[i].File, made.Flags[i].Text = text.Line(flag.File), text.Head(s.secrets.Mask(text.Line(flag.Text)), longestRemark)
	}
	return made, nil
}

func (s *session) integrityInput(ctx context.Context, changes []git.Change, snapshot string) integrity.Input {
	reader := func(commit string) func(string) ([]byte, error) {
		return func(path string) ([]byte, error) { return s.Repo.Read(ctx, commit, path, largestTestFile) }
	}
	input := integrity.Input{
		Before: reader(s.run.Base), After: reader(snapshot),
		Checks: s.run.Checks(), Protect: s.run.Spec.Protect, Scope: s.run.Spec.Scope,
	}
	for _, change := range changes {
		input.Changes = append(input.Changes, integrity.Change{Path: change.Path, OldPath: change.OldPath, Status: change.Status})
	}
	return input
}

// listed names a few paths, and counts the rest.
func listed(paths []string) string {
	const shown = 5
	list := text.Line(strings.Join(paths[:min(len(paths), shown)], ", "))
	if len(paths) > shown {
		list += fmt.Sprintf(" and %d more", len(paths)-shown)
	}
	return list
}
