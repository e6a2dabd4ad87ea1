// Package terminal finds out what a terminal can show, without ever waiting long for its answer.
// Layer: screens.
package terminal

import (
	"os"
	"strconv"
	"strings"
	"time"

	_ "github.com/charmbracelet/bubbletea" // so that its init has run before ours
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"loopgate/internal/text"
	"loopgate/tui/terminal/hush"
	"loopgate/tui/theme"
)

func init() { hush.Restore() }

const patience = 200 * time.Millisecond

// Theme picks the styles. A setting of "light" or "dark" comes first, then COLORFGBG, then the terminal's own answer.
func Theme(setting string, in, out *os.File) *theme.Theme {
	depth := depth(os.Getenv)
	dark, known := fromSettings(setting, os.Getenv("COLORFGBG"))
	if !known && depth == theme.Colors256 { // the other depths look the same on both
		dark = isDark(ask(in, out))
	}
	return theme.New(dark, depth)
}

func depth(getenv func(string) string) theme.Depth {
	switch name := getenv("TERM"); {
	case getenv("NO_COLOR") != "", name == "dumb", strings.HasPrefix(name, "vt"):
		return theme.NoColor
	case getenv("COLORTERM") != "":
		return theme.Colors256
	case name == "", name == "linux", name == "ansi", name == "xterm", name == "screen", strings.HasSuffix(name, "-color"),
		strings.HasSuffix(name, "16color"):
		return theme.Colors16
	}
	return theme.Colors256
}

func fromSettings(setting, colorFgBg string) (dark, known bool) {
	if setting == "light" || setting == "dark" {
		return setting == "dark", true
	}
	background, err := strconv.Atoi(colorFgBg[strings.LastIndex(colorFgBg, ";")+1:])
	return err != nil || (background != 7 && (background < 9 || background > 15)), err == nil
}

var (
	attributes = text.Pattern(`\x1b\[\?[\d;]*c`)
	background = text.Pattern(`\]11;rgba?:([[:xdigit:]]{1,4})/([[:xdigit:]]{1,4})/([[:xdigit:]]{1,4})`)
)

// ask queries the background, then the device attributes. Nearly every terminal answers the second, which ends the
// wait on those that ignore the first.
func ask(in, out *os.File) (reply []byte) {
	fd := int(in.Fd())
	saved, err := term.MakeRaw(fd)
	if err != nil {
		return nil
	}
	defer func() { _ = term.Restore(fd, saved) }()
	if _, err := out.WriteString("\x1b]11;?\x1b\\\x1b[c"); err != nil {
		return nil
	}
	chunk := make([]byte, 256)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) && !attributes().Match(reply); {
		var readable unix.FdSet // poll does not work on terminals in macOS
		readable.Set(fd)
		timeout := unix.NsecToTimeval(max(0, time.Until(deadline).Nanoseconds()))
		if ready, _ := unix.Select(fd+1, &readable, nil, nil, &timeout); ready > 0 {
			n, _ := unix.Read(fd, chunk)
			if n <= 0 {
				break
			}
			reply = append(reply, chunk[:n]...)
		}
	}
	return reply
}

func isDark(reply []byte) bool {
	parts := background().FindSubmatch(reply)
	if parts == nil {
		return true
	}
	var brightness float64
	for i, weight := range []float64{0.299, 0.587, 0.114} {
		value, _ := strconv.ParseUint(string(parts[i+1]), 16, 16)
		brightness += weight * float64(value) / float64(int(1)<<(4*len(parts[i+1]))-1)
	}
	return brightness < 0.5
}

// Alert rings the bell and asks for a desktop notification, in the forms that terminals know: OSC 9 and OSC 777.
func Alert(out *os.File, message string) {
	message = strings.ReplaceAll(text.Head(text.Line(message), 200), ";", ",")
	notification := "\x1b]9;loopgate: " + message + "\x1b\\"
	if os.Getenv("VTE_VERSION") != "" || strings.HasPrefix(os.Getenv("TERM"), "rxvt") {
		notification = "\x1b]777;notify;loopgate;" + message + "\x1b\\"
	}
	_, _ = out.WriteString("\a" + notification) // one write, so that it cannot land inside a frame
}
