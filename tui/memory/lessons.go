package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/runner/learn"
	"loopgate/state/vault"
	"loopgate/tui/layout"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

// lessonsTab is the project's lessons, with their evidence and effect.
type lessonsTab struct {
	list
	s          *Screen
	all        []learn.Standing
	unfinished string // a pass of improve
}

func (l *lessonsTab) load() tea.Cmd {
	s, v := l.s, l.s.vault
	if s.project == nil {
		l.set(nil, "Lessons belong to a git repository. Open this screen inside one to see what its runs have learned.")
		return nil
	}
	return s.read(&l.list, func() (func(), error) {
		learner := learn.For(s.project, v)
		survey, err := learner.Survey(s.ctx)
		if err == nil && len(survey.Damaged) > 0 {
			err = errors.New("left out " + strings.Join(survey.Damaged, "; "))
		}
		unfinished := learner.Unfinished()
		return func() { l.unfinished = unfinished; l.take(survey.Lessons) }, err
	})
}

func (l *lessonsTab) take(lessons []learn.Standing) {
	var rows []row
	for _, lesson := range lessons {
		aside := strings.NewReplacer("independent ", "", "separate ", "", " and", ",").Replace(learn.Witnesses(lesson.Runs))
		if lesson.Effect != nil {
			aside = strings.ReplaceAll(lesson.Effect.Trend, learn.TooFew, "too early")
		}
		rows = append(rows, row{id: lesson.ID, mark: l.badge(lesson), words: lesson.Text, aside: aside, title: "Lesson " + lesson.ID, value: lesson})
	}
	l.all = lessons
	l.set(rows, "No lessons yet. Each finished run leaves one. When two separate runs or chats agree, it is verified, and you decide at the gate whether to apply it.")
}

func isWorse(lesson learn.Standing) bool { return lesson.Effect != nil && lesson.Effect.Revert }

func (l *lessonsTab) badge(lesson learn.Standing) string {
	t := l.s.theme
	style, mark := t.Muted, theme.Pending
	switch {
	case isWorse(lesson):
		style, mark = t.Warning, theme.Warn
	case lesson.State == learn.Ready:
		style, mark = t.Accent, theme.Active
	case lesson.State == string(vault.Applied):
		style, mark = t.Good, theme.Pass
	case lesson.State == learn.Refused, lesson.State == string(vault.Rejected):
		style, mark = t.Bad, theme.Fail
	}
	return badge(style, mark+" "+safeLine(lesson.State), 10)
}

// pressing counts the lessons that want a decision.
func (l *lessonsTab) pressing() (n int) {
	for _, lesson := range l.all {
		if lesson.State == learn.Ready || isWorse(lesson) {
			n++
		}
	}
	return n
}

func (l *lessonsTab) banner() string {
	if l.unfinished != "" {
		return l.s.theme.Warning.Render(theme.Warn + " A pass of improve is unfinished. Press i to go to it.")
	}
	var counts []string
	for start, i := 0, 1; i <= len(l.all); i++ { // the survey groups them
		if i == len(l.all) || l.all[i].State != l.all[start].State {
			counts, start = append(counts, fmt.Sprintf("%d %s", i-start, l.all[start].State)), i
		}
	}
	return l.s.parts(counts...)
}

func (l *lessonsTab) describe(sheet *layout.Sheet) int {
	s, t := l.s, l.s.theme
	lesson, _ := l.selected().value.(learn.Standing)
	sheet.Add(t.Text, "", lesson.Text)
	why := lesson.Why
	if lesson.AppliedAt != nil {
		why = strings.TrimSuffix("on "+lesson.AppliedAt.In(s.now().Location()).Format(time.DateOnly)+"; "+why, "; ")
	}
	sheet.Add(t.Muted, l.badge(lesson)+" ", cmp.Or(why, "no reason was recorded"))
	if effect := lesson.Effect; effect != nil {
		s.addHeading(sheet, strings.TrimSuffix("Effect on runs of "+effect.Spec, " on runs of "))
		sheet.Add(t.Text, "before  ", effect.Before.String())
		sheet.Add(t.Text, "after   ", effect.After.String())
		style := t.Muted
		if effect.Revert {
			style = t.Warning
		}
		sheet.Add(style, "", effect.Advice)
	}
	if lesson.Change != "" {
		s.addHeading(sheet, "Its line for "+cmp.Or(lesson.Target, "no file yet"))
		sheet.Add(t.Good, "+ ", lesson.Change)
	}
	s.addHeading(sheet, "Evidence: "+learn.Witnesses(lesson.Runs))
	for _, seen := range lesson.Sightings {
		mark := t.Mark(true)
		if seen.Discounted != "" {
			mark = t.Muted.Render(theme.Pending)
		}
		sheet.Add(t.Text, mark+" ", seen.Run+theme.Dot+seen.Source+theme.Dot+seen.At.In(s.now().Location()).Format(time.DateOnly))
		if seen.Discounted != "" {
			sheet.Add(t.Warning, "  ", "not counted: "+seen.Discounted)
		}
		if seen.Text != lesson.Text {
			sheet.Add(t.Muted, "  ", seen.Text)
		}
	}
	return 0
}

func (l *lessonsTab) actions() (all []action) {
	lesson, ok := l.selected().value.(learn.Standing)
	if !ok {
		return nil
	}
	all = append(all, action{improve, func() tea.Cmd { return l.improve(false) }})
	if lesson.State == string(vault.Applied) {
		all = append(all, action{revert, func() tea.Cmd { return l.confirmRevert(lesson) }})
	}
	return append(all, action{edit, func() tea.Cmd { return l.s.editNote(lesson.Note) }})
}

// improve starts a run like any other, so its gate is the ordinary one.
func (l *lessonsTab) improve(trust bool) tea.Cmd {
	s, learner := l.s, learn.For(l.s.project, l.s.vault)
	if err := vault.RefuseInRun(); err != nil {
		return route.Fail(err)
	}
	return s.begin("starting improve", false, func(ctx context.Context) outcome {
		if id := learner.Unfinished(); id != "" {
			return func() tea.Cmd { return route.Open(route.Watch{ID: id}) }
		}
		options, needed, err := learner.Options(ctx, runner.Options{Agent: s.agent, Trust: trust})
		if err != nil {
			return failed(err)
		} else if !needed {
			return func() tea.Cmd { return route.Status("No lesson is ready, so no agent was called") }
		}
		id, err := s.project.Start(ctx, options)
		if untrusted, ok := errors.AsType[*runner.Untrusted](err); ok {
			return func() tea.Cmd { return l.confirmTrust(untrusted.Commands) }
		} else if err != nil {
			return failed(err)
		}
		return func() tea.Cmd {
			return tea.Sequence(route.Status(""), route.Drive(id), route.Open(route.Watch{ID: id}))
		}
	})
}

func (l *lessonsTab) confirmTrust(commands []string) tea.Cmd {
	s := l.s
	s.confirm("Trust this branch?", "trust and run", func(sheet *layout.Sheet) {
		sheet.Add(s.theme.Warning, theme.Warn+" ", "This branch changed what .loops/ would run on your machine:")
		sheet.Gap()
		for _, command := range commands {
			sheet.Add(s.theme.Code, "  • ", command)
		}
	}, func() tea.Cmd { return l.improve(true) })
	s.dialog.mustRead = true
	return nil
}

func (l *lessonsTab) confirmRevert(lesson learn.Standing) tea.Cmd {
	s, learner := l.s, learn.For(l.s.project, l.s.vault)
	return s.confirm("Revert lesson "+lesson.ID+"?", "revert", func(sheet *layout.Sheet) {
		sheet.Add(s.theme.Text, "", "This line leaves "+lesson.Target+" and working memory:")
		sheet.Gap()
		sheet.Add(s.theme.Bad, "- ", lesson.Change)
		sheet.Gap()
		sheet.Add(s.theme.Muted, "", "Your other edits stay, and the lesson is not offered again.")
	}, s.changeVault("reverting", func(ctx context.Context) (string, error) {
		done, err := learner.Revert(ctx, lesson.ID)
		return done.String(), err
	}))
}
