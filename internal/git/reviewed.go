package git

import (
	"context"
	"strconv"

	"loopgate/internal/text"
)

// FetchObjects brings commits, or the commits of refs, from a remote or an address. It writes no ref.
func (r *Repo) FetchObjects(ctx context.Context, from string, wanted ...string) error {
	c := r.git()
	c.timeout = networkPatience
	return c.run(ctx, append([]string{"fetch", "-q", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=", "--", from}, wanted...)...)
}

var newSide = text.Pattern(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// InHunk reports whether the diff of a change shows a line of the new file, as changed or as context.
func (r *Repo) InHunk(ctx context.Context, from, to string, change Change, line int) (bool, error) {
	const largest = 4 << 20
	paths := []string{change.Path}
	if change.OldPath != "" {
		paths = append(paths, change.OldPath)
	}
	patch, err := r.compare(from, to, literals(paths)...).patch(ctx, largest)
	for _, hunk := range newSide().FindAllStringSubmatch(patch.Text, -1) {
		first, _ := strconv.Atoi(hunk[1])
		count, omitted := strconv.Atoi(hunk[2])
		if omitted != nil {
			count = 1
		}
		if first <= line && line < first+count {
			return true, err
		}
	}
	return false, err
}
