package guard

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/state"
)

// maxPath is the longest path that the kernel takes.
const maxPath = 4096

// policy is what an active lock forbids, and what an installed hook forbids with or without one.
type policy struct {
	role       string // empty outside a phase
	readOnly   bool
	headless   bool      // loopgate started this agent
	hazards    *hazards  // set where the user's guard is on
	base       *baseRule // set where transactions may be on
	override   string    // the folder of the one-time override
	checks     []string
	codexRules string              // a folder of the user's exec-policy files
	onCommand  func(argv []string) // hears of each command in a script
	cwd        string              // all three with links resolved
	lockFile   string
	copy       string // where a proof runs; empty for an agent
	temps      []string
	env        map[string]string // what a command is taken to inherit
}

// newPolicy takes a nil lock outside a phase.
func newPolicy(lock *state.PhaseLock, cwd string, getenv func(string) string) policy {
	temp := cmp.Or(getenv("TMPDIR"), "/tmp")
	p := policy{
		cwd: realPath(cwd), headless: getenv("LOOPGATE_RUN") != "", override: realPath(string(overrideIn(getenv))),
		temps: []string{realPath(temp), realPath("/tmp"), realPath("/var/tmp")},
		env:   map[string]string{"TMPDIR": temp},
	}
	if lock != nil {
		p.role, p.readOnly = role(*lock), lock.ReadOnly()
	}
	for _, name := range []string{"HOME", "XDG_STATE_HOME"} {
		if value := getenv(name); value != "" {
			p.env[name] = value
		}
	}
	if path := getenv("LOOPGATE_LOCK"); path != "" {
		p.env["LOOPGATE_LOCK"], p.lockFile = path, realPath(path)
	}
	return p
}

func (p policy) inPhase() bool { return p.role != "" }

func (p policy) judge(c call) error {
	if c.kind != shellTool && p.readOnly {
		return p.denyChange(c.tool + " edits files")
	}
	files, command, dir, err := c.arguments()
	if err != nil {
		return err
	}
	if c.kind == shellTool {
		if err := p.judgeByCodexRules(command, dir); err != nil {
			return err
		}
		if slices.ContainsFunc(p.checks, func(check string) bool { return strings.TrimSpace(check) == strings.TrimSpace(command) }) {
			return nil
		}
		return p.judgeScript(command, dir)
	}
	for _, file := range files {
		if err := p.judgeWrite(c.tool, join(dir, file)); err != nil {
			return err
		}
	}
	return nil
}

func (p policy) denyChange(what string) error {
	return denial(fmt.Sprintf("%s, and the %s is read-only. Describe the change in your reply instead. "+
		"Reading, running the checks and writing under $TMPDIR are allowed.", what, p.role))
}

// judgeWrite decides whether a command may create, change or remove path.
func (p policy) judgeWrite(command, path string) error {
	if isStream(filepath.Clean(path)) {
		return nil
	}
	resolved := realPath(path)
	what := fmt.Sprintf("%s writes to %s", command, show(filepath.Clean(path)))
	switch {
	case resolved == p.lockFile:
		return denial(what + ", the phase lock, which only loopgate changes.")
	case within(resolved, p.override):
		return denial(what + ", where the guard keeps the user's override. Only they give one.")
	case !p.inPhase():
		p.hazards.weighWrite(what, resolved)
		return p.base.judgeWrite(what, resolved)
	case p.isMemory(resolved):
		return denial(what + ", which is the user's memory. Say in your reply what is worth remembering.")
	case p.copy != "":
		return p.judgeProofWrite(what, resolved)
	case p.isScratch(resolved):
		return nil
	case inLoops(filepath.Clean(path)) || inLoops(resolved):
		return denial(what + ", and only loopgate and the user change .loops/ during a phase. Say in your reply what should change there.")
	case p.readOnly:
		return p.denyChange(what)
	}
	return nil
}

func isStream(path string) bool {
	return slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"}, path) || filepath.Dir(path) == "/dev/fd"
}

// inLoops also matches patterns such as .loo*, and any case, as macOS does.
func inLoops(path string) bool {
	for name := range strings.SplitSeq(strings.ToLower(path), "/") {
		if match, _ := filepath.Match(name, ".loops"); match && strings.HasPrefix(name, ".") {
			return true
		}
	}
	return false
}

// isScratch reports whether path is in a temporary folder and no part of a
// project, since checkouts and workspaces may live there too.
func (p policy) isScratch(path string) bool {
	if len(path) > maxPath || within(p.cwd, path) && p.inProject(p.cwd) {
		return false
	}
	return slices.ContainsFunc(p.temps, func(temp string) bool { return within(path, temp) }) && !p.inProject(path)
}

func (p policy) inProject(path string) bool {
	for _, folder := range ancestors(path) {
		if slices.Contains(p.temps, folder) && folder != p.cwd {
			break
		}
		if folder == p.cwd && !slices.Contains(p.temps, folder) || fspath.Exists(folder+"/.git") || fspath.Exists(folder+"/.loops") {
			return true
		}
	}
	return false
}

func within(path, tree string) bool {
	return path == tree || strings.HasPrefix(path, tree+"/")
}

// join does not clean the result: what ".." means depends on links.
func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// realPath resolves the links in as much of path as exists.
func realPath(path string) string {
	if filepath.IsAbs(path) && len(path) <= maxPath {
		for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
			if resolved, err := filepath.EvalSymlinks(path[:end]); err == nil {
				return filepath.Join(resolved, path[end:])
			}
		}
	}
	return filepath.Clean(path)
}
