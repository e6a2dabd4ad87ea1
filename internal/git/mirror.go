package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// mirror is what a workspace's .git copies from the user's repository. It has no remote, hook or stash.
type mirror struct{ config, refs string }

// mirroredSettings decide how files read, and who commits.
const mirroredSettings = `^(core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile)|user\.(name|email)|filter\.lfs\.[a-z]+)$`

func (r *Repo) readMirror(ctx context.Context) (*mirror, error) {
	refs, err := r.git().text(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, err
	}
	if refs != "" {
		refs += "\n"
	}
	settings, err := r.git().optional(ctx, "config", "-z", "--get-regexp", mirroredSettings)
	if err != nil {
		return nil, err
	}
	var config strings.Builder
	if r.format == "sha256" {
		config.WriteString("[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n")
	} else {
		config.WriteString("[core]\n\trepositoryformatversion = 0\n")
	}
	config.WriteString("[core]\n\tbare = false\n[gc]\n\tauto = 0\n[commit]\n\tgpgsign = false\n" +
		"[user]\n\tname = loopgate\n\temail = loopgate@localhost\n")
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, setting := range split(settings, "\x00") {
		name, value, valued := strings.Cut(setting, "\n")
		if !valued {
			value = "true"
		}
		dot := strings.LastIndexByte(name, '.')
		fmt.Fprintf(&config, "[%s]\n\t%s = \"%s\"\n", name[:dot], name[dot+1:], escape.Replace(value))
	}
	return &mirror{config.String(), refs}, nil
}

// writeGitDir replaces the workspace's .git, whatever the agent did to it. Writing the few files is faster than
// `git init`, and takes nothing from a template folder.
func (w *Workspace) writeGitDir(ctx context.Context, head Head) (err error) {
	if w.mirror == nil {
		if w.mirror, err = w.repo.readMirror(ctx); err != nil {
			return err
		}
	}
	gitDir := filepath.Join(w.Dir, ".git")
	if err := removeAll(gitDir); err != nil {
		return err
	}
	for _, folder := range []string{"objects/info", "refs/heads", "refs/tags", "info", filepath.Dir("refs/heads/" + head.Branch)} {
		if err := os.MkdirAll(filepath.Join(gitDir, folder), 0o755); err != nil {
			return err
		}
	}
	excludes, _ := os.ReadFile(filepath.Join(w.repo.CommonDir, "info", "exclude"))
	files := map[string]string{
		"HEAD":                    head.Commit + "\n",
		"config":                  w.mirror.config,
		"packed-refs":             w.mirror.refs,
		"info/exclude":            string(excludes) + "\n/" + phaseLock + "\n",
		"objects/info/alternates": filepath.Join(w.repo.CommonDir, "objects") + "\n",
	}
	switch {
	case head.Commit == "":
		// The user may have made the first commit since the run began.
		files["packed-refs"] = ""
		files["HEAD"] = "ref: refs/heads/" + cmp.Or(head.Branch, "main") + "\n"
	case head.Branch != "":
		files["HEAD"] = "ref: refs/heads/" + head.Branch + "\n"
		files["refs/heads/"+head.Branch] = head.Commit + "\n"
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(gitDir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	for _, name := range []string{"shallow", "info/attributes"} {
		if err := copyFile(filepath.Join(w.repo.CommonDir, name), filepath.Join(gitDir, name)); err != nil {
			return err
		}
	}
	// Starting from our index spares the agent's first `git status` from hashing every file.
	theirs := w.git()
	theirs.index = filepath.Join(gitDir, "index")
	if err := copyFile(w.git().index, theirs.index); err != nil {
		return err
	}
	return w.readTree(ctx, theirs, indexOnly, head.Commit)
}
