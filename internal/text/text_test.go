package text

import (
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestClean(t *testing.T) {
	for dirty, want := range map[string]string{
		"\x1b[31mred\x1b[0m":           "red",
		"\x1b]52;c;ZXZpbA==\aafter":    "after",
		"\x1b]0;never ends\nnext line": "\nnext line",
		"a\r\nb\rc\u009b2J\u202e":      "a\nb\nc2J",
		"日本\t\xff":                     "日本\t\uFFFD",
	} {
		if got := Clean(dirty); got != want {
			t.Errorf("Clean(%q) = %q, want %q", dirty, got, want)
		}
	}
}

func FuzzClean(f *testing.F) {
	f.Add("\x1b\x1b[[31m\xc2\x1b[0m\x9b")
	f.Fuzz(func(t *testing.T, dirty string) {
		got := Clean(dirty)
		if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return isControl(r) && r != '\n' && r != '\t' }) {
			t.Fatalf("Clean(%q) = %q", dirty, got)
		}
	})
}

func TestWindowKeepsBothEndsHoweverItIsFed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces, limit := rapid.SliceOf(rapid.String()).Draw(t, "pieces"), rapid.IntRange(16, 64).Draw(t, "limit")
		window, whole := NewWindow(limit), strings.Join(pieces, "")
		for _, piece := range pieces {
			_, _ = window.Write([]byte(piece))
		}
		if got := window.String(); got != Ends(whole, limit) || !utf8.ValidString(got) || len(got) > limit+40 {
			t.Fatalf("%q became %q", whole, got)
		}
	})
}

func TestMasker(t *testing.T) {
	masker := NewMasker(
		[]string{"API_KEY=sk-from-env", "EDITOR=neovim", "SSH_AUTH_SOCK=/tmp/agent", "DB=postgres://me:in-a-url@db/x", "USE_TOKEN=true"},
		[]string{"# note\nexport DB_PASS='two words' # why\nMODE=development\nSTRIPE=rk_9f8a7b6c5d4e\n", "{\n  \"secret\": \"in-json\",\n}", "QUJDREVGR0hJSktM==\n"},
	)
	got := masker.Mask("sk-from-env in-a-url two words rk_9f8a7b6c5d4e in-json QUJDREVGR0hJSktM== neovim /tmp/agent true development")
	if want := strings.Repeat(masked+" ", 6) + "neovim /tmp/agent true development"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestASecretSplitAnywhereIsMasked(t *testing.T) {
	masker, message := NewMasker([]string{"TOKEN=abcabd-secret"}, nil), "x abcabcabd-secret y"
	for cut := range len(message) {
		first, held := masker.MaskStream(message[:cut])
		second, held := masker.MaskStream(held + message[cut:])
		if got := first + second + held; got != "x abc"+masked+" y" {
			t.Errorf("cut at %d: %q", cut, got)
		}
	}
}
