package home

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/tui/internal/board"
	"loopgate/tui/interview"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	narrowestSplit = 120 // columns; below this the details go under the list
	widestList     = 120
	detailRows     = 7
	taskRows       = 10
)

// View implements route.Screen.
func (s *Screen) View() string {
	lines, list := append([]string{s.header()}, s.problem()...), s.listBox()
	lines = append(lines, s.searchBox()...)
	room := s.height - len(lines)
	switch {
	case s.launch.untrusted != nil:
		lines = append(lines, s.trustBox(s.width, room)...)
	case len(s.rows) == 0 && s.launch.task == nil:
	case list.Width < s.width:
		lines = append(lines, layout.Beside(s.drawList(list), s.side(s.width-list.Width, room))...)
	case len(s.rows) == 0, list.Height == room && (s.launch.task != nil || s.abandoning.ID != ""):
		lines = append(lines, s.side(s.width, room)...)
	default:
		lines = slices.Concat(lines, s.drawList(list), s.side(s.width, room-list.Height))
	}
	return strings.Join(layout.Block(lines, s.width, s.height), "\n")
}

func (s *Screen) header() string {
	t, counts := s.theme, map[board.Kind]int{}
	for _, row := range s.rows {
		if row.isRun() && row.card.Kind != board.Finished {
			counts[row.card.Kind]++
		}
	}
	var notes []string
	for kind, words := range []string{board.Gate: "waiting for you", board.Paused: "paused", board.Working: "running", board.Queued: "queued"} {
		if _, tone := s.mark(board.Card{Kind: board.Kind(kind)}); counts[board.Kind(kind)] > 0 {
			notes = append(notes, tone.Render(fmt.Sprintf("%d %s", counts[board.Kind(kind)], words)))
		}
	}
	if s.launch.starting {
		notes = []string{t.Accent.Render("starting " + text.Line(s.launch.options.Slug) + "…")}
	}
	name := repoName(s.project.Store.Root)
	if s.query.everywhere {
		name = "all repositories"
	}
	if s.query.words != "" {
		name += " /" + s.query.words
	}
	return layout.Spread(t.Heading(name), strings.Join(notes, t.Muted.Render(theme.Dot))+" ", s.width)
}

// problem is a fault that stops every run, such as a bad config file. It stays until it is fixed.
func (s *Screen) problem() []string {
	if s.err == nil {
		return nil
	}
	lines := interview.Paragraph(s.theme.Bad, " "+theme.Fail+" ", s.local(s.err.Error()), s.width)
	return lines[:min(len(lines), 3)]
}

// local writes the paths in a message from the repository's root.
func (s *Screen) local(message string) string {
	return strings.ReplaceAll(message, s.project.Store.Root+string(filepath.Separator), "")
}

func (s *Screen) searchBox() []string {
	if s.searching == nil {
		return nil
	}
	return s.searching.Draw(s.width)
}

// listTop is how many lines are above the list.
func (s *Screen) listTop() int { return 1 + len(s.problem()) + len(s.searchBox()) }

func (s *Screen) listBox() layout.Box {
	details := detailRows
	if s.launch.task != nil {
		details = taskRows
	}
	box := layout.Box{Width: s.width, Height: s.height - s.listTop()}
	if s.width >= narrowestSplit && len(s.rows) > 0 {
		box.Width = min(s.width*13/20, widestList)
	} else if box.Height >= 16 {
		box.Height = min(box.Height-details, len(s.rows)+2*s.sections()+1)
	}
	return box
}

func (s *Screen) sections() (n int) {
	for i, row := range s.rows {
		if i == 0 || row.section != s.rows[i-1].section {
			n++
		}
	}
	return n
}

// spacious reports whether an empty line may part the sections. In a low window, runs need the room.
func (s *Screen) spacious() bool {
	height := s.listBox().Height - 2
	return height >= 24 || height >= len(s.rows)+2*s.sections()-1
}

// label styles a box's label. An empty one stays empty, or it would leave a gap in the edge.
func (s *Screen) label(words string) string {
	if words == "" {
		return ""
	}
	return s.theme.Muted.Render(words)
}
