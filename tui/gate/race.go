package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/internal/diffview"
	"loopgate/tui/keys"
	"loopgate/tui/layout"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

const (
	matrixRows     = 20
	raceDiffLimit  = 256 << 10 // for each candidate
	raceFileRows   = 1000
	leastCandidate = 36 // cells for one column of diffs
)

var (
	pickKey   = keys.Binding{Keys: []string{"P"}, Short: "pick", Help: "Pick another candidate by its number; it is judged, and then comes to the gate"}
	rivalsKey = keys.Binding{Keys: []string{"<", ">"}, Label: "< >", Short: "candidates", Help: "Show the diffs of other candidates, where not all fit"}
	numberKey = keys.Binding{Keys: []string{"1", "2", "3", "4", "5", "6", "7", "8"}, Label: "1-8", Short: "pick"}
)

// RaceKeys is the part of the help for a race's page.
var RaceKeys = keys.Section{Title: "Gate: a race", Bindings: []keys.Binding{pickKey, rivalsKey}}

// Pick has a race go on with another candidate.
type Pick struct{ Number int }

func (Pick) choice() {}

// rivals is what the race page holds.
type rivals struct {
	diffs map[int]rivalDiff // by candidate
	first int               // the place in the ranking of the leftmost diff
}

type rivalDiff struct {
	files   []*diffview.File
	warning string
}

type rivalsLoaded struct {
	model *Model
	diffs map[int]rivalDiff
}

// opensOnRace reports a gate where comparing comes first: nobody has chosen yet, and no flag is waiting to be read.
func (m *Model) opensOnRace() bool {
	return m.run.Race != nil && m.occasion == review && m.lastLooked == "" &&
		!slices.ContainsFunc(state.Stopping(m.result().Flags()), func(flag state.Flag) bool { return flag.Kind != state.RaceFlag })
}

// shownCandidate says on every page whose work a key would decide on.
func (m *Model) shownCandidate() []string {
	if m.run.Race == nil || m.run.Racing() {
		return nil
	}
	return []string{m.theme.Bold.Render(fmt.Sprint("candidate ", m.run.Race.Shown))}
}

// contenders are the candidates with work to show, by rank.
func (m *Model) contenders() []state.Candidate {
	if m.run.Race == nil {
		return nil
	}
	return slices.DeleteFunc(m.run.Race.Ranking(), func(c state.Candidate) bool { return c.Snapshot == "" })
}

func (m *Model) mayPick() bool {
	return m.occasion < conflict && len(m.contenders()) > 1 && m.run.LastSentBack() == nil && m.run.Pull == nil
}

func (m *Model) loadRivals() tea.Cmd {
	ctx, repo, contenders, bases := m.ctx, m.repo, m.contenders(), map[int]string{}
	for _, c := range contenders {
		bases[c.Number] = m.run.Race.Base
	}
	bases[m.run.Race.Shown] = m.run.Base // it alone follows a project that has moved on
	return func() tea.Msg {
		diffs := map[int]rivalDiff{}
		for _, c := range contenders {
			patch, err := repo.Diff(ctx, bases[c.Number], c.Snapshot, raceDiffLimit)
			d := rivalDiff{files: diffview.Parse(patch.Text)}
			if err != nil {
				d.warning = "The diff could not be read: " + text.Line(err.Error())
			} else if len(patch.Cut) > 0 {
				d.warning = "This diff is cut to fit. `loopgate diff " + text.Line(c.Run) + "` prints all of it."
			}
			diffs[c.Number] = d
		}
		return rivalsLoaded{m, diffs}
	}
}

// race lays out the ranking, the matrix and the diffs, and gives the first row of each file.
func (m *Model) race(width int) (rows []string, starts []int) {
	t, s, race := m.theme, &layout.Sheet{Width: width}, m.run.Race
	matrix, legend := race.Matrix(matrixRows)
	for _, row := range matrix { // the end of a test's name says the most
		row[len(row)-1] = diffview.Tail(row[len(row)-1], max(leastCandidate/2, width-len("ON 1  ")*len(race.Candidates)-len("BY  ")))
	}
	for _, table := range [][][]string{race.Standings(), matrix} {
		s.Gap()
		for i, line := range layout.Columns(m.paintCells(table)) {
			if line = layout.Cut(strings.TrimRight(line, " "), width); i == 0 {
				line = t.Muted.Render(line)
			}
			s.Rows = append(s.Rows, line)
		}
	}
	for _, line := range legend {
		s.Add(t.Muted, "", line)
	}
	for _, line := range race.Remarks() {
		s.Add(t.Warning, t.Warning.Render(theme.Warn)+" ", line)
	}
	shown, each := m.rivalsInView(width)
	var paths []string
	for _, c := range shown {
		for _, file := range m.rivals.diffs[c.Number].files {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	beside := func(column func(state.Candidate) []string) {
		var columns [][]string
		height := 0
		for _, c := range shown {
			columns = append(columns, column(c))
			height = max(height, len(columns[len(columns)-1]))
		}
		for row := range height {
			cells := make([]string, len(columns))
			for i, column := range columns {
				cells[i] = layout.Fit(strings.Join(column[min(row, len(column)):min(row+1, len(column))], ""), each)
			}
			s.Rows = append(s.Rows, strings.Join(cells, t.Border.Render("│")))
		}
	}
	starts = []int{0}
	for _, path := range slices.Compact(paths) {
		s.Gap()
		starts = append(starts, len(s.Rows))
		beside(func(c state.Candidate) []string { return m.rivalFile(c, path, each) })
	}
	return s.Rows, starts
}

func (m *Model) paintCells(table [][]string) [][]string {
	for _, row := range table {
		for i, cell := range row[:len(row)-1] {
			switch {
			case cell == state.TestPassed.Mark():
				row[i] = m.theme.Good.Render(cell)
			case cell == state.TestFailed.Mark():
				row[i] = m.theme.Bad.Render(cell)
			case strings.HasPrefix(cell, ">"):
				row[i] = m.theme.Bold.Render(cell)
			}
		}
	}
	return table
}

// rivalsInView gives the candidates whose diffs fit beside one another, and the width of each.
func (m *Model) rivalsInView(width int) (shown []state.Candidate, each int) {
	all := m.contenders()
	fit := max(1, min(len(all), (width+1)/(leastCandidate+1)))
	m.rivals.first = max(0, min(m.rivals.first, len(all)-fit))
	return all[m.rivals.first:min(len(all), m.rivals.first+fit)], max(1, (width+1)/fit-1)
}

// rivalFile is one candidate's change to one file, under the candidate's name.
func (m *Model) rivalFile(c state.Candidate, path string, width int) []string {
	t, d := m.theme, m.rivals.diffs[c.Number]
	rows := []string{" " + t.Bold.Render(c.String()) + " " + t.Muted.Render(c.Change)}
	if d.warning != "" {
		rows = append(rows, layout.HangIn(t.Warning, " ", d.warning, width)...)
	}
	at := slices.IndexFunc(d.files, func(file *diffview.File) bool { return file.Path == path })
	if at < 0 {
		return append(rows, t.Muted.Render(" does not change it"))
	}
	view := diffview.New(t, d.files[at:at+1])
	view.SetSplit(false)
	view.Resize(width, raceFileRows)
	if rows = append(rows, view.Draw(false)...); view.Position() != "" {
		rows = append(rows, layout.HangIn(t.Warning, " ", "`loopgate diff "+text.Line(c.Run)+"` prints the rest.", width)...)
	}
	return rows
}

// pressInRace takes the keys that mean something else, or nothing, on the other pages.
func (m *Model) pressInRace(key tea.KeyMsg) (taken bool) {
	view := m.view(racePage)
	switch starts := m.pages[racePage].starts; {
	case rivalsKey.Matches(key):
		m.rivals.first += map[string]int{"<": -1, ">": 1}[key.String()]
		m.Refresh()
	case fileKey.Matches(key):
		at, onStart := slices.BinarySearch(starts, view.Top())
		if key.String() == "[" {
			at--
		} else if onStart {
			at++
		}
		view.Go(starts[max(0, min(at, len(starts)-1))])
	default:
		return false
	}
	return true
}

func (m *Model) raceFooter() []keys.Binding {
	if shown, _ := m.rivalsInView(m.width - 4); len(shown) < len(m.contenders()) {
		return []keys.Binding{rivalsKey, fileKey}
	}
	return []keys.Binding{fileKey}
}

func (m *Model) askPick() string {
	var others []string
	for _, c := range m.contenders() {
		if c.Number != m.run.Race.Shown {
			others = append(others, fmt.Sprintf("%d %s", c.Number, text.Line(c.Maker)))
		}
	}
	return " Pick which? It is judged before you can approve it: " + strings.Join(others, ", ")
}

func (m *Model) answerPick(key tea.KeyMsg) (Choice, tea.Cmd) {
	number, _ := strconv.Atoi(key.String())
	if c := m.run.Race.Candidate(number); c == nil || c.Snapshot == "" {
		return nil, route.Status("No candidate with that number has handed work in.")
	} else if number == m.run.Race.Shown {
		m.dialog = nil
		return nil, route.Status("That is the candidate at the gate already.")
	}
	return m.choose(Pick{number}), nil
}
