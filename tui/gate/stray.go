package gate

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/tui/keys"
	"loopgate/tui/route"
)

// sift keeps text from deciding. Some of the diff's keys are common letters, so "so a" or "sorry" holds no unknown key.
func (m *Model) sift(key tea.KeyMsg) (Choice, tea.Cmd) {
	main, rest := m.offers()
	matches := func(b keys.Binding) bool { return b.Matches(key) }
	if m.inWord && m.dialog == nil && slices.ContainsFunc(append(main, rest...), matches) {
		m.wary = true
	}
	if m.wary {
		return nil, m.pressWarily(key)
	}
	common := m.page == diffPage && slices.ContainsFunc([]keys.Binding{matchKey, listKey, viewedKey, contextKey, splitKey}, matches)
	asking, hasty := m.dialog != nil, m.inWord
	m.inWord = m.armed && !asking && (common || (m.inWord && key.Type == tea.KeyRunes))
	choice, cmd := m.press(key)
	if asking && hasty && choice != nil && yesKey.Matches(key) { // "python" starts with a key and its yes
		m.busy, m.wary, m.held = false, true, choice
		return nil, m.after(betweenLetters)
	}
	m.inWord = m.inWord || (!asking && m.dialog != nil && m.dialog.field == nil)
	if m.inWord && !m.wary {
		cmd = tea.Batch(cmd, m.after(betweenLetters))
	}
	return choice, cmd
}

// release lets a choice stand that no key has followed.
func (m *Model) release(held Choice) Choice {
	switch held.(type) {
	case nil, Leave, ShowRounds:
		return held
	}
	return m.choose(held)
}

// stray answers a key that means nothing here. It may be text meant for somewhere else, and there may be more of it,
// so the gate is wary until typing pauses: every key that only looks around works, and none decides.
func (m *Model) stray(key tea.KeyMsg) tea.Cmd {
	decisions, _ := m.offers()
	m.wary, m.approving = m.occasion != over || len(decisions) > 0, false
	say := "That key does nothing here. ? lists the keys."
	switch {
	case key.Paste || len(key.Runes) > 1:
		say = "Text does nothing here."
	case m.page != diffPage && slices.Contains(m.tabs(), diffPage) &&
		slices.ContainsFunc(DiffKeys.Bindings, func(b keys.Binding) bool { return b.Matches(key) && !sinceKey.Matches(key) }):
		say = "That key works in the diff, which is page 2."
	}
	return tea.Batch(route.Status(say), m.after(quiet))
}

// pressWarily takes a key that may be part of some text.
func (m *Model) pressWarily(key tea.KeyMsg) tea.Cmd {
	var choice Choice
	var cmd tea.Cmd
	// Enter would save a comment, which a later rejection would send.
	refused := key.Type == tea.KeyEnter && m.dialog != nil && m.dialog.kind != searching ||
		m.dialog == nil && m.page == diffPage && (viewedKey.Matches(key) || dropKey.Matches(key))
	if m.held = nil; !refused {
		choice, cmd = m.press(key)
	}
	switch choice.(type) {
	case nil:
	case Leave, ShowRounds: // not yet, or the rest of the text would go to the shell
		m.held = choice
	default:
		m.busy, refused = false, true
	}
	if refused || m.approving {
		cmd = route.Status("That key came amid other typing, so it did nothing. Pause, and press it again.")
	}
	m.approving = false
	if key.Type == tea.KeyRunes || key.Type == tea.KeySpace || key.Type == tea.KeyEnter {
		return tea.Batch(cmd, m.after(quiet))
	}
	return cmd
}
