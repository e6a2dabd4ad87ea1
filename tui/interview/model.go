package interview

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/tui/internal/textedit"
	"loopgate/tui/keys"
	"loopgate/tui/theme"
)

// Event is what a key did.
type Event int

// The events.
const (
	Stayed   Event = iota
	Answered       // the current question has its answer; the owner acts on it, then calls Next
	WentBack       // an earlier question is current now
	Left           // back from the first question
)

// Model is an interview under way. It does no I/O.
type Model struct {
	theme     *theme.Theme
	questions []*Question
	at        int

	field     *textedit.Editor
	items     []string // a List's lines; the last is the one being added
	row       int      // the line or option under the cursor
	refused   bool     // Enter met an invalid answer
	challenge string
	remarks   map[string]string // the challenge to each item, which can be slow to work out
	matches   []string
	match     int // which of matches Tab put in the field, or -1
}

// New starts at the first question that is not skipped. There must be one.
func New(t *theme.Theme, questions ...*Question) *Model {
	m := &Model{theme: t, questions: questions, at: -1, field: textedit.New(t, 0)}
	m.Next()
	return m
}

// Current is the question on screen.
func (m *Model) Current() *Question { return m.questions[m.at] }

// Item is the line of a list under the cursor, or its last line while the cursor is on a blank one.
func (m *Model) Item() string {
	if item, all := strings.TrimSpace(m.field.Text()), m.Current().Answer; item != "" || len(all) == 0 {
		return item
	}
	return m.Current().Answer[len(m.Current().Answer)-1]
}

// Typing reports whether the current question takes every printable key.
func (m *Model) Typing() bool { return m.Current().Kind == Text || m.Current().Kind == List }

// Next moves to the next question. At the end it stays, and reports false.
func (m *Model) Next() bool {
	for at := m.at + 1; at < len(m.questions); at++ {
		if !m.questions[at].skipped() {
			m.arrive(at)
			return true
		}
	}
	return false
}

// Go moves to a question, or to the next if it is skipped. On the way forward it stops at any invalid answer.
func (m *Model) Go(id string) {
	to := slices.IndexFunc(m.questions, func(q *Question) bool { return q.ID == id })
	for at := m.at; at < to; at++ {
		if q := m.questions[at]; !q.skipped() {
			if q.refresh(); q.invalid() != nil {
				m.arrive(at)
				m.refused = true
				return
			}
		}
	}
	if to >= 0 {
		m.arrive(to)
		if m.Current().skipped() {
			m.Next()
		}
	}
}

// Replace changes the questions. The current one must be among them.
func (m *Model) Replace(questions ...*Question) {
	m.questions, m.at = questions, max(0, slices.Index(questions, m.Current()))
}

func (m *Model) before() int {
	at := m.at - 1
	for at >= 0 && (m.questions[at].Kind == Wait || m.questions[at].skipped()) {
		at--
	}
	return at
}

func (m *Model) arrive(at int) {
	m.at, m.remarks = at, map[string]string{}
	q := m.Current()
	q.refresh()
	switch q.Kind {
	case List:
		m.items = append(slices.Clone(q.Answer), "")
		m.row = len(q.Answer)
		m.field.Set("")
	case Choice:
		m.row = max(0, slices.IndexFunc(q.Options, func(o Option) bool { return o.Value == q.Text() }))
		q.Answer = []string{q.Options[m.row].Value}
	default:
		m.field.Set(q.Text())
		m.field.Selected = q.Overtype
	}
	m.settle()
}

// settle clears what was said about the last answer, and finds the completions of this one.
func (m *Model) settle() {
	m.refused, m.challenge, m.matches, m.match = false, "", nil, -1
	if q := m.Current(); q.Complete != nil && m.Typing() {
		prefix := m.field.Text()
		if m.field.Selected {
			prefix = ""
		}
		if m.matches = q.Complete(prefix); slices.Equal(m.matches, []string{m.field.Text()}) {
			m.matches = nil
		}
	}
}

// Update takes a key.
func (m *Model) Update(key tea.KeyMsg) Event {
	q := m.Current()
	switch {
	case previous.Matches(key):
		if m.before() < 0 {
			return Left
		}
		m.arrive(m.before())
		return WentBack
	case q.Kind != Wait && accept.Matches(key): // one Enter too many must not cancel the work
		return m.accept()
	case (q.Droppable || q.Kind == Wait) && drop.Matches(key):
		q.Set()
		q.Passed = true
		return Answered
	case q.Kind == Choice:
		m.choose(key)
	case q.Kind == List && drop.Matches(key):
		m.field.Set("")
		m.edited()
		m.moveTo(m.row + 1)
	case q.Kind == List && above.Matches(key):
		m.moveTo(m.row - 1)
	case q.Kind == List && below.Matches(key):
		m.moveTo(m.row + 1)
	case complete.Matches(key):
		m.complete()
	case m.Typing():
		m.write(key)
	}
	return Stayed
}

func (m *Model) accept() Event {
	q := m.Current()
	if m.refused = q.invalid() != nil; m.refused {
		return Stayed
	}
	if q.Kind == List && (m.row < len(m.items)-1 || strings.TrimSpace(m.field.Text()) != "") {
		m.moveTo(len(m.items))
		return Stayed
	}
	if answer := q.Text(); q.Kind != List && (q.defended == nil || *q.defended != answer) {
		if m.challenge = q.challenge(answer); m.challenge != "" {
			q.defended = &answer
			return Stayed
		}
	}
	q.Passed = true
	return Answered
}

func (m *Model) choose(key tea.KeyMsg) {
	q, row := m.Current(), m.row
	switch {
	case above.Matches(key), keys.Up.Matches(key):
		row--
	case below.Matches(key), keys.Down.Matches(key):
		row++
	}
	if row != m.row && row >= 0 && row < len(q.Options) {
		m.row = row
		q.Set(q.Options[row].Value)
		m.settle()
	}
}

func (m *Model) write(key tea.KeyMsg) {
	if !key.Paste || m.Current().Kind != List {
		if m.field.Press(key) {
			m.edited()
		}
		return
	}
	// Each pasted line is an item.
	for i, line := range strings.Split(text.Clean(string(key.Runes)), "\n") {
		if i > 0 {
			m.moveTo(len(m.items))
		}
		key.Runes = []rune(line)
		m.field.Press(key)
		m.edited()
	}
}

// edited carries the field's text to the answer.
func (m *Model) edited() {
	if q := m.Current(); q.Kind == List {
		m.items[m.row] = strings.TrimSpace(m.field.Text())
		q.Set(slices.DeleteFunc(slices.Clone(m.items), func(item string) bool { return item == "" })...)
	} else {
		q.Set(m.field.Text())
	}
	m.settle()
}

// moveTo puts the cursor on a line of the list. The line that it leaves closes up if it is blank or a repeat.
func (m *Model) moveTo(row int) {
	if item := m.items[m.row]; item != "" && slices.Index(m.items, item) < m.row {
		m.field.Set("")
		m.edited()
	}
	if m.items[m.row] == "" && row > m.row {
		row--
	}
	m.items = append(slices.Clone(m.Current().Answer), "")
	m.row = max(0, min(row, len(m.items)-1))
	m.field.Set(m.items[m.row])
	m.settle()
}

// complete takes what the matches have in common, and when that adds nothing, each of them in turn.
func (m *Model) complete() {
	if len(m.matches) == 0 {
		return
	}
	matches, next := m.matches, (m.match+1)%len(m.matches)
	common := matches[0]
	for _, match := range matches {
		for !strings.HasPrefix(match, common) {
			common = strings.ToValidUTF8(common[:len(common)-1], "")
		}
	}
	if len(matches) == 1 || (m.match < 0 && len(common) > len(m.field.Text())) {
		m.field.Set(common)
		m.edited()
		return
	}
	m.field.Set(matches[next])
	m.edited()
	m.matches, m.match = matches, next
}
