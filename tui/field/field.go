// Package field is a boxed text field that wraps, for notes and other short answers.
// Layer: screens.
package field

import (
	"cmp"
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/tui/internal/textedit"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	longest = 64000 // letters
	tallest = 4     // rows of text
)

// Submit ends the typing.
var Submit = keys.Binding{Keys: []string{"enter"}, Short: "send", Help: "Send what is in a text field"}

// Field has the focus for as long as it exists.
type Field struct {
	Problem string // why the text was not taken; the next key clears it
	Rows    int    // of text, for a box that keeps its height; else it grows to a few

	theme       *theme.Theme
	title, hint string
	editor      *textedit.Editor
}

// New returns a field that holds value. The hint shows while it is empty.
func New(t *theme.Theme, title, hint, value string) *Field {
	f := &Field{theme: t, title: title, hint: hint, editor: textedit.New(t, longest)}
	f.editor.Set(value)
	return f
}

// Value is the text, cleaned and trimmed.
func (f *Field) Value() string { return strings.TrimSpace(text.Clean(f.editor.Text())) }

// Line is Value for a name or a search, where a line break counts as a space.
func (f *Field) Line() string { return strings.NewReplacer("\n", " ", "\t", " ").Replace(f.Value()) }

// Press edits the text.
func (f *Field) Press(key tea.KeyMsg) {
	f.Problem = ""
	f.editor.Press(key)
}

// Draw returns the box, which grows with the text.
func (f *Field) Draw(width int) []string {
	t := f.theme
	box := layout.Box{Title: t.Bold.Render(f.title), Width: width, Focused: true}
	if f.Problem != "" {
		box.Foot = t.Bad.Render(theme.Fail + " " + text.Line(f.Problem))
	} else if len([]rune(f.editor.Text())) >= longest {
		box.Foot = t.Warning.Render(theme.Warn + " the field is full")
	}
	rows, cursorRow := f.editor.Draw(width-4, f.hint)
	shown := cmp.Or(f.Rows, min(len(rows), tallest))
	first := max(0, cursorRow-shown+1)
	if len(rows) > shown && box.Foot == "" {
		box.Foot = t.Muted.Render(fmt.Sprintf("line %d of %d", cursorRow+1, len(rows)))
	}
	box.Height = shown + 2
	return box.Draw(t, rows[first:min(len(rows), first+shown)])
}
