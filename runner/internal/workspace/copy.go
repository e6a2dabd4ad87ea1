package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/specs"
)

const (
	largestSecretFile = 64 << 10
	mostSecretFiles   = 64
)

// eachCopy visits what the config's copy patterns name in the checkout, going into folders.
func eachCopy(root string, patterns []string, visit func(name string, entry fs.DirEntry) error) error {
	checkout := os.DirFS(root)
	for _, pattern := range patterns {
		matches, err := doublestar.Glob(checkout, path.Clean(pattern))
		if err != nil {
			return fmt.Errorf("copy %s: %w", pattern, err)
		}
		for _, match := range matches {
			err := fs.WalkDir(checkout, match, func(name string, entry fs.DirEntry, err error) error {
				if err != nil {
					return err
				}
				if name == ".git" || name == ".loops/state" || name == ".claude/worktrees" || name == ".gemini/worktrees" {
					if entry.IsDir() {
						return fs.SkipDir
					}
					return nil
				}
				return visit(name, entry)
			})
			if err != nil {
				return fmt.Errorf("copy %s: %w", match, err)
			}
		}
	}
	return nil
}

// copyIn cannot be led out of the workspace by a link that an agent left there.
func (w *Workspace) copyIn() error {
	root, patterns := w.repo.Root, w.copyPatterns()
	if len(patterns) == 0 {
		return nil
	}
	target, err := os.OpenRoot(w.Dir)
	if err != nil {
		return err
	}
	defer target.Close()
	sum := sha256.New()
	defer func() { w.copies = fmt.Sprintf("%x", sum.Sum(nil)) }()
	return eachCopy(root, patterns, func(name string, entry fs.DirEntry) error {
		source := filepath.Join(root, name)
		info, err := entry.Info()
		if err != nil || entry.IsDir() || strings.Contains(path.Base(name), "editable") && path.Ext(name) == ".pyc" {
			return err // the bytecode of an editable install's finder names the checkout
		}
		if !agents.IsOwnFile(root, name) { // no setup reads those
			fmt.Fprintln(sum, name, info.Size(), info.ModTime().UnixNano())
		}
		link, _ := os.Readlink(source)
		size, moved := info.Size(), w.routes.CopiedText(name, w.comesAlong)
		if link != "" {
			link, moved = w.routes.CopiedLink(name, link), ""
		} else if moved != "" {
			size = int64(len(moved))
		}
		old, err := target.Lstat(name)
		if was, _ := target.Readlink(name); link != "" && was == link ||
			err == nil && link == "" && old.Mode() == info.Mode() && old.Size() == size && old.ModTime().Equal(info.ModTime()) {
			return nil
		}
		if err := errors.Join(target.MkdirAll(path.Dir(name), 0o755), target.RemoveAll(name)); err != nil {
			return err
		}
		if link != "" {
			return target.Symlink(link, name)
		}
		if !info.Mode().IsRegular() {
			return nil
		}
		if moved != "" {
			return copyFile(target, name, strings.NewReader(moved), info)
		}
		from, err := os.Open(source)
		if err != nil {
			return err
		}
		defer from.Close()
		return copyFile(target, name, from, info)
	})
}

// comesAlong reports a path that a copy pattern names, or that lies in a folder which one names.
func (w *Workspace) comesAlong(name string) bool {
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(path.Clean(pattern), name) }
	return name != "." && (slices.ContainsFunc(w.copyPatterns(), matches) || w.comesAlong(path.Dir(name)))
}

func copyFile(target *os.Root, name string, from io.Reader, info fs.FileInfo) error {
	to, err := target.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close(), target.Chtimes(name, info.ModTime(), info.ModTime()))
}

// Secrets learns what to mask from the environment, and from the config's env and copy files.
func (p Pool) Secrets(config specs.Config) *text.Masker {
	root := p.Repo.Root
	var contents []string
	for _, pattern := range config.Copy {
		var found []string
		errTooMany := errors.New("a folder of dependencies, not of secrets")
		err := eachCopy(root, []string{pattern}, func(name string, entry fs.DirEntry) error {
			if len(found) == mostSecretFiles {
				return errTooMany
			}
			if content, err := specs.ReadText(filepath.Join(root, name), largestSecretFile); err == nil && !entry.IsDir() {
				found = append(found, content)
			}
			return nil
		})
		if !errors.Is(err, errTooMany) {
			contents = append(contents, found...)
		}
	}
	return text.NewMasker(slices.Concat(os.Environ(), secretsOf(p.Store.Unseal(config.Env)), agents.SettingsEnv(root)), contents)
}
