package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// Rewrite is a change that can be made to any version of one file, so it never needs the user's edits as its base.
type Rewrite struct {
	Path string
	// Edit takes and gives nil for no file. It changes nothing in a version that it has changed already.
	Edit func(content []byte) ([]byte, error)
}

// WhyNotCommit says what keeps a rewrite from being a commit of its own, or returns "".
func (r *Repo) WhyNotCommit(ctx context.Context, w Rewrite) (string, error) {
	head, err := r.Head(ctx)
	if err != nil {
		return "", err
	}
	for folder := range folders(w.Path) {
		if exists(filepath.Join(r.Root, folder, ".git")) {
			return "it lies in another repository", nil
		}
	}
	if head.Branch != "" && head.Branch == r.Protected() {
		return head.Branch + " changes only through transactions", nil
	}
	filter, err := r.git().records(ctx, "check-attr", "-z", "filter", "--", w.Path)
	if err != nil {
		return "", err
	} else if len(filter) == 3 && filter[2] != "unspecified" && filter[2] != "unset" {
		return "git stores it through a filter", nil
	}
	committed, err := r.ReadRegular(ctx, head.Commit, w.Path, 0)
	switch {
	case errors.Is(err, ErrNotRegular):
		return "HEAD has it as a link", nil
	case errors.Is(err, fs.ErrNotExist):
		return r.whyNotAdd(ctx, w.Path)
	case err != nil:
		return "", err
	}
	if _, err := w.Edit(append([]byte{}, committed...)); err != nil {
		return "the committed version cannot take it", nil
	}
	return "", nil
}

func (r *Repo) whyNotAdd(ctx context.Context, name string) (string, error) {
	switch ignored, err := r.git().ignores(ctx, []string{name}); {
	case err != nil:
		return "", err
	case ignored[name]:
		return "git ignores it", nil
	case exists(filepath.Join(r.Root, name)):
		return "you have not committed it yet", nil
	}
	return "", nil
}

// CommitRewrite makes a rewrite in HEAD, as a commit of nothing else, and in the index, where all that is staged stays
// so. The file on disk is the caller's. It may be called again after a kill, and then returns the same commit: the
// newest whose message has the last line of this one. That is "" if HEAD never needed the change.
func (r *Repo) CommitRewrite(ctx context.Context, w Rewrite, message string) (commit, note string, err error) {
	release, err := r.lockLandings(ctx)
	if err != nil {
		return "", "", err
	}
	defer release()
	ctx = context.WithoutCancel(ctx)
	head, err := r.Head(ctx)
	if err != nil {
		return "", "", err
	}
	tree, existed, err := r.rewritten(ctx, head.Commit, w)
	if err != nil {
		return "", "", err
	}
	if tree == "" {
		if head.Commit != "" {
			message = strings.TrimSpace(message)
			trailer := message[strings.LastIndexByte(message, '\n')+1:]
			commit, err = r.git().text(ctx, "rev-list", "-1", "--fixed-strings", "--grep="+trailer, head.Commit, "--", literal(w.Path))
		}
		return commit, "", err
	}
	if commit, note, err = r.Commit(ctx, message, tree, head.Commit); err != nil {
		return "", "", err
	}
	var index Shift
	if index.From, err = r.stagedTree(ctx); err != nil {
		return "", "", err
	}
	var staged bool
	if index.To, staged, err = r.rewritten(ctx, index.From, w); err != nil {
		return "", "", fmt.Errorf("the staged %s: %w", w.Path, err)
	}
	if index.To != "" && (staged || !existed) { // a staged deletion stays one
		if err := r.shiftIndex(ctx, index, nil); err != nil {
			return "", "", err
		}
	}
	return commit, note, r.git().run(ctx, "update-ref", "-m", "loopgate: commit", "HEAD", commit, head.Commit)
}

// rewritten returns base's tree after a rewrite, or "" if that changes nothing.
func (r *Repo) rewritten(ctx context.Context, base string, w Rewrite) (tree string, existed bool, err error) {
	var before []byte
	file, err := r.find(ctx, base, w.Path)
	if existed = err == nil; existed {
		before, err = r.blob(ctx, file.id, 0)
		before = append([]byte{}, before...)
	} else if errors.Is(err, fs.ErrNotExist) {
		file, err = entry{path: w.Path, mode: modeFile}, nil
	}
	if err != nil {
		return "", existed, err
	}
	after, err := w.Edit(before)
	switch {
	case err != nil || (bytes.Equal(before, after) && existed == (after != nil)):
		return "", existed, err
	case after == nil:
		file = entry{path: w.Path}
	default:
		if file.id, err = r.git().input(string(after)).text(ctx, "hash-object", "-w", "--no-filters", "--stdin"); err != nil {
			return "", existed, err
		}
	}
	tree, err = r.amend(ctx, base, []entry{file})
	return tree, existed, err
}
