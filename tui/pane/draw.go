package pane

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"loopgate/tui/layout"
	"loopgate/tui/markdown"
	"loopgate/tui/theme"
)

// look is what an entry's rows depend on besides its text.
type look struct {
	width        int
	open, chosen bool
}

// isVerdict picks out a verdict written as one line of JSON. The summary shows it in words, so it is folded away.
func (e *entry) isVerdict() bool {
	return e.kind <= code && strings.HasPrefix(e.text, "{") && strings.Contains(e.text, `"verdict"`)
}

func (e *entry) folds() bool { return e.kind == tool || e.isVerdict() }

func (p *Pane) rows(i int) []string {
	e := p.at(i)
	now := look{p.width, e.flipped != p.allOpen, i == p.cursor}
	if e.kind != styled && (e.rows == nil || e.look != now) {
		e.rows, e.look = e.layOut(p.theme, now), now
	}
	return e.rows
}

func (e *entry) layOut(t *theme.Theme, l look) []string {
	switch {
	case e.folds():
		return e.layOutFold(t, l)
	case e.kind == warning:
		return layout.HangIn(t.Warning, t.Warning.Render(theme.Warn+" "), e.text, l.width)
	case e.kind == divider:
		return []string{t.Border.Render("── ") + t.Muted.Render(e.text) + t.Border.Render(" ──")}
	}
	return markdown.Line(t, e.text, e.kind == code, l.width)
}

func (e *entry) layOutFold(t *theme.Theme, l look) []string {
	arrow, name, about, body, mark := "▸ ", e.tool, e.text, e.result, ""
	if e.kind != tool {
		name, about, body = "verdict", "as JSON", e.text
	} else if e.outcome != running {
		mark = " " + t.Mark(e.outcome == worked)
	}
	if l.open {
		arrow = "▾ "
	}
	style := t.Accent
	if l.chosen {
		style = t.Selected
	}
	head := style.Render(arrow+name) + " " + t.Muted.Render(about)
	room := l.width - layout.Width(mark)
	rows := []string{layout.Cut(head, room) + mark}
	if !l.open {
		return rows
	}
	if body == "" {
		body = "(no output)"
	}
	if layout.Width(head) > room {
		body = about + "\n\n" + body
	}
	bar := t.Border.Render("│ ")
	for _, row := range layout.Wrap(body, l.width-2) {
		rows = append(rows, bar+row)
	}
	return rows
}

// Draw returns the rows in view.
func (p *Pane) Draw() []string {
	view := make([]string, 0, p.height)
	for at := p.start(); at.entry < p.end() && len(view) < p.height; at = (place{at.entry + 1, 0}) {
		rows := p.rows(at.entry)[at.row:]
		for _, row := range rows[:min(len(rows), p.height-len(view))] {
			view = append(view, p.highlight(row, at.entry == p.cursor))
		}
	}
	return view
}

// Dropped reports whether the top of the view is the oldest line kept, and older ones were let go.
func (p *Pane) Dropped() bool { return p.log.first > 0 && p.start() == place{p.log.first, 0} }

func (p *Pane) matches(s string) bool {
	return strings.Contains(strings.ToLower(ansi.Strip(s)), p.query)
}

func (p *Pane) highlight(row string, current bool) string {
	if p.query == "" || !p.matches(row) {
		return row
	}
	style := p.theme.Selected
	if current {
		style = p.theme.Warning.Reverse(true).Bold(true)
	}
	// ToLower maps letter to letter but may change their lengths, so count in letters.
	plain := ansi.Strip(row)
	letters, size := []rune(plain), len([]rune(p.query))
	var out strings.Builder
	for i, between := range strings.Split(strings.ToLower(plain), p.query) {
		if i > 0 {
			out.WriteString(style.Render(string(letters[:size])))
			letters = letters[size:]
		}
		n := len([]rune(between))
		out.WriteString(string(letters[:n]))
		letters = letters[n:]
	}
	return out.String()
}
