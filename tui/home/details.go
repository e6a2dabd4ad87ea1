package home

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/tui/internal/board"
	"loopgate/tui/interview"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// side is the pane beside or under the list: the selected row in full, or a question.
func (s *Screen) side(width, height int) []string {
	if s.launch.task != nil {
		return s.taskBox(width, height)
	}
	t, row := s.theme, s.selected()
	box := layout.Box{Title: t.Bold.Render(text.Line(row.slug)), Note: s.label(text.Line(s.local(row.path))), Width: width, Height: height}
	page := page{theme: t, width: max(width-4, 16), roomy: height > 14}
	switch {
	case s.abandoning.ID != "":
		box.Title, box.Note, box.Focused = t.Bold.Render("Abandon "+text.Line(s.abandoning.Name)+"?"), "", true
		page.text(s.abandoning.Task)
		page.text("It stops, and nothing lands. `loopgate keep` can still put its work on a branch.")
	case row.offer == noMatch:
		box.Title = t.Bold.Render("Search")
		page.text("Every word must be in a run's task, name, spec, repository or outcome.")
	case row.offer == showOlder:
		box.Title = t.Bold.Render("Finished")
		page.text(state.Plural(s.older, "older run") + ". Enter shows more of them, and s has the figures for all.")
	case row.offer != "":
		box.Title = t.Bold.Render("Welcome")
		page.text("loopgate runs agents in rounds: a maker works, your checks run, a checker judges, and you decide at the gate.")
		page.text(map[offer]string{
			firstTask: "Press enter and say what should be done, as you would to a colleague. Your files stay as they are until you approve.",
			firstSpec: "A spec is for work that comes back. Press enter and answer a few questions to write one, or pick a preset, which runs as it is.",
		}[row.offer])
	case row.isRun():
		box.Title, box.Note = t.Bold.Render(text.Line(row.card.Name)), s.label(row.card.Round)
		page.run(row.card, s.query.everywhere)
		if row.card.Kind == board.Paused && slices.ContainsFunc(s.rows, row.isPausedBeside) {
			box.Note = t.Muted.Render("loopgate resume --all continues them all")
		}
	case row.err != nil:
		page.lines = interview.Paragraph(t.Bad, theme.Fail+" ", s.local(row.err.Error()), page.width)
	default:
		if row.section == builtIn {
			box.Note = t.Muted.Render("preset")
		}
		row.spec.Maker, row.spec.Checker = s.config.Roles(row.spec, "")
		page.spec(row, cmp.Or(s.agent, runner.DefaultAgent))
	}
	if hidden := len(page.lines) - (height - 2); hidden > 0 {
		box.Foot = t.Muted.Render("…")
	}
	return box.Draw(t, page.lines)
}

// brief is a spec's fault without the name of its file.
func brief(err error) string {
	bad, ok := errors.AsType[*specs.Error](err)
	switch {
	case !ok:
		return text.Line(err.Error())
	case bad.Line > 0:
		return text.Line(fmt.Sprintf("line %d: %s", bad.Line, bad.Message))
	}
	return text.Line(bad.Message)
}

// page gathers the lines of the side pane.
type page struct {
	theme *theme.Theme
	width int
	roomy bool
	lines []string
}

// text adds a paragraph, short enough to leave room for what follows.
func (p *page) text(s string) {
	most := 2
	if p.roomy {
		most = 8
	}
	lines := layout.Wrap(text.Line(text.Head(s, 4000)), p.width)
	if len(lines) > most {
		lines = append(lines[:most-1], layout.Cut(strings.Join(lines[most-1:], " "), p.width))
	}
	p.lines = append(p.lines, lines...)
	p.gap()
}

func (p *page) gap() {
	if p.roomy {
		p.lines = append(p.lines, "")
	}
}

func (p *page) field(name string, values ...string) {
	for _, value := range values {
		if value = text.Line(text.Head(value, 1000)); value != "" {
			p.lines, name = append(p.lines, layout.Hang(p.theme.Muted.Render(layout.Fit(name, 8)), value, p.width)...), ""
		}
	}
}

// run puts first what a low pane must not lose.
func (p *page) run(card board.Card, withRoot bool) {
	if p.roomy {
		p.task(card.Task)
	} else {
		p.lines = append(p.lines, layout.Cut(text.Line(card.Task), p.width))
	}
	if card.Flags > 0 {
		p.lines = append(p.lines, p.theme.Warning.Render(theme.Warn+" "+state.Plural(card.Flags, "flag")+" on this change"))
	}
	p.field("Now", cmp.Or(card.Reason, card.Standing))
	if card.Doing != "" {
		p.lines = append(p.lines, p.theme.Muted.Render(layout.Fit("Doing", 8))+layout.Cut(text.Line(card.Doing), p.width-8))
	}
	p.field("Fix", card.Fix)
	p.field("Next", card.Next...)
	p.field("Result", card.Evidence)
	if card.Round != "" {
		p.field("Spent", card.Spend.String())
	}
	p.field("Agents", card.Agents)
	if withRoot {
		p.field("In", card.Root)
	}
	if p.roomy {
		p.field("Run", card.ID)
	}
}

// task keeps the line breaks of a task.
func (p *page) task(task string) {
	const most = 10
	lines := layout.Wrap(text.Clean(task), p.width)
	if len(lines) > most {
		lines = append(lines[:most-1], p.theme.Muted.Render("…"))
	}
	p.lines = append(append(p.lines, lines...), "")
}

func (p *page) spec(row row, agent string) {
	spec := row.spec
	p.text(spec.Goal)
	does := map[specs.Level]string{specs.L1: "proposes", specs.L2: "edits, you approve", specs.L3: "edits, you approve"}[spec.Autonomy]
	if spec.Autonomy == specs.L3 && !spec.HumanGate {
		does = "edits and lands"
	}
	p.field("Loop", strings.Join([]string{
		cmp.Or(spec.Maker, agent) + " -> " + cmp.Or(spec.Checker, agent), string(spec.Autonomy) + " " + does, state.Plural(spec.MaxRounds, "round"),
	}, theme.Dot))
	var commands, rules []string
	for _, check := range spec.Checks {
		commands = append(commands, check.Run)
	}
	p.field("Checks", strings.Join(commands, theme.Dot))
	if row.last != nil {
		p.field("Trust", row.trust.Explain())
	}
	for i, rule := range spec.Rules {
		rules = append(rules, fmt.Sprintf("%d. %s", i+1, rule))
	}
	if len(rules) > 0 {
		p.gap()
	}
	p.field("Rules", rules...)
}
