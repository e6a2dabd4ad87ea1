package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

type runFunc func(context.Context, Command) (Result, error)

// both runs a test against Run and Quick.
func both(t *testing.T, test func(*testing.T, runFunc)) {
	t.Run("Run", func(t *testing.T) { test(t, Run) })
	t.Run("Quick", func(t *testing.T) { test(t, Quick) })
}

// capture returns what c printed on stdout and stderr.
func capture(t *testing.T, run runFunc, c Command) (string, Result) {
	t.Helper()
	var out bytes.Buffer
	c.Stdout, c.Stderr = &out, &out
	result, err := run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), result
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// onOutput calls f at every write.
func onOutput(f func()) io.Writer {
	return writerFunc(func(p []byte) (int, error) { f(); return len(p), nil })
}

func TestOutputAndExitCode(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "tool"), "#!/bin/sh\necho tool\n")
	both(t, func(t *testing.T, run runFunc) {
		tests := map[string]struct {
			c    Command
			want string
			code int
		}{
			"streams in order": {Command{Argv: Shell("echo 1; echo 2 >&2; echo 3; exit 7")}, "1\n2\n3\n", 7},
			"signal":           {Command{Argv: Shell("kill -9 $$")}, "", 137},
			"stdin":            {Command{Argv: []string{"cat"}, Stdin: strings.NewReader("in")}, "in", 0},
			"no stdin":         {Command{Argv: []string{"cat"}}, "", 0},
			"unread stdin":     {Command{Argv: []string{"true"}, Stdin: bytes.NewReader(make([]byte, 4<<20))}, "", 0},
			"environment":      {Command{Argv: []string{"env"}, Env: []string{"A=1", "a-b=\xff", "A=2"}}, "a-b=\xff\nA=2\n", 0},
			"empty env":        {Command{Argv: []string{"env"}, Env: []string{}}, "", 0},
			"stale PWD":        {Command{Argv: []string{"env"}, Dir: dir, Env: []string{"PWD=/"}}, "PWD=" + dir + "\n", 0},
			"relative program": {Command{Argv: []string{"./tool"}, Dir: dir}, "tool\n", 0},
			"its own PATH":     {Command{Argv: []string{"tool"}, Env: []string{"PATH=" + dir}}, "tool\n", 0},
			"raw terminal":     {Command{Argv: Shell(`[ -t 1 ] && [ ! -t 0 ] && [ ! -t 2 ] && printf 'a\nb\n'`), PTY: true}, "a\nb\n", 0},
		}
		for name, tt := range tests {
			got, result := capture(t, run, tt.c)
			if got != tt.want || result.ExitCode != tt.code || result.Ending != Exited {
				t.Errorf("%s: got %q, %+v; want %q, exit %d", name, got, result, tt.want, tt.code)
			}
		}
	})
}

func TestBlockedStdinDoesNotHoldUsUp(t *testing.T) {
	both(t, func(t *testing.T, run runFunc) {
		never, w := io.Pipe()
		defer w.Close()
		if got, _ := capture(t, run, Command{Argv: Shell("echo done"), Stdin: never}); got != "done\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestNoOutputIsLost(t *testing.T) {
	both(t, func(t *testing.T, run runFunc) {
		for _, terminal := range []bool{false, true} {
			for _, size := range []int{1, 4095, 4097, 65537, 3 << 20} {
				script := fmt.Sprintf("head -c %d /dev/zero", size)
				if got, _ := capture(t, run, Command{Argv: Shell(script), PTY: terminal}); len(got) != size {
					t.Errorf("PTY %v: got %d of %d bytes", terminal, len(got), size)
				}
			}
		}
	})
}

func TestCannotStart(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "tool"), "#!/no/such/interpreter\n")
	t.Chdir(dir)
	both(t, func(t *testing.T, run runFunc) {
		for _, tt := range []struct {
			c        Command
			says     string
			notFound bool
		}{
			{Command{}, "empty command", false},
			{Command{Argv: []string{"no-such-program"}}, "no-such-program", true},
			{Command{Argv: []string{"./no-such-program"}}, "no-such-program", true},
			{Command{Argv: []string{"tool"}, Env: []string{"PATH=."}}, "tool", true},
			{Command{Argv: []string{"./tool"}}, "cannot start ./tool", false},
			{Command{Argv: []string{"true"}, Dir: "gone"}, "working folder", false},
		} {
			_, err := run(t.Context(), tt.c)
			if err == nil || !strings.Contains(err.Error(), tt.says) || errors.Is(err, exec.ErrNotFound) != tt.notFound {
				t.Errorf("%q: got %v", tt.c.Argv, err)
			}
		}
	})
}

func TestEndings(t *testing.T) {
	// Exit 0 on TERM must not read as success.
	argv := Shell("trap 'exit 0' TERM; echo ready; sleep 1000 & wait")
	closed := make(chan struct{})
	close(closed)
	both(t, func(t *testing.T, run runFunc) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		for _, tt := range []struct {
			c    Command
			want Ending
		}{
			{Command{Timeout: 50 * time.Millisecond}, TimedOut},
			{Command{Idle: 50 * time.Millisecond}, WentIdle},
			{Command{Done: closed}, Lingered},
			{Command{Stdout: onOutput(cancel)}, Cancelled},
			{Command{Stdout: onOutput(func() { t.Error("started after the cancel") })}, Cancelled},
		} {
			tt.c.Argv = argv
			if got, err := run(ctx, tt.c); err != nil || got.Ending != tt.want || got.ExitCode == 0 {
				t.Errorf("got %+v, %v; want %s", got, err, tt.want)
			}
		}
	})
}

func TestBusyWriterIsNotIdleness(t *testing.T) {
	s := &streams{}
	s.writing.Lock() // as during a write that blocks
	defer s.writing.Unlock()
	c := Command{Idle: time.Millisecond, Timeout: 50 * time.Millisecond}
	if got := watch(t.Context(), c, s, nil, io.Discard); got != TimedOut {
		t.Errorf("got %s", got)
	}
}

func TestOutputResetsIdleness(t *testing.T) {
	s := &streams{}
	s.deliver(io.Discard, []byte("x"))
	if first, second := s.active(), s.active(); !first || second {
		t.Errorf("active after output: %v, and again without: %v", first, second)
	}
}

func TestFailingWriterEndsTheCommand(t *testing.T) {
	full := errors.New("disk full")
	both(t, func(t *testing.T, run runFunc) {
		fail := writerFunc(func([]byte) (int, error) { return 0, full })
		if _, err := run(t.Context(), Command{Argv: []string{"yes"}, Stdout: fail, Stderr: fail}); !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
	})
}

func TestForeground(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "note"), "text")
	if out, err := Foreground([]string{"cat", "note"}, dir).Output(); err != nil || string(out) != "text" {
		t.Errorf("got %q, %v", out, err)
	}
	if err := Foreground([]string{"no-such-editor"}, dir).Run(); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		t.Fatal(err)
	}
}
