package git

import (
	"context"
	"path/filepath"
	"strings"
)

// HooksDir is the folder in which git looks for this checkout's hooks. It need not exist.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	// Every call here sets core.hooksPath on its command line, so that value is passed over.
	fields, err := r.git().records(ctx, "config", "-z", "--show-scope", "--type=path", "--get-all", "core.hooksPath")
	dir := filepath.Join(r.CommonDir, "hooks")
	for i := 0; i+1 < len(fields); i += 2 {
		if fields[i] == "command" {
			continue
		}
		if dir = filepath.Clean(fields[i+1]); !filepath.IsAbs(dir) {
			dir = filepath.Join(r.Root, dir)
		}
	}
	return dir, err
}

// FastForward reports whether moving a ref from one object to another drops no commit. It is false when from is not
// here, since that is a commit which has not been fetched.
func (r *Repo) FastForward(ctx context.Context, from, to string) (bool, error) {
	old, err := r.Resolve(ctx, from)
	if err != nil || old == "" {
		return false, err
	}
	tip, err := r.Resolve(ctx, to)
	if err != nil || tip == "" {
		return false, err
	}
	return r.Contains(ctx, tip, old)
}

// IsNull reports whether id is git's name for no object.
func IsNull(id string) bool { return strings.Trim(id, "0") == "" }
