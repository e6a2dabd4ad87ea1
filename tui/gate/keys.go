package gate

import (
	"slices"

	"loopgate/runner"
	"loopgate/tui/keys"
)

var (
	approveKey = keys.Binding{Keys: []string{"a"}, Short: "approve", Help: "Approve the snapshot shown, less what you dropped, and land it"}
	rejectKey  = keys.Binding{Keys: []string{"r"}, Short: "reject", Help: "Reject with a note or your comments, which become rules; or reply to a question or a stall"}
	waiveKey   = keys.Binding{Keys: []string{"w"}, Short: "waive", Help: "Choose an open finding or an old failure, and waive it for the rest of the run"}
	editKey    = keys.Binding{Keys: []string{"e"}, Short: "edit", Help: "Open the workspace, or a plan's list, in $VISUAL or $EDITOR; an edit is checked again"}
	editFile   = keys.Binding{Keys: []string{"E"}, Short: "edit file", Help: "The same, for the file at the diff's cursor"}
	moreKey    = keys.Binding{Keys: []string{"+"}, Short: "more rounds", Help: "Give a run with no pass more rounds, or a new budget"}
	mergeKey   = keys.Binding{Keys: []string{"m"}, Short: "have it merged", Help: "After a conflict, have the maker merge; then checks, checker and gate again"}
	keepKey    = keys.Binding{Keys: []string{"b"}, Short: "keep on a branch", Help: "Keep the work on a branch, without landing it"}
	abandonKey = keys.Binding{Keys: []string{"x"}, Short: "abandon", Help: "Abandon the run, after asking"}
	laterKey   = keys.Binding{Keys: []string{"q"}, Short: "later", Help: "Leave it for later; the gate waits on disk"}
	nextPage   = keys.Binding{Keys: []string{"tab", "right", "l"}, Short: "next", Help: "Show the next page"}
	prevPage   = keys.Binding{Keys: []string{"shift+tab", "left", "h"}, Short: "previous", Help: "Show the previous page"}
	pageKey    = keys.Binding{Keys: []string{"1", "2", "3", "4", "5"}, Help: "Show the page with that number"}
	roundsKey  = keys.Binding{Keys: []string{"v"}, Short: "rounds", Help: "Look back at the rounds"}

	yesKey    = keys.Binding{Keys: []string{"y"}, Short: "yes"}
	chooseKey = keys.Binding{Keys: keys.Up.Keys, Label: "↑↓", Short: "choose"}
	unarmed   = keys.Binding{Keys: []string{""}, Label: "…", Short: "keys are ignored until typing pauses"}
)

// Keys is the gate's part of the help.
var Keys = keys.Section{Title: "Gate", Bindings: []keys.Binding{
	approveKey, LandKey, rejectKey, waiveKey, proveKey, keepProofKey, editKey, editFile, moreKey, mergeKey, keepKey, abandonKey, laterKey,
	nextPage, prevPage, pageKey, roundsKey,
}}

// OnlyShow leaves the pages, and takes every decision away.
func (m *Model) OnlyShow() { m.occasion, m.onlyShows = over, true }

// offers lists the decisions that can be made here. A key that is not among them does nothing.
func (m *Model) offers() (main, rest []keys.Binding) {
	if m.onlyShows {
		return nil, nil
	}
	open := len(m.waivable()) > 0
	keep := m.run.Unlanded()
	add := func(to *[]keys.Binding, when bool, b keys.Binding) {
		if when {
			*to = append(*to, b)
		}
	}
	switch m.occasion {
	case review, checkpoint:
		add(&main, m.part() == nil && !m.dropsUnknown(), approveKey)
		add(&main, m.part() != nil, approveKey.As("approve the rest"))
		main = append(main, rejectKey)
		add(&main, open, waiveKey)
		add(&main, len(runner.Destinations(m.run)) > 0 && !m.dropsUnknown(), LandKey)
		add(&rest, m.run.Spec.Autonomy.Edits(), editKey)
		add(&rest, keep, keepKey)
		rest = append(rest, abandonKey)
	case question, stalled:
		main = append(main, rejectKey.As("reply"))
		add(&main, open, waiveKey)
		add(&main, keep, keepKey)
		main = append(main, abandonKey)
		add(&rest, m.run.Spec.Autonomy.Edits(), editKey)
	case over:
		add(&main, m.run.Uncommitted(), LandKey.As("commit"))
	case conflict:
		main = append(main, mergeKey)
	case outOfRounds, outOfBudget:
		add(&main, m.occasion == outOfRounds, moreKey)
		add(&main, m.occasion == outOfBudget, moreKey.As("new budget"))
		add(&main, keep, keepKey)
		add(&main, open, waiveKey)
	}
	add(&main, m.mayPick(), pickKey)
	return append(m.withFix(main), m.proofKeys()...), rest
}

// Footer lists the keys that work now.
func (m *Model) Footer() []keys.Binding {
	switch {
	case m.busy:
		return nil
	case m.dialog != nil && m.dialog.kind == picking:
		return m.pickerFooter()
	case m.dialog != nil:
		return m.dialog.footer()
	case !m.armed:
		return []keys.Binding{unarmed}
	}
	footer, rest := m.offers()
	var after []keys.Binding
	// In a narrow window, the diff's own keys matter more than the decisions after "r".
	if i := slices.IndexFunc(footer, func(b keys.Binding) bool { return b.Help == rejectKey.Help }); m.page == diffPage && i >= 0 {
		footer, after = slices.Clone(footer[:i+1]), footer[i+1:]
	}
	if m.occasion == over {
		footer = append(footer, keys.Back)
	} else {
		footer = append(footer, laterKey)
	}
	if footer = append(footer, m.pickFooter()...); m.page == diffPage {
		footer = append(footer, m.diffFooter()...)
	} else if m.page == racePage {
		footer = append(footer, m.raceFooter()...)
	}
	footer = append(append(footer, after...), nextPage.As(pageNames[m.pageAfter(1)]))
	if m.hasSince() && m.inView(diffPage) {
		if m.since {
			footer = append(footer, sinceKey.As("whole diff"))
		} else {
			footer = append(footer, sinceKey)
		}
	}
	if len(rest) > 0 && rest[0].Keys[0] == editKey.Keys[0] {
		footer, rest = append(footer, rest[0]), rest[1:]
	}
	return append(append(footer, roundsKey), rest...)
}
