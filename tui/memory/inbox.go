package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner/triage"
	"loopgate/state"
	"loopgate/state/vault"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

// inboxTab is a batch of items, each with the kind that it would be filed as.
type inboxTab struct {
	list
	s       *Screen
	items   []vault.Item
	waiting int // beyond the batch
	general bool
	// What the user and an agent have decided, by id. It outlasts a new read, and an item that is edited loses it.
	chosen, suggested map[string]vault.Item
}

func (b *inboxTab) load() tea.Cmd {
	v, scope := b.s.vault, b.s.scope
	return b.s.read(&b.list, func() (func(), error) {
		items, err := v.Inbox(scope)
		return func() { b.take(items) }, err
	})
}

func (b *inboxTab) take(items []vault.Item) {
	b.items = items[:min(len(items), triage.Batch)]
	b.waiting = len(items) - len(b.items)
	b.arrange()
}

func (b *inboxTab) arrange() {
	var rows []row
	for i, item := range b.items {
		for _, decided := range []map[string]vault.Item{b.suggested, b.chosen} {
			if decision, ok := decided[item.ID]; ok {
				item.Kind, item.Topic = decision.Kind, decision.Topic
			}
		}
		b.items[i] = item
		rows = append(rows, row{id: item.ID, mark: b.badge(item), words: item.Text, aside: item.Topic, title: item.Path, value: item})
	}
	b.set(rows, "The inbox is empty. Each line that you add to Inbox/inbox.md shows up here, as does each note that you drop in Inbox.")
}

func (b *inboxTab) badge(item vault.Item) string {
	t := b.s.theme
	switch {
	case item.Held != "":
		return badge(t.Warning, theme.Warn+" held", 7)
	case item.Kind == vault.Unsorted:
		return badge(t.Muted, theme.Pending+" keep", 7)
	case item.Kind == vault.Noise:
		return badge(t.Bad, theme.Fail+" noise", 7)
	}
	return badge(t.Good, theme.Active+" "+string(item.Kind), 7)
}

// unfiled reports whether leaving would lose choices.
func (b *inboxTab) unfiled() bool {
	return slices.ContainsFunc(b.sorted(), func(item vault.Item) bool { return b.chosen[item.ID].ID != "" || b.suggested[item.ID].ID != "" })
}

func (b *inboxTab) sorted() []vault.Item {
	return slices.DeleteFunc(slices.Clone(b.items), func(item vault.Item) bool { return item.Kind == vault.Unsorted })
}

func (b *inboxTab) forAll() bool { return b.general || !b.s.scope.InRepo }

func (b *inboxTab) banner() string {
	if len(b.items) == 0 {
		return ""
	}
	count := fmt.Sprintf("%d of %d sorted", len(b.sorted()), len(b.items))
	if b.waiting > 0 {
		count += ", " + thousands(b.waiting) + " more wait"
	}
	return b.s.parts(count, "for "+b.s.audienceName(b.forAll()), "nothing is written until you file")
}

func (b *inboxTab) describe(sheet *layout.Sheet) int {
	item, _ := b.selected().value.(vault.Item)
	goes := map[vault.Kind]string{
		vault.AFact:    "Goes to the note that is about it, or a new one.",
		vault.AnIdea:   "Goes to today's ideas.",
		vault.ATask:    "Becomes an open item.",
		vault.Noise:    "Is dropped. The vault's history keeps it.",
		vault.Unsorted: "Stays in the inbox.",
	}[item.Kind]
	if item.Held != "" {
		goes = "Stays in the inbox: " + item.Held + "."
	} else if item.Topic != "" {
		goes = "Goes to the note on " + item.Topic + "."
	}
	sheet.Add(b.s.theme.Accent, "", goes)
	sheet.Add(b.s.theme.Muted, "", item.Marks)
	sheet.Gap()
	b.s.addMarkdown(sheet, item.Text)
	return 0
}

func (b *inboxTab) actions() (all []action) {
	s := b.s
	item, ok := b.selected().value.(vault.Item)
	if !ok {
		return []action{{edit.As("write in the inbox"), func() tea.Cmd { return s.editNote(vault.InboxDir + "/inbox.md") }}}
	}
	if len(b.sorted()) > 0 {
		all = append(all, action{file, b.confirmFiling})
	}
	if item.Held == "" {
		for i, key := range []keys.Binding{asFact, asIdea, asTask, asNoise, asKept} {
			all = append(all, action{key, func() tea.Cmd { return b.decide(item, string(vault.Kinds[i])) }})
		}
	}
	all = append(all, action{suggest.As("ask " + safeLine(s.agent)), b.suggest}, action{edit, func() tea.Cmd { return s.editNote(item.Path) }})
	if item.Held == "" {
		all = append(all, action{topic, func() tea.Cmd {
			return s.ask("Topic", "the title of a note, new or not", item.Topic, func(name string) tea.Cmd { return b.decide(item, "fact:"+name) })
		}})
	}
	if s.scope.InRepo {
		all = append(all, action{audience, func() tea.Cmd { b.general = !b.general; return nil }})
	}
	return all
}

func (b *inboxTab) decide(item vault.Item, kind string) tea.Cmd {
	one := []vault.Item{item}
	if err := triage.Decide(one, item.ID+"="+kind, false); err != nil {
		return route.Fail(err)
	}
	b.chosen[item.ID] = one[0]
	b.arrange()
	b.move(1)
	return nil
}

func (b *inboxTab) suggest() tea.Cmd {
	s := b.s
	items := slices.DeleteFunc(slices.Clone(b.items), func(item vault.Item) bool { return item.Held != "" || b.chosen[item.ID].ID != "" })
	if len(items) == 0 {
		return route.Status("There is nothing left to sort")
	}
	return s.begin("asking "+s.agent, true, func(ctx context.Context) outcome {
		if err := triage.Suggest(ctx, ".", s.agent, items); err != nil || ctx.Err() != nil {
			return failed(cmp.Or(ctx.Err(), err))
		}
		return func() tea.Cmd {
			b.suggested = map[string]vault.Item{}
			for _, item := range items {
				b.suggested[item.ID] = item
			}
			b.arrange()
			return route.Status(s.agent + " has sorted them. Change what you like, then file.")
		}
	})
}

func (b *inboxTab) confirmFiling() tea.Cmd {
	s, v, scope, items, general := b.s, b.s.vault, b.s.scope, b.sorted(), b.forAll()
	return s.confirm("File "+state.Plural(len(items), "item")+"?", "file", func(sheet *layout.Sheet) {
		sheet.Add(s.theme.Text, "", "They leave the inbox in one commit. Those with no mark are filed for "+s.audienceName(general)+".")
		sheet.Gap()
		for _, item := range items {
			words := strings.TrimPrefix(item.Topic+": "+item.Text, ": ")
			sheet.Rows = append(sheet.Rows, layout.Cut(b.badge(item)+" "+safeLine(words), sheet.Width))
		}
	}, s.changeVault("filing", func(ctx context.Context) (string, error) {
		filed, err := v.Triage(ctx, scope, general, s.now(), items)
		said := fmt.Sprintf("Filed: facts %d, ideas %d, tasks %d, noise %d", filed.Facts, filed.Ideas, filed.Tasks, filed.Noise)
		if filed.Kept > 0 {
			said += fmt.Sprintf("; %d changed meanwhile and stayed", filed.Kept)
		}
		return said, err
	}))
}
