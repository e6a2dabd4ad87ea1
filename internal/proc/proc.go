// Package proc is the only place that starts a process. Run ends everything a
// command started, however the command or loopgate itself ends.
// Layer: plumbing.
package proc

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Command describes a program to run.
type Command struct {
	Argv []string
	Dir  string
	// Env is the complete environment; nil inherits. Argv[0] is looked up in its PATH.
	Env []string
	// Stdin is /dev/null when nil. The child need not read it.
	Stdin io.Reader
	// Stdout and Stderr discard when nil. They are never written to at the
	// same time, so they may be the same writer.
	Stdout, Stderr io.Writer
	// PTY puts stdout on a raw terminal; stdin and stderr stay pipes.
	PTY bool
	// Timeout bounds the whole run and Idle the time without output; zero is
	// no bound. Time that the machine spends asleep counts for neither.
	Timeout, Idle time.Duration
	// Busy, if set, says whether the command is waiting for work of its own, which
	// is not silence. It is called from another goroutine than the writers.
	Busy func() bool
	// Done is closed by a caller that has its result. The command then gets a
	// short while to exit by itself.
	Done <-chan struct{}
	// Tidies has Quick send TERM, not KILL, if we die, so that the command can
	// remove its lock files.
	Tidies bool
	// Confine is enforced by the layer that Sandbox names, if there is one.
	Confine *Confinement
	// Hold stays open, out of the child's reach, until the last descendant is
	// gone, so that a lock on it outlasts a killed loopgate for just that long.
	Hold []*os.File
	// Service, if set, keeps what the command leaves running when it succeeds. Only Run heeds it.
	Service *Service
}

// Ending says why a command stopped.
type Ending string

// The ways a command ends.
const (
	Exited    Ending = "exited"
	TimedOut  Ending = "timed_out"
	WentIdle  Ending = "went_idle"
	Lingered  Ending = "lingered"
	Cancelled Ending = "cancelled"
)

// Result is how a command ended.
type Result struct {
	// ExitCode is 128+N for signal N. It is never 0 unless Ending is Exited.
	ExitCode int
	Ending   Ending
	Duration time.Duration
}

const (
	exitTerminated = 128 + int(syscall.SIGTERM)
	exitKilled     = 128 + int(syscall.SIGKILL)
)

// Variables so that tests can shorten them.
var (
	termGrace   = 3 * time.Second // between TERM and KILL
	lingerGrace = 3 * time.Second // between Done and TERM
	idleGrace   = 2 * time.Second // added to Idle in the supervisor, which hears of output up to a tick late
)

func newResult(code int, ending Ending, start time.Time) Result {
	if ending != Exited && code == 0 {
		// A command that answers TERM with exit 0 has still not succeeded.
		code = exitTerminated
	}
	return Result{ExitCode: code, Ending: ending, Duration: time.Since(start)}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// Shell returns the argv that runs script in sh.
func Shell(script string) []string {
	return []string{"sh", "-c", script}
}

// program is a command with nothing left to look up.
type program struct {
	Path, Dir string
	Argv, Env []string
}

func resolve(c Command) (program, error) {
	if len(c.Argv) == 0 || c.Argv[0] == "" {
		return program{}, errors.New("cannot start an empty command")
	}
	dir, err := filepath.Abs(c.Dir)
	if err == nil {
		_, err = os.Stat(dir + "/.")
	}
	if err != nil {
		return program{}, fmt.Errorf("cannot start %s: its working folder is unusable: %w", c.Argv[0], err)
	}
	env := c.Env
	if env == nil {
		env = os.Environ()
	}
	if lookupEnv(env, "PWD") != "" {
		// A stale PWD would send programs that trust it to the user's checkout.
		env = append(slices.Clip(env), "PWD="+dir)
	}
	env = (&exec.Cmd{Env: env}).Environ() // drops duplicates; the last one wins
	path, err := lookPath(c.Argv[0], dir, env)
	return program{Path: path, Dir: dir, Argv: c.Argv, Env: env}, err
}

func lookPath(name, dir string, env []string) (string, error) {
	if strings.Contains(name, "/") {
		path := name
		if !filepath.IsAbs(path) {
			path = dir + "/" + name
		}
		_, err := exec.LookPath(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = &exec.Error{Name: name, Err: exec.ErrNotFound}
		}
		return path, err
	}
	search := lookupEnv(env, "PATH")
	if search == "" {
		search = os.Getenv("PATH")
	}
	for _, folder := range filepath.SplitList(search) {
		// A relative entry would let a repository supply its own git or agent.
		if !filepath.IsAbs(folder) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

func lookupEnv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (p program) command() *exec.Cmd {
	return &exec.Cmd{Path: p.Path, Args: p.Argv, Dir: p.Dir, Env: p.Env}
}
