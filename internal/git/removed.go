package git

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
)

// RemovedLines returns the lines that the latest commits to these files, and uncommitted edits, took out of them.
func (r *Repo) RemovedLines(ctx context.Context, paths []string, commits int) ([]string, error) {
	if head, err := r.Resolve(ctx, "HEAD"); err != nil || head == "" || len(paths) == 0 {
		return nil, err
	}
	options := []string{"-p", "-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "HEAD", "--"}
	for _, path := range paths {
		options = append(options, literal(path))
	}
	patches := text.NewWindow(4 << 20)
	for _, command := range [][]string{{"diff-index"}, {"log", "--format=", "--no-show-signature", "-n", strconv.Itoa(commits)}} {
		if err := r.git().with("GIT_NO_LAZY_FETCH=1").stream(ctx, patches, slices.Concat(command, options)...); err != nil {
			return nil, err
		}
	}
	var removed []string
	for line := range strings.Lines(patches.String()) {
		if line[0] == '-' && !strings.HasPrefix(line, "--- ") {
			removed = append(removed, strings.TrimSpace(line[1:]))
		}
	}
	return removed, nil
}
