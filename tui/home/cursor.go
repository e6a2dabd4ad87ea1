package home

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/tui/internal/board"
	"loopgate/tui/route"
)

// cursor is the selected row, and where the next reading should take it.
type cursor struct {
	at           int
	seeksGate    bool   // the user has not moved since their last decision, so a gate that opens draws it
	seeksTop     bool   // the board has other runs now
	seeksNewSpec bool   // the form was open, so a spec that appears is the one just written
	seeksRun     string // the id of one that was just started
}

func (s *Screen) selected() row {
	if len(s.rows) == 0 {
		return row{}
	}
	return s.rows[s.cursor.at]
}

func (s *Screen) move(by int) {
	if by != 0 {
		s.cursor = cursor{at: max(0, min(s.cursor.at+by, len(s.rows)-1))}
	}
}

// jump goes from the board to the first spec, and back.
func (s *Screen) jump() {
	if s.selected().slug != "" {
		s.move(-s.cursor.at)
	} else if first := slices.IndexFunc(s.rows, func(r row) bool { return r.slug != "" }); first >= 0 {
		s.move(first - s.cursor.at)
	}
}

// passGate moves on from a decided gate to the next below it, or else the first.
func (s *Screen) passGate(id string) {
	s.cursor.seeksGate, s.cursor.seeksRun = true, ""
	for step := range s.rows {
		if at := (s.cursor.at + step) % len(s.rows); s.rows[at].isGate() && s.rows[at].card.ID != id {
			s.cursor.at = at
			return
		}
	}
	s.cursor.seeksRun = id
}

// take keeps the cursor on its row while others come and go, so that a key never starts a spec that slid under it.
func (s *Screen) take(fresh overview) tea.Cmd {
	old, c := s.rows, &s.cursor
	find := func(match func(row) bool) int { return slices.IndexFunc(fresh.rows, match) }
	at := find(s.selected().same)
	if at < 0 || c.seeksTop {
		at = 0
	}
	if added := find(func(r row) bool {
		return r.section == ownSpecs && !slices.ContainsFunc(old, func(o row) bool { return o.section == ownSpecs && o.same(r) })
	}); added >= 0 && c.seeksNewSpec {
		at, c.seeksGate = added, false
	}
	if started := find(func(r row) bool { return r.isRun() && r.card.ID == c.seeksRun }); started >= 0 {
		at, c.seeksRun = started, ""
	}
	if gate := find(row.isGate); gate >= 0 && c.seeksGate && !fresh.rows[at].isGate() && !s.launch.active() && s.abandoning.ID == "" {
		at = gate
	}
	opened := find(func(r row) bool {
		return r.section == needsYou && slices.ContainsFunc(old, func(o row) bool { return o.same(r) && o.card.Kind > board.Paused })
	})
	conflict := find(func(r row) bool {
		return r.card.Conflict && slices.ContainsFunc(old, func(o row) bool { return o.same(r) && !o.card.Status.Finished() })
	})
	s.overview, c.at, c.seeksTop, c.seeksNewSpec = fresh, at, false, c.seeksNewSpec && s.covered
	var cmds []tea.Cmd
	if opened >= 0 {
		cmds = append(cmds, route.Alert(fresh.rows[opened].card.Name+" is waiting for you"))
	}
	if conflict >= 0 { // the cursor may have gone on to the next gate
		card := fresh.rows[conflict].card
		cmds = append(cmds, route.Fail(fmt.Errorf("%s did not land: %s", card.Name, card.Reason)))
	}
	return tea.Batch(cmds...)
}
