package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"loopgate/internal/text"
)

const (
	peerPackage = "@javaidnaik/loopai"
	peerVersion = "0.7.0"
)

// lab is a scratch folder, and an environment that has nothing of the user's.
type lab struct {
	ctx        context.Context
	dir        string
	env        []string
	binary     string
	peer       []string // starts loopAI; nil when it is unavailable
	conditions string   // printed under the table
}

func (l *lab) open(binary string) {
	l.binary = must(filepath.Abs(binary))
	if _, err := os.Stat(l.binary); err != nil {
		check(fmt.Errorf("%w; run `make build` first", err))
	}
	l.dir = must(filepath.EvalSymlinks(must(os.MkdirTemp("", "loopgate-bench-"))))
	for _, folder := range []string{"bin", "home", "tmp"} {
		check(os.Mkdir(l.path(folder), 0o755))
	}
	check(os.Symlink(must(exec.LookPath("git")), l.path("bin", "git")))
	for _, name := range agentNames {
		check(os.Symlink(must(os.Executable()), l.path("bin", name)))
	}
	check(os.Symlink(must(exec.LookPath("true")), l.path("bin", "systemd-inhibit"))) // the bench asks nothing of the system
	l.env = []string{
		"PATH=" + l.path("bin") + ":/usr/bin:/bin", "HOME=" + l.path("home"), "TMPDIR=" + l.path("tmp"),
		"LANG=C.UTF-8", "TERM=xterm-256color", "GIT_CONFIG_NOSYSTEM=1",
	}
	l.write(l.path("home", ".gitconfig"), "[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n")
	l.conditions = fmt.Sprintf("%s/%s, %d cores, %s. The agents are scripted.\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(),
		strings.TrimSpace(l.output(l.command(l.dir, "git", "--version"))))
	if load, err := os.ReadFile("/proc/loadavg"); err == nil {
		l.conditions += "Load at the start: " + strings.Fields(string(load))[0] + ".\n"
	}
	if err := attempt(l.findPeer); err != nil {
		l.conditions += fmt.Sprintf("loopAI is unavailable, so nothing is compared with it: %v\n", err)
	}
}

func (l *lab) findPeer() {
	ask := func(argv ...string) string { // in the user's environment, which npm and version managers need
		ctx, cancel := context.WithTimeout(l.ctx, time.Minute)
		defer cancel()
		return strings.TrimSpace(l.output(exec.CommandContext(ctx, argv[0], argv[1:]...)))
	}
	node := ask("node", "-p", "process.execPath")
	cache := filepath.Join(must(os.UserCacheDir()), "loopgate-bench", peerVersion)
	script := filepath.Join(cache, "node_modules", peerPackage, "bin", "loopai.js")
	if _, err := os.Stat(script); err != nil {
		ask("npm", "install", "--prefix", cache, "--no-audit", "--no-fund", "--ignore-scripts", "--save-exact", peerPackage+"@"+peerVersion)
	}
	l.output(l.command(l.dir, node, script, "--help"))
	l.peer = []string{node, script}
	l.conditions += fmt.Sprintf("loopAI %s on Node %s.\n", peerVersion, ask(node, "--version"))
}

func (l *lab) close() {
	if l.dir != "" {
		_ = os.RemoveAll(l.dir)
	}
}

func (l *lab) path(parts ...string) string { return filepath.Join(l.dir, filepath.Join(parts...)) }

func (l *lab) write(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o644))
}

// project is a new repository of one file, with the spec "job" in JSON, which both tools read. Its agent "scripted"
// is a custom one; loopAI calls "claude".
func (l *lab) project(spec string) string {
	dir := must(os.MkdirTemp(l.dir, "project-"))
	l.write(filepath.Join(dir, "work.txt"), "start\n")
	l.write(filepath.Join(dir, ".loops", "specs", "job.json"), spec)
	l.write(filepath.Join(dir, ".loops", "config.yaml"), "agents:\n  scripted: {command: [scripted]}\n")
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-qm", "Start"}} {
		l.output(l.command(dir, "git", args...))
	}
	return dir
}

// command runs in the lab's environment, and is asked to end when the bench is interrupted.
func (l *lab) command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(l.ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, slices.Clone(l.env), 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd
}

func (l *lab) loopgate(dir string, args ...string) *exec.Cmd {
	return l.command(dir, l.binary, args...)
}

// loopAI is nil when it is unavailable.
func (l *lab) loopAI(dir string, args ...string) *exec.Cmd {
	if l.peer == nil {
		return nil
	}
	return l.command(dir, l.peer[0], append([]string{l.peer[1]}, args...)...)
}

// with adds variables to a command's environment.
func with(cmd *exec.Cmd, variables ...string) *exec.Cmd {
	if cmd != nil {
		cmd.Env = append(cmd.Env, variables...)
	}
	return cmd
}

// output runs a command that must succeed.
func (l *lab) output(cmd *exec.Cmd) string { return timed(cmd, 0).printed }

// sample is what one run of a command took. CPU time includes every descendant that was waited for.
type sample struct {
	wall, cpu time.Duration
	peak      int64 // bytes resident, in the largest process
	code      int
	printed   string // its start and end
}

const (
	anyCode    = -1
	keptOutput = 64 << 10
)

// timed runs a command that must exit with this code. A nil command gives a zero sample.
func timed(cmd *exec.Cmd, code int) sample {
	if cmd == nil {
		return sample{}
	}
	printed := text.NewWindow(keptOutput)
	cmd.Stdout, cmd.Stderr = printed, printed
	began := time.Now()
	check(cmd.Start())
	return finish(cmd, code, began, printed.String)
}

func finish(cmd *exec.Cmd, code int, began time.Time, printed func() string) sample {
	_ = cmd.Wait() // the exit code says how it ended
	state := cmd.ProcessState
	s := sample{wall: time.Since(began), cpu: state.UserTime() + state.SystemTime(), code: state.ExitCode(), printed: printed()}
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		if s.peak = usage.Maxrss; runtime.GOOS != "darwin" {
			s.peak <<= 10
		}
	}
	if code != anyCode && s.code != code {
		check(fmt.Errorf("%s exited with %d, not %d:\n%s", cmd, s.code, code, s.printed[max(0, len(s.printed)-2000):]))
	}
	return s
}

// interleave takes turns among the contenders, so that a change in load falls on all alike, and gives each one's
// median wall time, median CPU time and highest peak.
func interleave(turns int, contenders ...func() sample) []sample {
	walls, cpus := make([][]time.Duration, len(contenders)), make([][]time.Duration, len(contenders))
	results := make([]sample, len(contenders))
	for range turns {
		for i, contender := range contenders {
			s := contender()
			walls[i], cpus[i] = append(walls[i], s.wall), append(cpus[i], s.cpu)
			s.wall, s.cpu, s.peak = percentile(walls[i], 50), percentile(cpus[i], 50), max(s.peak, results[i].peak)
			results[i] = s
		}
	}
	return results
}

// percentile is by nearest rank.
func percentile[T cmp.Ordered](values []T, percent int) T {
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}

// beside adds loopAI's figure.
func (l *lab) beside(f figure, peer quantity) figure {
	if l.peer == nil {
		f.loopAINote = "unavailable"
	} else {
		f.loopAI = peer
	}
	return f
}
