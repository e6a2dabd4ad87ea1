package tuitest

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

var sequences = map[string]string{
	"enter": "\r", "esc": "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "backspace": "\x7f", "space": " ",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "home": "\x1b[H", "end": "\x1b[F",
	"pgup": "\x1b[5~", "pgdown": "\x1b[6~", "delete": "\x1b[3~", "alt+enter": "\x1b\r",
}

// Press sends keys one at a time, by name: "a", "enter", "esc", "ctrl+c", "up", "shift+tab".
func (m *Terminal) Press(keys ...string) {
	m.t.Helper()
	for _, key := range keys {
		switch letter, ctrl := strings.CutPrefix(key, "ctrl+"); {
		case sequences[key] != "":
			m.Type(sequences[key])
		case ctrl && len(letter) == 1:
			m.Type(string(letter[0] & 0x1f))
		case utf8.RuneCountInString(key) == 1:
			m.Type(key)
		default:
			m.t.Fatalf("there is no key called %q; Type sends text", key)
		}
	}
}

// Type sends bytes in one write, and returns once the program has read them. Letters sent together fill a text field,
// but are not taken as commands: use Press for those.
func (m *Terminal) Type(text string) {
	m.t.Helper()
	_, err := m.master.WriteString(text)
	m.check(err)
	// The kernel has no event for a drained queue. A program that is not reading keeps the keys as type-ahead.
	for start := time.Now(); m.unread() && time.Since(start) < 5*time.Second; {
		time.Sleep(time.Millisecond)
	}
}

func (m *Terminal) unread() (unread bool) {
	_ = control(m.slave, func(fd int) error { // closed once the program has exited
		fds := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		_, err := unix.Poll(fds, 0)
		unread = err != nil || fds[0].Revents == unix.POLLIN // a signal may interrupt the poll
		return err
	})
	return unread
}

// Paste sends text as a bracketed paste.
func (m *Terminal) Paste(text string) { m.Type("\x1b[200~" + text + "\x1b[201~") }

// Click presses and releases the left button on a cell, counted from 0.
func (m *Terminal) Click(x, y int) {
	m.Type(fmt.Sprintf("\x1b[<0;%d;%dM\x1b[<0;%[1]d;%[2]dm", x+1, y+1))
}

// Wheel turns the wheel over a cell: down for positive steps, up for negative.
func (m *Terminal) Wheel(x, y, steps int) {
	button := 65
	if steps < 0 {
		button, steps = 64, -steps
	}
	for range steps {
		m.Type(fmt.Sprintf("\x1b[<%d;%d;%dM", button, x+1, y+1))
	}
}
