// Package keys describes key bindings once, for matching, the footer, the "?" help and docs/keys.md.
//
// Each screen declares its Bindings, and a Section that lists them, in a keys.go of its own package. The root collects
// the sections in tui/screens.go. After a change, write the page again with
//
//	go test ./tui -run TestKeysPage -update
//
// Layer: screens.
package keys

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

// Binding is one action and the keys that ask for it.
type Binding struct {
	Keys  []string // as tea.KeyMsg.String spells them: "a", "enter", "ctrl+d", " "
	Label string   // the key as the footer shows it; the first of Keys when empty
	Short string   // a word or two for the footer
	Help  string   // a line for the help and the docs
}

// Section is the bindings of one screen.
type Section struct {
	Title    string
	Bindings []Binding
}

// Matches reports whether the key asks for this action. Pasted text never does.
func (b Binding) Matches(msg tea.KeyMsg) bool {
	// Letters that arrive together are one message, and "end" or "up" typed fast must not read as that key.
	burst := msg.Type == tea.KeyRunes && len(msg.Runes) > 1
	return !msg.Paste && !burst && slices.Contains(b.Keys, msg.String())
}

// As returns the binding under other words in the footer.
func (b Binding) As(short string) Binding {
	b.Short = short
	return b
}

// Bindings that mean the same on every screen.
var (
	Up       = Binding{Keys: []string{"up", "k"}, Label: "↑↓", Short: "scroll", Help: "Move up (the mouse wheel scrolls too)"}
	Down     = Binding{Keys: []string{"down", "j"}, Short: "down", Help: "Move down"}
	PageUp   = Binding{Keys: []string{"pgup", "ctrl+u"}, Short: "page up", Help: "Move up a page"}
	PageDown = Binding{Keys: []string{"pgdown", "ctrl+d"}, Short: "page down", Help: "Move down a page"}
	Top      = Binding{Keys: []string{"home", "g"}, Short: "top", Help: "Go to the top"}
	Bottom   = Binding{Keys: []string{"end", "G"}, Short: "bottom", Help: "Go to the bottom"}
	Cancel   = Binding{Keys: []string{"esc"}, Short: "cancel", Help: "Close a text field, a search or an error"}
	NewLine  = Binding{Keys: []string{"alt+enter", "ctrl+j"}, Short: "new line", Help: "Break the line in a text field"}
	Help     = Binding{Keys: []string{"?"}, Short: "help", Help: "Show or hide the keys"}
	Back     = Binding{Keys: []string{"q"}, Short: "back", Help: "Go back, or quit from the first screen"}
	Quit     = Binding{Keys: []string{"ctrl+c"}, Short: "quit", Help: "Quit at once; a run driven here can be resumed"}
)

// Everywhere is shown in every screen's help, so a screen's own Section need not repeat it.
var Everywhere = Section{"Everywhere", []Binding{Up, Down, PageUp, PageDown, Top, Bottom, NewLine, Cancel, Help, Back, Quit}}
