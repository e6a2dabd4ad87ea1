package memory

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"loopgate/internal/text"
	"loopgate/tui/layout"
	"loopgate/tui/markdown"
	"loopgate/tui/theme"
)

const (
	tabRow         = 1
	narrowestSplit = 110 // columns; below this the detail goes under the list
	widestList     = 76
	leastDetail    = 8 // lines
)

// arrangement is where things go. A box with no height is not shown.
type arrangement struct {
	top          int
	head, foot   []string
	list, detail layout.Box
}

// detailKey is all that the detail's lines depend on. They are laid out again only when it changes.
type detailKey struct {
	page           *list
	row            string
	version, width int
}

func (s *Screen) arrange() arrangement {
	page := s.tab().page()
	at := arrangement{head: []string{s.header(), strings.Join(s.tabLabels(), ""), ""}}
	if page.loaded {
		at.head[2] = " " + s.tab().banner()
	}
	if page.err != nil {
		sheet := layout.Sheet{Width: s.width}
		sheet.Add(s.theme.Bad, " "+theme.Fail+" ", safeLine(page.err.Error()))
		at.head = append(at.head, sheet.Rows[:min(len(sheet.Rows), 3)]...)
	}
	if s.prompt != nil {
		at.foot = s.prompt.Draw(max(s.width, 8))
	}
	at.top = len(at.head)
	room := max(0, s.height-at.top-len(at.foot))
	at.list = layout.Box{Width: s.width, Height: room}
	at.detail = layout.Box{Width: s.width, Focused: s.reading}
	switch {
	case page.selected().value == nil:
	case s.width >= narrowestSplit:
		at.list.Width = min(s.width*9/20, widestList)
		at.detail.Width, at.detail.Height = s.width-at.list.Width, room
	case s.reading:
		at.list.Height, at.detail.Height = 0, room
	case room >= leastDetail+5:
		at.list.Height = min(len(page.rows)+2, room-max(leastDetail, room*2/5))
		at.detail.Height = room - at.list.Height
	}
	return at
}

// View implements route.Screen.
func (s *Screen) View() string {
	at, page := s.arrange(), s.tab().page()
	lines := at.head
	switch {
	case s.dialog != nil:
		lines = append(lines[:tabRow+1], s.drawDialog(s.height-tabRow-1)...)
	case !page.loaded:
		lines = append(lines, at.list.Draw(s.theme, []string{"", s.theme.Muted.Render("Reading…")})...)
	case at.detail.Height == 0:
		lines = append(lines, page.draw(s.theme, at.list)...)
	case at.list.Height == 0:
		lines = append(lines, s.drawDetail(at.detail)...)
	case at.list.Width < s.width:
		lines = append(lines, layout.Beside(page.draw(s.theme, at.list), s.drawDetail(at.detail))...)
	default:
		lines = append(append(lines, page.draw(s.theme, at.list)...), s.drawDetail(at.detail)...)
	}
	return strings.Join(layout.Block(append(lines, at.foot...), s.width, s.height), "\n")
}

func (s *Screen) header() string {
	t := s.theme
	left, right := t.Heading("Memory"), ""
	if s.scope.Name != "" {
		left += t.Muted.Render(theme.Dot) + safeLine(s.scope.Name)
	}
	if s.task != nil {
		right = t.Accent.Render(theme.Active + " " + safeLine(s.task.words) + "…")
	} else if s.vault != nil {
		right = t.Muted.Render(layout.Cut(safeLine(s.vault.Root), s.width/2))
	}
	return layout.Spread(left, right+" ", s.width)
}

// tabLabels name the tabs, each with the number of things that wait in it.
func (s *Screen) tabLabels() (labels []string) {
	waiting := []int{len(s.working.open), 0, len(s.inbox.items) + s.inbox.waiting, s.lessons.pressing(), s.own.findings}
	for i, name := range tabNames {
		if waiting[i] > 0 && s.tabs()[i] != s.setup {
			name += " " + thousands(waiting[i])
		}
		if i == s.at {
			labels = append(labels, " "+s.theme.Title.Render("["+name+"]"))
		} else {
			labels = append(labels, "  "+s.theme.Muted.Render(name)+" ")
		}
	}
	return labels
}

func (s *Screen) drawDetail(box layout.Box) []string {
	page := s.tab().page()
	selected := page.selected()
	if key := (detailKey{page, selected.id, page.version, box.Width}); key != s.drawn {
		sheet := layout.Sheet{Width: max(1, box.Width-4)}
		first := s.tab().describe(&sheet)
		s.detailRows = sheet.Rows
		s.detail.Set(sheet.Rows, box.Height-2)
		if key.page != s.drawn.page || key.row != s.drawn.row || first > 0 {
			s.detail.Go(first)
		}
		s.drawn = key
	}
	s.detail.Set(s.detailRows, box.Height-2)
	box.Title, box.Foot = s.theme.Bold.Render(layout.Cut(safeLine(selected.title), box.Width-8)), s.label(s.detail.Position())
	return box.Draw(s.theme, s.detail.Visible())
}

func (s *Screen) drawDialog(height int) []string {
	d := s.dialog
	sheet := layout.Sheet{Width: max(1, s.width-4)}
	d.write(&sheet)
	d.view.Set(sheet.Rows, height-2)
	box := layout.Box{Title: s.theme.Title.Render(safeLine(d.title)), Foot: s.label(d.view.Position()), Width: s.width, Height: max(0, height), Focused: true}
	return box.Draw(s.theme, d.view.Visible())
}

// label styles a box's label. An empty one stays empty, or it would leave a gap in the edge.
func (s *Screen) label(words string) string {
	if words == "" {
		return ""
	}
	return s.theme.Muted.Render(words)
}

// parts joins untrusted words into a banner.
func (s *Screen) parts(words ...string) string {
	return s.theme.Muted.Render(safeLine(strings.Join(words, theme.Dot)))
}

func (s *Screen) addMarkdown(sheet *layout.Sheet, content string) {
	sheet.Rows = append(sheet.Rows, markdown.Render(s.theme, strings.TrimSpace(text.Clean(content)), sheet.Width)...)
}

func (s *Screen) addHeading(sheet *layout.Sheet, words string) {
	sheet.Gap()
	sheet.Add(s.theme.Bold, "", words)
}

func (s *Screen) gauge(style lipgloss.Style, value, limit int, unit string) string {
	const cells = 16
	full := min(cells, (value*cells+limit-1)/limit)
	return style.Render(strings.Repeat("█", full)) + s.theme.Muted.Render(strings.Repeat("░", cells-full)) +
		fmt.Sprintf(" %s of %s %s", thousands(value), thousands(limit), unit)
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
