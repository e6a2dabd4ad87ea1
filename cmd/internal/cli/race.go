package cli

import (
	"fmt"
	"strings"

	"loopgate/state"
	"loopgate/tui/layout"
)

const mostMatrixRows = 20

// race shows the ranking and the matrix.
func (p *Printer) race(race *state.Race) {
	matrix, legend := race.Matrix(mostMatrixRows)
	for _, table := range [][][]string{race.Standings(), matrix} {
		p.Line("")
		for _, line := range layout.Columns(table) {
			p.Line("  %s", strings.TrimRight(line, " "))
		}
	}
	for _, line := range append(legend, race.Remarks()...) {
		p.Line("  %s", line)
	}
}

// raceSteps offers the best candidate besides the one that is shown.
func raceSteps(run *state.Run) []string {
	if run.Racing() || run.Race == nil || run.LastSentBack() != nil || run.Pull != nil || run.Status != state.AtGate && run.Status != state.NoPass {
		return nil
	}
	for _, c := range run.Race.Ranking() {
		if c.Number != run.Race.Shown && c.Snapshot != "" {
			return []string{fmt.Sprintf("diff RUN@%d, to see %s", c.Number, c), fmt.Sprintf("approve RUN --pick %d, to take that instead", c.Number)}
		}
	}
	return nil
}
