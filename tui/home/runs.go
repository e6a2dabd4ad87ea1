package home

import (
	"context"
	"errors"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/state"
	"loopgate/tui/internal/board"
	"loopgate/tui/route"
)

// Watch opens the viewer over the board, on a run of any checkout. A decision at its gate closes it again.
type Watch struct {
	route.Watch
	Project *runner.Project
}

type (
	// unopened says why no viewer came.
	unopened  struct{ err error }
	abandoned struct{ err error }
)

func (s *Screen) pressOnRun(key tea.KeyMsg, card board.Card) tea.Cmd {
	switch {
	case choose.Matches(key), watch.Matches(key):
		return s.watch(card)
	case goOn.Matches(key) && card.Kind == board.Paused:
		return tea.Batch(route.Status("Going on with "+card.Name), route.DriveIn(card.Root, card.ID))
	case abandon.Matches(key) && !card.Status.Finished():
		s.abandoning = card
	}
	return nil
}

// projectAt gives another checkout this one's policies and hooks.
func (s *Screen) projectAt(ctx context.Context, root string) (*runner.Project, error) {
	if root == s.project.Store.Root {
		return s.project, nil
	}
	there, err := runner.Open(ctx, root)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", root, err)
	}
	project := *s.project
	project.Repo, project.Store, project.Cache = there.Repo, there.Store, there.Cache
	return &project, nil
}

func (s *Screen) watch(card board.Card) tea.Cmd {
	s.covered = true
	return func() tea.Msg {
		project, err := s.projectAt(s.ctx, card.Root)
		if err != nil {
			return unopened{err}
		}
		return route.OpenMsg{To: Watch{route.Watch{ID: card.ID}, project}}
	}
}

func (s *Screen) watchLatest(slug string) tea.Cmd {
	s.covered = true
	return func() tea.Msg {
		id, err := s.project.Store.Latest(slug)
		if errors.Is(err, state.ErrNoRun) {
			return unopened{errors.New(slug + " has no run here to watch")}
		} else if err != nil {
			return unopened{err}
		}
		return route.OpenMsg{To: Watch{route.Watch{ID: id}, s.project}}
	}
}

func (s *Screen) answerAbandon(key tea.KeyMsg) tea.Cmd {
	card := s.abandoning
	if s.abandoning = (board.Card{}); !yes.Matches(key) {
		return nil
	}
	s.passGate(card.ID)
	return func() tea.Msg {
		project, err := s.projectAt(s.ctx, card.Root)
		if err == nil {
			err = project.Abandon(s.ctx, card.ID)
		}
		return abandoned{err}
	}
}
