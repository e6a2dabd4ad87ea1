package layout

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"loopgate/tui/theme"
)

func init() { _ = flag.Set("rapid.seed", "4") }

func TestWrap(t *testing.T) {
	for _, c := range []struct {
		text  string
		width int
		want  []string
	}{
		{"one two three", 7, []string{"one two", "three"}},
		{"use --dry-run now", 9, []string{"use", "--dry-run", "now"}},
		{"abcdefg", 3, []string{"abc", "def", "g"}},
		{"    indented", 6, []string{"    in", "dented"}},
		{"ab 日本語です", 7, []string{"ab 日本", "語です"}},
		{"👩‍💻👩‍💻👩‍💻", 4, []string{"👩‍💻👩‍💻", "👩‍💻"}},
		{"a\n\n\tb", 8, []string{"a", "", "    b"}},
	} {
		if got := Wrap(c.text, c.width); !slices.Equal(got, c.want) {
			t.Errorf("Wrap(%q, %d) = %q, want %q", c.text, c.width, got, c.want)
		}
	}
}

func TestNothingIsTooWideAndNoLetterIsLost(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "word", " ", "  ", "日本", "👩‍💻", "🇯🇵", "e\u0301", "1️⃣", "❤️", "-"})
	rapid.Check(t, func(t *rapid.T) {
		text, width := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""), rapid.IntRange(2, 30).Draw(t, "width")
		rows := Wrap(text, width)
		if slices.ContainsFunc(rows, func(row string) bool { return Width(row) > width }) {
			t.Fatalf("too wide: %q", rows)
		}
		if got := strings.ReplaceAll(strings.Join(rows, ""), " ", ""); got != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("wrapped to %q", rows)
		}
		box := Box{Title: text, Note: text, Foot: text, Width: width, Height: 3, Focused: true}
		for _, row := range append(box.Draw(theme.New(true, theme.Colors256), []string{text}), Fit(text, width), Spread(text, text, width)) {
			if Width(row) != width {
				t.Fatalf("%q is %d cells", row, Width(row))
			}
		}
	})
}

func TestSpan(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0s", 30 * time.Millisecond: "30ms", 1240 * time.Millisecond: "1.2s", 12500 * time.Millisecond: "12s",
		185 * time.Second: "3m05s", 130 * time.Minute: "2h10m",
	} {
		if got := Span(d); got != want {
			t.Errorf("Span(%v) = %s, want %s", d, got, want)
		}
	}
}

func TestAnEmptyLabelLeavesNoGapInABorder(t *testing.T) {
	edge := Box{Foot: "\x1b[2m\x1b[0m", Width: 10, Height: 2}.Draw(theme.Plain(), nil)[1]
	if edge != "╰────────╯" {
		t.Errorf("%q", edge)
	}
}
