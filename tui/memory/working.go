package memory

import (
	"cmp"
	"context"
	"fmt"
	"time"
	"unicode/utf16"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/state"
	"loopgate/state/vault"
	"loopgate/tui/layout"
)

// chatLimit is the most characters that Claude Code takes from a hook. The vault cuts a little below it.
const chatLimit = 10_000

// workingTab is what agents are given, and the open items.
type workingTab struct {
	list
	s    *Screen
	size int // of what makers get
	open []vault.OpenItem
}

// given is what one kind of reader gets.
type given struct{ text, otherwise string }

func characters(s string) int { return len(utf16.Encode([]rune(s))) }

func (w *workingTab) load() tea.Cmd {
	v, scope := w.s.vault, w.s.scope
	return w.s.read(&w.list, func() (func(), error) {
		request := vault.Request{Project: scope, Secrets: scope.Secrets()}
		run, runErr := v.Recall(request)
		request.Chat = true
		chat, chatErr := v.Recall(request)
		open, openErr := v.OpenItems(scope)
		return func() { w.take(run, chat.Text, open) }, cmp.Or(runErr, chatErr, openErr)
	})
}

func (w *workingTab) take(run state.Memory, chat string, open []vault.OpenItem) {
	const nothing = "Nothing yet. Each finished run adds to it, as do facts that you capture and what you write in MEMORY.md."
	reader := func(name string, g given) row {
		size := "nothing"
		if g.text != "" {
			size = thousands(characters(g.text)) + " characters"
		}
		return row{id: name, words: name, aside: size, title: name + " get", value: g}
	}
	var items []row
	for _, item := range open {
		items = append(items, row{id: item.ID, words: item.Text, aside: w.age(item), title: "Open item " + item.ID, value: item})
	}
	if len(items) == 0 {
		items = []row{{words: "Nothing is open.", remark: true}}
	}
	w.size, w.open = characters(run.Text), open
	w.set(section(section(nil, "What agents get",
		reader("Makers", given{run.Text, nothing}),
		reader("Checkers", given{run.Taste, "Nothing yet. They get only your taste profile, which `loopgate memory profile taste` writes."}),
		reader("Your chats", given{chat, nothing}),
	), "Open items", items...), "")
}

func (w *workingTab) age(item vault.OpenItem) string {
	opened, err := time.Parse(time.DateOnly, item.Date)
	today, _ := time.Parse(time.DateOnly, w.s.now().Format(time.DateOnly)) // in UTC, where every day is as long
	switch days := int(today.Sub(opened).Hours() / 24); {
	case err != nil || days < 0:
		return item.Date
	case days == 0:
		return "today"
	default:
		return state.Plural(days, "day")
	}
}

func (w *workingTab) banner() string {
	return w.s.gauge(w.s.theme.Accent, w.size, chatLimit, "characters") + w.s.theme.Muted.Render(", before notes on a run's goal")
}

func (w *workingTab) describe(sheet *layout.Sheet) int {
	t := w.s.theme
	switch value := w.selected().value.(type) {
	case given:
		w.s.addMarkdown(sheet, cmp.Or(value.text, value.otherwise))
	case vault.OpenItem:
		sheet.Add(t.Text, "", value.Text)
		sheet.Gap()
		sheet.Add(t.Muted, "", fmt.Sprintf("Open since %s (%s), for %s.", value.Date, w.age(value), w.s.audienceName(value.General)))
		if value.Run != "" {
			sheet.Add(t.Muted, "", "Left by "+value.Run+".")
		}
	}
	return 0
}

func (w *workingTab) actions() []action {
	s, v, scope := w.s, w.s.vault, w.s.scope
	item, isOpen := w.selected().value.(vault.OpenItem)
	if !isOpen {
		return []action{{edit.As("edit " + vault.IndexFile), func() tea.Cmd { return s.editNote(vault.IndexFile) }}}
	}
	return []action{{closeItem, func() tea.Cmd {
		return s.confirm("Close this item?", "close it", func(sheet *layout.Sheet) {
			sheet.Add(s.theme.Text, "", item.Text)
			sheet.Gap()
			sheet.Add(s.theme.Muted, "", "Today's note records that it is closed, and agents no longer get it.")
		}, s.changeVault("closing", func(ctx context.Context) (string, error) {
			_, err := v.Close(ctx, scope, s.now(), []string{item.ID})
			return "Closed: " + item.Text, err
		}))
	}}}
}

func (s *Screen) audienceName(general bool) string {
	if general {
		return "every project"
	}
	return s.scope.Name
}
