// Package guard is the hook that agent CLIs call before each tool use. It stops
// plain mistakes early, with a reason the agent can act on. It is no sandbox:
// it cannot see what a program does once it runs.
// Layer: engine parts.
package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"syscall"

	"loopgate/internal/text"
	"loopgate/state"
)

// exitDeny, with the reason on stderr, blocks the call in Claude Code, Gemini
// CLI and Codex alike. It is also the status of a Go program that crashes.
const exitDeny = 2

// denial is a call that breaks a rule. Any other error is a call that could
// not be judged.
type denial string

func (d denial) Error() string { return string(d) }

// Serve judges the tool call on stdin and returns the hook's exit code. The
// input tells the CLIs apart, and all take the same denial. It has no stdout:
// an explicit "allow" would override the CLI's own permissions.
//
// A call that cannot be judged is denied during a run (LOOPGATE_RUN is set)
// and allowed otherwise. LOOPGATE_LOCK names the phase lock, and
// LOOPGATE_CHECKS, a JSON list, the commands that are always allowed verbatim.
func Serve(stdin io.Reader, stderr io.Writer, getenv func(string) string) (exitCode int) {
	return answer(stderr, judge(stdin, getenv, judgeInRun), getenv("LOOPGATE_RUN") != "")
}

func answer(stderr io.Writer, err error, failClosed bool) (exitCode int) {
	if err == nil {
		return 0
	}
	reason := text.Head(text.Line(err.Error()), 1000)
	if _, denied := errors.AsType[denial](err); !denied {
		if !failClosed {
			return 0
		}
		reason = "a call that cannot be checked is not allowed during a run: " + reason
	}
	fmt.Fprintln(stderr, "Blocked by loopgate: "+reason)
	return exitDeny
}

func judge(stdin io.Reader, getenv func(string) string, decide func(call, func(string) string) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the hook crashed: %v", cause)
		}
	}()
	c, err := readCall(stdin)
	if err != nil || c.kind == otherTool {
		return err
	}
	return decide(c, getenv)
}

func judgeInRun(c call, getenv func(string) string) error {
	lock, active, err := findLock(getenv, c.cwd)
	if err != nil || !active {
		return err
	}
	p := newPolicy(&lock, c.cwd, getenv)
	p.codexRules = getenv("LOOPGATE_CODEX_RULES")
	if checks := getenv("LOOPGATE_CHECKS"); checks != "" {
		if err := json.Unmarshal([]byte(checks), &p.checks); err != nil {
			return fmt.Errorf("LOOPGATE_CHECKS is not a JSON list of commands: %w", err)
		}
	}
	return p.judge(c)
}

// findLock returns the lock that LOOPGATE_LOCK names, else the nearest active
// one at or above dir.
func findLock(getenv func(string) string, dir string) (lock state.PhaseLock, active bool, err error) {
	if path := getenv("LOOPGATE_LOCK"); path != "" {
		if lock, err = state.ReadPhaseLock(path); err != nil {
			return lock, false, fmt.Errorf("cannot read the phase lock: %w", err)
		}
		return lock, lock.Active(), nil
	}
	found := false
	for _, folder := range ancestors(dir) {
		lock, err = state.ReadPhaseLock(state.PhaseLockPath(folder))
		switch {
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		case err != nil:
			return lock, false, fmt.Errorf("cannot read the phase lock: %w", err)
		case lock.Active():
			return lock, true, nil
		default:
			found = true
		}
	}
	if !found {
		return lock, false, fmt.Errorf("there is no phase lock at or above %s", dir)
	}
	return lock, false, nil
}

// ancestors lists path and the folders above it, nearest first.
func ancestors(path string) []string {
	all := []string{path}
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		all = append(all, parent)
	}
	return all
}

func role(lock state.PhaseLock) string {
	if lock.Phase == string(state.Maker) {
		return cmp.Or(lock.Autonomy, "L1") + " maker"
	}
	return cmp.Or(lock.Phase, "current role")
}
