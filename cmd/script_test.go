package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"loopgate/internal/pace"
	"loopgate/internal/proc"
	"loopgate/internal/soak"
)

func TestMain(m *testing.M) {
	pace.Hurry()
	testscript.Main(m, map[string]func(){
		"loopgate":     func() { makeReckless(); os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
		"drive-to-die": driveToDie,
		"start-policy": startPolicy,
	})
}

// TestScenarios runs each archive in testdata/script. A scenario starts in $WORK/repo, a git repository that holds its
// repo/ files, and gets each file of testdata/world that it does not bring itself.
//
// The agents "maker" and "checker" run $WORK/maker.sh and $WORK/checker.sh. Their last prompts are kept in $SEEN as
// ROLE-ROUND, and their calls are listed in $SEEN/calls.
func TestScenarios(t *testing.T) { runScenarios(t, "script") }

// These wait for timeouts, drive a whole toolchain, or make dozens of runs.
func TestLongScenarios(t *testing.T) {
	if !soak.On() {
		t.Skip("make soak runs these")
	}
	runScenarios(t, "soak")
}

func runScenarios(t *testing.T, folder string) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", folder),
		Setup: func(env *testscript.Env) error {
			vars, err := buildWorld(env.WorkDir, env.Getenv("PATH"))
			cache, _ := os.UserCacheDir() // a scenario that builds Go can spare compiling its library again
			vars = append(vars, "HOST_GOCACHE="+cmp.Or(os.Getenv("GOCACHE"), filepath.Join(cache, "go-build")), "HOST_GOFLAGS="+os.Getenv("GOFLAGS"))
			env.Vars, env.Cd = append(env.Vars, vars...), filepath.Join(env.WorkDir, "repo")
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "await": await, "gone": gone, "fields": fields},
		Condition: func(name string) (bool, error) {
			if name != "kernel" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return proc.Sandbox() != "", nil
		},
	})
}

func buildWorld(work, path string) (env []string, err error) {
	defaults := os.DirFS(filepath.Join("testdata", "world"))
	err = fs.WalkDir(defaults, ".", func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(work, strings.ReplaceAll(name, "dot.", "."))
		if _, statErr := os.Stat(target); err != nil || entry.IsDir() || statErr == nil {
			return err
		}
		content, err := fs.ReadFile(defaults, name)
		return errors.Join(err, os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, content, 0o644))
	})
	programs, _ := filepath.Glob(filepath.Join(work, "bin", "*"))
	for _, program := range programs {
		err = errors.Join(err, os.Chmod(program, 0o755))
	}
	env = []string{
		"WORK=" + work, "HOME=" + filepath.Join(work, "home"), "SEEN=" + filepath.Join(work, "seen"),
		"XDG_CONFIG_HOME=" + filepath.Join(work, "home", ".config"), "XDG_CACHE_HOME=" + filepath.Join(work, "home", ".cache"),
		"PATH=" + filepath.Join(work, "bin") + ":" + path, "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
		"ANTHROPIC_API_KEY=dummy-key-for-a-scripted-claude", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"), "WARM_GOCACHE=" + warmGoCache(),
	}
	setup := exec.Command("sh", "-ec", `mkdir -p "$SEEN"; mkfifo "$SEEN/go"; git init -qb main; git add -A; git commit -qm start`)
	setup.Dir, setup.Env = filepath.Join(work, "repo"), env
	if output, runErr := setup.CombinedOutput(); runErr != nil {
		err = errors.Join(err, fmt.Errorf("%w: %s", runErr, output))
	}
	return env, err
}

// warmGoCache spares a scenario that runs go test the building of the standard library.
var warmGoCache = sync.OnceValue(func() string {
	folder, _ := exec.Command("go", "env", "GOCACHE").Output() // with none, go makes a new one
	return strings.TrimSpace(string(folder))
})

// exits CODE COMMAND... runs a command that must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// eventually waits for something that another process does. The deadline only turns a hang into a failure.
func eventually(happened func() bool) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	for poll := time.Tick(20 * time.Millisecond); !happened(); <-poll {
		if ctx.Err() != nil {
			return false
		}
	}
	return true
}

// await PATTERN GLOB waits until a file matches.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	if !eventually(func() bool {
		files, _ := filepath.Glob(ts.MkAbs(args[1]))
		for _, file := range files {
			if content, _ := os.ReadFile(file); pattern.Match(content) {
				return true
			}
		}
		return false
	}) {
		ts.Fatalf("%s never matched %s", args[1], args[0])
	}
}

// gone FILE checks that the processes whose ids it lists have all ended, and with ! that none has.
func gone(ts *testscript.TestScript, negated bool, args []string) {
	pids := strings.Fields(ts.ReadFile(args[0]))
	if len(pids) == 0 {
		ts.Fatalf("%s lists no process", args[0])
	}
	for _, field := range pids {
		pid, err := strconv.Atoi(field)
		ts.Check(err)
		if proc.Alive(pid) != negated {
			ts.Fatalf("process %d: alive is %t", pid, !negated)
		}
	}
}
