package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopgate/internal/flock"
	"loopgate/internal/text"
	"loopgate/specs"
)

const (
	slotVariable    = "LOOPGATE_SLOT"
	composeVariable = "COMPOSE_PROJECT_NAME"
)

var notInComposeName = text.Pattern(`[^a-z0-9_-]+`)

func (w *Workspace) slotsDir() string { return filepath.Join(w.repo.CommonDir, "loopgate", "slots") }

// takeSlot numbers the workspace, from 1, among those of all the repository's worktrees. It keeps that number for as
// long as it exists, so a database that setup named after it is still its own after a resume.
func (w *Workspace) takeSlot(ctx context.Context) (slot string, err error) {
	if err := os.MkdirAll(w.slotsDir(), 0o755); err != nil {
		return "", err
	}
	folder, err := os.Open(w.slotsDir())
	if err != nil {
		return "", err
	}
	release, err := flock.Take(ctx, folder, time.Minute)
	if err != nil {
		return "", fmt.Errorf("number the workspace: %w", err)
	}
	defer release()
	taken, err := folder.Readdirnames(0)
	if err != nil {
		return "", err
	}
	for _, slot := range taken {
		if area, _ := os.Readlink(filepath.Join(w.slotsDir(), slot)); area == w.area {
			return slot, nil
		}
	}
	for n := 1; ; n++ {
		link := filepath.Join(w.slotsDir(), strconv.Itoa(n))
		if _, err := os.Stat(link); errors.Is(err, fs.ErrNotExist) {
			return strconv.Itoa(n), errors.Join(os.RemoveAll(link), os.Symlink(w.area, link))
		} else if err != nil && !slices.Contains(taken, strconv.Itoa(n)) {
			return "", err
		}
	}
}

// composeProject is the workspace's own name. Compose would take the folder's, which is also the checkout's.
func (w *Workspace) composeProject() string {
	name := notInComposeName().ReplaceAllString(strings.ToLower(filepath.Base(w.repo.Root)), "")
	return fmt.Sprintf("loopgate-%.20s-%.4x", name, sha256.Sum256([]byte(w.area)))
}

// setEnv works out what setup, checks and agents get beside the user's environment.
func (w *Workspace) setEnv(ctx context.Context, run string) (err error) {
	if w.slot, err = w.takeSlot(ctx); err != nil {
		return err
	}
	own := specs.Env{slotVariable: w.slot, composeVariable: w.composeProject()}
	known := own.With(specs.Env{"PWD": w.Dir, "LOOPGATE_RUN": run})
	w.env = own.With(w.Config.Env).Expand(func(name string) (string, bool) {
		if value, set := known[name]; set {
			return value, true
		}
		return os.LookupEnv(name)
	})
	if _, inherited := os.LookupEnv("CI"); !inherited { // to Ruby and mise, an empty one still counts as set
		w.env = slices.DeleteFunc(w.env, func(entry string) bool { return entry == "CI=" })
	}
	for i, entry := range w.env {
		if path, is := strings.CutPrefix(entry, "PATH="); is && w.Config.Env["PATH"] != "" {
			w.env[i] = "PATH=" + w.fromCheckout(path)
		}
	}
	return nil
}

// PersonEnv is what a person's shell gets: the same as an agent, without what marks a command as an agent's.
func (w *Workspace) PersonEnv() ([]string, error) {
	if err := os.MkdirAll(w.path("scratch"), 0o700); err != nil {
		return nil, err
	}
	return w.routes.AgentEnv(w.path("scratch"))
}

// fromCheckout makes a PATH name the checkout's folders, as a user's own would. Checks are led from there to the
// workspace. Agents are not, since a maker could put a program there in the place of the checker.
func (w *Workspace) fromCheckout(path string) string {
	folders := filepath.SplitList(path)
	for i, folder := range folders {
		if name, inside := strings.CutPrefix(folder+"/", w.Dir+"/"); inside || !filepath.IsAbs(folder) {
			folders[i] = filepath.Join(w.repo.Root, name)
		}
	}
	return strings.Join(folders, ":")
}

// checkEnv is what setup and checks get on top of what the routes give them. With CI set, test runners neither watch
// nor reuse the server that the user has running.
func (w *Workspace) checkEnv(run string) []string {
	env := []string{"LOOPGATE_RUN=" + run, "LOOPGATE_ROLE=check"}
	if _, chosen := w.Config.Env["CI"]; !chosen {
		env = append(env, "CI=true")
	}
	if w.routes == nil {
		return slices.Concat(w.env, env)
	}
	return env
}

// secretsOf lists env as a masker has to know it in any slot. It takes the lines of a value one by one.
func secretsOf(env specs.Env) (environ []string) {
	for _, slot := range []string{"1", "\n"} {
		environ = append(environ, env.Expand(func(name string) (string, bool) {
			if name == slotVariable {
				return slot, true
			}
			return os.LookupEnv(name)
		})...)
	}
	for name, masked := range env.Masked() {
		if _, shaped := text.Secret(env[name]); shaped && masked == "[masked]" {
			environ = append(environ, "SECRET="+env[name])
		}
	}
	return environ
}
