package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"loopgate/state"
)

// Sweep is what Clean would remove.
type Sweep struct {
	Workspaces []string `json:"workspaces"` // by slug
	Runs       []string `json:"runs"`
	Unlanded   []string `json:"unlanded"` // old runs whose work is nowhere else, or whose journal is unreadable
}

// PlanClean finds the idle workspaces, and the finished runs older than age. The last landing stays, so that it can
// still be undone, unless age is zero.
func (p *Project) PlanClean(age time.Duration) (Sweep, error) {
	sweep := Sweep{[]string{}, []string{}, []string{}}
	ids, err := p.Store.IDs()
	if err != nil {
		return sweep, err
	}
	lastLanded, _ := p.LastLanded() // there may be none
	busy := map[string]bool{}
	for _, id := range ids {
		switch run, err := p.Store.Load(id); {
		case errors.Is(err, state.ErrNewer) || (err == nil && !run.Status.Finished()):
			busy[state.SlugOf(id)] = true
		case err != nil:
			sweep.Unlanded = append(sweep.Unlanded, id)
		case time.Since(run.UpdatedAt) < age || (id == lastLanded && age > 0):
		case run.Unlanded():
			sweep.Unlanded = append(sweep.Unlanded, id)
		default:
			sweep.Runs = append(sweep.Runs, id)
		}
	}
	areas, err := os.ReadDir(p.Cache)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return sweep, err
	}
	for _, area := range areas {
		if !busy[area.Name()] {
			sweep.Workspaces = append(sweep.Workspaces, area.Name())
		}
	}
	return sweep, nil
}

// Clean removes a sweep's Workspaces and Runs. History rows, reports and branches stay.
func (p *Project) Clean(ctx context.Context, sweep Sweep) error {
	err := p.refuseAgents()
	if err != nil {
		return err
	}
	for _, slug := range sweep.Workspaces {
		err = errors.Join(err, p.locked(ctx, slug, func() error {
			if id, _ := p.Store.Latest(slug); id != "" && p.unfinished(id) {
				return nil // started since the plan
			}
			return removeTree(filepath.Join(p.Cache, slug))
		}))
	}
	for _, id := range sweep.Runs {
		remove := func() error {
			if p.unfinished(id) {
				return nil
			}
			if err := p.Repo.Forget(ctx, id); err != nil {
				return err
			}
			return p.Store.Delete(id)
		}
		// Only a spec's latest run can be reopened, and its lock may be held by a newer one.
		if latest, _ := p.Store.Latest(state.SlugOf(id)); latest == id {
			err = errors.Join(err, p.locked(ctx, state.SlugOf(id), remove))
		} else {
			err = errors.Join(err, remove())
		}
	}
	return err
}

func (p *Project) unfinished(id string) bool {
	run, err := p.Store.Load(id)
	return err == nil && !run.Status.Finished()
}

func (p *Project) locked(ctx context.Context, slug string, work func() error) error {
	lock, err := p.Store.Lock(ctx, slug)
	if err != nil {
		return err
	}
	defer lock.Release()
	return work()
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
