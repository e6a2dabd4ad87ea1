package runner

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
	"loopgate/internal/text"
)

// An ignored file never lands, so checks that pass thanks to one that an agent wrote would be a false pass.

// learnIgnored notes the ignored paths that setup, copy and the checks have put in the workspace.
func (w *worksite) learnIgnored(snapshot git.Snapshot) error {
	content := strings.Join(snapshot.Ignored, "\x00")
	if known, _ := os.ReadFile(w.path("ignored")); w.inPlace || string(known) == content {
		return nil
	}
	return atomicfile.Write(w.path("ignored"), []byte(content), 0o600)
}

// sweepIgnored moves every other ignored path out of the workspace, and lists those that could be somebody's work.
func (w *worksite) sweepIgnored(snapshot git.Snapshot) (swept []string, err error) {
	if w.inPlace {
		return nil, nil
	}
	content, _ := os.ReadFile(w.path("ignored")) // no list, nothing known
	known := map[string]bool{}
	for name := range strings.SplitSeq(string(content), "\x00") {
		known[name] = true
	}
	for _, name := range slices.DeleteFunc(slices.Clone(snapshot.Ignored), func(name string) bool { return known[name] }) {
		err = errors.Join(err, w.moveAside(name))
		if !artefact().MatchString(name) {
			swept = append(swept, name)
		}
	}
	return swept, err
}

// rebuilt matches what running the tests writes inside a folder that setup made.
var rebuilt = text.Pattern(`^(__pycache__|\.?cache|\.\w+_cache|\.vite.*|\.tmp|\.gradle|target)$|\.(pyc|log|tsbuildinfo)$`)

// learnInstalled notes the ignored paths that are there once setup has run.
func (w *worksite) learnInstalled(snapshot git.Snapshot) error {
	return atomicfile.Write(w.path("installed"), []byte(strings.Join(slices.Concat(snapshot.Ignored, snapshot.Installed), "\x00")), 0o600)
}

// markChecked dates what setup and the checks have written, so that anything later is known to be an agent's.
func (w *worksite) markChecked() {
	if now := time.Now(); w.config.Setup != "" {
		_ = os.Chtimes(w.path("installed"), now, now) // it is missing until setup has run
	}
}

// dropPatched removes what setup made if it has been written to since the last checks, and has setup run again.
func (w *worksite) dropPatched() (patched []string, err error) {
	info, _ := os.Stat(w.path("installed")) // it is missing until setup has run
	if info == nil || w.inPlace || w.config.Setup == "" {
		return nil, nil
	}
	content, err := os.ReadFile(w.path("installed"))
	for _, name := range strings.FieldsFunc(string(content), func(r rune) bool { return r == 0 }) {
		if !filepath.IsLocal(name) || w.isCopied(name) {
			continue
		}
		if file := newerFile(filepath.Join(w.Dir, name), info.ModTime()); file != "" {
			patched = append(patched, strings.TrimPrefix(file, w.Dir+"/"))
			err = errors.Join(err, os.RemoveAll(w.path("setup")), w.moveAside(name))
		}
	}
	return patched, err
}

func (w *worksite) isCopied(name string) bool {
	return slices.ContainsFunc(w.config.Copy, func(pattern string) bool {
		return doublestar.MatchUnvalidated(path.Clean(pattern), path.Clean(name))
	})
}

func newerFile(root string, than time.Time) (found string) {
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil:
		case rebuilt().MatchString(entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || rebuilt().MatchString(entry.Name()):
		default:
			if info, err := entry.Info(); err == nil && info.ModTime().After(than) && info.ModTime().Before(time.Now().Add(time.Minute)) {
				found = file
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}

// moveAside cannot be led out of the workspace's area by a link that an agent left.
func (w *worksite) moveAside(name string) error {
	w.looked = false
	area, err := os.OpenRoot(w.area)
	if err != nil {
		return err
	}
	defer area.Close()
	from, err := filepath.Rel(w.area, filepath.Join(w.Dir, name))
	if err != nil {
		return err
	}
	to := filepath.Join(filepath.Base(w.path("swept")), name)
	return errors.Join(area.RemoveAll(to), area.MkdirAll(filepath.Dir(to), 0o700), area.Rename(from, to))
}
