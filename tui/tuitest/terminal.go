// Package tuitest runs a program in a real pseudo-terminal and reads its screen through an emulator.
//
//	term := tuitest.Start(t, tuitest.Options{Argv: []string{binary, "run", "fix"}, Dir: repo, Env: tuitest.Env(home)})
//	term.WaitFor("a approve")
//	term.Press("a")
//	if code := term.Wait(); code != 0 { ... }
//
// Every wait ends on an event. One that never comes fails the test with the screen as it was.
// Layer: screens.
package tuitest

import (
	"cmp"
	"errors"
	"image/color"
	"io"
	"os"
	"os/signal"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"loopgate/internal/proc"
)

const (
	patience  = 90 * time.Second // only a failing test waits this long
	rawToKeep = 4 << 20
)

// T is the part of testing.TB that a Terminal needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Options say what to start.
type Options struct {
	Argv          []string
	Dir           string
	Env           []string // complete; nil inherits. TERM is xterm-256color unless set here
	Width, Height int      // 80 by 24 when zero
	Silent        bool     // the terminal answers no query
	Light         bool     // the terminal reports a white background
}

// Terminal is a running program and its screen.
type Terminal struct {
	Process *os.Process

	t             T
	master, slave *os.File
	before        *term.State
	done          chan struct{} // the program has exited, and its output is read
	status        syscall.WaitStatus

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      []byte
	bells    int
	modes    map[ansi.Mode]bool
	changed  chan struct{}
}

// Start runs the program as the leader of a session on a new terminal. It is ended when the test is.
func Start(t T, o Options) *Terminal {
	t.Helper()
	width, height := cmp.Or(o.Width, 80), cmp.Or(o.Height, 24)
	m := &Terminal{
		t: t, emulator: vt.NewEmulator(width, height), modes: map[ansi.Mode]bool{},
		done: make(chan struct{}), changed: make(chan struct{}),
	}
	m.check(m.openPTY())
	m.emulator.SetCallbacks(vt.Callbacks{
		Bell:        func() { m.bells++ },
		EnableMode:  func(mode ansi.Mode) { m.modes[mode] = true },
		DisableMode: func(mode ansi.Mode) { m.modes[mode] = false },
	})
	if o.Light {
		m.emulator.SetBackgroundColor(color.White)
	}
	m.Resize(width, height)
	m.before = m.settings()

	cmd := proc.Foreground(o.Argv, o.Dir)
	cmd.Env = append([]string{"TERM=xterm-256color"}, o.Env...)
	if o.Env == nil {
		cmd.Env = append(os.Environ(), cmd.Env...)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = m.slave, m.slave, m.slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	stopIgnoringSignals()
	m.check(cmd.Start())
	m.Process = cmd.Process

	go m.answer(o.Silent)
	read := make(chan struct{})
	go func() { m.read(); close(read) }()
	go func() {
		_ = cmd.Wait() // the status says how it ended
		m.status, _ = cmd.ProcessState.Sys().(syscall.WaitStatus)
		_ = m.slave.Close()
		_ = m.master.SetReadDeadline(time.Now().Add(5 * time.Second)) // in case a stray child holds the terminal
		<-read
		close(m.done)
	}()
	t.Cleanup(m.close)
	return m
}

// catching holds parallel tests back, since Go reports a signal as no longer ignored before its handler is in place.
var catching sync.Mutex

// stopIgnoringSignals gives a program the signals of a fresh terminal. Under nohup or in a script's background job, this
// process ignores some, and a child would inherit that. A signal that is caught and dropped is not inherited.
func stopIgnoringSignals() {
	catching.Lock()
	defer catching.Unlock()
	for _, each := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(each) {
			signal.Notify(make(chan os.Signal, 1), each)
		}
	}
}

// openPTY puts the master in non-blocking mode, so that closing it ends a read and hangs the terminal up.
func (m *Terminal) openPTY() error {
	master, slave, err := pty.Open()
	if err != nil {
		return err
	}
	defer master.Close()
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	m.master, m.slave = os.NewFile(uintptr(fd), "pty"), slave
	return err
}

func control(file *os.File, do func(fd int) error) error {
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var inner error
	err = conn.Control(func(fd uintptr) { inner = do(int(fd)) })
	return errors.Join(err, inner)
}

func (m *Terminal) settings() (state *term.State) {
	m.check(control(m.master, func(fd int) (err error) {
		state, err = term.GetState(fd)
		return err
	}))
	return state
}

func (m *Terminal) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatalf("terminal: %v", err)
	}
}

// answer passes on the emulator's replies to queries. It blocks on them until they are read.
func (m *Terminal) answer(silent bool) {
	for reply := make([]byte, 256); ; {
		n, err := m.emulator.Read(reply)
		if err != nil {
			return
		}
		if !silent {
			_, _ = m.master.Write(reply[:n])
		}
	}
}

func (m *Terminal) read() {
	for chunk := make([]byte, 64<<10); ; {
		n, err := m.master.Read(chunk)
		// A terminal hands over a frame in pieces, and a test must not act on half of one.
		for err == nil && n < len(chunk) && m.moreFollows() {
			var more int
			more, err = m.master.Read(chunk[n:])
			n += more
		}
		m.mu.Lock()
		_, _ = m.emulator.Write(chunk[:n])
		if len(m.raw) < rawToKeep {
			m.raw = append(m.raw, chunk[:n]...)
		}
		close(m.changed)
		m.changed = make(chan struct{})
		m.mu.Unlock()
		if err != nil {
			return
		}
	}
}

func (m *Terminal) moreFollows() (follows bool) {
	const gapInAFrame = 4 // milliseconds; frames are 16 apart
	if raw, err := m.master.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, gapInAFrame)
			follows = ready > 0
		})
	}
	return follows
}

func (m *Terminal) close() {
	_ = m.Process.Signal(syscall.SIGTERM)
	select {
	case <-m.done:
	case <-time.After(15 * time.Second):
		_ = m.Process.Kill()
		<-m.done
	}
	_ = m.master.Close()
	if pipe, ok := m.emulator.InputPipe().(io.Closer); ok { // Emulator.Close races with its Read
		_ = pipe.Close()
	}
}

// Resize changes the window, and signals the program as a terminal does.
func (m *Terminal) Resize(width, height int) {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.emulator.Resize(width, height)
	m.check(control(m.master, func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(width), Row: uint16(height)})
	}))
}

// HangUp closes the terminal under the program.
func (m *Terminal) HangUp() { m.check(m.master.Close()) }

// Wait returns the exit code, 128+N for a signal, once the program has ended and its output is on the screen.
func (m *Terminal) Wait() int {
	m.t.Helper()
	select {
	case <-m.done:
	case <-time.After(patience):
		m.t.Fatalf("the program did not exit. The screen:\n%s", m.Screen())
	}
	if m.status.Signaled() {
		return 128 + int(m.status.Signal())
	}
	return m.status.ExitStatus()
}

// Screen is the text in the window, without styles or spaces at the ends of lines.
func (m *Terminal) Screen() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	lines := strings.Split(m.emulator.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

// Raw is the first 4 MiB that the program wrote, escape codes included.
func (m *Terminal) Raw() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return string(m.raw)
}

// Bells counts the times that the bell rang.
func (m *Terminal) Bells() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.bells
}

// Inspect lends the emulator, to read cells and their styles.
func (m *Terminal) Inspect(look func(*vt.Emulator)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	look(m.emulator)
}

// WaitFor returns the screen once it shows all of the texts.
func (m *Terminal) WaitFor(texts ...string) string {
	m.t.Helper()
	return m.WaitUntil(`it shows "`+strings.Join(texts, `" and "`)+`"`, func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

// WaitGone returns the screen once it no longer shows the text.
func (m *Terminal) WaitGone(text string) string {
	m.t.Helper()
	return m.WaitUntil(`"`+text+`" is gone`, func(screen string) bool { return !strings.Contains(screen, text) })
}

// WaitUntil returns the first screen that is ready. It is asked again after each write by the program.
func (m *Terminal) WaitUntil(what string, ready func(screen string) bool) string {
	m.t.Helper()
	for deadline, problem := time.After(patience), ""; ; {
		m.mu.Lock()
		changed := m.changed
		m.mu.Unlock()
		screen := m.Screen()
		if ready(screen) {
			return screen
		} else if problem != "" {
			m.t.Fatalf("%s while waiting until %s. The screen:\n%s", problem, what, screen)
		}
		select {
		case <-changed:
		case <-m.done:
			problem = "the program exited"
		case <-deadline:
			problem = "time ran out"
		}
	}
}

// CheckRestored fails the test unless the program, which has exited, left the terminal as it found it.
func (m *Terminal) CheckRestored() {
	m.t.Helper()
	if !reflect.DeepEqual(m.before, m.settings()) {
		m.t.Fatalf("the terminal's line settings were not restored")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.emulator.IsAltScreen() || m.emulator.CursorHidden() {
		m.t.Fatalf("left on: alternate screen %t, hidden cursor %t", m.emulator.IsAltScreen(), m.emulator.CursorHidden())
	}
	for _, mode := range []ansi.Mode{ansi.ModeBracketedPaste, ansi.ModeMouseButtonEvent, ansi.ModeMouseExtSgr} {
		if m.modes[mode] {
			m.t.Fatalf("terminal mode %d was left on", mode.Mode())
		}
	}
}
