package viewer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	headerRows   = 2
	timelineRows = 1
	shownRounds  = 7
)

func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// clock shows whole seconds, for a time that is still growing.
func clock(d time.Duration) string { return layout.Span(d.Truncate(time.Second)) }

// header says which run this is, where it stands and what it has used. What does not fit moves to the second row.
func (m *Model) header() []string {
	t, run := m.theme, m.story().run
	round := ""
	if len(run.Rounds) > 0 {
		round = fmt.Sprintf("round %d/%d", len(run.Rounds), run.MaxRounds)
	}
	where := join(t.Muted.Render(theme.Dot), text.Line(string(run.Spec.Autonomy)), round, m.stateLabel())
	title := " " + t.Title.Render(layout.Cut(text.Line(cmp.Or(run.Name, run.Spec.Slug)), max(12, m.width/4))) + "  " + where
	used, below := m.usage(), []string{}
	for len(used) > 0 && layout.Width(title)+layout.Width(join(theme.Dot, used...))+3 > m.width {
		used, below = used[:len(used)-1], append([]string{used[len(used)-1]}, below...)
	}
	second := t.Muted.Render(join(theme.Dot, below...))
	if run.Scripted {
		second += "  " + t.Warning.Render("scripted agents")
	}
	goal := cmp.Or(run.Task, run.Spec.Goal)
	if run.Focus != nil {
		goal = run.Focus.Title
	}
	return []string{
		layout.Spread(title, t.Muted.Render(join(theme.Dot, used...))+" ", m.width),
		layout.Spread(" "+t.Muted.Render(text.Line(text.Head(goal, 4*m.width))), second+" ", m.width),
	}
}

// usage is the time, cost and tokens so far, each against its cap.
func (m *Model) usage() []string {
	run := m.story().run
	spend, budget := run.Spend(), run.Budget
	used := []string{clock(run.Elapsed(m.clock()))}
	if budget.Time > 0 {
		used[0] += " of " + layout.Span(budget.Time)
	}
	if run.Deadline != nil && !run.Deadline.IsZero() {
		used = append(used, "due "+run.Deadline.Local().Format("2 Jan 15:04"))
	}
	switch {
	case budget.USD > 0 && spend.HasCost:
		used = append(used, spend.Cost()+" of "+state.Dollars(budget.USD))
	case budget.USD > 0:
		used = append(used, spend.Cost()+" (cap "+state.Dollars(budget.USD)+")")
	case len(run.Calls) > 0:
		used = append(used, spend.Cost())
	}
	if spend.HasTokens && budget.Tokens > 0 {
		used = append(used, state.Count(spend.Counted())+" of "+state.Count(budget.Tokens)+" tokens"+spend.CacheNote())
	} else if spend.HasTokens {
		used = append(used, state.Count(spend.Counted())+" tokens"+spend.CacheNote())
	}
	return used
}

func (m *Model) shownStatus() state.Status {
	if m.replay != nil {
		return m.replay.run.Status
	}
	return m.status()
}

func (m *Model) stateLabel() string {
	t, run := m.theme, m.story().run
	switch m.shownStatus() {
	case state.AtGate:
		labels := map[state.GateKind]string{state.Review: "gate: your review", state.Question: "gate: a question", state.Checkpoint: "gate: go on?"}
		return t.Warning.Bold(true).Render(cmp.Or(labels[run.Gate.Kind], "gate: stalled"))
	case state.OnPause:
		return t.Warning.Render("paused")
	case state.Accepted:
		if run.Undone {
			return t.Muted.Render("accepted, then undone")
		}
		if run.Recommendation() == state.RequestChanges {
			return t.Bad.Render(theme.Fail + " request changes")
		}
		return t.Good.Render(theme.Pass + " accepted")
	case state.NoPass:
		if run.InConflict() {
			return t.Warning.Bold(true).Render(theme.Warn + " conflict")
		}
		return t.Bad.Render(theme.Fail + " no pass")
	case state.Abandoned:
		return t.Muted.Render("abandoned")
	}
	switch {
	case run.State() != state.Running:
		return t.Accent.Render(theme.Active + " starting")
	case run.Wait != nil:
		return t.Warning.Render("waiting")
	}
	return t.Accent.Render(theme.Active + " " + text.Line(string(run.Phase)))
}

// current marks where the run is, and shows whether it is moving.
func (m *Model) current(running lipgloss.Style, label string) string {
	if m.shownStatus() == state.OnPause {
		return m.theme.Warning.Render(theme.Paused + label)
	}
	return running.Render(theme.Active + label)
}

// shownRound is the round of the timeline. The panes follow it at the next reading.
func (m *Model) shownRound() int {
	if held := m.heldRound(); held != 0 {
		return held
	}
	return len(m.story().run.Rounds)
}

func (m *Model) round(number int) *state.Round {
	if rounds := m.story().run.Rounds; number >= 1 && number <= len(rounds) {
		return &rounds[number-1]
	}
	return &state.Round{}
}

// timeline is the rounds, then the phases of the one shown. It gives up detail until it fits.
func (m *Model) timeline() string {
	var line string
	for _, most := range []struct {
		rounds int
		timed  bool
	}{{shownRounds, true}, {3, true}, {3, false}} {
		line = " " + join("   ", m.roundMarks(most.rounds), cmp.Or(m.stageMarks(), m.phaseMarks(most.timed)))
		if layout.Width(line) <= m.width {
			break
		}
	}
	return line
}

func (m *Model) roundMarks(most int) string {
	t, run, shown := m.theme, m.story().run, m.shownRound()
	first := max(1, min(shown-most/2, len(run.Rounds)-most+1))
	var marks []string
	if first > 1 {
		marks = append(marks, t.Muted.Render("…"))
	}
	for number := first; number < first+most && number <= len(run.Rounds); number++ {
		round, mark := m.round(number), m.current(t.Accent, "")
		passed := (round.Verdict == nil && round.Closed) || (round.Verdict != nil && round.Verdict.Verdict == state.Pass)
		passed = passed && round.Failure == "" && !decided(round, state.Reject)
		passed = passed || (run.Spec.Unjudged() && !round.Closed && (run.Approved || run.Status == state.Accepted))
		if passed || round.Closed || run.Status.Finished() {
			mark = t.Mark(passed)
		}
		if unjudged(round) {
			mark = t.Muted.Render("·")
		}
		if number == shown {
			marks = append(marks, t.Bold.Render(fmt.Sprintf("[%d ", number))+mark+t.Bold.Render("]"))
		} else {
			marks = append(marks, t.Muted.Render(fmt.Sprintf("%d ", number))+mark)
		}
	}
	if first+most <= len(run.Rounds) {
		marks = append(marks, t.Muted.Render("…"))
	}
	return strings.Join(marks, "  ")
}

// unjudged reports a maker's round that its policy let go by with no verdict, as a mission does between audits.
func unjudged(round *state.Round) bool {
	return round.Closed && round.Made != nil && !round.ByUser && !round.Checked && round.Failure == "" && len(round.Decisions) == 0
}

func decided(round *state.Round, action state.Action) bool {
	return slices.ContainsFunc(round.Decisions, func(d state.Decided) bool { return d.Action == action })
}

func (m *Model) phases(number int) []state.Phase {
	spec := m.story().run.Spec
	phases := []state.Phase{state.PhaseMaker, state.PhaseChecks, state.PhaseOriginals, state.PhaseRedFirst, state.PhaseChecker, state.PhaseProofs, state.PhaseGate}
	if unjudged(m.round(number)) {
		return phases[:1]
	}
	if number == 0 {
		phases = []state.Phase{state.PhaseSetup, state.PhaseBaseline, state.PhaseMaker}
	}
	return slices.DeleteFunc(phases, func(p state.Phase) bool {
		return (len(spec.Checks) == 0 && (p == state.PhaseChecks || p == state.PhaseBaseline)) ||
			(!spec.RedFirst && p == state.PhaseRedFirst) || (spec.Unjudged() && p == state.PhaseChecker) ||
			(p == state.PhaseOriginals && (m.round(number).Made == nil || !m.round(number).Made.TouchesTests)) ||
			(p == state.PhaseProofs && len(m.round(number).Proofs) == 0 && m.story().step() != step{number, p}) ||
			(m.round(number).Why != "" && p == state.PhaseMaker)
	})
}

// outcome says whether a phase of a round is over, and whether it went well.
func (m *Model) outcome(round *state.Round, phase state.Phase) (over, good bool) {
	switch run := m.story().run; phase {
	case state.PhaseSetup:
		return run.Phase != state.PhaseSetup && run.Phase != state.PhaseQueued, true
	case state.PhaseBaseline:
		return run.Baseline != nil, true
	case state.PhaseMaker:
		return round.Made != nil || round.Closed, round.Made != nil
	case state.PhaseChecks:
		return round.Checked, len(state.Red(round.Checks)) == 0
	case state.PhaseOriginals:
		return round.Originals != nil, round.Originals != nil && len(round.Originals.Flags) == 0
	case state.PhaseRedFirst:
		return round.RedFirst != nil, round.RedFirst != nil && round.RedFirst.Held
	case state.PhaseProofs:
		return m.story().step() != step{round.Number, phase} || round.Closed, !slices.ContainsFunc(round.Proofs, func(t state.Tried) bool {
			return t.Proof.Is(state.Proven) || t.Again && !t.Proof.Is(state.NotReproduced)
		})
	case state.PhaseChecker:
		return round.Verdict != nil || (round.Closed && len(round.Unread) > 0), round.Verdict != nil && round.Verdict.Verdict == state.Pass
	}
	return decided(round, state.Approve) || decided(round, state.Reject), decided(round, state.Approve)
}

// markOf gives no tick to a red first that let the round go on only because nothing could be told.
func (m *Model) markOf(round *state.Round, phase state.Phase, good bool) string {
	if phase == state.PhaseRedFirst && good && len(round.RedFirst.Flags) > 0 {
		return m.theme.Warning.Render(theme.Warn)
	}
	return m.theme.Mark(good)
}

func (m *Model) phaseMarks(timed bool) string {
	t, story, number := m.theme, m.story(), m.shownRound()
	round := m.round(number)
	var marks []string
	for _, phase := range m.phases(number) {
		name, at := string(phase), step{number, phase}
		if phase == state.PhaseMaker && round.ByUser {
			name = "you"
		} else if phase == state.PhaseSetup {
			name = "workspace" // the setup command is part of the baseline
		}
		took := story.duration(at, m.clock())
		switch over, good := m.outcome(round, phase); {
		case over:
			if name = m.markOf(round, phase, good) + " " + name; timed && took > 0 && phase != state.PhaseGate {
				name += " " + t.Muted.Render(layout.Span(took))
			}
		case at == story.step() && !story.run.Status.Finished():
			if name = m.current(t.Title, " "+name); phase != state.PhaseGate {
				name += " " + t.Muted.Render(clock(took))
			}
		default:
			name = t.Muted.Render(theme.Pending + " " + name)
		}
		marks = append(marks, name)
	}
	return strings.Join(marks, t.Border.Render(" ─ "))
}

// stageMarks is the timeline of a round that a policy has spent on stages of its own, with no maker. Else it is empty.
func (m *Model) stageMarks() string {
	t, story, number := m.theme, m.story(), m.shownRound()
	if _, hasMaker := story.took[step{number, state.PhaseMaker}]; hasMaker || m.round(number).ByUser || story.step().phase == state.PhaseMaker && story.step().round == number {
		return ""
	}
	var marks []string
	for _, phase := range story.stages[number] {
		if at := (step{number, phase}); at == story.step() && !story.run.Status.Finished() {
			marks = append(marks, m.current(t.Title, " "+string(phase)))
		} else {
			marks = append(marks, t.Mark(true)+" "+string(phase))
		}
	}
	return strings.Join(marks, t.Border.Render(" ─ "))
}
