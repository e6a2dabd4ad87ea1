package reroute

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
)

// Prepare readies what is the same for a whole run. It returns the user's folders outside the checkout that the
// workspace now leans on, and that nothing there should write to.
func (m *Map) Prepare(ctx context.Context, setup string, checks []string) (borrowed []string, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.python, err = m.findPython(ctx, setup, checks); err != nil {
		return nil, fmt.Errorf("make a stand-in for your Python environment: %w", err)
	}
	if borrowed, err = m.linkNeighbours(); m.python != nil && m.python.virtual {
		borrowed = append(borrowed, m.python.prefix)
	}
	return borrowed, err
}

// Identity changes when what setup installed into is no longer what the checks will use.
func (m *Map) Identity() string {
	if m.python == nil {
		return ""
	}
	return m.python.standIn
}

// Forget drops all that was kept for an earlier workspace.
func (m *Map) Forget() error { return os.RemoveAll(m.private()) }

// Route is a command as it must run in the workspace.
type Route struct {
	Command string
	Env     []string // to add to the inherited environment

	m       *Map
	tally   string // the folder where the checkout's programs leave their names when they are run
	doubts  []string
	isSetup bool
}

// Route leads a shell command to the workspace. Setup may be about to make what it names, so less is assumed of it.
func (m *Map) Route(command string, isSetup bool) (*Route, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := &Route{m: m, isSetup: isSetup}
	env, err := r.variables()
	if err != nil {
		return nil, err
	}
	path, err := r.searchPath()
	if err == nil {
		r.Command, err = r.rewrite(command, isSetup)
	}
	if err == nil && !isSetup {
		err = r.mendLinks()
		r.auditFiles(command)
	}
	r.Env = append(env, path...)
	return r, err
}

// Rewritten is a check's command as Route has it run.
func (m *Map) Rewritten(command string) (string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return (&Route{m: m}).rewrite(command, false)
}

// Doubts says, once the command has ended, why it may have tested other code than the workspace's.
func (r *Route) Doubts() []string {
	if r.m == nil {
		return nil
	}
	r.m.mu.Lock()
	defer r.m.mu.Unlock()
	if r.tally != "" {
		for _, used := range within(r.tally, "*.used") {
			r.doubtIgnored(strings.TrimSpace(read(used)))
		}
		_ = os.RemoveAll(r.tally)
	}
	if r.isSetup {
		return nil
	}
	for _, stale := range r.m.staleCopies() {
		r.doubt("%s is an installed copy that differs from %s; install the project as editable or as a link, in setup", stale.installed, stale.source)
	}
	return r.doubts
}

func (r *Route) doubt(format string, args ...any) {
	const mostDoubts = 5
	if doubt := fmt.Sprintf(format, args...); !slices.Contains(r.doubts, doubt) && len(r.doubts) < mostDoubts {
		r.doubts = append(r.doubts, doubt)
	}
}

func (r *Route) doubtIgnored(name string) {
	r.doubt("%s is used from your checkout, as git ignores it; have setup build it, or list it under copy if it is only a tool", name)
}

// AgentEnv is what an agent needs for its own test runs to see its own work. What it installs goes into scratch. Its
// PATH gains nothing of the workspace, where a maker could put a program in the place of the checker.
func (m *Map) AgentEnv(scratch string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	env, err := (&Route{m: m}).variables()
	if err != nil || m.python == nil {
		return env, err
	}
	layer := virtualEnvironment(m.activePrefix())
	layer.standIn = filepath.Join(scratch, "python")
	if err := m.build(layer); err != nil {
		return nil, err
	}
	var path []string
	for i, entry := range filepath.SplitList(m.getenv("PATH")) {
		if i == m.python.position {
			path = append(path, layer.standIn+"/bin", m.python.standIn+"/bin")
		}
		path = append(path, entry)
	}
	return append(append(env, "PATH="+strings.Join(path, ":")), m.python.announce(layer.standIn)...), nil
}

// variables moves each variable that names the checkout, but for PATH.
func (r *Route) variables() ([]string, error) {
	m := r.m
	env, pythonPath := slices.Clone(m.Env), []string(nil)
	for _, entry := range append(os.Environ(), m.Env...) {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.Contains(value, "/") || isPersonal(name) || value != m.getenv(name) {
			continue
		}
		moved, _ := m.replacePaths(value, false, func(path string) (string, error) { return r.moveSetting(name, path), nil })
		if moved != value {
			env = append(env, name+"="+moved)
		}
		if name == "PYTHONPATH" {
			pythonPath = []string{moved}
		}
	}
	if own := m.getenv("PYTHONPATH"); pythonPath == nil && own != "" {
		pythonPath = []string{own}
	}
	env = append(env, "PYTHONPATH="+strings.Join(append([]string{filepath.Dir(m.hookFile())}, pythonPath...), ":"))
	if filepath.IsAbs(m.getenv("UV_PROJECT_ENVIRONMENT")) {
		env = append(env, "UV_PROJECT_ENVIRONMENT=.venv") // or uv would point the user's environment at the workspace
	}
	if filepath.IsAbs(m.getenv("CARGO_TARGET_DIR")) {
		env = append(env, "CARGO_TARGET_DIR="+m.twin("target")) // Cargo would take the checkout's newer build for the workspace's
	}
	work, err := r.goWork()
	return append(env, work...), errors.Join(err, m.writeHook())
}

// isPersonal picks the variables that are about the user and their shell, or that are dealt with apart.
func isPersonal(name string) bool {
	return slices.Contains([]string{"PATH", "HOME", "PWD", "OLDPWD", "TMPDIR", "SHELL", "_", "VIRTUAL_ENV", "GOWORK"}, name) ||
		slices.ContainsFunc([]string{"XDG_", "GIT_", "LOOPGATE_", "CLAUDE_", "CODEX_", "GEMINI_", "OPENCODE_", "CURSOR_", "COPILOT_", "QWEN_", "CONDA_"},
			func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// moveSetting leaves alone a credential or a toolchain that only the checkout has.
func (r *Route) moveSetting(variable, path string) string {
	name, inside := r.m.inCheckout(path)
	switch {
	case !inside:
		return path
	case !r.m.onlyInCheckout(name):
	case r.m.holdsHome() || isFolder(filepath.Join(path, "bin")) || isDependency(name) && variable != "NODE_PATH":
		return path
	case !isFolder(path):
		if isProgram(path) && !isFolder(filepath.Join(path, "../../conda-meta")) {
			r.doubtIgnored(name)
		}
		return path
	case !strings.HasSuffix(variable, "PATH") && !strings.Contains(variable, "CACHE") && variable != "GOBIN":
		return path // data, most likely
	}
	return r.m.twin(name)
}

// holdsHome reports a checkout of dotfiles, where what git ignores is all else that the user has.
func (m *Map) holdsHome() bool {
	_, inside := m.inCheckout(os.Getenv("HOME"))
	return inside
}

func isDependency(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "node_modules" || part == "site-packages" || part == ".venv"
	})
}

// searchPath puts the workspace's folder in the place of each of the checkout's on PATH.
func (r *Route) searchPath() ([]string, error) {
	m := r.m
	var path, env []string
	for i, entry := range filepath.SplitList(m.getenv("PATH")) {
		name, inside := m.inCheckout(entry)
		if inside {
			path = append(path, m.twin(name))
		}
		if m.python != nil && i == m.python.position {
			path, env = append(path, m.python.standIn+"/bin"), m.python.announce(m.activePrefix())
		}
		switch {
		case !inside || m.holdsHome() && !m.tracks(name) || isFolder(filepath.Join(entry, "../conda-meta")):
			path = append(path, entry)
		case isVirtual(filepath.Dir(entry)):
			other, err := m.standInFor(filepath.Dir(entry))
			if err != nil {
				return nil, err
			}
			path = append(path, other.standIn+"/bin")
		default:
			lent, err := r.lend(entry, name)
			if err != nil {
				return nil, err
			}
			path = append(path, lent...)
		}
	}
	return append(env, "PATH="+strings.Join(slices.Compact(path), ":")), nil
}

// lend offers the ignored programs in a folder of the checkout. Nothing tells a tool from a build of the project, so
// each leaves its name when it is run. A dependency's programs are known to be tools.
func (r *Route) lend(folder, name string) (path []string, err error) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		program, own := filepath.Join(folder, entry.Name()), filepath.Join(name, entry.Name())
		if !isProgram(program) || fspath.Exists(r.m.twin(own)) || !isDependency(own) && r.m.tracks(own) {
			continue
		}
		if r.tally == "" {
			if r.tally, err = os.MkdirTemp(r.m.private(), "lent-"); err != nil {
				return nil, err
			}
		}
		lent := filepath.Join(r.tally, entry.Name())
		if path = []string{r.tally}; fspath.Exists(lent) {
			continue
		}
		if target, inside := r.m.inCheckout(fspath.Resolve(program)); !inside || isDependency(target) {
			err = os.Symlink(program, lent)
		} else {
			script := fmt.Sprintf("#!/bin/sh\necho %s >%s\nexec %s \"$@\"\n", text.ShellQuote(own), text.ShellQuote(lent+".used"), text.ShellQuote(program))
			err = put(lent, script, 0o700)
		}
		if err != nil {
			return nil, err
		}
	}
	return path, nil
}
