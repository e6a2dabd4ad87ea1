package git

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"loopgate/internal/soak"
)

const victimEnv = "LOOPGATE_TEST_VICTIM"

type victim struct {
	Root    string
	Landing Landing
	Undo    bool
}

func beVictim(job string) int {
	var v victim
	if err := json.Unmarshal([]byte(job), &v); err != nil {
		panic(err)
	}
	repo := must(Open(context.Background(), v.Root))
	act := repo.Apply
	if v.Undo {
		act = func(ctx context.Context, l Landing) error { return second(repo.Undo(ctx, l)) }
	}
	if err := act(context.Background(), v.Landing); err != nil {
		fmt.Println(err)
		return 1
	}
	return 0
}

// killer is a git that kills its caller at the Nth call that changes something, leaving the locks that git would.
const killer = `#!/bin/sh
case " $* " in *" update-ref "*|*" checkout-index "*) ;; *" update-index "*) [ -e "$GIT_DIR/index.lock" ] || exec "$REAL" "$@" ;; *) exec "$REAL" "$@" ;; esac
n=$(($(cat "$0.count" 2>/dev/null || echo 0) + 1)); echo $n >"$0.count"
[ $n = "$AT" ] || exec "$REAL" "$@"
for arg; do case $arg in
	refs/*) mkdir -p "$(dirname "$GIT_DIR/$arg")"; : >"$GIT_DIR/$arg.lock" ;;
	HEAD) : >"$GIT_DIR/HEAD.lock"; : >"$GIT_DIR/refs/heads/main.lock" ;;
esac; done
kill -9 $PPID
`

// killAt reports whether the victim was killed before it finished.
func killAt(t *testing.T, n int, v victim) bool {
	bin := t.TempDir()
	// Written by another process, or a parallel test's fork could hold the file open and make it unrunnable.
	sh(t, bin, "cat >git <<'END'\n"+killer+"END\nchmod +x git")
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), victimEnv+"="+string(must(json.Marshal(v))), "AT="+strconv.Itoa(n),
		"REAL="+must(exec.LookPath("git")), "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+bin, "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	if err != nil && cmd.ProcessState.ExitCode() != -1 {
		t.Fatalf("%v: %s", err, out)
	}
	return err != nil
}

func TestLandingSurvivesAKillAtEveryStep(t *testing.T) {
	for _, mode := range []LandMode{LandApply, LandCommit, LandBranch} {
		t.Run(string(mode), func(t *testing.T) {
			f := begun(t, busyUser)
			result := f.agent("line 20 agent; rm -r src; echo file >src")
			state := func() []any {
				return []any{contents(f.Root), f.user("git status --porcelain; git log --branches --format=%s; find .git -name '*.lock'")}
			}
			before := state()
			l := f.land(mode, result)
			after := state()
			f.undo(l)
			for n, killed := 1, true; killed; n += soak.Pick(5, 1) {
				l := f.plan(mode, result)
				killed = killAt(t, n, victim{f.Root, l, false})
				ok(t, f.Apply(t.Context(), l))
				equal(t, fmt.Sprint("Apply killed at step ", n), state(), after)
				killed = killAt(t, n, victim{f.Root, l, true}) || killed
				f.undo(l)
				equal(t, fmt.Sprint("Undo killed at step ", n), state(), before)
				equal(t, "a kill happened", killed || n > 2, true)
			}
		})
	}
}

// halfLanded is what a kill between two files leaves.
func halfLanded(t *testing.T) (*fixture, Snapshot, Landing) {
	f := begun(t, "")
	result := f.agent("line 20 agent; echo agent >>b.txt; rm -r src; echo file >src")
	l := f.plan(LandApply, result)
	equal(t, "killed", killAt(t, 2, victim{f.Root, l, false}), true)
	f.user("rm -r src; cp " + filepath.Join(f.ws.Dir, "b.txt") + " .")
	return f, result, l
}

func TestApplyFinishesHalfWrittenFiles(t *testing.T) {
	f, _, l := halfLanded(t)
	ok(t, f.Apply(t.Context(), l))
	equal(t, "files", contents(f.Root), contents(f.ws.Dir))
}

func TestApplyBacksOutIfTheUserEditedAfterAKill(t *testing.T) {
	f, result, l := halfLanded(t)
	f.user("line 1 mine")
	equal(t, "ErrMoved", errors.Is(f.Apply(t.Context(), l), ErrMoved), true)
	equal(t, "status", f.status(), " M a.txt")
	f.land(LandApply, result)
	equal(t, "files", f.user("grep '[a-z]' a.txt; cat b.txt src"), "mine\nagent\nb\nagent\nfile")
}
