package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/flock"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// A service is what setup leaves running. It lives until setup runs again, or the workspace rests or is closed.

// servingSuffix names the file, beside a slot, that is locked while that workspace has a service.
const servingSuffix = ".serving"

var composeUp = text.Pattern(`\b((?:docker|podman) compose|docker-compose)\b[^\n;&|]* (?:up|start)\b`)

// newService also takes down the containers that setup starts, but only under a name that is the workspace's own.
func (w *Workspace) newService() *proc.Service {
	service := &proc.Service{}
	_, chosen := w.Config.Env[composeVariable]
	if use := composeUp().FindStringSubmatch(scriptOf(w.Dir, w.Config.Setup)); use != nil && !chosen {
		// It runs unconfined, so it must read nothing that a maker wrote. Compose finds the containers by their labels.
		service.Cleanup = proc.Command{
			Argv: append(strings.Fields(use[1]), "--project-name", w.composeProject(), "down"),
			Dir:  "/", Env: slices.Concat(os.Environ(), w.env, []string{"COMPOSE_FILE="}),
		}
	}
	return service
}

// announceService lets other runs see that this workspace has a service.
func (w *Workspace) announceService(ctx context.Context) error {
	if !w.service.Up() {
		return nil
	}
	file, err := os.OpenFile(filepath.Join(w.slotsDir(), w.slot+servingSuffix), os.O_RDWR|os.O_CREATE, 0o644)
	if err == nil {
		w.unannounce, err = flock.Take(ctx, file, time.Minute)
	}
	return err
}

func (w *Workspace) stopService() {
	w.service.Stop()
	if w.unannounce != nil {
		w.unannounce()
		w.unannounce = nil
	}
}

// interruptService frees the service's port for the setup of another workspace.
func (w *Workspace) interruptService(ctx context.Context, place checks.Place) (restart func() error) {
	if !w.service.Started() {
		return func() error { return nil }
	}
	w.stopService()
	return func() error {
		_, err := w.startSetup(ctx, setupIn(ctx, place)) // if it fails, so do the checks that need the service
		return err
	}
}

// startSetup runs the command, and keeps its service.
func (w *Workspace) startSetup(ctx context.Context, run func(specs.Check, *proc.Service) (state.CheckResult, error)) (state.CheckResult, error) {
	w.service = w.newService()
	result, err := run(specs.Check{Name: "setup", Run: w.Config.Setup, Timeout: setupTimeout}, w.service)
	return result, cmp.Or(err, w.announceService(ctx))
}

// Serves reports whether the last setup here left a service running.
func (w *Workspace) Serves() bool { return !w.InPlace && w.Config.Setup != "" && w.lease.Setup.Serves }

// ServiceDown reports whether setup has to run again to bring its service back.
func (w *Workspace) ServiceDown() bool { return w.Serves() && !w.service.Up() }

// UsesOthersService reports whether another workspace has a service where this one's setup has none running. That is
// how it looks when both want one port, and then checks here reach the other's code.
func (w *Workspace) UsesOthersService() bool {
	if w.InPlace || w.Config.Setup == "" || w.Config.Independent || w.service.Up() {
		return false
	}
	entries, _ := os.ReadDir(w.slotsDir())
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if slot, is := strings.CutSuffix(entry.Name(), servingSuffix); !is || slot == w.slot {
			return false
		}
		file, err := os.Open(filepath.Join(w.slotsDir(), entry.Name()))
		if err != nil {
			return false
		}
		defer file.Close()
		return flock.Held(file)
	})
}

// AsideServes is Serves for the workspace that OpenAside gives.
func (p Pool) AsideServes() bool {
	r, _ := p.readLease(filepath.Join(p.Dir, asideName))
	return r.Setup.Serves
}
