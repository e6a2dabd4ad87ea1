// Package runner is the engine: the round loop, the gate and the budgets.
// Layer: engine.
package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/internal/workspace"
	"loopgate/specs"
	"loopgate/state"
)

// Project is a checkout that loops run on.
type Project struct {
	Repo  *git.Repo
	Store *state.Store
	Cache string // holds the pool of workspaces

	// Policies builds the policy of each kind of run that is not an ordinary spec, by Options.Policy.
	Policies map[string]func(*Project, *state.Run) (Policy, error)
	// Transact lands a run's accepted snapshot as a transaction, and records the run's ending or pause.
	Transact func(ctx context.Context, e *Engine, snapshot string) error
	// Began, if set, hears the root of the checkout whenever this process starts a run in it.
	Began func(root string)
	// Ended, if set, hears of each run that this process brings to its end, from any goroutine. It must not block.
	Ended func(p *Project, id string)
	// Busy, if set, hears when slow work begins outside a run. What it returns is called when that has ended.
	Busy func(what string) (done func())

	openedIn string // the folder that Open was given
}

func (p *Project) busy(what string) (done func()) {
	if p.Busy == nil {
		return func() {}
	}
	return p.Busy(what)
}

// Open finds the project that dir lies in.
func Open(ctx context.Context, dir string) (*Project, error) {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("no folder for workspaces: %w; set HOME or XDG_CACHE_HOME", err)
	}
	name := filepath.Base(repo.Root) + "-" + digest(repo.Root)[:10]
	return &Project{
		Repo: repo, Store: state.NewStore(repo.Root, repo.CommonDir), Cache: filepath.Join(cache, "loopgate", "workspaces", name),
		openedIn: dir,
	}, nil
}

func (p *Project) pool() workspace.Pool {
	return workspace.Pool{Repo: p.Repo, Store: p.Store, Dir: p.Cache}
}

// Secrets learns what to mask from the environment, and from the config's env and copy files.
func (p *Project) Secrets(config specs.Config) *text.Masker {
	return p.pool().Secrets(config)
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])
}

// Refusal is a request that cannot be carried out as it was made. Nothing was changed.
type Refusal struct{ Err error }

func (r *Refusal) Error() string { return r.Err.Error() }
func (r *Refusal) Unwrap() error { return r.Err }

func refuse(format string, args ...any) error { return &Refusal{fmt.Errorf(format, args...)} }
