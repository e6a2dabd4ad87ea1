// Package field is a boxed text field that wraps, for notes and other short answers.
// Layer: screens.
package field

import (
	"strings"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	longest = 16000 // letters
	tallest = 4     // rows of text
)

// Submit ends the typing.
var Submit = keys.Binding{Keys: []string{"enter"}, Short: "send", Help: "Send what is in a text field"}

// Field has the focus for as long as it exists.
type Field struct {
	Problem string // why the text was not taken; the next key clears it

	theme       *theme.Theme
	title, hint string
	input       textinput.Model
}

// New returns a field that holds value. The hint shows while it is empty.
func New(t *theme.Theme, title, hint, value string) *Field {
	f := &Field{theme: t, title: title, hint: hint, input: t.Input()}
	f.input.CharLimit = longest
	f.input.SetValue(value)
	f.input.Focus()
	return f
}

// Value is the text, cleaned and trimmed.
func (f *Field) Value() string { return strings.TrimSpace(text.Clean(f.input.Value())) }

// Press edits the text.
func (f *Field) Press(key tea.KeyMsg) {
	// The input looks keys up by name, so the word "end" or "left" typed fast would move its cursor.
	key.Paste = key.Paste || (key.Type == tea.KeyRunes && len(key.Runes) > 1)
	f.Problem = ""
	f.input, _ = f.input.Update(key)
}

// Draw returns the box, which grows with the text.
func (f *Field) Draw(width int) []string {
	t := f.theme
	box := layout.Box{Title: t.Bold.Render(f.title), Width: width, Focused: true}
	if f.Problem != "" {
		box.Foot = t.Bad.Render(theme.Fail + " " + text.Line(f.Problem))
	} else if len([]rune(f.input.Value())) >= longest {
		box.Foot = t.Warning.Render(theme.Warn + " the field is full")
	}
	rows := f.rows(width - 4)
	box.Height = len(rows) + 2
	return box.Draw(t, rows)
}

func (f *Field) rows(width int) []string {
	t, letters := f.theme, []rune(f.input.Value())
	if len(letters) == 0 {
		return []string{t.Selected.Render(" ") + t.Muted.Render(f.hint)}
	}
	before := text.Clean(string(letters[:f.input.Position()]))
	line := before + text.Clean(string(letters[f.input.Position():])) + " "
	var rows []string
	cursorRow := 0
	var starts []int
	for start := range layout.Breaks(line, width-1, true) {
		starts = append(starts, start)
	}
	for i, end := range append(starts[1:], len(line)) { // a row keeps the spaces at its end, where the cursor may be
		start := starts[i]
		row := line[start:end]
		if at := len(before); start <= at && at < end {
			under := string([]rune(line[at:end])[0])
			row, cursorRow = line[start:at]+t.Selected.Render(under)+line[at+len(under):end], len(rows)
		}
		rows = append(rows, row)
	}
	first := max(0, cursorRow-tallest+1)
	return rows[first:min(len(rows), first+tallest)]
}
