package home

import (
	"loopgate/tui/field"
	"loopgate/tui/internal/board"
	"loopgate/tui/keys"
)

var (
	newTask    = keys.Binding{Keys: []string{"t"}, Short: "new task", Help: "Type or paste a task, and start it in the background"}
	choose     = keys.Binding{Keys: []string{"enter"}, Short: "run", Help: "Open the run or its gate; on a spec, run it"}
	goOn       = keys.Binding{Keys: []string{"c"}, Short: "continue", Help: "Continue a paused run"}
	abandon    = keys.Binding{Keys: []string{"x"}, Short: "abandon", Help: "Abandon an unfinished run, after asking"}
	everywhere = keys.Binding{Keys: []string{"A"}, Short: "all repos", Help: "Show the runs of all your repositories, or only those of this one"}
	find       = keys.Binding{Keys: []string{"/"}, Short: "search", Help: "Search all runs, however old, by task, name or outcome"}
	jump       = keys.Binding{Keys: []string{"tab", "shift+tab"}, Short: "specs", Help: "Jump to the specs, or back to the top"}
	run        = keys.Binding{Keys: []string{"r"}, Short: "run", Help: "Run the spec or preset"}
	watch      = keys.Binding{Keys: []string{"w"}, Short: "last run", Help: "Watch or replay the spec's latest run"}
	create     = keys.Binding{Keys: []string{"n"}, Short: "new spec", Help: "Write a spec by answering questions"}
	edit       = keys.Binding{Keys: []string{"e"}, Short: "edit", Help: "Change the spec with the form, or a broken one in $EDITOR"}
	dashboard  = keys.Binding{Keys: []string{"s"}, Short: "stats", Help: "Open the stats dashboard"}
	memory     = keys.Binding{Keys: []string{"m"}, Short: "memory", Help: "Open the memory screen"}
	trust      = keys.Binding{Keys: []string{"y"}, Short: "trust and run", Help: "When asked, agree to run the commands that this branch put in .loops/"}

	yes = keys.Binding{Keys: []string{"y"}, Short: "yes"}
)

// Keys are the keys of the home screen.
var Keys = keys.Section{Title: "Home", Bindings: []keys.Binding{
	newTask, choose, goOn, abandon, everywhere, find, jump, run, watch, create, edit, dashboard, memory, trust,
}}

// Help implements route.Screen.
func (s *Screen) Help() []keys.Section { return []keys.Section{Keys} }

// Footer implements route.Screen.
func (s *Screen) Footer() []keys.Binding {
	switch {
	case s.launch.task != nil:
		return []keys.Binding{field.Submit.As("start"), keys.NewLine, keys.Cancel}
	case s.launch.untrusted != nil && s.launch.unread():
		return []keys.Binding{keys.Up.As("read to the end"), keys.Cancel}
	case s.launch.untrusted != nil:
		return []keys.Binding{trust, keys.Cancel}
	case s.searching != nil:
		return []keys.Binding{field.Submit.As("done"), keys.Up.As("select"), keys.Cancel.As("clear")}
	case s.query.words != "" && s.abandoning.ID == "":
		return append(rowKeys(s.selected()), keys.Cancel.As("clear the search"), find, keys.Back.As("quit"))
	case s.abandoning.ID != "":
		return []keys.Binding{yes, keys.Cancel}
	}
	row, scope := s.selected(), everywhere
	if s.query.everywhere {
		scope = everywhere.As("this repo")
	}
	footer := append(rowKeys(row), newTask)
	if row.slug != "" || row.section == firstStep {
		return append(footer, create, dashboard, memory, keys.Back.As("quit"), scope, keys.Up.As("select"))
	}
	footer = append(footer, scope, jump, keys.Back.As("quit"))
	if row.isRun() && !row.card.Status.Finished() {
		footer = append(footer, abandon)
	}
	return append(footer, find, create, dashboard, memory)
}

func rowKeys(row row) []keys.Binding {
	switch {
	case row.offer == showOlder:
		return []keys.Binding{choose.As("show more")}
	case row.offer == noMatch:
		return nil
	case row.offer != "":
		return []keys.Binding{choose.As("start")}
	case row.isGate(), row.open.ID != "" && row.open.Kind == board.Gate:
		return []keys.Binding{choose.As("decide")}
	case row.isRun() && row.card.Kind == board.Paused:
		return []keys.Binding{goOn, choose.As("open")}
	case row.isRun() && row.card.Kind == board.Finished:
		return []keys.Binding{choose.As("open")}
	case row.isRun(), row.open.ID != "":
		return []keys.Binding{choose.As("watch")}
	case row.err != nil:
		return []keys.Binding{edit.As("fix in $EDITOR")}
	case row.last != nil:
		return []keys.Binding{choose, watch, edit}
	}
	return []keys.Binding{choose, edit}
}
