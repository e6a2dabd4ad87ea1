package stats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/state/stats"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	summaryHeight = 4
	leastChart    = 7
	mostChart     = 16
)

// View implements route.Screen.
func (s *Screen) View() string {
	t := s.theme
	lines := []string{layout.Spread(t.Heading("Stats"),
		t.Accent.Render(s.spans[s.span].name)+" ", s.width)}
	box := layout.Box{Title: s.tabLine(), Width: s.width, Height: s.tableHeight()}
	switch {
	case !s.ready:
	case s.tab == byLesson:
		lines = slices.Concat(lines, s.table.draw(t, box), s.lessonDetail())
	case len(s.groups) == 0:
		lines = append(lines, box.Draw(t, s.nothing())...)
	case s.runs != nil:
		box.Title, box.Note = t.Title.Render(s.selected().name), t.Muted.Render(state.Plural(len(s.listed), "run"))
		lines = append(lines, s.runs.draw(t, box)...)
	default:
		lines = slices.Concat(lines, s.table.draw(t, box), s.summary(), s.charts())
	}
	if len(s.notes) > 0 {
		lines = append(layout.Block(lines, s.width, s.height-1), layout.Cut(" "+t.Muted.Render(strings.Join(s.notes, theme.Dot)), s.width))
	}
	return strings.Join(layout.Block(lines, s.width, s.height), "\n")
}

// room is the height between the header and the notes.
func (s *Screen) room() int { return s.height - 1 - min(len(s.notes), 1) }

func (s *Screen) chartHeight() int {
	room := s.room() - summaryHeight
	height := min(max(room-s.mostGroups-tableEdges, room*2/5), mostChart)
	if height < leastChart || s.width < 40 {
		return 0
	}
	return height
}

func (s *Screen) tableHeight() int {
	if s.tab == byLesson {
		return max(tableEdges+1, s.room()-lessonDetailHeight)
	}
	if s.runs != nil || len(s.groups) == 0 {
		return s.room()
	}
	return max(tableEdges+1, s.room()-summaryHeight-s.chartHeight())
}

func (s *Screen) tabLine() string {
	var names []string
	for i, name := range s.tabNames() {
		if i == s.tab {
			names = append(names, s.theme.Title.Render("["+name+"]"))
		} else {
			names = append(names, s.theme.Muted.Render(name))
		}
	}
	return strings.Join(names, " ")
}

func (s *Screen) nothing() []string {
	message := "No run has finished here yet. Each one adds a row to .loops/history.jsonl, and its figures appear here."
	if s.history.Len() > 0 {
		message = fmt.Sprintf("No run finished in this period; %s before it. Press p for another.", state.Plural(s.history.Len(), "run"))
	}
	return append([]string{""}, layout.Wrap(message, s.width-4)...)
}

func (s *Screen) groupTable() table {
	columns := []column{
		{name: strings.ToLower(strings.TrimSuffix(tabs[s.tab], "s")), left: true, flex: true}, {name: "runs"}, {name: "pass"},
		{name: "rounds", spare: 1}, {name: "time", spare: 4}, {name: "$/accept", spare: 2}, {name: "last run", spare: 3},
		{name: "overturned", spare: 5}, {name: "waived", spare: 6},
	}
	switch s.tab {
	case bySpec:
		columns = append(columns, column{name: "level", spare: 7}, column{name: "trust", left: true})
	case byChecker:
		columns[7].spare, columns[8].spare = 0, 0
		columns = append(columns, column{name: "proven"}, column{name: "not reproduced"})
	}
	var rows [][]string
	for _, g := range s.groups {
		cells, last := g.Cells(), *cmp.Or(g.LastRun, &time.Time{})
		more := []string{cells.Proven, cells.NotReproduced}
		if s.tab == bySpec {
			more = []string{"", ""}
		}
		if g.trust != nil {
			if more = []string{string(g.trust.Level), g.trust.String()}; g.trust.Earned {
				more[1] = s.theme.Good.Render(more[1])
			}
		}
		rows = append(rows, append([]string{
			g.name, cells.Runs, cells.PassRate, cells.Rounds, cells.Time, cells.CostPerAccepted,
			stats.Ago(last, s.now()), cells.Overturned, cells.Waived,
		}, more...))
	}
	return newTable(columns, rows)
}

func (s *Screen) runTable() *table {
	s.listed = s.selectedRuns()
	slices.Reverse(s.listed)
	columns := []column{
		{name: "ended", left: true}, {name: "result", left: true},
		{name: "spec", left: true, flex: true, spare: 1}, {name: "pairing", left: true, flex: true, spare: 4},
		{name: "level", spare: 6}, {name: "rounds", spare: 2}, {name: "time", spare: 5}, {name: "cost", spare: 3},
		{name: "", left: true, flex: true},
	}
	var rows [][]string
	for _, run := range s.listed {
		rows = append(rows, s.runCells(run.Row()))
	}
	runs := newTable(columns, rows)
	if s.table.cursor > 0 && s.tab != byChecker { // the title names it
		runs.columns[map[int]int{bySpec: 2, byPairing: 3}[s.tab]].width = 0
	}
	return &runs
}

func (s *Screen) runCells(row state.Row) []string {
	when, cost := stats.Unknown, stats.Unknown
	if now := s.now(); !row.Date.IsZero() {
		form := "Jan 02 15:04"
		if row.Date.Year() != now.Year() {
			form = "Jan 02  2006"
		}
		when = row.Date.In(now.Location()).Format(form)
	}
	if row.CostUSD != nil {
		cost = stats.Cost(*row.CostUSD, row.CostPartial)
	}
	return []string{
		when, s.theme.Mark(row.Stands() && !row.RequestsChanges()) + " " + stats.Verdict(row), row.Slug, row.Maker + " -> " + row.Checker,
		text.Head(row.Autonomy, 8), fmt.Sprint(row.Rounds), stats.Length(row.Seconds), cost, s.remarks(row),
	}
}

func (s *Screen) remarks(row state.Row) string {
	var remarks []string
	if row.Overturned > 0 {
		remarks = append(remarks, s.theme.Warning.Render("overturned"))
	}
	if row.Flagged {
		remarks = append(remarks, s.theme.Warning.Render("flagged"))
	}
	if row.Scripted {
		remarks = append(remarks, s.theme.Muted.Render("scripted"))
	}
	if row.Version == 0 {
		remarks = append(remarks, s.theme.Muted.Render("loopAI"))
	}
	return strings.Join(remarks, " ")
}

// summary puts the selected row into words, with what a narrow table leaves out.
func (s *Screen) summary() []string {
	g := s.selected()
	cells := g.Cells()
	parts := []string{fmt.Sprintf("%d of %d accepted", g.Accepted, g.Runs)}
	if g.CostUSD != nil {
		parts = append(parts, cells.Cost+" in all")
	} else {
		parts = append(parts, "cost unknown")
	}
	if g.MeanSeconds != nil {
		parts = append(parts, cells.Time+" a run")
	}
	if g.Tokens != nil {
		parts = append(parts, state.Count(*g.Tokens)+" tokens")
	}
	grade, blockers := "No verdicts on record to grade.", ""
	if g.Grade.Passes+g.Grade.Blockers > 0 {
		grade = fmt.Sprintf("Passes overturned by a person: %d of %d.", g.Grade.Overturned, g.Grade.Passes)
		blockers = fmt.Sprintf("%s: %d proven, %d not reproduced, %d waived.",
			state.Plural(g.Grade.Blockers, "blocker"), g.Grade.Proven, g.Grade.NotReproduced, g.Grade.Waived)
	}
	return []string{s.label("Runs") + strings.Join(parts, theme.Dot), s.label("Checker") + grade, s.label("") + blockers, s.label("Trust") + s.trustLine(g)}
}

// label starts a line under the table.
func (s *Screen) label(name string) string { return "  " + s.theme.Muted.Render(layout.Fit(name, 8)) }

func (s *Screen) trustLine(g group) string {
	if g.trust != nil && g.trust.Earned {
		return s.theme.Good.Render(g.trust.Explain())
	} else if g.trust != nil {
		return g.trust.Explain()
	}
	var earners []string
	for _, other := range s.groups {
		if s.raisable(other) {
			earners = append(earners, other.name)
		}
	}
	if len(earners) > 0 {
		return s.theme.Good.Render("Earning more autonomy: " + strings.Join(earners, ", "))
	}
	return s.theme.Muted.Render(fmt.Sprintf("A spec earns it with %d or more runs, all accepted and clean.", stats.RunsForTrust))
}

func (s *Screen) charts() []string {
	height, right := s.chartHeight(), min(s.width*2/5, 50)
	if height == 0 {
		return nil
	}
	trend := trendChart(s.theme, s.selectedRuns(), s.now().Location(), s.width-right, height)
	return layout.Beside(trend, roundsChart(s.theme, s.selected().Figures, right, height))
}
