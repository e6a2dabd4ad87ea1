package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/flock"
	"loopgate/internal/git"
	"loopgate/state"
)

// The workspaces that are never leased. Each is used under the lock of its name, which no slug can have.
const (
	asideName   = ".aside"
	inPlaceName = ".in-place" // only the private folder beside the checkout
)

// Pool is the workspaces of one checkout. Each has a name, which is the slug that first needed it.
type Pool struct {
	Repo  *git.Repo
	Store *state.Store
	Dir   string
}

// Path ends in the checkout's own name, since some tools name things after their folder.
func (p Pool) Path(name string) string { return filepath.Join(p.Dir, name, filepath.Base(p.Repo.Root)) }

// Names lists the workspaces that exist.
func (p Pool) Names() (names []string, err error) {
	entries, err := os.ReadDir(p.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, nil
}

// Owner is the run that last leased the workspace at dir, or "".
func (p Pool) Owner(dir string) string {
	if dir == "" {
		return ""
	}
	r, _ := p.readLease(filepath.Dir(dir))
	return r.Run
}

// Resting reports whether nothing has run in the workspace at dir since it was filled.
func (p Pool) Resting(dir string) bool {
	r, _ := p.readLease(filepath.Dir(dir))
	return r.Resting
}

// Reclaim is asked whether a run gives up its workspace, and must save what only the workspace holds. It is asked of
// all workspaces before it is asked again with insist.
type Reclaim func(owner string, insist bool) (done func(), ok bool)

// Lease finds a run a workspace: one that is free, else one that another run can spare, else a new one. It finds
// none if mayGrow forbids that.
func (p Pool) Lease(ctx context.Context, run string, reclaim Reclaim, mayGrow func() bool) (dir string, err error) {
	lock, err := p.Store.Lock(ctx, ".pool")
	if err != nil {
		return "", err
	}
	defer lock.Release()
	names, err := p.Names()
	if err != nil {
		return "", err
	}
	slug, _ := state.RaceOf(state.SlugOf(run))
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, ".") })
	if own := slices.Index(names, slug); own > 0 { // it is the likeliest to be set up for this run
		names[0], names[own] = names[own], names[0]
	}
	for _, insist := range []bool{false, true} {
		for _, name := range names {
			if taken, err := p.take(name, run, reclaim, insist); taken || err != nil {
				return p.Path(name), err
			}
		}
	}
	if !mayGrow() {
		return "", nil
	}
	for name, n := slug, 2; ; name, n = fmt.Sprintf("%s-%d", slug, n), n+1 {
		if slices.Contains(names, name) {
			continue
		}
		if taken, err := p.take(name, run, reclaim, false); taken || err != nil {
			return p.Path(name), err
		}
	}
}

// Free ends the lease of a run that has saved what only its workspace held.
func (p Pool) Free(ctx context.Context, dir string) error {
	lock, err := p.Store.Lock(ctx, ".pool")
	if err != nil {
		return err
	}
	defer lock.Release()
	l, err := p.openLease(filepath.Dir(dir))
	if err != nil {
		return err
	}
	l.Run = ""
	return errors.Join(l.save(), l.file.Close())
}

func (p Pool) take(name, run string, reclaim Reclaim, insist bool) (taken bool, err error) {
	area := filepath.Join(p.Dir, name)
	release, err := p.claim(name, reclaim, insist)
	if release == nil {
		return false, err
	}
	defer release()
	l, err := p.openLease(area)
	if err != nil {
		return false, err
	}
	l.Run, l.Whole, l.Resting, l.Inherited = run, "", false, true
	return true, errors.Join(l.save(), l.file.Close())
}

// claim returns nil if a person is at work in the workspace, or its run keeps it.
func (p Pool) claim(name string, reclaim Reclaim, insist bool) (release func(), err error) {
	area := filepath.Join(p.Dir, name)
	if err := os.MkdirAll(area, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.Open(area)
	if err != nil {
		return nil, err
	}
	unlock, busy := flock.Take(context.Background(), folder, 0)
	if busy != nil {
		return nil, nil //nolint:nilerr // another workspace will do
	}
	owner := p.Owner(p.Path(name))
	if owner == "" {
		return unlock, nil
	}
	done, ok := reclaim(owner, insist)
	if !ok {
		unlock()
		return nil, nil
	}
	return func() { done(); unlock() }, nil
}

// Visit keeps other runs from taking a workspace while a person is at work in it.
func Visit(dir string) (leave func(), err error) {
	folder, err := os.Open(filepath.Dir(dir))
	if err != nil {
		return nil, err
	}
	return flock.Share(folder)
}

// Visited reports whether a person is at work in a workspace.
func (p Pool) Visited(ctx context.Context, dir string) (bool, error) {
	lock, err := p.Store.Lock(ctx, ".pool") // a claim locks the folder too
	if err != nil {
		return false, err
	}
	defer lock.Release()
	folder, err := os.Open(filepath.Dir(dir))
	if err != nil {
		return false, err
	}
	unlock, busy := flock.Take(ctx, folder, 0)
	if busy == nil {
		unlock()
	}
	return busy != nil, ctx.Err()
}

// Remove deletes a workspace, unless it is in use or its run keeps it.
func (p Pool) Remove(ctx context.Context, name string, reclaim Reclaim) error {
	lockName := ".pool"
	if strings.HasPrefix(name, ".") {
		lockName = name
	}
	lock, err := p.Store.Lock(ctx, lockName)
	if err != nil {
		return err
	}
	defer lock.Release()
	release, err := p.claim(name, reclaim, false)
	if release == nil {
		return err
	}
	defer release()
	area := filepath.Join(p.Dir, name)
	return errors.Join(removeTree(area), os.RemoveAll(p.leasePath(area)))
}

// removeTree copes with read-only folders, such as a Go module cache.
func removeTree(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
