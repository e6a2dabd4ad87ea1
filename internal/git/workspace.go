package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"loopgate/internal/atomicfile"
)

// Workspace is the folder that agents work in. One run uses it at a time.
//
// Every git call on it uses the user's git folder and a private index. The workspace's own .git is only for the
// agent: each Restore puts it right, and nothing in it is ever acted on.
type Workspace struct {
	Dir   string
	Fresh bool // just created, so it needs setting up

	repo    *Repo
	inPlace bool
	place   string // Dir with the links above it resolved, as it was when opened
	state   string // holds the private index; inside the user's git folder, which agents cannot write
	mirror  *mirror
	mu      sync.Mutex
}

func stateName(dir string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(dir))) }

func (r *Repo) workspaceStates() string { return filepath.Join(r.CommonDir, "loopgate", "workspaces") }

// Workspace makes or reuses the private repository at dir. Its files are left as they are until Restore.
func (r *Repo) Workspace(ctx context.Context, dir string) (*Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	r.pruneStates()
	place := realPlace(dir)
	w := &Workspace{Dir: dir, repo: r, place: place, state: filepath.Join(r.workspaceStates(), stateName(place))}
	owner := filepath.Join(w.state, "folder")
	occupied := isFolder(dir) && !isEmpty(dir)
	w.Fresh = !occupied || !exists(owner)
	if holds(place, r.Root) || holds(place, r.CommonDir) || w.Fresh && occupied && holds(r.Root, place) {
		return nil, fmt.Errorf("the workspace %s would hold the checkout's own files: choose another folder", place)
	}
	if err := w.makeFolder(); err != nil {
		return nil, err
	}
	if w.Fresh {
		if err := errors.Join(os.RemoveAll(w.state), atomicfile.Write(owner, []byte(dir), 0o644)); err != nil {
			return nil, err
		}
	}
	head, err := r.Head(ctx)
	if err != nil {
		return nil, err
	}
	return w, w.writeGitDir(ctx, head)
}

// pruneStates drops the private indexes of workspaces that have been deleted.
func (r *Repo) pruneStates() {
	states, _ := os.ReadDir(r.workspaceStates())
	for _, state := range states {
		dir := filepath.Join(r.workspaceStates(), state.Name())
		if owner, err := os.ReadFile(filepath.Join(dir, "folder")); err == nil && !exists(string(owner)) {
			_ = os.RemoveAll(dir)
		}
	}
}

// InPlace returns the checkout itself as a workspace: Snapshot works, and Restore does nothing.
func (r *Repo) InPlace() *Workspace { return &Workspace{Dir: r.Root, repo: r, inPlace: true} }

func (w *Workspace) git() call {
	return call{dir: w.Dir, gitDir: w.repo.gitDir, index: filepath.Join(w.state, "index")}
}

func holds(outer, inner string) bool {
	return strings.HasPrefix(inner+"/", strings.TrimSuffix(outer, "/")+"/")
}

func realPlace(dir string) string {
	parent, err := filepath.EvalSymlinks(filepath.Dir(dir))
	if err != nil {
		parent = realPlace(filepath.Dir(dir))
	}
	return filepath.Join(parent, filepath.Base(dir))
}

// makeFolder never follows a link put at or above the workspace: Restore deletes what it finds there.
func (w *Workspace) makeFolder() error {
	if now := realPlace(w.Dir); now != w.place {
		return fmt.Errorf("the workspace %s now leads to %s: remove the link above it", w.Dir, now)
	}
	if exists(w.Dir) && !isFolder(w.Dir) {
		if err := os.Remove(w.Dir); err != nil {
			return err
		}
	}
	return os.MkdirAll(w.Dir, 0o700)
}

// How far readTree reaches.
const (
	indexOnly = "-i"
	filesToo  = "-u"
)

// readTree resets a private index to a commit, keeping what it knows about unchanged files.
func (w *Workspace) readTree(ctx context.Context, index call, reach, commit string) error {
	args := []string{"read-tree", "--reset", reach, w.repo.orEmpty(commit)}
	if w.inPlace {
		return index.run(ctx, args...)
	}
	if err := os.MkdirAll(w.state, 0o755); err != nil {
		return err
	}
	_ = os.Remove(index.index + ".lock")
	if err := index.run(ctx, args...); err == nil || ctx.Err() != nil {
		return err
	}
	// The index may be torn, or the agent may have made a folder read-only.
	_ = os.Remove(index.index)
	unlock(w.Dir)
	return index.run(ctx, args...)
}

// unlockIndex removes a lock left by a kill.
func (w *Workspace) unlockIndex() {
	if !w.inPlace {
		_ = os.Remove(w.git().index + ".lock")
	}
}

// checkOut makes the tracked files those of commit, and scans for the rest.
func (w *Workspace) checkOut(ctx context.Context, commit string) (scan, error) {
	index := w.git()
	w.unlockIndex()
	file := w.repo.readIndex(index.index)
	if file == nil {
		w.dropAgentIndex()
	} else if w.repo.hasTree(ctx, commit, file.tree) {
		if found, sure, err := w.quickScan(ctx, index, file); sure && found.intact || err != nil {
			return found, err
		}
	}
	if err := w.readTree(ctx, index, filesToo, commit); err != nil {
		return scan{}, err
	}
	return w.scan(ctx, index, w.repo.readIndex(index.index))
}

// Restore makes the workspace's files exactly those of commit. Ignored files and what a snapshot would skip as heavy
// stay. The workspace's HEAD, branch and index become head, so git reads there as it does in the user's checkout.
func (w *Workspace) Restore(ctx context.Context, head Head, commit string) error {
	if w.inPlace {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.makeFolder(); err != nil {
		return err
	}
	// Removing an ignore file, a nested repository or a link can uncover more to remove.
	const maxPasses = 20
	for range maxPasses {
		found, err := w.checkOut(ctx, commit)
		if err != nil {
			return err
		}
		again, err := w.sweep(found)
		if err != nil {
			return err
		}
		if !again {
			if err := w.restoreSubmodules(ctx, found.tracked); err != nil {
				return err
			}
			return w.writeGitDir(ctx, head)
		}
	}
	return fmt.Errorf("files keep appearing in the workspace %s: stop what is writing there, or delete the folder", w.Dir)
}

// sweep deletes what a scan found that does not belong, and reports whether another pass is needed.
func (w *Workspace) sweep(found scan) (again bool, err error) {
	// Stray ignore files go first and alone: one may be exposing a file that should stay.
	strays := slices.DeleteFunc(slices.Clone(found.untracked), func(name string) bool { return !isIgnoreFile(name) })
	again = len(strays) > 0
	if !again {
		strays = slices.Concat(found.untracked, found.litter)
		again = len(strays) > 0 && len(found.modified)+len(found.deleted) > 0
		kept := map[string]bool{}
		for _, heavy := range found.skipped {
			kept[heavy.Path] = true
		}
		for _, folder := range found.nested {
			if !within(kept, folder) {
				strays, again = append(strays, folder+"/.git"), true
			}
		}
	}
	for _, name := range strays {
		name = strings.TrimSuffix(name, "/")
		file := filepath.Join(w.Dir, name)
		if os.RemoveAll(file) != nil {
			unlock(w.Dir)
			if err := os.RemoveAll(file); err != nil {
				return false, err
			}
		}
		pruneAbove(w.Dir, name)
	}
	return again, nil
}
