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

// RemovedPaths maps the files that the latest commits, or uncommitted edits, took away to the names that they were given
// instead. A file that was deleted, or moved and changed at once, has "". After an error the map holds those found so far.
func (r *Repo) RemovedPaths(ctx context.Context, commits int) (map[string]string, error) {
	removed := map[string]string{}
	if head, err := r.Resolve(ctx, "HEAD"); err != nil || head == "" {
		return removed, err
	}
	// Only exact renames are looked for, since they need no file's content.
	options := []string{"-z", "--name-status", "-M100%", "--diff-filter=DR", "HEAD", "--"}
	for _, command := range [][]string{{"diff-index"}, {"log", "--format=", "--no-show-signature", "-n", strconv.Itoa(commits)}} {
		var out strings.Builder
		err := r.git().with("GIT_NO_LAZY_FETCH=1").stream(ctx, &out, slices.Concat(command, options)...)
		for fields := strings.Split(out.String(), "\x00"); len(fields) > 2; fields = fields[2:] {
			from, to := fields[1], ""
			if strings.HasPrefix(fields[0], "R") {
				to, fields = fields[2], fields[1:]
			}
			if _, later := removed[from]; !later {
				removed[from] = to
			}
		}
		if err != nil {
			return removed, err
		}
	}
	return removed, nil
}

// Mentions reports whether a tracked text file among the pathspecs has this word, in any case.
func (r *Repo) Mentions(ctx context.Context, word string, pathspecs ...string) (bool, error) {
	files, err := r.git().optional(ctx, append([]string{"grep", "-lIFwi", "-e", word, "--"}, pathspecs...)...)
	return files != "", err
}

// Ignores reports whether git would ignore a path, which need not exist.
func (r *Repo) Ignores(ctx context.Context, name string) (bool, error) {
	ignored, err := r.git().ignores(ctx, []string{name})
	return ignored[name], err
}
