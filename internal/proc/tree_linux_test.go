package proc

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// brood starts one of each kind of hard-to-end descendant, all holding stderr
// open, and prints their pids and its own on one line once they are set up.
const brood = `
ready='echo $$; exec sleep 1000 >/dev/null'
plain=$(sh -c "$ready" &)
session=$(setsid sh -c "$ready" &)
double=$(setsid sh -c 'sh -c "$0" &' "$ready" &)
deaf=$(setsid sh -c "trap '' TERM HUP; $ready" &)
stopped=$(setsid sh -c "$ready" &)
kill -STOP $stopped
echo $$ $plain $session $double $deaf $stopped
`

// hang is a script's way to stay until it is ended.
const hang = "exec sleep 1000"

// requireGone fails unless every pid in line is dead.
func requireGone(t *testing.T, line string, count int) {
	t.Helper()
	pids := parsePIDs(t, line, count)
	for _, pid := range pids {
		if Alive(pid) {
			t.Errorf("process %d of %v survived", pid, pids)
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

func parsePIDs(t *testing.T, line string, count int) []int {
	t.Helper()
	var pids []int
	for field := range strings.FieldsSeq(line) {
		if pid, err := strconv.Atoi(field); err == nil {
			pids = append(pids, pid)
		}
	}
	if len(pids) != count {
		t.Fatalf("want %d pids, got %q", count, line)
	}
	return pids
}

// awaitExit blocks until a process that need not be our child has ended.
func awaitExit(t *testing.T, pid int) {
	t.Helper()
	fd, err := unix.PidfdOpen(pid, 0)
	if err == unix.ESRCH {
		return
	} else if err != nil {
		t.Skipf("no pidfd to wait on: %v", err)
	}
	defer unix.Close(fd)
	for err = unix.EINTR; err == unix.EINTR; {
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, -1)
	}
}

func TestNoDescendantSurvives(t *testing.T) {
	tests := []struct {
		name, then string
		cancel     bool
		want       Ending
		code       int
	}{
		{"exit", "exit 3", false, Exited, 3},
		{"cancel", hang, true, Cancelled, 143},
		{"cancel of a stopped child", "kill -STOP $$; " + hang, true, Cancelled, 143},
		{"kills its parent", "kill -9 $PPID; " + hang, false, Exited, 137},
		{"terminates its parent", "kill $PPID; " + hang, false, Exited, 143},
		{"stops its parent", "kill -STOP $PPID; exit 3", false, Exited, 3},
		{"kills its parent's group", "kill -9 -$PPID; " + hang, false, Exited, 137},
		{"kills its grandparent", "kill -9 $(cut -d' ' -f4 /proc/$PPID/stat); exit 3", false, Exited, 3},
		{"kills its group", "kill -9 0", false, Exited, 137},
	}
	for _, tt := range tests {
		for _, terminal := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/pty=%v", tt.name, terminal), func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				var out bytes.Buffer
				c := Command{Argv: Shell(brood + tt.then), Stdout: &out, PTY: terminal}
				if tt.cancel {
					c.Stdout = io.MultiWriter(&out, onOutput(cancel))
				}
				got, err := Run(ctx, c)
				// On a busy machine the short test grace can run out before TERM is handled.
				codeFits := got.ExitCode == tt.code || tt.code == 143 && got.ExitCode == 137
				if err != nil || got.Ending != tt.want || !codeFits {
					t.Errorf("got %+v, %v; want %s, exit %d", got, err, tt.want, tt.code)
				}
				requireGone(t, out.String(), 6)
			})
		}
	}
}

func TestTermHandlerGetsToFinish(t *testing.T) {
	defer func(grace time.Duration) { termGrace = grace }(termGrace)
	termGrace = time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	var out bytes.Buffer
	script := `trap 'sh -c "echo tidied"; exit 5' TERM; echo ready; kill -STOP $$; while :; do :; done`
	got, err := Run(ctx, Command{Argv: Shell(script), Stdout: io.MultiWriter(&out, onOutput(cancel))})
	if err != nil || got.ExitCode != 5 || out.String() != "ready\ntidied\n" {
		t.Errorf("got %+v, %v, %q", got, err, &out)
	}
}

func TestProcessThatKeepsChangingItsPIDIsEnded(t *testing.T) {
	lock := lockedFile(t)
	path := lock.Name()
	lock.Close()
	// Every generation inherits the lock, so it is free only when all are gone.
	script := `exec 9<"$0"; flock 9; trap '' TERM; export hop='[ $1 -gt 0 ] && sh -c "$hop" hop $(($1 - 1)) &'; sh -c "$hop" hop 20000`
	if out, got := capture(t, Run, Command{Argv: append(Shell(script), path)}); got.ExitCode != 0 {
		t.Fatalf("got %+v, %q", got, out)
	}
	if err := flock(t, path, unix.LOCK_NB); err != nil {
		t.Errorf("a generation is still running: %v", err)
	}
}

func TestConcurrentRunsLeaveEachOtherAlone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, w := io.Pipe()
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		_, err := Run(ctx, Command{Argv: Shell(brood + hang), Stdout: w})
		w.CloseWithError(err)
	}()
	line, _ := bufio.NewReader(r).ReadString('\n')
	for _, then := range []string{"exit", "kill -9 $PPID"} {
		out, _ := capture(t, Run, Command{Argv: Shell(brood + then)})
		requireGone(t, out, 6)
	}
	for _, pid := range parsePIDs(t, line, 6) {
		if !Alive(pid) {
			t.Errorf("process %d was ended by another run", pid)
		}
	}
	cancel()
	<-finished
	requireGone(t, line, 6)
}

func TestOutsiderHoldingThePipeDoesNotDelayReturn(t *testing.T) {
	both(t, func(t *testing.T, run runFunc) {
		for _, terminal := range []bool{false, true} {
			stdin, release := io.Pipe()
			var held *os.File
			var err error
			hold := writerFunc(func(pid []byte) (int, error) {
				held, err = os.OpenFile("/proc/"+string(pid)+"/fd/1", os.O_WRONLY|syscall.O_NOCTTY, 0)
				return len(pid), release.Close()
			})
			got, runErr := run(t.Context(), Command{Argv: Shell("printf $$; cat"), Stdin: stdin, Stdout: hold, PTY: terminal})
			held.Close()
			if err != nil || runErr != nil || got.ExitCode != 0 {
				t.Errorf("got %+v, %v, %v", got, runErr, err)
			}
		}
	})
}

func TestChildInheritsOnlyItsStreams(t *testing.T) {
	c := Command{Argv: Shell("ls /proc/$$/fd; true"), Hold: []*os.File{lockedFile(t)}}
	supervised, _ := capture(t, Run, c)
	// Compared with a plain child, since the test's own runner may leak some.
	c.Hold = nil
	plain, _ := capture(t, Quick, c)
	for fd := range strings.FieldsSeq(supervised) {
		if !strings.Contains("\n"+plain, "\n"+fd+"\n") {
			t.Errorf("descriptor %s leaked", fd)
		}
	}
}

func lockedFile(t *testing.T) *os.File {
	t.Helper()
	f, err := os.Create(filepath.Join(t.TempDir(), "lock"))
	if err == nil {
		t.Cleanup(func() { f.Close() })
		err = unix.Flock(int(f.Fd()), unix.LOCK_EX)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// flock takes the lock on path and lets it go.
func flock(t *testing.T, path string, flags int) error {
	t.Helper()
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	return unix.Flock(int(f.Fd()), unix.LOCK_EX|flags)
}

// startOwner starts a stand-in for loopgate (see TestMain) that runs script
// while holding a lock. It returns the script's first line and the lock's path.
func startOwner(t *testing.T, how, script string) (owner *exec.Cmd, line, lockPath string) {
	t.Helper()
	lock := lockedFile(t)
	defer lock.Close()
	owner = exec.Command("/proc/self/exe", how, script)
	owner.Args[0] = ownerName
	owner.ExtraFiles = []*os.File{lock}
	out, err := owner.StdoutPipe()
	if err == nil {
		err = owner.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = owner.Process.Kill(); _ = owner.Wait() })
	line, _ = bufio.NewReader(out).ReadString('\n')
	return owner, line, lock.Name()
}

func TestKilledOwnerTakesItsTreeAndThenItsLock(t *testing.T) {
	owner, line, lock := startOwner(t, "run", brood+hang)
	_ = owner.Process.Kill()
	if err := flock(t, lock, 0); err != nil {
		t.Fatal(err)
	}
	requireGone(t, line, 6)
}

func TestQuickDiesWithItsOwner(t *testing.T) {
	owner, line, _ := startOwner(t, "quick", "trap '' TERM; echo $$; "+hang)
	pid := parsePIDs(t, line, 1)[0]
	if group, _ := syscall.Getpgid(pid); group != pid {
		t.Errorf("process %d is in group %d, where Ctrl+C would reach it", pid, group)
	}
	_ = owner.Process.Kill()
	awaitExit(t, pid)
	requireGone(t, line, 1)
}

func TestDetachedProcessOutlivesItsOwner(t *testing.T) {
	owner, line, _ := startOwner(t, "detach", "echo $$; "+hang)
	pid := parsePIDs(t, line, 1)[0]
	_ = owner.Wait()
	if session, _ := unix.Getsid(pid); !Alive(pid) || session != pid {
		t.Fatalf("process %d: alive %v, session %d", pid, Alive(pid), session)
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
}

func TestAlive(t *testing.T) {
	child := exec.Command("true")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	awaitExit(t, child.Process.Pid)
	zombie := Alive(child.Process.Pid)
	_ = child.Wait()
	if zombie || Alive(child.Process.Pid) || Alive(0) || Alive(-1) || Alive(1<<32) || !Alive(os.Getpid()) || !Alive(1) {
		t.Errorf("wrong answer (zombie alive: %v)", zombie)
	}
}
