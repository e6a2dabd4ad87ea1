package memory

import (
	"context"
	"errors"
	"runtime"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/state/vault"
	"loopgate/tui/layout"
)

// setupTab explains the vault to a user who has none, and offers places for it.
type setupTab struct {
	list
	s     *Screen
	fault error // why none was found
}

func (u *setupTab) load() tea.Cmd {
	fault := u.fault
	if errors.Is(fault, vault.ErrNone) {
		fault = nil
	}
	return u.s.read(&u.list, func() (func(), error) {
		offers := vault.Offers(runtime.GOOS)
		return func() { u.take(offers) }, fault
	})
}

func (u *setupTab) take(offers []vault.Offer) {
	const title = "What a vault is"
	var rows []row
	for _, offer := range offers {
		rows = append(rows, row{id: offer.Path, words: offer.Path, aside: offer.Why, title: title, value: offer})
	}
	u.set(section(nil, "Where should it be?", append(rows, row{id: "other", words: "Another folder…", title: title, value: vault.Offer{}})...), "")
}

func (u *setupTab) banner() string {
	return u.s.parts("You have no vault yet", "the agent's notes, in the last tab, need none")
}

func (u *setupTab) describe(sheet *layout.Sheet) int {
	u.s.addMarkdown(sheet, `A folder of Markdown notes that Obsidian can open. Loops work without one. With one:

- Makers and your own chats start with a short working memory.
- Each run leaves a daily entry, its open items and a lesson.
- A lesson that two runs agree on can become a rule, if you approve it.

Every change is a git commit. A folder that has notes already is adopted as it is.`)
	return 0
}

func (u *setupTab) actions() []action {
	offer, _ := u.selected().value.(vault.Offer)
	return []action{{open.As("set up"), func() tea.Cmd {
		if offer.Path != "" {
			return u.confirm(offer)
		}
		return u.s.ask("Folder", "such as ~/notes", "", func(path string) tea.Cmd {
			if path == "" {
				return nil
			}
			return u.confirm(vault.Offer{Path: path})
		})
	}}}
}

func (u *setupTab) confirm(offer vault.Offer) tea.Cmd {
	s := u.s
	return s.confirm("Set up the vault here?", "set up", func(sheet *layout.Sheet) {
		sheet.Add(s.theme.Bold, "", offer.Path)
		sheet.Add(s.theme.Muted, "", offer.Why)
		sheet.Gap()
		sheet.Add(s.theme.Text, "", "It gets whatever it lacks of MEMORY.md, Inbox, Profiles, Daily, Knowledge and Reflections. Nothing is overwritten.")
	}, s.changeVault("setting up", func(ctx context.Context) (string, error) {
		made, err := vault.Setup(ctx, offer.Path)
		if err != nil {
			return "", err
		} else if now, err := vault.Find(); err != nil || now.Root != made.Root {
			return "", errors.New("the vault is made, but " + vault.Env + " beats this choice until you unset it")
		}
		return "Runs use the vault from now on. `loopgate install` gives it to your chats too.", nil
	}))
}
