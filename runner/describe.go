package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/integrity"
	"loopgate/state"
)

const largestTestFile = 2 << 20

var conflictMarker = text.Pattern(`(?m)^(<{7,}|>{7,}) `)

// movedAside is what a merge adds to the name of a file that collides with a folder or a link. It is that conflict's marker.
var movedAside = text.Pattern(`^~[0-9a-f]{40,64}$`)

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
	made.Touches = s.secrets.Mask(touches(changes))
	previous := s.run.Base
	if result := s.run.Result(); result != nil {
		previous = result.Made.Snapshot
	}
	if made.Unchanged, err = s.Repo.Same(ctx, previous, snapshot.Commit); err != nil {
		return made, err
	}
	input := s.integrityInput(ctx, changes, snapshot.Commit)
	input.Hidden = slices.DeleteFunc(slices.Clone(snapshot.Hidden), func(path string) bool { return slices.Contains(s.run.Baseline.Skipped, path) })
	var touched integrity.Touched
	if made.Flags, err = integrity.Flags(input); err == nil {
		touched, err = s.touchedTests(ctx, changes, snapshot.Commit)
	}
	cutShort := errors.Is(err, errCutShort)
	if cutShort {
		made.Flags = append(made.Flags, state.Flag{Kind: "interrupted", Text: "the run was interrupted while this change was being compared with the tests, so flags may be missing"})
	} else if err != nil {
		return made, err
	}
	made.TouchesTests = (cutShort || len(touched.Files)+len(touched.Spliced) > 0) && len(s.run.Spec.Checks) > 0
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
	if round := s.run.LastSentBack(); round != nil {
		for _, path := range round.SentBack.Conflicts {
			now, _ := input.After(path) // a file that is gone has no markers
			if before, _ := input.Before(path); len(conflictMarker().FindAll(now, -1)) > len(conflictMarker().FindAll(before, -1)) {
				made.Unmerged = append(made.Unmerged, text.Line(path))
			}
			for _, change := range changes {
				if rest, is := strings.CutPrefix(change.Path, path); is && movedAside().MatchString(rest) {
					made.Unmerged = append(made.Unmerged, text.Line(change.Path))
				}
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
		Search: func(needles []string) ([]string, error) { return s.Repo.FilesHolding(ctx, snapshot, needles) },
		Red:    s.run.RedSoFar(), Canceled: canceled(ctx),
	}
	for _, entry := range s.run.Ledger.Required() {
		input.Proofs = append(input.Proofs, entry.Proof.Repro)
	}
	for _, change := range changes {
		input.Changes = append(input.Changes, integrity.Change{Path: change.Path, OldPath: change.OldPath, Status: change.Status})
	}
	return input
}

// comparingGrace is how long a comparison may take in all before an interrupt ends it.
const comparingGrace = 2 * time.Second

var errCutShort = errors.New("the comparison was interrupted")

type interruptKey struct{}

// outlasting returns a context that an interrupt does not end. Only a long comparison gives way to it.
func outlasting(ctx context.Context) context.Context {
	return context.WithValue(context.WithoutCancel(ctx), interruptKey{}, ctx)
}

func canceled(ctx context.Context) func() error {
	outer, outlasts := ctx.Value(interruptKey{}).(context.Context)
	if !outlasts {
		return ctx.Err
	}
	began := time.Now()
	return func() error {
		if outer.Err() != nil && time.Since(began) > comparingGrace {
			return errCutShort
		}
		return nil
	}
}
