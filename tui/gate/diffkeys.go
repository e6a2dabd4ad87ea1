package gate

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/tui/field"
	"loopgate/tui/internal/diffview"
	"loopgate/tui/keys"
	"loopgate/tui/route"
	"loopgate/tui/scroll"
)

var (
	fileKey    = keys.Binding{Keys: []string{"[", "]"}, Label: "[ ]", Short: "file", Help: "Go to the previous or next file"}
	hunkKey    = keys.Binding{Keys: []string{"{", "}"}, Label: "{ }", Short: "hunk", Help: "Go to the previous or next hunk"}
	searchKey  = keys.Binding{Keys: []string{"/"}, Short: "search", Help: "Search the diff and its file names; a capital makes case count"}
	matchKey   = keys.Binding{Keys: []string{"n", "N"}, Short: "next match", Help: "Go to the next or previous match; with no search, finding, flag or comment"}
	listKey    = keys.Binding{Keys: []string{"f"}, Short: "files", Help: "Choose from the list of files"}
	viewedKey  = keys.Binding{Keys: []string{" "}, Short: "viewed", Help: "Mark the file as viewed and fold it; the mark stays until the file changes"}
	contextKey = keys.Binding{Keys: []string{"o", "O"}, Short: "context", Help: "Show more lines around the cursor, or the whole file"}
	splitKey   = keys.Binding{Keys: []string{"s"}, Short: "side by side", Help: "Show the old and the new side by side, or in one column"}
	commentKey = keys.Binding{Keys: []string{"c"}, Short: "comment", Help: "Comment on the line or the selection, or edit the comment; r sends them all"}
	selectKey  = keys.Binding{Keys: []string{"V"}, Short: "select", Help: "Start or end a selection of lines"}
	dropKey    = keys.Binding{Keys: []string{"D"}, Short: "drop", Help: "Leave the hunk out of the approval, or on its name the file; again to take it back"}
	sinceKey   = keys.Binding{Keys: []string{"d"}, Short: "since last look", Help: "Show the whole diff, or what changed since your last decision"}

	openKey = keys.Binding{Keys: []string{"enter"}, Short: "open"}
)

// DiffKeys is the part of the help for the gate's diff.
var DiffKeys = keys.Section{Title: "Gate: the diff", Bindings: []keys.Binding{
	fileKey, hunkKey, searchKey, matchKey, listKey, viewedKey, contextKey, splitKey, commentKey, selectKey, dropKey, sinceKey,
}}

// pressForDiff takes the keys that turn to the diff from any page.
func (m *Model) pressForDiff(key tea.KeyMsg) (cmd tea.Cmd, taken bool) {
	switch {
	case !slices.Contains(m.tabs(), diffPage):
		return nil, false
	case fileKey.Matches(key):
		m.turnTo(diffPage)
		m.diff().StepFile(key.String() == "]")
	case hunkKey.Matches(key):
		m.turnTo(diffPage)
		m.diff().StepHunk(key.String() == "}")
	case searchKey.Matches(key):
		m.turnTo(diffPage)
		m.dialog = &dialog{kind: searching, field: field.New(m.theme, "Search the diff", "", "")}
	case sinceKey.Matches(key) && m.hasSince():
		m.turnTo(diffPage)
		if m.since = !m.since; m.since && !m.recent.ready {
			return m.load(true), true
		}
	default:
		return nil, false
	}
	return nil, true
}

// pressInDiff takes the keys that work only while the diff has the focus.
func (m *Model) pressInDiff(key tea.KeyMsg) (cmd tea.Cmd, taken bool) {
	d := m.diff()
	distance := scroll.Distance(key, m.boxHeight()-2)
	switch {
	case distance != 0 && m.listing:
		d.GoToFile(d.Index() + distance)
	case distance != 0:
		d.Move(distance)
	case d.file() == nil:
		return nil, false
	case listKey.Matches(key), m.listing && (openKey.Matches(key) || keys.Cancel.Matches(key)):
		m.listing = !m.listing
	case viewedKey.Matches(key):
		return m.markViewed(), true
	case dropKey.Matches(key):
		return m.drop(), true
	case m.listing:
		return nil, false
	case keys.Cancel.Matches(key) && d.Selecting():
		d.Select(false)
	case keys.Cancel.Matches(key):
		d.Search("")
	case matchKey.Matches(key):
		return m.stepMatch(key.String() == "n"), true
	case contextKey.Matches(key), openKey.Matches(key):
		if !d.Expand(key.String() == "O") {
			return route.Status("There is no more of this file to show here."), true
		}
	case splitKey.Matches(key):
		d.SetSplit(!d.Split())
	case selectKey.Matches(key):
		d.Select(!d.Selecting())
	case commentKey.Matches(key):
		return m.askComment(), true
	default:
		return nil, false
	}
	return nil, true
}

func (m *Model) search(query string) tea.Cmd {
	if m.diff().Search(query); query == "" {
		return nil
	}
	m.listing = false
	return m.stepMatch(true)
}

func (m *Model) stepMatch(forward bool) tea.Cmd {
	switch d := m.diff(); {
	case d.Searching() != "" && !d.StepMatch(forward):
		d.Search("")
		return route.Status("The diff has no match.")
	case d.Searching() == "" && !d.StepNote(forward):
		return route.Status("The diff has no finding, flag or comment.")
	}
	return nil
}

// pointInDiff takes a mouse event over the diff or its list of files.
func (m *Model) pointInDiff(mouse tea.MouseMsg) {
	d, y := m.diff(), mouse.Y-len(m.headline())-1
	inList := mouse.X < m.listWidth() || (m.listing && m.listWidth() == 0)
	clicked := scroll.Clicked(mouse) && m.dialog == nil && y >= 0 && y < m.boxHeight()-2
	switch wheel := scroll.Wheel(mouse); {
	case inList && wheel != 0:
		d.GoToFile(d.Index() + max(-1, min(wheel, 1)))
	case inList && clicked:
		d.GoToFile(d.ListTop(m.boxHeight()-2) + y)
	case clicked:
		d.Click(y)
		m.listing = false
	case wheel != 0:
		d.Scroll(wheel)
	}
}

// diffFooter lists the diff's keys, the most useful for where the cursor is first.
func (m *Model) diffFooter() (footer []keys.Binding) {
	d := m.diff()
	if d.file() == nil {
		return nil
	}
	add := func(when bool, b keys.Binding) {
		if when {
			footer = append(footer, b)
		}
	}
	target := m.target()
	_, own := target.comment()
	add(m.listing, openKey)
	add(d.Searching() != "", matchKey)
	add(m.takesComments() && own, commentKey.As("edit"))
	add(m.takesComments() && !own && !m.listing, commentKey)
	add(d.Selecting(), keys.Cancel)
	add(true, viewedKey)
	add(m.takesDrops() && target.dropped(), dropKey.As("take back"))
	add(m.takesDrops() && !target.dropped(), dropKey)
	if !m.listing {
		add(len(d.Files) > 1, listKey)
		add(true, searchKey)
		add(d.Searching() == "" && slices.ContainsFunc(d.Files, func(f *diffview.File) bool { return len(f.Notes) > 0 }), matchKey.As("next note"))
		add(true, contextKey)
	}
	return footer
}

// target is what a key in the diff applies to.
type target struct{ diffview.Target }

func (m *Model) target() target {
	if d := m.diff(); !m.listing {
		return target{d.Target()}
	}
	return target{diffview.Target{File: m.diff().file(), Head: true}}
}
