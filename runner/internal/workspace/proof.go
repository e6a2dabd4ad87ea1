package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/fspath"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// A proof runs in a workspace that no agent and no check is given, and which is scrubbed after each.
const proofName = ".proof"

// ProofDir is where proofs run.
func (p Pool) ProofDir() string { return p.Path(proofName) }

// Unfit is why a proof's command was not started.
type Unfit struct{ error }

// Trial is one reproduction on one snapshot.
type Trial struct {
	Name     string
	Repro    state.Repro
	Snapshot string
	Hold     []*os.File
	Beside   *Workspace // the run's own, whose service makes way; may be nil
}

// Try runs a reproduction in a throw-away copy of a snapshot.
func (p Pool) Try(ctx context.Context, run state.Started, t Trial) (result state.CheckResult, err error) {
	lock, err := p.Store.LockUnless(ctx, proofName, func(time.Duration, state.Holder) bool { return false })
	if err != nil {
		return result, err
	}
	defer lock.Release()
	id, timeout := run.ID, run.Spec.Timeouts.Check
	if t.Beside != nil {
		restart := t.Beside.interruptService(ctx, t.Beside.Place(id, timeout))
		defer func() { err = cmp.Or(restart(), err) }()
	}
	if run.InPlace && run.Config.Setup == "" {
		run.Config.Setup = run.Config.GuessSetup(p.Repo.Root, run.Spec.Checks)
	}
	run.ID, run.InPlace, run.Workspace = "", false, p.ProofDir()
	run.Spec.Checks = append(slices.Clip(run.Spec.Checks), specs.Check{Run: t.Repro.Run}) // it may need a route of its own
	w, err := p.Open(ctx, run, lock)
	if err != nil {
		return result, err
	}
	defer w.Close()
	w.hold, w.confine.ReadOnly = slices.Concat(w.hold, t.Hold), append(w.confine.ReadOnly, p.Dir)
	result, err = w.try(ctx, w.Place(id, timeout), t)
	return result, cmp.Or(w.scrub(context.WithoutCancel(ctx), t.Snapshot), err)
}

func (w *Workspace) try(ctx context.Context, place checks.Place, t Trial) (result state.CheckResult, err error) {
	if err := w.Restore(ctx, t.Snapshot); err != nil {
		return result, err
	}
	outcome, err := w.SetUp(ctx, Setup{Snapshot: t.Snapshot, Thorough: true, Run: setupIn(ctx, place)})
	if err != nil {
		return result, err
	} else if outcome.Failure != nil {
		return *outcome.Failure, Unfit{errors.New("setup " + outcome.Failure.Outcome())}
	}
	if err := LayProof(w.Dir, t.Repro.Files); err != nil {
		return result, Unfit{err}
	}
	home, _ := os.UserHomeDir() // it may lie in the temporary folder
	place.Confine = &proc.Confinement{
		ReadOnly: slices.Concat(w.confine.ReadOnly, []string{"/", home, filepath.Dir(filepath.Dir(w.pool.Dir))}),
		Writable: slices.Concat(proc.ToolCaches(), []string{w.area, "/tmp", os.TempDir(), "/dev"}),
		Hidden:   w.confine.Hidden,
	}
	began := time.Now()
	result, err = checks.Run(ctx, place, specs.Check{Name: t.Name, Run: t.Repro.Run})
	result.Output = strings.NewReplacer(fspath.Resolve(w.Dir)+"/", "", w.Dir+"/", "").Replace(result.Output)
	return result, errors.Join(err, w.mendRoutes(began))
}

var offLimits = text.Pattern(`(?i)(^|/)\.git(/|$)|^\.loops(/|$)`)

// VetProofPaths refuses a file that would not be a part of the project.
func VetProofPaths(files []state.ReproFile) error {
	for _, file := range files {
		if name := filepath.Clean(file.Path); !filepath.IsLocal(name) || name == "." || strings.HasPrefix(name, "~/") || offLimits().MatchString(name) {
			return fmt.Errorf("its file %q is not inside the project, or is in .git or .loops", file.Path)
		}
	}
	return nil
}

// LayProof writes a proof's files into a copy of the project. No link leads them out of it.
func LayProof(dir string, files []state.ReproFile) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		name := filepath.Clean(file.Path)
		above := filepath.Dir(name)
		for above != "." && !fspath.Exists(filepath.Join(dir, above)) {
			above = filepath.Dir(above)
		}
		folder, _ := filepath.Rel(fspath.Resolve(dir), fspath.Resolve(filepath.Join(dir, above)))
		if VetProofPaths([]state.ReproFile{file, {Path: filepath.Join(folder, "file")}}) != nil {
			return fmt.Errorf("its file %q leads out of the project", file.Path)
		}
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(file.Content, "#!") {
			mode = 0o755
		}
		_ = root.Remove(name) // a link is replaced, and not written through
		if err := cmp.Or(root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(name, []byte(file.Content), mode)); err != nil {
			return fmt.Errorf("its file %q cannot be written: %w", file.Path, cmp.Or(errors.Unwrap(err), err))
		}
	}
	return nil
}
