package scored

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/state"
)

const (
	bytesPerToken = 4
	fenceBytes    = 10 // what the template adds to each entry
)

// memory is a past attempt, and why it is shown.
type memory struct {
	Attempt
	why string
}

// recall picks at most limit attempts, the most useful first: the last, then by turns the best, the failures that
// differ from one another, and those least like the ones picked.
func (c Climb) recall(limit int) (picked []memory) {
	pool := slices.Clone(c.Attempts[c.since+1:])
	slices.Reverse(pool) // so that the newer wins a tie
	take := func(why string, worth func(Attempt) float64) {
		at, most := -1, 0.0
		for i, a := range pool {
			if w := worth(a); w > most {
				at, most = i, w
			}
		}
		if at >= 0 && len(picked) < limit {
			picked = append(picked, memory{pool[at], why})
			pool = slices.Delete(pool, at, at+1)
		}
	}
	good := func(a Attempt) float64 {
		if a.Outcome != Better && a.Outcome != Edited && a.Round != c.Best.Round {
			return 0
		}
		return float64(a.Round) // each of these beat all before it
	}
	instructive := func(a Attempt) float64 {
		if a.Outcome != Worse && a.Outcome != SetAside || slices.ContainsFunc(picked, func(m memory) bool { return sameLesson(m.Attempt, a) }) {
			return 0
		}
		return 1
	}
	different := func(a Attempt) float64 {
		nearest := 1.0
		for _, m := range picked {
			nearest = min(nearest, distance(a, m.Attempt))
		}
		return nearest
	}
	take("the last", func(Attempt) float64 { return 1 })
	for before := -1; before < len(picked); {
		before = len(picked)
		take("among the best", good)
		take("a failure to learn from", instructive)
		take("unlike the others", different)
		take("among the best", good)
	}
	return picked
}

func sameLesson(a, b Attempt) bool {
	return a.Outcome == b.Outcome && fingerprint(a.Checks) == fingerprint(b.Checks) && (!a.Green || distance(a, b) == 0)
}

// distance is the mean difference between two attempts' scores.
func distance(a, b Attempt) (mean float64) {
	for _, result := range a.Checks {
		other, _ := state.Named(b.Checks, result.Name)
		mean += math.Abs(checks.Value(result)-checks.Value(other)) / float64(len(a.Checks))
	}
	return mean
}

// details are the sizes at which an attempt can be told, largest first.
var details = []struct{ message, items int }{{1200, 3}, {300, 1}, {80, 0}}

// fit tells the attempts in the order of their rounds, within budget bytes. All are shortened before any is left out.
func fit(run *state.Run, picked []memory, budget int) []string {
	for ; len(picked) > 0; picked = picked[:len(picked)-1] {
		inOrder := slices.SortedFunc(slices.Values(picked), func(a, b memory) int { return cmp.Compare(a.Round, b.Round) })
		for _, detail := range details {
			var entries []string
			for _, m := range inOrder {
				entries = append(entries, m.tell(&run.Rounds[m.Round-1], detail.message, detail.items))
			}
			if size(entries) <= budget {
				return entries
			}
		}
	}
	return nil
}

func size(entries []string) (bytes int) {
	for _, entry := range entries {
		bytes += len(entry) + fenceBytes
	}
	return bytes
}

func (m memory) tell(round *state.Round, message, items int) string {
	if m.Outcome == Unmeasured {
		return fmt.Sprintf("attempt: %d (%s)\noutcome: %s", m.Round, m.why, text.Head(round.Failure, message))
	}
	lines := []string{fmt.Sprintf("attempt: %d (%s)", m.Round, m.why), "reward: " + m.Points(), "outcome: " + string(m.Outcome)}
	add := func(label, words string) {
		if words != "" {
			lines = append(lines, label+": "+text.Head(text.Line(words), message))
		}
	}
	add("maker", round.Made.Message)
	add("warning", round.Made.Swept)
	for _, result := range m.Checks {
		add("check "+result.Name, result.Outcome())
		for i := 0; result.Score != nil && i < min(items, len(result.Score.Items)); i++ {
			add("  item", result.Score.Items[i])
		}
		if output := strings.TrimSpace(result.Output); items > 0 && !result.Passed && (result.Score == nil || (result.Score.Broken && !result.Optional)) {
			add("  output ends", strings.ToValidUTF8(output[max(0, len(output)-message/2):], ""))
		}
	}
	for _, flag := range state.Stopping(round.Flags())[:min(items, m.Flags)] {
		add("flagged", flag.String())
	}
	if round.Verdict != nil {
		add("checker", round.Verdict.Verdict+" "+round.Verdict.Summary)
	}
	if m.Outcome == SetAside {
		add("not passed", round.Failure)
	}
	return strings.Join(lines, "\n")
}
