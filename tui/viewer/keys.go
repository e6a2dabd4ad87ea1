package viewer

import (
	"loopgate/state"
	"loopgate/tui/field"
	"loopgate/tui/gate"
	"loopgate/tui/keys"
)

var (
	noteKey    = keys.Binding{Keys: []string{"m"}, Short: "note", Help: "Type a steering note; it reaches both roles"}
	pauseKey   = keys.Binding{Keys: []string{"p"}, Short: "pause", Help: "Pause when this phase ends"}
	stopKey    = keys.Binding{Keys: []string{"s"}, Short: "stop", Help: "Stop now, after asking; the work so far is kept"}
	resumeKey  = keys.Binding{Keys: []string{"c"}, Short: "continue", Help: "Continue a paused run"}
	checkKey   = keys.Binding{Keys: []string{"C"}, Short: "check now", Help: "From a pause, skip the maker and check the files as they are"}
	commitKey  = keys.Binding{Keys: gate.LandKey.Keys, Short: "commit", Help: "Commit the work that was applied to your files"}
	gateKey    = keys.Binding{Keys: []string{"v"}, Short: "gate", Help: "Show the gate, or the evidence of a finished run"}
	roundKey   = keys.Binding{Keys: []string{"left", "right", "h", "l"}, Label: "←→", Short: "round", Help: "Step to the previous or next round"}
	paneKey    = keys.Binding{Keys: []string{"tab", "shift+tab"}, Short: "pane", Help: "Move to the other pane (or click it)"}
	zoomKey    = keys.Binding{Keys: []string{"z"}, Short: "zoom", Help: "Give this pane all the room, or give it back"}
	followKey  = keys.Binding{Keys: []string{"f"}, Short: "follow", Help: "Follow the newest output again"}
	toolKey    = keys.Binding{Keys: []string{"[", "]"}, Label: "[ ]", Short: "tool", Help: "Choose the previous or next tool call"}
	expandKey  = keys.Binding{Keys: []string{"enter"}, Short: "expand", Help: "Expand or fold that tool call (or click it)"}
	allKey     = keys.Binding{Keys: []string{"t"}, Short: "expand all", Help: "Expand or fold every tool call in this pane"}
	searchKey  = keys.Binding{Keys: []string{"/"}, Short: "search", Help: "Search this round's output"}
	matchKey   = keys.Binding{Keys: []string{"n", "N"}, Label: "n N", Short: "match", Help: "Go to the next or previous match"}
	detailsKey = keys.Binding{Keys: []string{"i"}, Short: "details", Help: "Show the goal, agents, billing, budget, notices, notes and failed checks in full"}
	archiveKey = keys.Binding{Keys: []string{"o"}, Short: "archive", Help: "Show a research run's scores, niches and solutions"}
	replayKey  = keys.Binding{Keys: []string{"R"}, Short: "replay", Help: "Replay a finished run"}

	playKey  = keys.Binding{Keys: []string{" "}, Short: "hold", Help: "Hold the replay, or play on"}
	speedKey = keys.Binding{Keys: []string{"+", "-"}, Label: "+ -", Short: "speed", Help: "Play faster or slower"}
	endKey   = keys.Binding{Keys: []string{"esc", "q"}, Short: "end replay", Help: "End the replay"}

	keepGoingKey = keys.Binding{Keys: []string{"b", "enter"}, Short: "keep it going", Help: "When leaving a run that this process drives, have it go on in the background"}
	yesKey       = keys.Binding{Keys: []string{"y"}, Short: "yes"}
)

// Keys is the viewer's part of the help.
var Keys = keys.Section{Title: "Round viewer", Bindings: []keys.Binding{
	noteKey, pauseKey, stopKey, resumeKey, checkKey, gateKey, commitKey, roundKey, paneKey, zoomKey, followKey, toolKey, expandKey, allKey,
	searchKey, matchKey, detailsKey, archiveKey, replayKey, keepGoingKey,
}}

// ReplayKeys are those that a replay adds.
var ReplayKeys = keys.Section{Title: "Replay", Bindings: []keys.Binding{
	playKey, speedKey, {Keys: roundKey.Keys, Help: "Jump to the start of the previous or next round"}, endKey,
}}

// Help lists the keys of what is in view.
func (m *Model) Help() []keys.Section {
	switch {
	case m.atGate:
		if m.live.run.Race != nil {
			return []keys.Section{gate.Keys, gate.RaceKeys, gate.DiffKeys}
		} else if m.live.run.CodeReview() != nil {
			return []keys.Section{gate.ReviewKeys, gate.Keys, gate.DiffKeys}
		}
		return []keys.Section{gate.Keys, gate.DiffKeys}
	case m.replay != nil:
		return []keys.Section{ReplayKeys, Keys}
	}
	return []keys.Section{Keys}
}

// Typing reports whether a field, a question or a gate that is not yet armed takes every key.
func (m *Model) Typing() bool { return m.prompt != nil || (m.atGate && m.gate.Typing()) }

// Footer lists the keys that work now.
func (m *Model) Footer() []keys.Binding {
	switch {
	case m.atGate:
		return m.gate.Footer()
	case m.prompt != nil && m.prompt.kind == leaving && m.canKeepGoing():
		return []keys.Binding{keepGoingKey, yesKey.As("stop it and leave"), keys.Cancel.As("stay")}
	case m.prompt != nil && m.prompt.field == nil:
		return []keys.Binding{yesKey, keys.Cancel}
	case m.prompt != nil && m.prompt.kind == searching:
		return []keys.Binding{field.Submit.As("search"), keys.Cancel}
	case m.prompt != nil:
		return []keys.Binding{field.Submit, keys.NewLine, keys.Cancel}
	case m.details != nil:
		return []keys.Binding{keys.Up, keys.Cancel.As("close")}
	case m.replay != nil && m.replay.held:
		return []keys.Binding{playKey.As("play"), speedKey, roundKey, endKey}
	case m.replay != nil:
		return []keys.Binding{playKey, speedKey, roundKey, endKey}
	}
	var footer []keys.Binding
	add := func(when bool, b ...keys.Binding) {
		if when {
			footer = append(footer, b...)
		}
	}
	status := m.status()
	add(m.query != "", matchKey, keys.Cancel.As("clear"))
	add(m.gate != nil && m.waitsForPerson(), gateKey)
	add(m.gate != nil && !m.waitsForPerson(), gateKey.As("evidence"))
	add(m.gate != nil && m.live.run.Uncommitted(), commitKey)
	add(status == state.OnPause && !m.Recorded, resumeKey)
	add(m.canSkipMaker(), checkKey)
	add(m.labels().HasArchive, archiveKey)
	add(m.takesNotes(), noteKey)
	add(status == state.Running && !m.live.run.PauseAsked, pauseKey)
	add(status == state.Running, stopKey)
	add(status.Finished() || m.Recorded, replayKey)
	add(m.heldRound() != 0, followKey)
	add(len(m.live.run.Rounds) > 1, roundKey)
	add(m.zoomed, zoomKey.As("unzoom"))
	add(true, keys.Back.As("leave"), paneKey, searchKey, expandKey)
	add(!m.zoomed, zoomKey)
	return append(footer, detailsKey)
}
