package layout

import (
	"strings"

	"github.com/charmbracelet/lipgloss"

	"loopgate/internal/text"
)

// Sheet collects the rows of a page.
type Sheet struct {
	Width int
	Rows  []string
}

// Add cleans untrusted words and wraps them after lead. Blank words add nothing.
func (s *Sheet) Add(style lipgloss.Style, lead, words string) {
	if words = strings.TrimSpace(text.Clean(words)); words != "" {
		s.Rows = append(s.Rows, HangIn(style, lead, words, s.Width)...)
	}
}

// Gap adds an empty row, unless the sheet is empty or ends with one.
func (s *Sheet) Gap() {
	if len(s.Rows) > 0 && s.Rows[len(s.Rows)-1] != "" {
		s.Rows = append(s.Rows, "")
	}
}
