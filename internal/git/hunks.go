package git

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"loopgate/internal/text"
)

var hunkHeader = text.Pattern(`^@@ -(\d+)(?:,\d+)? \+(\d+)(,0)?`)

// Revert returns a commit that is to with some of one file's changed lines as they were in from. It asks reverts about
// each deleted line by its old number, and each added line by its new one, and counts the lines that it reverted.
func (r *Repo) Revert(ctx context.Context, from, to string, change Change, reverts func(old bool, line int) bool) (commit string, reverted int, err error) {
	oldPath := change.Path
	if change.OldPath != "" {
		oldPath = change.OldPath
	}
	before, err := r.linesOf(ctx, from, oldPath)
	if err != nil {
		return "", 0, err
	}
	after, err := r.linesOf(ctx, to, change.Path)
	if err != nil {
		return "", 0, err
	}
	patch, err := r.compare(from, to, literal(oldPath), literal(change.Path)).patch(ctx, 0)
	if err != nil {
		return "", 0, err
	}
	var content strings.Builder
	old, now, inHunk := 0, 0, false // the lines passed on each side
	for line := range strings.Lines(patch.Text) {
		switch header := hunkHeader().FindStringSubmatch(line); {
		case header != nil:
			old, _ = strconv.Atoi(header[1])
			start, _ := strconv.Atoi(header[2])
			if header[3] == "" {
				start--
			}
			content.WriteString(strings.Join(after[now:start], ""))
			old, now, inHunk = max(old-1, 0), start, true
		case !inHunk:
		case line[0] == '-':
			old++
			if reverts(true, old) {
				content.WriteString(before[old-1])
				reverted++
			}
		case line[0] == '+' && reverts(false, now+1):
			now++
			reverted++
		case line[0] == '+':
			content.WriteString(after[now])
			now++
		case line[0] == ' ':
			content.WriteString(after[now])
			old, now = old+1, now+1
		}
	}
	content.WriteString(strings.Join(after[now:], ""))
	commit, err = r.With(ctx, to, change.Path, content.String())
	return commit, reverted, err
}

// linesOf keeps each line's ending. A missing file has no lines.
func (r *Repo) linesOf(ctx context.Context, commit, name string) ([]string, error) {
	content, err := r.ReadRegular(ctx, commit, name, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return strings.SplitAfter(string(content), "\n"), err
}
