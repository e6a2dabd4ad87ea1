package memory

import (
	"context"
	"errors"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/runner/curate"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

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
			}, func() tea.Cmd {
				return s.change("promoting", func(ctx context.Context) (string, error) { return "Done: " + plan.Summary, plan.Apply(ctx) })
			})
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
			}, func() tea.Cmd { return s.change("undoing", takeBack) })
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
