package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

// ErrNothingToReview means that a read-only spec is about a diff, and the diff is empty.
var ErrNothingToReview = errors.New("nothing to review")

// TryInputs finds a "git diff" input that would stop a run of the spec.
func (p *Project) TryInputs(ctx context.Context, spec specs.Spec) error {
	head, err := p.Repo.Head(ctx)
	if err == nil {
		_, err = p.expandDiffs(ctx, &state.Started{Spec: spec, Head: head}, "")
	}
	if errors.Is(err, ErrNothingToReview) {
		return nil
	}
	return err
}

// expandBacklog gives both roles the backlog as it is now. They cannot list it themselves: the workspace has no runs.
func (p *Project) expandBacklog(started *state.Started) {
	if started.Spec.WantsBacklog() {
		started.Diffs = append(started.Diffs, state.InputDiff{Command: specs.BacklogInput, Text: p.Backlog(time.Now()).String()})
	}
}

// expandDiffs replaces the spec's "git diff" inputs with what they show now.
func (p *Project) expandDiffs(ctx context.Context, started *state.Started, base string) (notices []string, err error) {
	spec, named := &started.Spec, base
	spec.Inputs = slices.Clone(spec.Inputs)
	if i := slices.Index(spec.Inputs, specs.MainDiff); i >= 0 {
		if _, err := p.Repo.MergeBase(ctx, "main", "HEAD"); err != nil || base != "" {
			spec.Inputs[i] = strings.Replace(specs.MainDiff, "main", specs.BasePlaceholder, 1)
			notices = append(notices, fmt.Sprintf("in `%s`, %s takes the place of main", specs.MainDiff, cmp.Or(base, "the default branch")))
		}
	}
	usesBase := slices.ContainsFunc(spec.Inputs, func(input string) bool { return strings.Contains(input, specs.BasePlaceholder) })
	switch {
	case usesBase && started.Head.Commit == "":
		return nil, fmt.Errorf("%w: this repository has no commit yet", ErrNothingToReview)
	case usesBase && base == "":
		if base, err = p.Repo.DefaultBranch(ctx); err != nil {
			return nil, err
		}
	case !usesBase && base != "":
		return nil, fmt.Errorf("--base has no effect, since no input of %s holds %s", spec.Slug, specs.BasePlaceholder)
	}
	ranges := spec.DiffInputs(base)
	for i, input := range spec.Inputs {
		spec.Inputs[i] = strings.ReplaceAll(input, specs.BasePlaceholder, base)
	}
	empty := true
	for _, args := range ranges {
		command := strings.Join(append([]string{"git diff"}, args...), " ")
		patch, err := p.Repo.RangeDiff(ctx, args, largestDiff/len(ranges))
		if err != nil {
			return nil, fmt.Errorf("an input of %s cannot be read: %w", spec.Slug, err)
		}
		patch = shortenLocks(patch)
		empty = empty && patch.Text == "" && len(patch.Cut) == 0
		started.Diffs = append(started.Diffs, state.InputDiff{Command: command, Text: patch.Text, Cut: capNames(patch.Cut)})
		if len(patch.Cut) > 0 {
			notices = append(notices, fmt.Sprintf("`%s` is too large, so the agents get it cut, with a list of what is missing: %s", command, text.Few(patch.Cut)))
		}
	}
	if len(ranges) == 0 || spec.Autonomy.Edits() || (!usesBase && started.Reviewed == nil && len(ranges) < len(spec.Inputs)) {
		return notices, nil
	}
	if started.Subject, err = p.subjectOf(ctx, started, ranges[0], named); err != nil {
		return nil, err
	}
	dirty, err := p.Repo.Dirty(ctx)
	hint := ""
	if dirty && usesBase {
		hint = "; uncommitted changes are not part of it"
		notices = append(notices, fmt.Sprintf("the review is of `%s`%s", started.Diffs[0].Command, hint))
	}
	if empty && err == nil {
		err = fmt.Errorf("%w: `%s` is empty%s", ErrNothingToReview, started.Diffs[0].Command, hint)
	}
	return notices, err
}
