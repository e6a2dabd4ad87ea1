// Package theme holds the styles and marks that all screens share.
//
// The root makes one Theme and hands it to each screen. Use its styles and no colours of your own: that is what makes
// light terminals and NO_COLOR work. Colour never carries a meaning alone, so put a mark or a word beside it.
// Layer: screens.
package theme

import (
	"io"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Marks are one cell wide in every terminal.
const (
	Pass    = "✓"
	Fail    = "✗"
	Warn    = "!"
	Active  = "●"
	Pending = "○"
	Paused  = "‖"
	Undone  = "←"
	Cursor  = "›"
	Dot     = " · " // between the parts of a line
)

// Depth is how many colours a terminal shows.
type Depth int

// The depths. Bold, faint and reverse video work at all but Bare.
const (
	Bare    Depth = iota // no escape codes: for golden frames
	NoColor              // NO_COLOR
	Colors16
	Colors256
)

// Theme is the styles for one terminal.
type Theme struct {
	Dark bool

	Text     lipgloss.Style // unstyled, to build on
	Bold     lipgloss.Style
	Muted    lipgloss.Style // secondary text
	Border   lipgloss.Style // rules and the edges of boxes
	Accent   lipgloss.Style // what is active or has the focus
	Title    lipgloss.Style // headings
	Key      lipgloss.Style // a key to press
	Code     lipgloss.Style
	Good     lipgloss.Style
	Bad      lipgloss.Style
	Warning  lipgloss.Style
	Selected lipgloss.Style // reverse video; give it text without styles

	Added, Deleted         lipgloss.Style // a line of a diff, under its syntax colours
	AddedWord, DeletedWord lipgloss.Style // the words that changed in such a line
}

// New returns the theme for a dark or a light background.
func New(dark bool, depth Depth) *Theme {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetHasDarkBackground(dark)
	renderer.SetColorProfile([]termenv.Profile{termenv.Ascii, termenv.ANSI, termenv.ANSI, termenv.ANSI256}[depth])
	plain := renderer.NewStyle()
	color := func(onDark, onLight, basic string) lipgloss.Style {
		switch {
		case depth == Colors16 && basic == "", depth == NoColor && basic == "":
			return plain.Faint(true)
		case depth == Colors16:
			return plain.Foreground(lipgloss.Color(basic))
		case depth < Colors16:
			return plain
		case dark:
			return plain.Foreground(lipgloss.Color(onDark))
		}
		return plain.Foreground(lipgloss.Color(onLight))
	}
	shade := func(onDark, onLight string, otherwise lipgloss.Style) lipgloss.Style {
		switch {
		case depth < Colors256:
			return otherwise
		case dark:
			return plain.Background(lipgloss.Color(onDark))
		}
		return plain.Background(lipgloss.Color(onLight))
	}
	good, bad := color("114", "28", "2"), color("210", "160", "1")
	accent := color("111", "26", "6")
	return &Theme{
		Dark: dark, Text: plain, Bold: plain.Bold(true), Selected: plain.Reverse(true),
		Muted: color("246", "242", ""), Border: color("240", "249", ""),
		Accent: accent, Title: accent.Bold(true), Key: accent.Bold(true), Code: color("183", "91", "5"),
		Good: good, Bad: bad, Warning: color("179", "130", "3"),
		Added: shade("22", "194", good), AddedWord: shade("28", "157", good.Underline(true)).Bold(true),
		Deleted: shade("52", "224", bad), DeletedWord: shade("88", "217", bad.Underline(true)).Bold(true),
	}
}

// Plain returns a theme that writes no escape codes.
func Plain() *Theme { return New(true, Bare) }

// Mark is a green tick or a red cross.
func (t *Theme) Mark(good bool) string {
	if good {
		return t.Good.Render(Pass)
	}
	return t.Bad.Render(Fail)
}

// Input returns a text field in this theme, with no prompt and a cursor that does not blink.
func (t *Theme) Input() textinput.Model {
	input := textinput.New()
	input.Prompt = ""
	input.PromptStyle, input.TextStyle, input.PlaceholderStyle, input.CompletionStyle = t.Accent, t.Text, t.Muted, t.Muted
	input.Cursor.Style, input.Cursor.TextStyle = t.Text, t.Text
	input.Cursor.SetMode(cursor.CursorStatic)
	input.KeyMap.Paste.SetEnabled(false) // it would start a clipboard program; the terminal's own paste works
	return input
}

// Heading starts the top line of a screen.
func (t *Theme) Heading(title string) string {
	return " " + t.Title.Render("loopgate") + t.Muted.Render(Dot) + t.Bold.Render(title)
}
