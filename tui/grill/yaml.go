package grill

import (
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// yamlView draws a spec as its file will read.
type yamlView struct {
	theme   *theme.Theme
	width   int
	hidden  []string // keys to leave out
	current string   // the key to point at
}

// draw also returns the number of lines up to the end of the current key.
func (v yamlView) draw(spec specs.Spec, comments bool) (lines []string, focus int) {
	t := v.theme
	// Render starts each key with a comment in the first column, which no value can do.
	for _, block := range strings.Split("\n"+text.Clean(string(specs.Render(spec))), "\n# ")[1:] {
		comment, body, _ := strings.Cut(strings.TrimSpace(block), "\n")
		key, _, _ := strings.Cut(body, ":")
		if slices.Contains(v.hidden, key) {
			continue
		}
		if comments {
			if len(lines) > 0 {
				lines = append(lines, "")
			}
			for _, line := range layout.Wrap(comment, v.width-2) {
				lines = append(lines, t.Muted.Render("# "+line))
			}
		}
		first := len(lines)
		for line := range strings.SplitSeq(body, "\n") {
			lines = append(lines, v.wrap(line)...)
		}
		style := t.Accent
		if key == v.current {
			style, focus = t.Title.Underline(true), len(lines)
		}
		if rest, found := strings.CutPrefix(lines[first], key); found {
			lines[first] = style.Render(key) + rest
		}
	}
	return lines, focus
}

// wrap indents what runs over, as YAML would.
func (v yamlView) wrap(line string) []string {
	content := strings.TrimLeft(line, " ")
	content = strings.TrimPrefix(content, "- ")
	if lead := line[:len(line)-len(content)]; lead != "" {
		return layout.Hang(lead, content, v.width)
	}
	if layout.Width(line) <= v.width {
		return []string{line}
	}
	lines := layout.Hang("  ", line, v.width)
	lines[0] = lines[0][2:]
	return lines
}
