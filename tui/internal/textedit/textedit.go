// Package textedit is the text editing under every field of the screens. It draws the text wrapped, so that all of a
// long answer can be read.
// Layer: screens.
package textedit

import (
	"strings"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// A textinput holds one line, so line breaks and tabs pass through it as private-use characters.
const heldBreak, heldTab = "\uf8f0", "\uf8f1"

var (
	hold    = strings.NewReplacer("\n", heldBreak, "\t", heldTab)
	release = strings.NewReplacer(heldBreak, "\n", heldTab, "\t")
	display = strings.NewReplacer(heldBreak, "\n", heldTab, " ")
)

// strayEscape starts no colour or title sequence, so it must not take the next letters with it.
var strayEscape = text.Pattern(`\x1b([^\[\]])`)

// Editor has the focus for as long as it exists.
type Editor struct {
	Selected bool // the next key typed replaces the text

	theme *theme.Theme
	input textinput.Model
}

// New returns an empty editor for at most limit letters, or any number for 0.
func New(t *theme.Theme, limit int) *Editor {
	e := &Editor{theme: t, input: t.Input()}
	e.input.CharLimit = limit
	e.input.Focus()
	return e
}

// Text is all that it holds.
func (e *Editor) Text() string { return release.Replace(e.input.Value()) }

// Set replaces the text, and puts the cursor at its end.
func (e *Editor) Set(s string) {
	e.Selected = false
	e.input.SetValue(held(s))
	e.input.CursorEnd()
}

// held is outside text as the textinput gets it.
func held(s string) string {
	return hold.Replace(text.Clean(strayEscape().ReplaceAllString(s, "$1")))
}

// Press reports whether the key changed the text.
func (e *Editor) Press(key tea.KeyMsg) bool {
	before := e.input.Value()
	if keys.NewLine.Matches(key) {
		key = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{'\n'}}
	} else if e.moveByLine(key.Type) {
		e.Selected = false
		return false
	}
	if key.Type == tea.KeyRunes && !key.Alt {
		// Marked as a paste, or a textinput takes a word that arrives at once, such as "end", for that key.
		key.Runes, key.Paste = []rune(held(string(key.Runes))), true
		if e.Selected {
			e.input.SetValue("")
		}
	}
	e.Selected = false
	e.input, _ = e.input.Update(key) // the cursor does not blink, so there is no command
	return e.input.Value() != before
}

// moveByLine takes the keys that depend on where the lines break, which a textinput does not know.
func (e *Editor) moveByLine(key tea.KeyType) bool {
	letters, at := []rune(e.Text()), e.input.Position()
	start, end := lineAround(letters, at)
	switch {
	case key == tea.KeyHome || key == tea.KeyCtrlA:
		at = start
	case key == tea.KeyEnd || key == tea.KeyCtrlE:
		at = end
	case key == tea.KeyUp && start > 0:
		above, _ := lineAround(letters, start-1)
		at = min(above+at-start, start-1)
	case key == tea.KeyDown && end < len(letters):
		_, last := lineAround(letters, end+1)
		at = min(end+1+at-start, last)
	default:
		return false
	}
	e.input.SetCursor(at)
	return true
}

func lineAround(letters []rune, at int) (start, end int) {
	for start = at; start > 0 && letters[start-1] != '\n'; {
		start--
	}
	for end = at; end < len(letters) && letters[end] != '\n'; {
		end++
	}
	return start, end
}

// Draw returns the wrapped rows, and which of them has the cursor. The hint shows while there is no text.
func (e *Editor) Draw(width int, hint string) (rows []string, cursorRow int) {
	t, value := e.theme, e.input.Value()
	if value == "" {
		return []string{t.Selected.Render(" ") + t.Muted.Render(layout.Cut(text.Line(hint), width-1))}, 0
	}
	cursor := len(display.Replace(string([]rune(value)[:e.input.Position()]))) // in bytes, from the start of the row
	for line := range strings.SplitSeq(display.Replace(value), "\n") {
		for _, row := range wrap(line+" ", width) { // the space stands for the line's end, where the cursor may be
			hasCursor, length := 0 <= cursor && cursor < len(row), len(row)
			if hasCursor {
				cursorRow = len(rows)
			}
			if e.Selected {
				row = t.Selected.Render(row)
			} else if hasCursor {
				row = e.withCursor(row, cursor)
			}
			rows, cursor = append(rows, row), cursor-length
		}
	}
	return rows, cursorRow
}

// withCursor marks the whole character, with its accents, that holds the byte at cursor.
func (e *Editor) withCursor(row string, cursor int) string {
	for start, end := range layout.Breaks(row, 0, false) { // no room makes a row of each character
		if cursor < end {
			return row[:start] + e.theme.Selected.Render(row[start:end]) + row[end:]
		}
	}
	return row
}

// wrap breaks between words where it can. It keeps every space, since the cursor may be on one.
func wrap(line string, width int) (rows []string) {
	var starts []int
	for start := range layout.Breaks(line, width-1, true) {
		starts = append(starts, start)
	}
	for i, end := range append(starts[1:], len(line)) {
		words := line[starts[i]:end]
		for from, to := range layout.Breaks(words, width, false) {
			rows = append(rows, words[from:to])
		}
	}
	return rows
}
