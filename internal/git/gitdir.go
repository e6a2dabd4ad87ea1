package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// gitDir is all that a workspace's .git should hold.
type gitDir struct {
	folders map[string]bool
	files   map[string]string // their content
	index   string            // the file that its index is a copy of
}

// writeGitDir gives the workspace the .git that agents see: at head, with nothing staged.
func (w *Workspace) writeGitDir(ctx context.Context, head Head) error {
	index, err := w.agentIndex(ctx, head.Commit)
	if err != nil {
		return err
	}
	return w.writeGitDirWith(ctx, index, head, head)
}

// writeGitDirWith replaces the workspace's .git, whatever the agent did to it, unless it is byte for byte as it should
// be. Writing the few files is faster than `git init`, and takes nothing from a template folder.
func (w *Workspace) writeGitDirWith(ctx context.Context, index string, base, head Head) error {
	want, err := w.planGitDir(ctx, base, head)
	want.index = index
	dir := filepath.Join(w.Dir, ".git")
	if err != nil || want.isAt(dir) {
		return err
	}
	if err := removeAll(dir); err != nil {
		return err
	}
	for folder := range want.folders {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
			return err
		}
	}
	for name, content := range want.files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	if err := copyFile(want.index, filepath.Join(dir, "index")); err != nil {
		return err
	}
	return w.overlookWithheld(ctx)
}

func (w *Workspace) planGitDir(ctx context.Context, base, head Head) (want gitDir, err error) {
	if w.mirror == nil {
		if w.mirror, err = w.repo.readMirror(ctx); err != nil {
			return want, err
		}
	}
	want.folders = map[string]bool{"": true}
	for _, name := range []string{"objects/info/", "refs/tags/", "info/", "refs/heads/" + base.Branch, "refs/heads/" + head.Branch} {
		for folder := range folders(name) {
			want.folders[folder] = true
		}
	}
	excludes, _ := os.ReadFile(filepath.Join(w.repo.CommonDir, "info", "exclude"))
	want.files = map[string]string{
		"HEAD":                    head.Commit + "\n",
		"config":                  w.mirror.config,
		"packed-refs":             w.mirror.refs,
		"info/exclude":            string(excludes) + "\n/" + phaseLock + "\n",
		"objects/info/alternates": filepath.Join(w.repo.CommonDir, "objects") + "\n",
	}
	if base.Commit == "" {
		// The user may have made the first commit since the run began.
		want.files["packed-refs"] = ""
	} else if base.Branch != "" {
		want.files["refs/heads/"+base.Branch] = base.Commit + "\n"
	}
	switch {
	case head.Commit == "":
		want.files["HEAD"] = "ref: refs/heads/" + cmp.Or(head.Branch, "main") + "\n"
	case head.Branch != "":
		want.files["HEAD"] = "ref: refs/heads/" + head.Branch + "\n"
		want.files["refs/heads/"+head.Branch] = head.Commit + "\n"
	}
	for _, name := range []string{"shallow", "info/attributes"} {
		if content, err := os.ReadFile(filepath.Join(w.repo.CommonDir, name)); err == nil {
			want.files[name] = string(content)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return want, err
		}
	}
	return want, nil
}

func (w *Workspace) agentIndexes() string { return filepath.Join(w.state, "agent") }

// agentIndex returns an index of commit, made once. Starting from ours spares the agent's first `git status` from
// hashing every file.
func (w *Workspace) agentIndex(ctx context.Context, commit string) (string, error) {
	file := filepath.Join(w.agentIndexes(), w.repo.orEmpty(commit))
	if info, err := os.Stat(file); err == nil && info.Size() > 0 { // a power cut can leave it empty
		return file, nil
	}
	w.dropAgentIndex()
	draft := w.git()
	draft.index = file + ".draft"
	if err := errors.Join(os.MkdirAll(w.agentIndexes(), 0o755), copyFile(w.git().index, draft.index)); err != nil {
		return "", err
	}
	if w.repo.indexAt(ctx, draft, commit) == nil {
		if err := w.readTree(ctx, draft, indexOnly, commit); err != nil {
			return "", err
		}
	}
	return file, os.Rename(draft.index, file)
}

func (w *Workspace) dropAgentIndex() {
	if !w.inPlace {
		_ = os.RemoveAll(w.agentIndexes())
	}
}

// isAt follows no link, and opens nothing but a regular file of the right size.
func (g gitDir) isAt(dir string) bool {
	matched := 0
	err := filepath.WalkDir(dir, func(file string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err != nil || !g.has(strings.TrimPrefix(file[len(dir):], "/"), file, info) {
			return fs.ErrInvalid
		}
		matched++
		return nil
	})
	return err == nil && matched == len(g.folders)+len(g.files)+1
}

func (g gitDir) has(name, file string, info fs.FileInfo) bool {
	switch {
	case info.IsDir():
		return g.folders[name] && info.Mode()&0o700 == 0o700
	case !info.Mode().IsRegular() || info.Mode()&0o600 != 0o600:
		return false
	case name != "index":
		content, wanted := g.files[name]
		return wanted && info.Size() == int64(len(content)) && startsWith(file, strings.NewReader(content))
	}
	source, err := os.Open(g.index)
	if err != nil {
		return false
	}
	defer source.Close()
	original, err := source.Stat()
	return err == nil && info.Size() == original.Size() && info.ModTime().Equal(original.ModTime()) && startsWith(file, source)
}

func startsWith(file string, content io.Reader) bool {
	source, err := os.Open(file)
	if err != nil {
		return false
	}
	defer source.Close()
	_, err = io.Copy(&comparer{with: source}, content)
	return err == nil
}

// comparer fails a write that is not what comes next in a reader.
type comparer struct {
	with   io.Reader
	buffer []byte
}

func (c *comparer) Write(p []byte) (int, error) {
	c.buffer = append(c.buffer[:0], p...)
	if _, err := io.ReadFull(c.with, c.buffer); err != nil || !bytes.Equal(c.buffer, p) {
		return 0, fs.ErrInvalid
	}
	return len(p), nil
}
