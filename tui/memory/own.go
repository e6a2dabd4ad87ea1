package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"loopgate/internal/text"
	"loopgate/runner/curate"
	"loopgate/state"
	"loopgate/state/stats"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

// ownTab is the notes and rules that agents keep for themselves. It needs no vault.
type ownTab struct {
	list
	s        *Screen
	place    *curate.Place
	memory   *curate.Memory
	health   curate.Health
	findings int
}

func (o *ownTab) load() tea.Cmd {
	return o.s.read(&o.list, func() (func(), error) {
		var memory *curate.Memory
		place, err := curate.Locate(".")
		if err == nil {
			memory, err = place.Read("")
		}
		if err != nil {
			return func() { o.place = nil; o.take(&curate.Review{}, nil) }, err
		}
		review := memory.Review(o.s.ctx)
		failures, err := place.Failures()
		if len(review.Warnings) > 0 {
			err = errors.New(strings.Join(review.Warnings, "; "))
		}
		return func() { o.place, o.memory = place, memory; o.take(review, failures) }, err
	})
}

func (o *ownTab) take(review *curate.Review, failures []curate.Failure) {
	t := o.s.theme
	var findings, candidates, errs, files []row
	for _, kind := range []struct {
		name  string
		style lipgloss.Style
		found []curate.Finding
	}{{"secret", t.Bad, review.Secrets}, {"conflict", t.Warning, review.Conflicts}, {"stale", t.Warning, review.Stale}, {"duplicate", t.Warning, review.Duplicates}} {
		for _, f := range kind.found {
			if len(f.Entries) > 0 {
				first := f.Entries[0]
				findings = append(findings, row{
					id: fmt.Sprint(kind.name, f), mark: badge(kind.style, kind.name, 9), words: first.Text, aside: first.String(), title: kind.name, value: f,
				})
			}
		}
	}
	o.health, o.findings = review.Health, len(findings)+review.Health.Ready
	for _, c := range review.Candidates {
		mark := badge(t.Muted, theme.Pending+" watch", 9)
		if c.Ready {
			mark = badge(t.Accent, theme.Active+" ready", 9)
		}
		candidates = append(candidates, row{id: c.Path + c.Text, mark: mark, words: c.Text, aside: c.String(), title: c.String(), value: c})
	}
	for _, f := range failures {
		mark := badge(t.Muted, fmt.Sprintf("%d×", f.Count), 9)
		if f.Recurs() {
			mark = badge(t.Warning, theme.Warn+" recurs", 9)
		}
		errs = append(errs, row{id: f.ID, mark: mark, words: f.Command, aside: f.Category, title: "Error " + f.ID, value: f})
	}
	for _, f := range review.Health.Files {
		files = append(files, row{id: f.Path, mark: badge(o.style(f.Level), string(f.Level), 9), words: f.File, aside: state.Plural(f.Lines, "line"), title: f.File, value: f})
	}
	rows := section(section(nil, "To put right", findings...), "Could be rules", candidates...)
	o.set(section(section(rows, "Captured errors", errs...), "Files", files...),
		"No agent keeps notes or rules for this folder yet. Claude's MEMORY.md, CLAUDE.md, AGENTS.md and GEMINI.md are reviewed here, along with the commands that failed in your chats.")
}

func (o *ownTab) style(level curate.Level) lipgloss.Style {
	switch t := o.s.theme; level {
	case curate.Critical:
		return t.Bad
	case curate.Warning:
		return t.Warning
	default:
		return t.Good
	}
}

func (o *ownTab) banner() string {
	if len(o.health.Files) == 0 {
		return ""
	}
	size := o.s.parts("Claude has no MEMORY.md here")
	if at := slices.IndexFunc(o.health.Files, curate.FileHealth.IsAutoMemory); at >= 0 {
		size = o.s.gauge(o.style(o.health.Files[at].Level), o.health.Lines, curate.LineLimit, "lines in Claude's MEMORY.md")
	}
	return size + o.s.theme.Muted.Render(theme.Dot) + o.style(o.health.Level).Render(string(o.health.Level))
}

func (o *ownTab) describe(sheet *layout.Sheet) int {
	t := o.s.theme
	switch value := o.selected().value.(type) {
	case curate.Finding:
		sheet.Add(t.Warning, "", value.Why)
		for _, spot := range value.Entries {
			sheet.Add(t.Bold, "", spot.String())
			sheet.Add(t.Text, "  ", spot.Text)
		}
	case curate.Candidate:
		sheet.Add(t.Text, "", value.Text)
		sheet.Gap()
		sheet.Add(t.Muted, "", fmt.Sprintf("%d of 9 points: durability %d, impact %d, scope %d. %s.",
			value.Score(), value.Durability, value.Impact, value.Scope, state.Plural(value.Sightings, "sighting")))
		sheet.Add(t.Muted, "", value.Why)
	case curate.Failure:
		sheet.Add(t.Code, "$ ", value.Command)
		sheet.Add(t.Muted, "", fmt.Sprintf("%s, exit %d; %s in %s, last %s", value.Category, value.ExitCode,
			state.Plural(value.Count, "time"), state.Plural(len(value.Sessions), "chat"), stats.Ago(value.Last, o.s.now())))
		sheet.Gap()
		sheet.Add(t.Text, "", cmp.Or(value.Output, value.Reason))
	case curate.FileHealth:
		sheet.Add(t.Text, "", fmt.Sprintf("%s and %s characters, read by %s.", state.Plural(value.Lines, "line"), thousands(value.Size), value.Reader))
		if value.CutAt > 0 {
			sheet.Add(t.Bad, theme.Fail+" ", fmt.Sprintf("The agent does not load it from line %d on.", value.CutAt))
		}
		sheet.Add(t.Text, "Only for ", strings.Join(value.Paths, ", "))
		sheet.Add(t.Muted, "", "Written "+stats.Ago(value.Modified, o.s.now())+theme.Dot+value.Path)
	}
	return 0
}

func (o *ownTab) actions() (all []action) {
	if o.place == nil {
		return nil
	}
	editing := func(path string) action { return action{edit, func() tea.Cmd { return o.s.editFile(path) }} }
	switch value := o.selected().value.(type) {
	case curate.Finding:
		all = []action{editing(value.Entries[0].Path)}
	case curate.Candidate:
		memory := o.memory // as it was listed, so the line is the one on screen
		all = []action{{promote, func() tea.Cmd { return o.preview(memory, curate.Promotion{Entry: value.String()}) }}, editing(value.Path)}
	case curate.Failure:
		all = []action{{forget, o.confirmForgetting}}
	case curate.FileHealth:
		all = []action{editing(value.Path)}
	}
	return append(all, action{undo, o.confirmUndo})
}

func (o *ownTab) confirmForgetting() tea.Cmd {
	s, place := o.s, o.place
	return s.confirm("Forget all captured errors?", "forget them", func(sheet *layout.Sheet) {
		sheet.Add(s.theme.Text, "", "This project's record of failed commands is deleted. There is no undo.")
	}, s.change("clearing", func(ctx context.Context) (string, error) { return "The errors are forgotten", place.ClearFailures(ctx) }))
}

func (o *ownTab) preview(memory *curate.Memory, promotion curate.Promotion) tea.Cmd {
	s := o.s
	return s.begin("working it out", false, func(ctx context.Context) outcome {
		plan, err := memory.Promote(ctx, promotion)
		if err != nil {
			return failed(err)
		}
		return func() tea.Cmd {
			s.confirm("Promote this note?", "promote", func(sheet *layout.Sheet) {
				sheet.Add(s.theme.Text, "", plan.Summary)
				s.addWarnings(sheet, plan.Warnings)
				sheet.Gap()
				s.addDiff(sheet, plan.Diff)
			}, s.change("promoting", func(ctx context.Context) (string, error) { return "Done: " + plan.Summary, plan.Apply(ctx) }))
			s.dialog.more = []action{{retarget, func() tea.Cmd {
				return s.ask("Rule file", curate.Targets, promotion.Target, func(target string) tea.Cmd {
					return o.preview(memory, curate.Promotion{Entry: promotion.Entry, Target: target})
				})
			}}}
			return nil
		}
	})
}

func (o *ownTab) confirmUndo() tea.Cmd {
	s, place := o.s, o.place
	return s.begin("working it out", false, func(ctx context.Context) outcome {
		shown, err := place.Undo(ctx, true)
		if err != nil {
			return failed(err)
		}
		takeBack := func(ctx context.Context) (string, error) {
			if latest, err := place.Undo(ctx, true); err != nil {
				return "", err
			} else if latest.Summary != shown.Summary {
				return "", errors.New("another change was made meanwhile, so nothing was taken back; press u to see it")
			}
			undone, err := place.Undo(ctx, false)
			return strings.Join(append([]string{"Took back: " + undone.Summary}, undone.Warnings...), "; "), err
		}
		return func() tea.Cmd {
			return s.confirm("Take this back?", "undo", func(sheet *layout.Sheet) {
				sheet.Add(s.theme.Text, "", shown.Summary)
				s.addWarnings(sheet, shown.Warnings)
				sheet.Gap()
				sheet.Add(s.theme.Muted, "", "Edits made to the files since then stay.")
			}, s.change("undoing", takeBack))
		}
	})
}

func (s *Screen) addWarnings(sheet *layout.Sheet, warnings []string) {
	for _, warning := range warnings {
		sheet.Add(s.theme.Warning, theme.Warn+" ", warning)
	}
}

func (s *Screen) addDiff(sheet *layout.Sheet, diff string) {
	t := s.theme
	for line := range strings.SplitSeq(strings.TrimRight(text.Clean(diff), "\n"), "\n") {
		style := t.Muted
		switch {
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
			style = t.Bold
		case strings.HasPrefix(line, "+"):
			style = t.Good
		case strings.HasPrefix(line, "-"):
			style = t.Bad
		}
		line = layout.Untab(line)
		for start, end := range layout.Breaks(line, sheet.Width, false) {
			sheet.Rows = append(sheet.Rows, style.Render(line[start:end]))
		}
	}
}
