package cli

import (
	"strings"

	"loopgate/tui/layout"
)

func (a *App) SayTable(rows [][]string) {
	for _, line := range layout.Columns(rows) {
		a.Say("%s", strings.TrimRight(line, " "))
	}
}
