// Package flowtest drives the home screen, the form and the dashboard of the built binary in a real terminal. Every
// agent here is a shell script.
// Layer: screens.
package flowtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopgate/internal/atomicfile"
	"loopgate/internal/proc"
	"loopgate/state"
	"loopgate/tui/tuitest"
)

// bin is the whole PATH, so that no real agent CLI can be found.
var bin string

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "loopgate-flowtest-"); err == nil {
		_, err = tuitest.Build(bin)
	}
	for _, tool := range []string{"git", "sh", "cat", "grep", "sleep", "bwrap"} {
		if path, missing := exec.LookPath(tool); missing == nil && err == nil {
			err = os.Symlink(path, filepath.Join(bin, tool))
		}
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(bin)
	os.Exit(code)
}

// world is a repository whose agent "scripted" runs $HOME/ROLE.sh, and keeps its prompts in $HOME/ROLE.prompts.
type world struct {
	*testing.T
	repo, home string
}

const config = `agents:
  scripted: {command: [sh, -c, 'prompt=$(cat); echo "$prompt" >>"$HOME/$LOOPGATE_ROLE.prompts"; . "$HOME/$LOOPGATE_ROLE.sh"']}
`

func newWorld(t *testing.T, files map[string]string) *world {
	t.Parallel()
	w := &world{t, t.TempDir(), t.TempDir()}
	w.write("~/.config/loopgate/config.yaml", config)
	w.write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	w.write("~/maker.sh", "echo new >a.txt; echo Changed it.")
	w.write("~/checker.sh", "echo PASS")
	w.write("a.txt", "old\n")
	for name, content := range files {
		w.write(name, content)
	}
	w.sh("git init -qb main; git add -A; git commit -qm start")
	return w
}

func (w *world) path(name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		return filepath.Join(w.home, rest)
	}
	return filepath.Join(w.repo, name)
}

func (w *world) write(name, content string) {
	if err := atomicfile.Write(w.path(name), []byte(content), 0o644); err != nil {
		w.Fatal(err)
	}
}

// read returns "" for a missing file.
func (w *world) read(name string) string {
	content, _ := os.ReadFile(w.path(name))
	return string(content)
}

func (w *world) env() []string { return tuitest.Env(w.home, "PATH="+bin) }

func (w *world) sh(script string) {
	w.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = w.repo, w.env()
	if output, err := command.CombinedOutput(); err != nil {
		w.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func (w *world) start(args ...string) *tuitest.Terminal {
	return tuitest.Start(w, tuitest.Options{
		Argv: append([]string{filepath.Join(bin, "loopgate")}, args...), Dir: w.repo, Env: append(w.env(), "EDITOR=sh "+w.path("~/editor.sh")),
	})
}

func (w *world) exits(term *tuitest.Terminal, want int) {
	w.Helper()
	if code := term.Wait(); code != want {
		w.Fatalf("exit %d, want %d:\n%s", code, want, term.Screen())
	}
	term.CheckRestored()
}

func (w *world) has(name string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(w.read(name), part) {
			w.Errorf("no %q in %s:\n%s", part, name, w.read(name))
		}
	}
}

// ended checks that the process whose id a file holds is gone.
func (w *world) ended(name string) {
	w.Helper()
	if pid, err := strconv.Atoi(strings.TrimSpace(w.read(name))); err != nil || proc.Alive(pid) {
		w.Errorf("process %d outlived the form (%v)", pid, err)
	}
}

// answer waits for a question, types, and presses Enter.
func answer(term *tuitest.Terminal, question, text string) {
	term.WaitFor(question)
	if text != "" {
		term.Type(text)
	}
	term.Press("enter")
}

// rested waits for the detached process that drives a spec to let go of it.
func (w *world) rested(slug string) {
	root, _ := filepath.EvalSymlinks(w.repo)
	store, poll := state.NewStore(root, filepath.Join(root, ".git")), time.Tick(20*time.Millisecond)
	for store.Holder(slug).Run != "" {
		<-poll
	}
}

// mkfifo makes a file whose read waits for a script to write to it.
func (w *world) mkfifo(name string) {
	if err := syscall.Mkfifo(w.path(name), 0o600); err != nil {
		w.Fatal(err)
	}
}
