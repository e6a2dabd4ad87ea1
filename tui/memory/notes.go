package memory

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/agents/guard"
	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/state/vault"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/markdown"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

const (
	longestPreview = 64 << 10
	mostHits       = 200
)

// notesTab lists and searches the notes. One search and one preview are read at a time, and when either ends the latest
// wish is taken up, so that fast keys do not queue work.
type notesTab struct {
	list
	s *Screen

	wanted, shown    listing
	searching, stale bool

	preview    preview
	previewing bool
}

type listing struct {
	words string
	all   bool
}

type preview struct {
	path, text string
	err        error
	fresh      bool
}

func (n *notesTab) load() tea.Cmd {
	n.stale = true
	return nil
}

// follow starts whatever read the screen is behind on.
func (n *notesTab) follow() tea.Cmd {
	if n.s.vault == nil || n.s.tab() != n {
		return nil
	}
	return tea.Batch(n.search(), n.readSelected())
}

func (n *notesTab) search() tea.Cmd {
	if n.searching || !n.stale && n.wanted == n.shown {
		return nil
	}
	v, wanted := n.s.vault, n.wanted
	query := vault.Query{Words: wanted.words, Project: n.s.scope, All: wanted.all, Limit: mostHits, Unfinished: true, Whole: guard.InChat(os.Getenv) == ""}
	n.searching, n.stale = true, false
	return n.s.read(&n.list, func() (func(), error) {
		find := v.Search
		if query.Words == "" {
			find = v.Notes
		}
		hits, err := find(query)
		return func() { n.take(wanted, hits) }, err
	})
}

func (n *notesTab) take(of listing, hits []vault.Hit) {
	rows := make([]row, len(hits))
	for i, hit := range hits {
		rows[i] = row{id: hit.Path, words: hit.Title, aside: path.Dir(hit.Path), title: hit.Path, value: &hits[i]}
		if rows[i].aside == "." {
			rows[i].aside = ""
		}
		if hit.Excerpt != "" {
			rows[i].words += theme.Dot + hit.Excerpt
		}
	}
	empty := "No notes yet. Press c to capture a fact, or write Markdown in the vault's Knowledge folder."
	if of.words != "" {
		empty = "No note has those words."
	}
	if of.words != n.shown.words {
		n.rows, n.cursor = nil, 0
	}
	n.shown, n.searching, n.preview.fresh = of, false, false
	n.set(rows, empty)
}

func (n *notesTab) readSelected() tea.Cmd {
	v, name := n.s.vault, n.selected().id
	if n.previewing || name == "" || n.preview.fresh && n.preview.path == name {
		return nil
	}
	n.previewing = true
	return n.s.background(func() outcome {
		content, err := v.Read(name)
		// Secrets go before the cut, which could leave half of one.
		shown := text.NewMasker(os.Environ(), nil).Scrub(text.Head(content, 2*longestPreview))
		if len(shown) > longestPreview {
			shown = text.Head(shown, longestPreview) + "\n\n(The preview ends here. Press e for the whole note.)"
		}
		return func() tea.Cmd {
			n.preview, n.previewing = preview{name, shown, err, true}, false
			n.version++
			return nil
		}
	})
}

func (n *notesTab) banner() string {
	count, whose := thousands(len(n.rows))+" notes", n.s.scope.Name+" and general"
	if len(n.rows) == 1 {
		count = "1 note"
	}
	if n.shown.words != "" && len(n.rows) == mostHits {
		count = "the best " + count
	}
	if n.shown.words != "" {
		count += fmt.Sprintf(" for %q", n.shown.words)
	}
	if n.shown.all {
		whose = "all projects"
	}
	if n.searching {
		return n.s.parts(count, whose, "reading…")
	}
	return n.s.parts(count, whose)
}

func (n *notesTab) describe(sheet *layout.Sheet) (first int) {
	t := n.s.theme
	hit, _ := n.selected().value.(*vault.Hit)
	if hit == nil || n.preview.path != hit.Path {
		return 0
	} else if n.preview.err != nil {
		sheet.Add(t.Bad, theme.Fail+" ", n.preview.err.Error())
		return 0
	}
	var fence mdfile.Fence
	for i, line := range strings.Split(strings.TrimRight(n.preview.text, "\n"), "\n") {
		lead := "  "
		if hit.Excerpt == "" {
			lead = ""
		} else if i+1 == hit.Line {
			lead, first = t.Accent.Render(theme.Cursor+" "), max(0, len(sheet.Rows)-2)
		}
		for _, laid := range markdown.Line(t, line, fence.Step(line), max(1, sheet.Width-layout.Width(lead))) {
			sheet.Rows = append(sheet.Rows, lead+laid)
		}
	}
	return first
}

func (n *notesTab) actions() []action {
	s := n.s
	want := func(words string) tea.Cmd { n.wanted.words = words; return n.search() }
	all := []action{{search, func() tea.Cmd {
		s.reading = false
		s.ask("Search", "words in a note", n.wanted.words, want)
		s.prompt.typed = want
		return nil
	}}}
	if n.wanted.words != "" && !s.reading {
		all = append(all, action{keys.Cancel.As("clear"), func() tea.Cmd { return want("") }})
	}
	if name := n.selected().id; name != "" {
		all = append(all, action{edit, func() tea.Cmd { return s.editNote(name) }})
	}
	whose := everyone
	if n.wanted.all {
		whose = everyone.As("this project")
	}
	return append(all,
		action{capture, func() tea.Cmd { return n.askForFact("", "") }},
		action{whose, func() tea.Cmd { n.wanted.all = !n.wanted.all; return nil }})
}

// askForFact asks again, with the same words, if the fact cannot be saved.
func (n *notesTab) askForFact(typed, problem string) tea.Cmd {
	s, v, scope := n.s, n.s.vault, n.s.scope
	s.ask("A fact for "+safeLine(s.audienceName(!scope.InRepo)), "it joins the note that is about it", typed, func(fact string) tea.Cmd {
		if fact == "" {
			return nil
		} else if err := vault.RefuseInRun(); err != nil {
			return route.Fail(err)
		}
		return s.begin("saving", false, func(ctx context.Context) outcome {
			saved, err := v.Capture(ctx, scope, s.now(), vault.Fact{Text: fact, General: !scope.InRepo})
			return func() tea.Cmd {
				if err != nil {
					return tea.Batch(n.askForFact(fact, "not saved"), route.Fail(err))
				}
				return s.changed(saved.Path + ": " + saved.Action)
			}
		})
	})
	s.prompt.Problem = problem
	return nil
}
