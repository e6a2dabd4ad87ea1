package gate

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/internal/diffview"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
)

// This file has the two things that a person can do with a proof. Both first show all of it, on the findings page.

var (
	proveKey     = keys.Binding{Keys: []string{"p"}, Short: "run proof", Help: "Show a proof that waits for your consent, and offer to run it"}
	keepProofKey = keys.Binding{Keys: []string{"t"}, Short: "keep proof as test", Help: "Show a proof that now passes, and offer to add its files to the work, which is checked again"}
)

type (
	// Prove runs the reproduction that was shown.
	Prove struct {
		Finding string
		Shown   state.Repro
	}
	// KeepProof adds a proof's files to the work.
	KeepProof struct{ Finding string }
)

func (Prove) choice()     {}
func (KeepProof) choice() {}

// proofOffer goes through the proofs that a key applies to.
type proofOffer struct {
	key     keys.Binding
	entries state.Ledger // the first is shown
}

func (m *Model) proofKeys() (offered []keys.Binding) {
	if len(m.run.Waiting()) > 0 {
		offered = append(offered, proveKey)
	}
	if len(m.run.Keepable()) > 0 {
		offered = append(offered, keepProofKey)
	}
	return offered
}

func (m *Model) offerProof(key tea.KeyMsg) {
	offer := &proofOffer{proveKey, m.run.Waiting()}
	if keepProofKey.Matches(key) {
		offer = &proofOffer{keepProofKey, m.run.Keepable()}
	}
	m.dialog = &dialog{kind: offeringProof, proof: offer}
	m.turnTo(findingsPage)
	m.showOffer()
}

func (m *Model) showOffer() {
	m.Refresh()
	m.view(findingsPage).Go(0)
}

func (o *proofOffer) keeps() bool { return o.key.Short == keepProofKey.Short }

func (o *proofOffer) footer() []keys.Binding {
	footer := []keys.Binding{yesKey.As(o.key.Short)}
	if len(o.entries) > 1 {
		footer = append(footer, o.key.As("next proof"))
	}
	return append(footer, chooseKey.As("scroll"), keys.Cancel)
}

func (o *proofOffer) question() string {
	if o.keeps() {
		return " Add these files to the work? The checks and the checker then run again."
	}
	return " Run this on your machine? An agent wrote it."
}

// answerOffer reports false for a key that means no.
func (m *Model) answerOffer(key tea.KeyMsg) (c Choice, taken bool) {
	switch o, entry := m.dialog.proof, m.dialog.proof.entries[0]; {
	case yesKey.Matches(key) && o.keeps():
		return m.choose(KeepProof{entry.ID}), true
	case yesKey.Matches(key):
		return m.choose(Prove{entry.ID, entry.Proof.Repro}), true
	case o.key.Matches(key):
		o.entries = append(o.entries[1:], entry)
		m.showOffer()
		return nil, true
	}
	return nil, m.view(findingsPage).Key(key)
}

func (m *Model) offerRows(width int) []string {
	t, s, entry := m.theme, &layout.Sheet{Width: width}, m.dialog.proof.entries[0]
	s.Add(t.Bold, "", entry.String())
	s.Add(t.Muted, "", entry.Standing())
	s.Add(t.Muted, "", fmt.Sprintf("one command and %s, in %s", state.Plural(len(entry.Proof.Files), "file"),
		state.Plural(strings.Count(entry.Proof.Listing(), "\n")+1, "line")))
	s.Gap()
	// Every character is shown, since a person consents to all of it.
	for line := range strings.SplitSeq(entry.Proof.Listing(), "\n") {
		s.Rows = append(s.Rows, strings.Split(ansi.Hardwrap(diffview.Visible(strings.TrimSuffix(line, "\r")), max(1, width), true), "\n")...)
	}
	return s.Rows
}

// listProof goes under a finding on the findings page.
func (m *Model) listProof(s *layout.Sheet, entry state.Entry) {
	if t := m.theme; entry.Proof != nil {
		s.Add(t.Bold, "  ", entry.Standing())
		s.Add(t.Text, "    ", "$ "+text.Head(entry.Proof.Run, 1000))
		if paths := entry.Proof.Paths(); len(paths) > 0 {
			s.Add(t.Muted, "    ", "with "+text.Few(paths))
		}
		s.Add(t.Muted, "    ", text.Ends(unpadded(entry.Latest().Output), 1500))
	}
}
