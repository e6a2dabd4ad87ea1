package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/specs"
	"loopgate/state"
)

// ErrNothingToReview means that a read-only spec is about a diff, and the diff is empty.
var ErrNothingToReview = errors.New("nothing to review")

// expandDiffs replaces the spec's "git diff" inputs with what they show now.
func (p *Project) expandDiffs(ctx context.Context, started *state.Started, base string) (notices []string, err error) {
	spec := &started.Spec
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
	spec.Inputs = slices.Clone(spec.Inputs)
	for i, input := range spec.Inputs {
		spec.Inputs[i] = strings.ReplaceAll(input, specs.BasePlaceholder, base)
	}
	empty := true
	for _, args := range ranges {
		command := strings.Join(append([]string{"git diff"}, args...), " ")
		patch, err := p.Repo.RangeDiff(ctx, args, largestDiff/len(ranges))
		if err != nil {
			return nil, fmt.Errorf("the input `%s`: %w", command, err)
		}
		empty = empty && patch.Text == "" && len(patch.Cut) == 0
		started.Diffs = append(started.Diffs, state.InputDiff{Command: command, Text: patch.Text, Cut: capNames(patch.Cut)})
		if len(patch.Cut) > 0 {
			notices = append(notices, fmt.Sprintf("`%s` is too large, so the agents get it cut, with a list of what is missing: %s", command, listed(patch.Cut)))
		}
	}
	if len(ranges) == 0 || spec.Autonomy.Edits() || (!usesBase && len(ranges) < len(spec.Inputs)) {
		return notices, nil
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
