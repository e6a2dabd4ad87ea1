package interview

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"loopgate/internal/text"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// View draws the current question in a box of exactly width by height cells. The owner's lines, which should be
// width-4 wide, go under the answer.
func (m *Model) View(width, height int, own []string) []string {
	t, q, inner := m.theme, m.Current(), max(width-4, 4)
	var lines []string
	if q.Kicker != "" {
		lines = Paragraph(t.Accent, "", q.Kicker, inner)
	}
	lines = append(lines, Paragraph(t.Bold, "", q.Prompt, inner)...)
	if q.Help != "" {
		lines = append(lines, Paragraph(t.Muted, "", q.Help, inner)...)
	}
	answer, cursor := m.answer(inner)
	lines = append(lines, "")
	cursor += len(lines)
	lines = append(lines, answer...)
	for _, block := range [][]string{m.remark(inner), own} {
		if len(block) > 0 && lines[len(lines)-1] != "" {
			lines = append(lines, "")
		}
		lines = append(lines, block...)
	}
	// The cursor stays in view, with what is said under it if that fits too.
	const under = 6
	room := max(height-2, 1)
	top := max(0, min(cursor, min(cursor+under+1, len(lines))-room))
	box := layout.Box{Title: t.Title.Render(text.Line(q.Topic)), Note: m.progress(), Width: width, Height: height, Focused: true}
	if hidden := len(lines) - top - room; hidden > 0 {
		box.Foot = t.Muted.Render(fmt.Sprintf("↓ %d more", hidden))
	}
	return box.Draw(t, lines[top:])
}

// Paragraph cleans, wraps and styles text after a lead.
func Paragraph(style lipgloss.Style, lead, s string, width int) []string {
	lines := layout.Hang(lead, text.Clean(s), width)
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

func (m *Model) progress() string {
	var step, steps int
	var topic string
	for at, q := range m.questions {
		if q.Topic != topic && !q.Aside && (at == m.at || !q.skipped()) {
			steps, topic = steps+1, q.Topic
		}
		if at == m.at {
			step = steps
		}
	}
	if steps < 2 || m.Current().Aside {
		return ""
	}
	return m.theme.Muted.Render(fmt.Sprintf("%d of %d", step, steps))
}

func (m *Model) answer(width int) (lines []string, cursor int) {
	t, q := m.theme, m.Current()
	switch q.Kind {
	case Text:
		return m.editor(width)
	case List:
		for row, item := range m.items {
			if row == m.row {
				editor, line := m.editor(width)
				lines, cursor = append(lines, editor...), len(lines)+line
			} else if item != "" {
				lines = append(append(lines, Paragraph(t.Text, "• ", item, width)...), m.itemRemark(item, width)...)
			}
		}
	case Choice:
		for row, option := range q.Options {
			lead, style := "  ", t.Text
			if row == m.row {
				lead, style, cursor = theme.Cursor+" ", t.Title, len(lines)
			}
			lines = append(lines, Paragraph(style, lead, cmp.Or(option.Label, option.Value), width)...)
			if option.Help != "" {
				lines = append(lines, Paragraph(t.Muted, "    ", option.Help, width)...)
			}
		}
	}
	return lines, cursor
}

func (m *Model) editor(width int) ([]string, int) {
	lines, cursor := m.field.Draw(width-2, m.Current().Placeholder)
	lead := m.theme.Accent.Render(theme.Cursor) + " "
	for i := range lines {
		lines[i], lead = lead+lines[i], "  "
	}
	return lines, cursor
}

func (m *Model) itemRemark(item string, width int) []string {
	remark, known := m.remarks[item]
	if !known {
		remark = m.Current().challenge(item)
		m.remarks[item] = remark
	}
	if remark == "" {
		return nil
	}
	return Paragraph(m.theme.Warning, "  "+theme.Warn+" ", remark, width)
}

// remark is what goes under the answer: why it cannot stand, why it is weak, or how it could go on.
func (m *Model) remark(width int) []string {
	t, q := m.theme, m.Current()
	unfinished := q.Text() == "" || len(m.matches) > 0
	if err := q.invalid(); err != nil && (m.refused || !unfinished) {
		return Paragraph(t.Bad, theme.Fail+" ", err.Error(), width)
	}
	if m.challenge != "" {
		return append(Paragraph(t.Warning, theme.Warn+" ", m.challenge, width),
			Paragraph(t.Muted, "  ", "Change your answer, or press enter to keep it.", width)...)
	}
	return m.completions(width)
}

// completions shows the page of matches that holds the one in the field.
func (m *Model) completions(width int) []string {
	const rows = 4
	var lines []string
	line, lineOfMatch := "", 0
	for i, match := range m.matches {
		name := text.Line(path.Base(match))
		if strings.HasSuffix(match, "/") {
			name += "/"
		}
		if line != "" && layout.Width(line+"  "+name) > width {
			lines, line = append(lines, line), ""
		}
		style := m.theme.Muted
		if i == m.match {
			style, lineOfMatch = m.theme.Selected, len(lines)
		}
		line += "  " + style.Render(name)
	}
	if line != "" {
		lines = append(lines, line)
	}
	if lines = lines[lineOfMatch/rows*rows:]; len(lines) > rows {
		lines = append(lines[:rows], m.theme.Muted.Render("  …"))
	}
	return lines
}
