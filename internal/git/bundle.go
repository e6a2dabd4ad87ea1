package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const largestBundle = 200 << 20

// Packed is a change that came in a bundle: two commits that hold only the files that it touches.
type Packed struct{ Before, After string }

// PackChange writes the change between two commits as a bundle that any repository can read. It holds no other file and
// no history. The message of its second commit is the commit object of to, for Replant.
func (r *Repo) PackChange(ctx context.Context, from, to, file string) error {
	edits, err := r.edits(ctx, from, to)
	if err != nil {
		return err
	}
	undoing, err := r.edits(ctx, to, from)
	if err != nil {
		return err
	}
	object, err := r.git().text(ctx, "cat-file", "commit", to)
	if err != nil {
		return err
	}
	commit := ""
	for _, side := range [][]edit{undoing, edits} {
		tree, err := r.amend(ctx, "", targetsOf(side))
		if err == nil {
			commit, err = r.store(ctx, object, tree, commit)
		}
		if err != nil {
			return err
		}
	}
	if file, err = filepath.Abs(file); err != nil {
		return err
	}
	name := "packed/" + commit
	return errors.Join(r.Keep(ctx, name, commit), r.git().run(ctx, "bundle", "create", "-q", file, ownRefs+name), r.Forget(ctx, name))
}

// UnpackChange stores the objects of a bundle, which anybody may have written. It moves no ref and touches no file.
func (r *Repo) UnpackChange(ctx context.Context, file string) (p Packed, err error) {
	if file, err = filepath.Abs(file); err != nil {
		return p, err
	}
	if info, err := os.Lstat(file); err != nil {
		return p, err
	} else if !info.Mode().IsRegular() || info.Size() > largestBundle {
		return p, fmt.Errorf("%s is not a plain file of at most %d MiB", filepath.Base(file), largestBundle>>20)
	}
	heads, err := r.git().lines(ctx, "bundle", "unbundle", file)
	if err != nil {
		return p, err
	}
	if len(heads) == 1 {
		p.After, _, _ = strings.Cut(heads[0], " ")
	}
	if r.isID(p.After) {
		p.Before, err = r.Resolve(ctx, p.After+"^")
	}
	if err == nil && p.Before == "" {
		err = fmt.Errorf("%s is not a bundle that loopgate wrote", filepath.Base(file))
	}
	return p, err
}

// Replant makes a packed change on top of a commit. It fails unless that gives the very files of the commit called
// original, which need not be in this repository.
func (r *Repo) Replant(ctx context.Context, p Packed, onto, original string) (commit string, err error) {
	edits, err := r.edits(ctx, p.Before, p.After)
	if err != nil {
		return "", err
	}
	tree, err := r.amend(ctx, onto, targetsOf(edits))
	if err != nil {
		return "", err
	}
	after := capped{limit: 64 << 10}
	if err := r.git().stream(ctx, &after, "cat-file", "commit", p.After); err != nil {
		return "", err
	}
	_, object, _ := strings.Cut(string(after.data), "\n\n")
	id, err := r.git().input(object).text(ctx, "hash-object", "-t", "commit", "--literally", "--stdin")
	if err != nil {
		return "", err
	} else if id != original || !strings.HasPrefix(object, "tree "+tree+"\n") {
		return "", errors.New("the bundle does not give the files that were checked")
	}
	return r.store(ctx, "loopgate replant", tree, onto)
}
