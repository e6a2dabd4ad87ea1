package markdown

import (
	"strings"
	"testing"

	"loopgate/internal/text"
	"loopgate/tui/theme"
)

func TestRender(t *testing.T) {
	for source, want := range map[string]string{
		"## Plan":                        "Plan",
		"- a **bold** `word` that wraps": "• a bold word that\n  wraps",
		"12. twelfth":                    "12. twelfth",
		"> quoted":                       "│ quoted",
		"src/**/x/** a**b**":             "src/**/x/** a**b**",
		"an `open mark":                  "an `open mark",
		"[a](http://b)":                  "[a](http://b)",
		"```go\n# **x**\n```\n**after**": "```go\n  # **x**\n```\nafter",
		"````\n```\n# x\n````\n# y":      "````\n```\n  # x\n````\ny",
	} {
		if got := strings.Join(Render(theme.Plain(), source, 20), "\n"); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}

func TestAStyleCarriesOverABreak(t *testing.T) {
	colors := theme.New(true, theme.Colors256)
	rows := Line(colors, "**one two**", false, 4)
	if len(rows) != 2 || rows[0] != colors.Bold.Render("one") || rows[1] != colors.Bold.Render("two") {
		t.Errorf("rows %q", rows)
	}
}

func FuzzLine(f *testing.F) {
	f.Add("- **a `b** c` 日本", 5, false)
	f.Add("#  ", 0, true)
	f.Fuzz(func(t *testing.T, line string, width int, code bool) {
		if len(Line(theme.Plain(), text.Clean(line), code, width%200)) == 0 {
			t.Fatal("no row")
		}
	})
}
