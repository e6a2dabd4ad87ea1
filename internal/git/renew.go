package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Git calls a file unchanged though it has other line endings, or another mode, than a checkout would give it. So a
// marker says when the workspace was last as a checkout leaves it, and what was touched since is checked out again.

func (w *Workspace) marker() string { return filepath.Join(w.state, "fresh") }

// checkoutRules digests what decides the bytes of a checkout, beside the commit.
func (w *Workspace) checkoutRules() string {
	attributes, _ := os.ReadFile(filepath.Join(w.repo.CommonDir, "info", "attributes"))
	return fmt.Sprintf("%x", sha256.Sum256(append(attributes, w.mirror.config...)))
}

// MarkFresh says that the files of commit, which was restored, are as Renew should leave them.
func (w *Workspace) MarkFresh(commit string) error {
	if err := os.WriteFile(w.marker(), []byte(commit+" "+w.checkoutRules()), 0o644); err != nil {
		return err
	}
	marked, err := os.Stat(w.marker())
	// File times move in ticks of up to 10 ms, and a write in the marker's own tick would not count as later.
	probe := w.marker() + "-clock"
	for tries := 0; err == nil && tries < 50; tries++ {
		if err = os.WriteFile(probe, []byte{0}, 0o644); touchedAfter(probe, marked.ModTime()) {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return err
}

// Renew gives the files and folders of commit, which was restored, the bytes and modes of a fresh checkout.
func (w *Workspace) Renew(ctx context.Context, commit string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	file, err := w.restoredIndex()
	if err != nil {
		return err
	}
	since, stale := w.lastFresh(ctx, commit)
	if err := w.renewFolders(file.entries, since); err != nil {
		return err
	}
	file.written = since
	seen := walkIndex(w.Dir, file, everyFile)
	stale = append(stale, seen.missing...) // these have the wrong executable bit
	for _, s := range seen.suspects {
		if touchedAfter(filepath.Join(w.Dir, s.path), since) {
			stale = append(stale, s.path)
		}
	}
	if err := w.checkOutAgain(ctx, file.entries, stale); err != nil {
		return err
	}
	for _, link := range file.entries.submodules() {
		sub, err := w.submodule(ctx, link)
		if sub != nil {
			if sub.mirror, err = sub.repo.readMirror(ctx); err == nil {
				err = sub.Renew(ctx, link.id)
			}
		}
		if err != nil {
			return err
		}
	}
	return w.MarkFresh(commit)
}

func (w *Workspace) restoredIndex() (*indexFile, error) {
	if file := w.repo.readIndex(w.git().index); file != nil {
		return file, nil
	}
	return nil, fmt.Errorf("cannot read the index of the workspace %s: run `loopgate clean`", w.Dir)
}

// lastFresh returns the marker's time, or long ago if the rules have changed. It also lists the paths that commit has
// changed since, because moving a folder does not touch the files in it.
func (w *Workspace) lastFresh(ctx context.Context, commit string) (since time.Time, changed []string) {
	longAgo := time.Unix(0, 0)
	content, _ := os.ReadFile(w.marker())
	was, rules, _ := strings.Cut(string(content), " ")
	info, err := os.Stat(w.marker())
	if err != nil || rules != w.checkoutRules() {
		return longAgo, nil
	}
	edits, err := w.repo.edits(ctx, was, commit)
	if err != nil || slices.ContainsFunc(edits, func(e edit) bool { return path.Base(e.path()) == ".gitattributes" }) {
		return longAgo, nil
	}
	return info.ModTime(), pathsOf(edits)
}

// touchedAfter allows for a file system that keeps whole seconds.
func touchedAfter(file string, since time.Time) bool {
	var stat unix.Stat_t
	return unix.Lstat(file, &stat) == nil && (stat.Ctim.Nano() > since.UnixNano() || stat.Ctim.Nano() == since.Truncate(time.Second).UnixNano())
}

func (w *Workspace) renewFolders(tracked listing, since time.Time) error {
	probe := filepath.Join(w.state, "probe") // shows the umask, which cannot be read without changing it
	err := os.MkdirAll(probe, 0o777)
	model, statErr := os.Stat(probe)
	if err := errors.Join(err, statErr, os.Remove(probe)); err != nil {
		return err
	}
	previous := ""
	for _, e := range tracked {
		for folder := range folders(e.path) {
			if strings.HasPrefix(previous, e.path[:len(folder)+1]) || !touchedAfter(filepath.Join(w.Dir, folder), since) {
				continue
			}
			if info := inspect(w.Dir, folder); info != nil && info.IsDir() && info.Mode() != model.Mode() {
				err = errors.Join(err, os.Chmod(filepath.Join(w.Dir, folder), model.Mode()))
			}
		}
		previous = e.path
	}
	if info, statErr := os.Lstat(w.Dir); statErr == nil && info.Mode()&0o700 != 0o700 {
		err = errors.Join(err, os.Chmod(w.Dir, info.Mode()|0o700))
	}
	return err
}

func (w *Workspace) checkOutAgain(ctx context.Context, tracked listing, names []string) error {
	slices.Sort(names)
	var files []string
	for _, name := range slices.Compact(names) {
		if info := inspect(w.Dir, name); info != nil && info.Mode().IsRegular() && !tracked.find(name).absent() {
			// Git skips a file whose time it knows. Deleting them all first could take away a filter's script.
			if err := os.Chtimes(filepath.Join(w.Dir, name), time.Time{}, info.ModTime().Add(-time.Hour)); err != nil {
				return err
			}
			files = append(files, name)
		}
	}
	if len(files) == 0 {
		return nil
	}
	w.dropAgentIndex()
	return w.git().input(terminated(files)).run(ctx, "checkout-index", "--force", "--index", "-z", "--stdin")
}

// EmptyFolders lists the empty folders of a restored workspace, but for those in the folders to skip.
func (w *Workspace) EmptyFolders(skip func(name string) bool) (empty []string, err error) {
	file, err := w.restoredIndex()
	if err != nil {
		return nil, err
	}
	for _, other := range walkIndex(w.Dir, file, namesOnly).others {
		_ = filepath.WalkDir(filepath.Join(w.Dir, other), func(dir string, d fs.DirEntry, _ error) error {
			switch name := strings.TrimPrefix(dir, w.Dir+"/"); {
			case d == nil || !d.IsDir():
			case skip(name):
				return fs.SkipDir
			case isEmpty(dir):
				empty = append(empty, name)
				return fs.SkipDir
			}
			return nil
		})
	}
	return empty, nil
}
