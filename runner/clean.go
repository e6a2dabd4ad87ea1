package runner

import (
	"context"
	"errors"
	"time"

	"loopgate/state"
)

// Sweep is what Clean would remove.
type Sweep struct {
	Workspaces []string `json:"workspaces"` // by name: the slug that first needed it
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
			busy[id] = true
			for _, candidate := range run.CandidateIDs() {
				busy[candidate] = true
			}
		case err != nil:
			sweep.Unlanded = append(sweep.Unlanded, id)
		case time.Since(run.UpdatedAt) < age || (id == lastLanded && age > 0):
		case run.Unlanded():
			sweep.Unlanded = append(sweep.Unlanded, id)
		default:
			sweep.Runs = append(sweep.Runs, id)
		}
	}
	names, err := p.pool().Names()
	for _, name := range names {
		if !busy[p.pool().Owner(p.pool().Path(name))] {
			sweep.Workspaces = append(sweep.Workspaces, name)
		}
	}
	return sweep, err
}

// Clean removes a sweep's Workspaces and Runs. History rows, reports and branches stay.
func (p *Project) Clean(ctx context.Context, sweep Sweep) error {
	err := p.refuseAgents()
	if err != nil {
		return err
	}
	for _, name := range sweep.Workspaces {
		err = errors.Join(err, p.pool().Remove(ctx, name, p.reclaim(ctx, func(run *state.Run, _ bool) bool { return run.Status.Finished() })))
	}
	for _, id := range sweep.Runs {
		err = errors.Join(err, p.remove(ctx, id))
	}
	return err
}

func (p *Project) remove(ctx context.Context, id string) error {
	lock, err := p.Store.Lock(ctx, id)
	if err != nil {
		return err
	}
	defer lock.Release()
	run, err := p.Store.Load(id)
	if err == nil && !run.Status.Finished() {
		return nil // reopened since the plan
	}
	for _, candidate := range run.CandidateIDs() {
		if err := p.remove(ctx, candidate); err != nil {
			return err
		}
	}
	if err := p.Repo.Forget(ctx, id); err != nil {
		return err
	}
	return p.Store.Delete(id)
}
