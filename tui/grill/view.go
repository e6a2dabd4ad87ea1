package grill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/runner/grill"
	"loopgate/tui/interview"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	narrowestSplit = 76 // columns; below this the preview goes under the form, or away
	widestForm     = 84
)

// View implements route.Screen.
func (s *Screen) View() string {
	if s.form == nil {
		return ""
	}
	width, height := s.width, s.height-1
	var body []string
	switch {
	case width >= narrowestSplit:
		left := min(width*11/20, widestForm)
		body = layout.Beside(s.question(left, height), s.preview(width-left, height))
	case height >= 26:
		body = append(s.question(width, 18), s.preview(width, height-18)...)
	default:
		body = s.question(width, height)
	}
	return strings.Join(append([]string{s.header()}, body...), "\n")
}

func (s *Screen) header() string {
	t, title, who := s.theme, "New spec", "built-in probes"
	if s.to.Edit != "" {
		title = "Edit " + s.to.Edit
	}
	if s.agent.name != "" {
		who = "grilled by " + text.Line(s.agent.name)
	} else if !s.to.Offline {
		who = "built-in probes (no agent CLI found)"
	}
	return layout.Spread(t.Heading(title), t.Muted.Render(who)+" ", s.width)
}

func (s *Screen) question(width, height int) []string {
	t, inner := s.theme, max(width-4, 4)
	var own []string
	switch q := s.interview.Current(); {
	case q.Kind == interview.Wait:
		own = []string{s.spinner("working"), ""}
		for _, line := range s.agent.activity.recent() {
			own = append(own, t.Muted.Render(layout.Cut(line, inner)))
		}
	case s.trial.command != "":
		own = s.trialLines(inner)
	case q == s.agent.noticeAt && s.agent.notice != "":
		own = interview.Paragraph(t.Warning, theme.Warn+" ", s.agent.notice, inner)
	case q == s.steps.save && len(s.probes) > 0:
		own = []string{t.Bold.Render("Still open")}
		for _, probe := range s.probes {
			own = append(own, interview.Paragraph(t.Warning, theme.Warn+" ", string(probe.Field)+": "+probe.Text, inner)...)
		}
	}
	return s.interview.View(width, height, own)
}

func (s *Screen) spinner(what string) string {
	frames, elapsed := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), time.Since(s.workers.started)
	return s.theme.Accent.Render(string(frames[int(elapsed/tickEvery)%len(frames)])) + " " + what +
		s.theme.Muted.Render(theme.Dot+layout.Span(elapsed.Truncate(time.Second)))
}

func (s *Screen) trialLines(width int) []string {
	const tail, notFound = 5, 127
	t, result := s.theme, s.trial.result
	command := layout.Cut(text.Line(s.trial.command), max(width-24, 8))
	if s.trial.running {
		return []string{s.spinner(command)}
	} else if s.trial.err != nil {
		return interview.Paragraph(t.Bad, theme.Fail+" ", "It could not be tried: "+grill.Why(s.trial.err), width)
	}
	lines := []string{fmt.Sprintf("%s %s %s %s", t.Mark(result.Passed), command, result.Outcome(), t.Muted.Render(layout.Span(result.Duration)))}
	if output := strings.TrimSpace(text.Clean(result.Output)); output != "" {
		all := strings.Split(output, "\n")
		for _, line := range all[max(0, len(all)-tail):] {
			lines = append(lines, t.Muted.Render("  "+layout.Cut(text.Line(line), width-2)))
		}
	}
	if result.ExitCode == notFound {
		lines = append(lines, interview.Paragraph(t.Text, "  ", "If it needs installing first, put that under setup in config.yaml.", width)...)
	}
	return lines
}

// keyOf is the key of the spec file that each field fills.
var keyOf = map[grill.Field]string{
	grill.Goal: "goal", grill.Done: "rules", grill.Rule: "rules", grill.Input: "inputs", grill.Scope: "scope", grill.Check: "checks",
	grill.Autonomy: "autonomy", grill.Gate: "humanGate", grill.Rounds: "maxRounds", grill.Budget: "budget",
	grill.Maker: "maker", grill.Checker: "checker",
}

// unreached lists the keys whose questions are still to come, and names the key that this question fills.
func (s *Screen) unreached() (hidden []string, current string) {
	q := s.interview.Current()
	reached := s.to.Edit != "" || q.Topic == s.steps.save.Topic
	for _, field := range slices.Backward(grill.Fields) {
		reached = reached || s.fields[field].Passed || s.fields[field] == q
		if !reached && field != grill.Done && field != grill.Rule && (field != grill.Input || len(s.agent.followUps) == 0) {
			hidden = append(hidden, keyOf[field])
		}
	}
	if change, trying := s.agent.change(q); trying {
		return slices.DeleteFunc(hidden, func(key string) bool { return key == keyOf[change.Field] }), keyOf[change.Field]
	}
	switch {
	case slices.Contains(s.agent.followUps, q):
		return hidden, keyOf[grill.Input]
	case slices.Contains(s.agent.proposals, q):
		return hidden, keyOf[grill.Rule]
	}
	return hidden, keyOf[grill.Field(q.ID)]
}

func (s *Screen) preview(width, height int) []string {
	t, answers := s.theme, s.form.With(s.typed(), s.agent.taken(s.interview.Current()))
	if change, trying := s.agent.change(s.interview.Current()); trying {
		answers = s.form.Apply(answers, change)
	}
	hidden, current := s.unreached()
	if s.draft != nil {
		answers, hidden = s.form.With(s.draft.Answers, s.draft.Advice), nil
	}
	spec, _ := s.form.Spec(answers) // the question shows what is wrong with its answer
	file := yamlView{theme: t, width: max(width-4, 8), hidden: hidden, current: current}
	lines, focus := file.draw(spec, true)
	if len(lines) > height-2 {
		lines, focus = file.draw(spec, false)
	}
	if len(lines) == 0 {
		lines = interview.Paragraph(t.Muted, "", "The spec grows here as you answer.", file.width)
	}
	name := "Preview"
	if spec.Goal != "" && s.to.Edit == "" {
		name = cmp.Or(spec.Slug, "spec") + ".yaml"
	}
	box := layout.Box{Title: t.Muted.Render(name), Width: width, Height: height}
	if focus == 0 && current != "" && current != keyOf[grill.Rule] { // the key has no value yet, and will come near the end
		focus = len(lines)
	}
	top := max(0, min(focus+2, len(lines))-max(height-2, 1))
	if below := len(lines) - top - (height - 2); below > 0 {
		box.Foot = t.Muted.Render(fmt.Sprintf("↓ %d more", below))
	}
	return box.Draw(t, lines[top:])
}
