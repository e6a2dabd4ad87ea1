package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"loopgate/internal/text"
)

// terminal is a command on a pseudo-terminal of 120 by 40. It draws nothing, so a reading costs no emulator's time.
type terminal struct {
	cmd    *exec.Cmd
	master *os.File
	began  time.Time
	closed chan struct{}

	mu      sync.Mutex
	printed *text.Window
}

// onTerminal passes each piece of output to arrived, which may be nil. The caller defers close.
func onTerminal(cmd *exec.Cmd, arrived func(piece []byte)) *terminal {
	t := &terminal{cmd: cmd, began: time.Now(), closed: make(chan struct{}), printed: text.NewWindow(keptOutput)}
	t.master = must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 40}))
	go func() {
		defer close(t.closed)
		for piece := make([]byte, 64<<10); ; {
			n, err := t.master.Read(piece)
			if arrived != nil {
				arrived(piece[:n])
			}
			if bytes.Contains(piece[:n], []byte("\x1b]11;?")) {
				t.press("\x1b]11;rgb:0000/0000/0000\x1b\\")
			}
			if bytes.Contains(piece[:n], []byte("\x1b[c")) {
				t.press("\x1b[?62c")
			}
			t.mu.Lock()
			_, _ = t.printed.Write(piece[:n])
			t.mu.Unlock()
			if err != nil {
				return
			}
		}
	}()
	return t
}

func (t *terminal) press(keys string) { _, _ = t.master.WriteString(keys) } // a command that has gone is noticed by wait

func (t *terminal) text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.printed.String()
}

func (t *terminal) until(what string, ready func() bool) {
	for ended, deadline := false, time.After(2*time.Minute); !ready(); {
		if ended {
			check(fmt.Errorf("%s: no sign of %s in %.2000q", t.cmd, what, t.text()))
		}
		select {
		case <-t.closed:
			ended = true
		case <-deadline:
			ended = true
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (t *terminal) ended() bool {
	select {
	case <-t.closed:
		return true
	default:
		return false
	}
}

func (t *terminal) wait(code int) sample {
	t.until("its end", t.ended)
	return finish(t.cmd, code, t.began, t.text)
}

// close ends the command's process group, since loopAI would leave its agent behind.
func (t *terminal) close() {
	if t.cmd.ProcessState == nil {
		_ = syscall.Kill(-t.cmd.Process.Pid, syscall.SIGTERM)
		_ = t.cmd.Wait()
	}
	_ = t.master.Close()
}
