package git

import (
	"context"
	"strings"
)

// FilesHolding lists the text files of a commit that hold any of these one-line strings, in upper or lower case.
func (r *Repo) FilesHolding(ctx context.Context, commit string, needles []string) ([]string, error) {
	commit = r.orEmpty(commit)
	out, err := r.git().input(strings.Join(needles, "\n")).optional(ctx,
		"grep", "-lzIiF", "--full-name", "--no-color", "--no-recurse-submodules", "-f", "-", commit, "--")
	var files []string
	for record := range strings.SplitSeq(out, "\x00") {
		if file, ok := strings.CutPrefix(record, commit+":"); ok {
			files = append(files, file)
		}
	}
	return files, err
}
