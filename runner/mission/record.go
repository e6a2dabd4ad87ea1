package mission

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/state"
)

// writeRecord tells a run from its journal, round by round. room gives the bytes that each round may take. No outside
// text starts a line, so none can pose as a round or a verdict.
func writeRecord(out io.Writer, store *state.Store, id string, room func(round int) int) error {
	var entry strings.Builder
	buffered := bufio.NewWriter(out) // it keeps a write's error for Flush
	title, round := "## Before round 1", 0
	endRound := func() {
		fmt.Fprintf(buffered, "%s\n%s\n\n", title, text.Ends(strings.TrimSpace(entry.String()), room(round)))
		entry.Reset()
	}
	err := store.Follow(id).Each(func(event state.Event) {
		if began, is := event.Data.(state.RoundBegan); is {
			endRound()
			title, round = fmt.Sprintf("## Round %d (%s)", began.Round, event.At.Format(time.RFC3339)), began.Round
		}
		for _, line := range recordLines(event.Data) {
			entry.WriteString("- " + strings.ReplaceAll(line, "\n", "\n  > ") + "\n")
		}
	})
	endRound()
	return cmp.Or(err, buffered.Flush())
}

func recordLines(payload state.Payload) (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	switch e := payload.(type) {
	case state.Made:
		add("the worker said:\n%s", text.Ends(e.Message, longestMessage/2))
		if e.Unchanged {
			add("no file changed in this round")
		} else {
			add("the change so far: %s", e.Size())
		}
	case state.Checked:
		for _, result := range e.Results {
			add("check %s: %s", result.Name, result.Outcome())
		}
	case state.Judged:
		add("the advisor's verdict: %s\n%s", e.Verdict.Verdict, e.Verdict.Summary)
		for _, rule := range e.Verdict.Rules {
			add("R%d %s: %s", rule.Rule, statusOf(rule), rule.Evidence)
		}
		for _, finding := range e.Verdict.Findings {
			add("finding %s", finding)
		}
	case state.Tried:
		add("finding %s", e)
	case state.Marked:
		if e.Text != "" {
			add("%s", e.Text)
		}
	case state.RoundFailed:
		add("outcome: %s", e.Why)
	case state.Noted:
		add("the user's note: %s", e.Text)
	case state.Decided:
		add("the user: %s", e)
	case state.Waiting:
		add("waited for the agent: %s", e.Why)
	case state.Paused:
		add("paused: %s", e.Text)
	case state.Gate:
		add("at the gate: %s", e.Text)
	case state.Ended:
		add("ended: %s", e.Text)
	}
	return lines
}
