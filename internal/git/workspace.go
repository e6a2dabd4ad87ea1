package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

	repo     *Repo
	inPlace  bool
	usersOwn bool   // it is the checkout, and no agent works in it
	place    string // Dir with the links above it resolved, as it was when opened
	state    string // holds the private index; inside the user's git folder, which agents cannot write
	mirror   *mirror
	mu       sync.Mutex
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
	w.Fresh = !r.hasWorkspace(dir)
	if holds(place, r.Root) || holds(place, r.CommonDir) || w.Fresh && occupied(dir) && holds(r.Root, place) {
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

func occupied(dir string) bool { return isFolder(dir) && !isEmpty(dir) }

func (r *Repo) hasWorkspace(dir string) bool {
	return occupied(dir) && exists(filepath.Join(r.workspaceStates(), stateName(realPlace(dir)), "folder"))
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
	if !isFolder(w.repo.gitDir) { // making the next folder would bring the old path back
		return fmt.Errorf("the checkout %s was moved or deleted: resume the run from where it is now", w.repo.Root)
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

// Strays lists each file in the workspace that the last Restore did not put there, ignored ones included. A nested
// repository is one name that ends in a slash.
func (w *Workspace) Strays(ctx context.Context) ([]string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.git().records(ctx, "ls-files", "-z", "--others")
}
