package guard

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"loopgate/state"
)

// ServeChat is Serve for the hook that a user installed in their own chats. With or without a phase lock it keeps the
// gate for a person, and with guarded it also stops destructive git. A call that cannot be judged is allowed.
func ServeChat(guarded bool, stdin io.Reader, stderr io.Writer, getenv func(string) string) (exitCode int) {
	return answer(stderr, judge(stdin, getenv, func(c call, getenv func(string) string) error {
		return judgeInChat(c, getenv, guarded, nil)
	}), false)
}

func judgeInChat(c call, getenv func(string) string, guarded bool, base *baseRule) error {
	if getenv("LOOPGATE_RUN") != "" { // so it never denies what the run's own hook allows
		return judgeInRun(c, getenv)
	}
	var phase *state.PhaseLock
	if lock, active, _ := findLock(getenv, c.cwd); active {
		phase = &lock
	}
	p := newPolicy(phase, c.cwd, getenv)
	if phase == nil { // a loop in the chat has a gate of its own
		p.base = base
	}
	if guarded {
		p.hazards = &hazards{}
	}
	err := p.judge(c)
	files, command, dir, _ := c.arguments()
	switch {
	case errors.As(err, new(denial)):
		return err
	case err != nil && mentionsDecision(command):
		return denial("this command may hold a decision that is the user's, and " + err.Error())
	case p.hazards == nil || p.hazards.first == "":
		return nil
	}
	if c.kind != shellTool {
		command = "edit " + strings.Join(files, ", ")
	}
	blocked := Blocked{What: command, Dir: realPath(dir), Why: p.hazards.first, Pushes: p.hazards.pushes}
	if c.tool == "run_shell_command" { // Gemini CLI turns git's hooks off, so a pass for the push would lie unused
		blocked.Pushes = nil
	}
	if overrideIn(getenv).admit(blocked) {
		return nil
	}
	return denial(blocked.Why + ". Do not look for another way to do it. If the user wants this, they run " +
		"`loopgate guard --allow-once` in a terminal of their own, and you then repeat the same command.")
}

// hazards are what the user's guard finds in one call. Unlike a denial, they give way to an override.
type hazards struct {
	first  string
	pushes []string // the folders in which it would push
}

func (sh *shell) weighGit(command, harm string, global, o options) {
	movesHooks := slices.ContainsFunc(global.values("-c"), namesHooksPath)
	switch {
	case command == "branch" && !o.has("-D", "-f", "--force"):
		return // git itself refuses to delete a branch that is not merged
	case harm != "":
	case command == "push" && (o.has("--no-verify") || movesHooks):
		harm = "would skip the guard's pre-push hook"
	case command == "config" && gitChanges(command, o) && slices.ContainsFunc(o.operands, namesHooksPath):
		harm = "would move git's hooks away from the guard"
	default:
		return
	}
	sh.hazards.first = cmp.Or(sh.hazards.first, fmt.Sprintf("git %s %s", command, harm))
	if command == "push" {
		sh.hazards.pushes = append(sh.hazards.pushes, realPath(sh.dir))
	}
}

func namesHooksPath(setting string) bool {
	return strings.HasPrefix(strings.ToLower(setting), "core.hookspath")
}

func (h *hazards) weighWrite(what, path string) {
	if h != nil && (strings.HasSuffix(path, "/.git/hooks/pre-push") || strings.HasSuffix(path, "/.git/hooks")) {
		h.first = cmp.Or(h.first, what+", which holds the guard")
	}
}
