package memory

import (
	"loopgate/tui/field"
	"loopgate/tui/keys"
)

var (
	nextTab = keys.Binding{Keys: []string{"tab", "right", "l"}, Short: "next tab", Help: "Go to the next tab"}
	lastTab = keys.Binding{Keys: []string{"shift+tab", "left", "h"}, Short: "last tab", Help: "Go to the tab before"}
	goToTab = keys.Binding{Keys: []string{"1", "2", "3", "4", "5"}, Short: "tab", Help: "Go to that tab"}
	open    = keys.Binding{Keys: []string{"enter"}, Short: "read", Help: "Read and scroll the detail; with no vault, set one up"}
	edit    = keys.Binding{Keys: []string{"e"}, Short: "edit", Help: "Open the row's file in $EDITOR"}
	refresh = keys.Binding{Keys: []string{"R"}, Short: "refresh", Help: "Read everything again"}
	agree   = keys.Binding{Keys: []string{"y"}, Short: "yes", Help: "Agree to the change that is shown"}
	decline = keys.Binding{Keys: []string{"n"}, Short: "no", Help: "Decline it"}

	closeItem = keys.Binding{Keys: []string{"x"}, Short: "close", Help: "Close the open item"}

	search   = keys.Binding{Keys: []string{"/"}, Short: "search", Help: "Search as you type"}
	everyone = keys.Binding{Keys: []string{"a"}, Short: "all projects", Help: "Show or hide other projects' notes"}
	capture  = keys.Binding{Keys: []string{"c"}, Short: "capture", Help: "Save a fact for this project"}

	asFact   = keys.Binding{Keys: []string{"f"}, Short: "fact", Help: "Sort the item as a fact, for a note"}
	asIdea   = keys.Binding{Keys: []string{"i"}, Short: "idea", Help: "As an idea, for today's note"}
	asTask   = keys.Binding{Keys: []string{"t"}, Short: "task", Help: "As a task, which becomes an open item"}
	asNoise  = keys.Binding{Keys: []string{"n"}, Short: "noise", Help: "As noise, which is dropped"}
	asKept   = keys.Binding{Keys: []string{"u"}, Short: "keep", Help: "Leave it unsorted, in the inbox"}
	topic    = keys.Binding{Keys: []string{"F"}, Short: "topic", Help: "Sort it as a fact, and name its note"}
	suggest  = keys.Binding{Keys: []string{"s"}, Short: "suggest", Help: "Have an agent sort the items that you have not"}
	audience = keys.Binding{Keys: []string{"a"}, Short: "audience", Help: "File unmarked items for this project, or for all"}
	file     = keys.Binding{Keys: []string{"w"}, Short: "file", Help: "File the sorted items, once you confirm"}

	improve = keys.Binding{Keys: []string{"i"}, Short: "improve", Help: "Verify the ready lessons, and decide on each at the gate"}
	revert  = keys.Binding{Keys: []string{"u"}, Short: "revert", Help: "Take an applied lesson back, once you confirm"}

	promote  = keys.Binding{Keys: []string{"p"}, Short: "promote", Help: "Preview the move of a note to a rule file"}
	retarget = keys.Binding{Keys: []string{"t"}, Short: "other file", Help: "In that preview, choose another rule file"}
	undo     = keys.Binding{Keys: []string{"u"}, Short: "undo", Help: "Take back the latest promote, extract or remember"}
	forget   = keys.Binding{Keys: []string{"x"}, Short: "clear errors", Help: "On a captured error, forget them all"}
)

// Keys are the keys of the screen, and then those of each tab in order.
var Keys = []keys.Section{
	{Title: "Memory", Bindings: []keys.Binding{nextTab, lastTab, goToTab, open, edit, refresh, agree, decline}},
	{Title: "Memory: working", Bindings: []keys.Binding{closeItem}},
	{Title: "Memory: notes", Bindings: []keys.Binding{search, everyone, capture}},
	{Title: "Memory: inbox", Bindings: []keys.Binding{asFact, asIdea, asTask, asNoise, asKept, topic, suggest, audience, file}},
	{Title: "Memory: lessons", Bindings: []keys.Binding{improve, revert}},
	{Title: "Memory: agent's notes", Bindings: []keys.Binding{promote, retarget, undo, forget}},
}

// Help implements route.Screen.
func (s *Screen) Help() []keys.Section { return []keys.Section{Keys[1+s.at], Keys[0]} }

// Footer implements route.Screen.
func (s *Screen) Footer() (footer []keys.Binding) {
	add := func(actions []action) {
		for _, a := range actions {
			if len(footer) == 0 || a.Keys[0] != footer[0].Keys[0] {
				footer = append(footer, a.Binding)
			}
		}
	}
	switch {
	case s.prompt != nil && s.prompt.typed != nil:
		return []keys.Binding{field.Submit.As("done"), keys.Up.As("select"), keys.Cancel.As("clear")}
	case s.prompt != nil:
		return []keys.Binding{field.Submit.As("done"), keys.Cancel}
	case s.dialog != nil:
		if add(s.dialog.actions()); s.dialog.view.Position() != "" {
			footer = append(footer, keys.Up)
		}
		return append(footer, keys.Cancel)
	case s.task != nil && s.task.stop != nil:
		return []keys.Binding{keys.Cancel.As("stop"), nextTab}
	case s.reading:
		footer = []keys.Binding{keys.Up, keys.Cancel.As("list")}
		add(s.actions())
		return footer
	}
	add(s.actions())
	return append(footer, nextTab, keys.Back, keys.Up.As("select"), refresh)
}
