package research

import "loopgate/tui/keys"

var (
	openKey   = keys.Binding{Keys: []string{"enter"}, Short: "open", Help: "Show the selected solution, with its lineage"}
	parentKey = keys.Binding{Keys: []string{"p"}, Short: "parent", Help: "Go from an open solution to its first parent"}
	axesKey   = keys.Binding{Keys: []string{"n"}, Short: "niches", Help: "Show the next pair of niches in the grid"}
	roundsKey = keys.Binding{Keys: []string{"v"}, Short: "rounds", Help: "Show the rounds and the gate; o there comes back"}
)

// Keys are the keys of the research screen.
var Keys = keys.Section{Title: "Research", Bindings: []keys.Binding{openKey, parentKey, axesKey, roundsKey}}

// Help implements route.Screen.
func (s *Screen) Help() []keys.Section { return []keys.Section{Keys} }

// Footer implements route.Screen.
func (s *Screen) Footer() (footer []keys.Binding) {
	if s.study == nil {
		return []keys.Binding{keys.Back}
	}
	rounds := roundsKey
	if s.study.Lead().Gate != "" {
		rounds = rounds.As("gate")
	}
	switch {
	case s.detail != nil && s.parent() != nil:
		footer = []keys.Binding{keys.Up, parentKey}
	case s.detail != nil:
		footer = []keys.Binding{keys.Up}
	case len(s.solutions()) > 0:
		footer = []keys.Binding{keys.Up.As("select"), openKey}
	}
	if s.detail == nil && len(s.study.Archive.Niches) > 2 {
		footer = append(footer, axesKey)
	}
	return append(footer, rounds, keys.Back)
}
