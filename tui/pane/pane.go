package pane

import (
	"strings"

	"loopgate/state"
	"loopgate/tui/theme"
)

// place is a row of an entry.
type place struct{ entry, row int }

func (p place) before(q place) bool {
	return p.entry < q.entry || (p.entry == q.entry && p.row < q.row)
}

const none = -1

// Pane is a window on a log and the summary under it. It follows the end until it is scrolled.
type Pane struct {
	theme         *theme.Theme
	log           log
	summary       []entry
	width, height int

	top      place // counts only while scrolled
	scrolled bool
	allOpen  bool
	cursor   int // the chosen tool call or the current match
	query    string
}

// New returns an empty pane.
func New(t *theme.Theme) *Pane { return &Pane{theme: t, cursor: none} }

// Clear empties the pane. Its size, search and choice to show all tool calls stay.
func (p *Pane) Clear() { p.log, p.summary, p.scrolled, p.cursor = log{}, nil, false, none }

// Resize sets the cells that Draw fills.
func (p *Pane) Resize(width, height int) { p.width, p.height = max(1, width), max(0, height) }

// Add appends a piece of output.
func (p *Pane) Add(output state.Output) { p.log.add(output) }

// Divide draws a labelled rule, between two calls.
func (p *Pane) Divide(label string) {
	p.log.fence = ""
	p.log.push(entry{kind: divider, text: label})
}

// Summarise replaces the styled rows that come after all output.
func (p *Pane) Summarise(rows []string) {
	p.summary = p.summary[:0]
	for i := range rows {
		p.summary = append(p.summary, entry{kind: styled, text: rows[i], rows: rows[i : i+1]})
	}
}

// Empty reports whether no output has come.
func (p *Pane) Empty() bool { return p.log.next == 0 }

// Following reports whether the pane moves with new output.
func (p *Pane) Following() bool { return !p.scrolled }

// Follow goes to the end and stays there.
func (p *Pane) Follow() { p.scrolled, p.cursor = false, none }

// hold keeps what is in view there.
func (p *Pane) hold() { p.top, p.scrolled = p.start(), true }

func (p *Pane) end() int { return p.log.next + len(p.summary) }

func (p *Pane) at(i int) *entry {
	if i >= p.log.next {
		return &p.summary[i-p.log.next]
	}
	return p.log.at(i)
}

// move goes a number of rows from a place, and stops at either end.
func (p *Pane) move(from place, rows int) place {
	from.row += rows
	for from.row < 0 && from.entry > p.log.first {
		from.entry--
		from.row += len(p.rows(from.entry))
	}
	for from.entry < p.end() && from.row >= len(p.rows(from.entry)) {
		from.row -= len(p.rows(from.entry))
		from.entry++
	}
	return place{from.entry, max(0, from.row)}
}

func (p *Pane) bottom() place { return p.move(place{p.end(), 0}, -p.height) }

// start is the first row in view.
func (p *Pane) start() place {
	bottom := p.bottom()
	switch {
	case !p.scrolled || bottom.before(p.top):
		return bottom
	case p.top.entry < p.log.first:
		return place{p.log.first, 0}
	}
	return p.move(p.top, 0)
}

// Scroll moves by rows, up when negative. Reaching the end follows it again.
func (p *Pane) Scroll(rows int) {
	switch {
	case rows == 0:
	case rows < -mostEntries:
		p.top, p.scrolled = place{p.log.first, 0}, true
	case rows > mostEntries:
		p.Follow()
	default:
		p.top = p.move(p.start(), rows)
		p.scrolled = p.top.before(p.bottom())
	}
}

// lastInView is the entry on the bottom row.
func (p *Pane) lastInView() int { return min(p.end()-1, p.move(p.start(), p.height-1).entry) }

func (p *Pane) inView(i int) bool { return i >= p.start().entry && i <= p.lastInView() }

// seek puts the cursor on the next entry in a direction that is wanted, going round the ends. It starts from the cursor
// if that is in view, else from the edge of the view.
func (p *Pane) seek(step int, wanted func(*entry) bool) bool {
	from, count := p.cursor, p.end()-p.log.first
	if !p.inView(from) {
		if from = p.start().entry - 1; step < 0 {
			from = p.lastInView() + 1
		}
	}
	for n := 1; n <= count; n++ {
		i := p.log.first + ((from-p.log.first+n*step)%count+count)%count
		if !wanted(p.at(i)) {
			continue
		}
		p.hold()
		if p.cursor = i; !p.inView(i) || (place{i, 0}).before(p.top) {
			p.top = p.move(place{i, 0}, -p.height/3)
		}
		return true
	}
	return false
}

// ChooseTool moves the cursor to the next tool call, or the previous for a negative step.
func (p *Pane) ChooseTool(step int) bool {
	return p.seek(step, func(e *entry) bool { return e.folds() })
}

// Toggle opens or closes the chosen tool call, or else the last one up to the end of the view.
func (p *Pane) Toggle() bool {
	if (!p.inView(p.cursor) || !p.at(p.cursor).folds()) && !p.ChooseTool(-1) {
		return false
	}
	p.hold()
	e := p.at(p.cursor)
	e.flipped = !e.flipped
	// Bring as much of it into view as fits.
	end := p.move(place{p.cursor, len(p.rows(p.cursor))}, -p.height)
	if head := (place{p.cursor, 0}); head.before(end) || head.before(p.top) {
		p.top = head
	} else if p.top.before(end) {
		p.top = end
	}
	return true
}

// ToggleAll opens or closes every tool call.
func (p *Pane) ToggleAll() {
	p.allOpen = !p.allOpen
	for i := range p.log.ring {
		p.log.ring[i].flipped = false
	}
}

// Click opens or closes the tool call on a row of the view.
func (p *Pane) Click(row int) {
	if i := p.move(p.start(), row).entry; row >= 0 && row < p.height && i < p.end() && p.at(i).folds() {
		p.cursor = i
		p.Toggle()
	}
}

// Search marks text, whatever its case. An empty query ends the search.
func (p *Pane) Search(query string) { p.query, p.cursor = strings.ToLower(query), none }

// Next goes to the next match, or the previous for a negative step. It opens a tool call that holds one.
func (p *Pane) Next(step int) bool {
	if p.query == "" || !p.seek(step, func(e *entry) bool { return p.matches(e.tool+" "+e.text) || p.matches(e.result) }) {
		return false
	}
	if e := p.at(p.cursor); e.folds() && !p.matches(p.rows(p.cursor)[0]) {
		e.flipped = !p.allOpen
	}
	for row, drawn := range p.rows(p.cursor) {
		if at := (place{p.cursor, row}); p.matches(drawn) {
			if !at.before(p.move(p.top, p.height)) {
				p.top = p.move(at, -p.height/3)
			}
			break
		}
	}
	return true
}
