package interview

import (
	"strings"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"loopgate/internal/text"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// A textinput holds one line, so line breaks and tabs pass through it as private-use characters.
const heldBreak, heldTab = "\uf8f0", "\uf8f1"

var (
	hold    = strings.NewReplacer("\n", heldBreak, "\t", heldTab)
	release = strings.NewReplacer(heldBreak, "\n", heldTab, "\t")
)

// field edits with a textinput, and draws the text wrapped, so that all of a long answer can be read.
type field struct {
	input    textinput.Model
	selected bool // the next key typed replaces the text
}

func (f *field) text() string { return release.Replace(f.input.Value()) }

func (f *field) set(s string) {
	f.selected = false
	f.input.SetValue(hold.Replace(text.Clean(s)))
	f.input.CursorEnd()
}

// press reports whether the key changed the text.
func (f *field) press(key tea.KeyMsg) bool {
	before := f.input.Value()
	if key.Type == tea.KeyRunes && !key.Alt {
		// Marked as a paste, or a textinput takes a word that arrives at once, such as "end", for that key.
		key.Runes, key.Paste = []rune(hold.Replace(text.Clean(string(key.Runes)))), true
		if f.selected {
			f.input.SetValue("")
		}
	}
	f.selected = false
	f.input, _ = f.input.Update(key) // the cursor does not blink, so there is no command
	return f.input.Value() != before
}

// draw returns the wrapped lines, and which of them has the cursor.
func (f *field) draw(t *theme.Theme, width int, placeholder string) (lines []string, cursorLine int) {
	value := f.input.Value()
	if value == "" {
		return []string{t.Selected.Render(" ") + t.Muted.Render(layout.Cut(text.Line(placeholder), width-1))}, 0
	}
	cursor := len(string([]rune(value)[:f.input.Position()]))
	var line strings.Builder
	used, offset := 0, 0
	flush := func() {
		lines, used = append(lines, line.String()), 0
		line.Reset()
	}
	for word := range strings.SplitAfterSeq(value+" ", " ") {
		first, _, _ := strings.Cut(word, heldBreak)
		if need := layout.Width(first); used > 0 && used+need > width && need <= width {
			flush()
		}
		for word != "" {
			cluster, _ := ansi.FirstGraphemeCluster(word, ansi.GraphemeWidth)
			shown := cluster
			if cluster == heldBreak || cluster == heldTab {
				shown = " "
			}
			cells := layout.Width(shown)
			if used > 0 && used+cells > width {
				flush()
			}
			atCursor := offset <= cursor && cursor < offset+len(cluster)
			if atCursor {
				cursorLine = len(lines)
			}
			if atCursor || f.selected {
				shown = t.Selected.Render(shown)
			}
			line.WriteString(shown)
			word, used, offset = word[len(cluster):], used+cells, offset+len(cluster)
			if cluster == heldBreak {
				flush()
			}
		}
	}
	flush()
	return lines, cursorLine
}
