package tui

import (
	"io"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
)

type oneFrame struct{ drawn func() }

func (m oneFrame) Init() tea.Cmd                       { return tea.Quit }
func (m oneFrame) Update(tea.Msg) (tea.Model, tea.Cmd) { return m, nil }
func (m oneFrame) View() string                        { m.drawn(); return "" }

func TestFrameClockFindsTheTickerOfThisBubbleTea(t *testing.T) {
	var clock frameClock
	var program *tea.Program
	program = tea.NewProgram(oneFrame{func() { clock.wake(program) }}, tea.WithInput(nil), tea.WithOutput(io.Discard))
	if rendererTicker(program) != nil {
		t.Error("a program that has not started has a ticker")
	}
	if _, err := program.Run(); err != nil {
		t.Fatal(err)
	}
	if clock.ticker == nil {
		t.Error("the renderer's ticker has moved, so a waiting screen wakes for every frame; mend rendererTicker")
	}
}
