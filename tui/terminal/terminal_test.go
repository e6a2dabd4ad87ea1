package terminal

import (
	"testing"

	"loopgate/tui/theme"
)

func TestDepth(t *testing.T) {
	for _, c := range []struct {
		env  map[string]string
		want theme.Depth
	}{
		{map[string]string{"TERM": "xterm-256color", "NO_COLOR": "1"}, theme.NoColor},
		{map[string]string{"TERM": "vt100"}, theme.NoColor},
		{map[string]string{"TERM": "linux"}, theme.Colors16},
		{map[string]string{"TERM": "xterm", "COLORTERM": "truecolor"}, theme.Colors256},
		{map[string]string{"TERM": "xterm-kitty"}, theme.Colors256},
	} {
		if got := depth(func(name string) string { return c.env[name] }); got != c.want {
			t.Errorf("%v gives depth %d, want %d", c.env, got, c.want)
		}
	}
}

func TestSettingsComeBeforeTheQuery(t *testing.T) {
	for _, c := range []struct {
		setting, colorFgBg string
		dark, known        bool
	}{
		{"light", "15;0", false, true}, {"dark", "0;15", true, true}, {"auto", "0;15", false, true},
		{"", "0;default;7", false, true}, {"", "15;8", true, true}, {"", "15;default", true, false}, {"", "", true, false},
	} {
		if dark, known := fromSettings(c.setting, c.colorFgBg); dark != c.dark || known != c.known {
			t.Errorf("%+v: dark %t, known %t", c, dark, known)
		}
	}
}

func TestBackgroundReplies(t *testing.T) {
	for reply, dark := range map[string]bool{
		"\x1b]11;rgb:ffff/ffff/dddd\x1b\\\x1b[?62c": false, "\x1b]11;rgb:fd/f6/e3\a": false,
		"\x1b]11;rgb:0000/2b2b/3636\a": true, "\x1b[?1;2c": true, "": true,
	} {
		if isDark([]byte(reply)) != dark {
			t.Errorf("%q: want dark %t", reply, dark)
		}
	}
}
