package mission

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/state"
)

// The kinds of a mission's marks. A released name never changes.
const (
	markLaunched   = "launched"
	markAssumption = "assumption"
	markQuestion   = "question"
	markFact       = "fact"
	markSettled    = "fact_settled"
	markUnsettled  = "fact_unsettled"
	markNotes      = "notes"
	markAudit      = "audit"
)

const (
	phaseFacts state.Phase = "facts"

	standingAnswer = "decide, and record the assumption"

	// carryNotesAfter is well within the rounds whose messages a run keeps whole in memory.
	carryNotesAfter = 25
)

func mark(kind, line string, data any) state.Marked {
	encoded, _ := json.Marshal(data) // only strings and structs of them come here
	return state.Marked{Kind: kind, Text: line, Data: encoded}
}

// dataOf decodes the marks of one kind.
func dataOf[T any](marks []state.Marked, kind string) []T {
	var all []T
	for _, m := range marks {
		if m.Kind != kind {
			continue
		}
		var data T
		if json.Unmarshal(m.Data, &data) == nil {
			all = append(all, data)
		}
	}
	return all
}

// Fact is something that the worker found worth keeping.
type Fact struct {
	ID    string `json:"id"`
	Round int    `json:"round"`
	Text  string `json:"text"`
}

// queuedFacts are those that are neither in the docs nor dropped, oldest first.
func queuedFacts(run *state.Run) []Fact {
	settled := map[string]bool{}
	for _, id := range dataOf[string](run.Marks, markSettled) {
		settled[id] = true
	}
	return slices.DeleteFunc(dataOf[Fact](run.Marks, markFact), func(f Fact) bool { return settled[f.ID] })
}

// takeDown is the next step in putting a worker's report on record, if one is left. Each makes one mark, and is
// found again from the journal, so a crash in between loses nothing.
func takeDown(run *state.Run, round *state.Round, r report) (runner.Step, bool) {
	record := func(m state.Marked, recap bool) (runner.Step, bool) {
		m.Recap = recap
		return runner.Step{Event: m}, true
	}
	if round.Made.Question != "" && !state.HasMark(round.Marks, markQuestion) {
		question, _, _ := strings.Cut(round.Made.Question, "\n")
		question = text.Head(text.Line(question), longestRemark)
		return record(mark(markQuestion, fmt.Sprintf("asked in round %d, and told to decide: %s", round.Number, question), question), true)
	}
	for _, assumption := range r.assumptions {
		if !slices.Contains(dataOf[string](run.Marks, markAssumption), assumption) {
			return record(mark(markAssumption, fmt.Sprintf("assumed in round %d: %s", round.Number, assumption), assumption), true)
		}
	}
	for _, told := range r.facts {
		if known := dataOf[Fact](run.Marks, markFact); !slices.ContainsFunc(known, func(f Fact) bool { return f.Text == told }) {
			fact := Fact{ID: fmt.Sprintf("K%d", len(known)+1), Round: round.Number, Text: told}
			return record(mark(markFact, fmt.Sprintf("fact %s queued: %s", fact.ID, told), fact), false)
		}
	}
	for _, line := range r.dropped {
		if id, why := unsettled(run, round, line); id != "" {
			return record(mark(markSettled, strings.TrimSuffix(fmt.Sprintf("fact %s dropped: %s", id, why), ": "), id), false)
		}
	}
	for _, line := range r.kept {
		if id, where := unsettled(run, round, line); id != "" {
			return runner.Step{Phase: phaseFacts, Do: func(ctx context.Context, e *runner.Engine) error { return keepFact(ctx, e, id, where) }}, true
		}
	}
	if notes, age := notesOf(run); age >= carryNotesAfter {
		return record(mark(markNotes, "", notes), false)
	}
	return runner.Step{}, false
}

// unsettled reads "K3 docs/x.md". The id is empty unless that fact is queued, and this round has not dealt with it.
func unsettled(run *state.Run, round *state.Round, line string) (id, rest string) {
	id, rest, _ = strings.Cut(line, " ")
	id = strings.ToUpper(strings.Trim(id, "`*:,"))
	if !slices.ContainsFunc(queuedFacts(run), func(f Fact) bool { return f.ID == id }) || slices.Contains(dataOf[string](round.Marks, markUnsettled), id) {
		return "", ""
	}
	return id, rest
}

// keepFact takes a fact off the queue only if the file that is said to hold it is part of the mission's change.
func keepFact(ctx context.Context, e *runner.Engine, id, where string) error {
	changes, err := e.Repo.Changes(ctx, e.Run().Base, e.Run().Tip)
	if err != nil {
		return err
	}
	words := " " + strings.NewReplacer("`", " ", ",", " ", ":", " ", "#", " ", " ./", " ").Replace(" "+strings.TrimSuffix(where, ".")) + " "
	if i := slices.IndexFunc(changes, func(c git.Change) bool { return c.Status != 'D' && strings.Contains(words, " "+c.Path+" ") }); i >= 0 {
		return e.Mark(markSettled, fmt.Sprintf("fact %s written to %s", id, text.Line(changes[i].Path)), id)
	}
	return e.Mark(markUnsettled, fmt.Sprintf("fact %s stays queued: the mission has changed no file called %q", id, where), id)
}

// notesOf finds the worker's newest notes, and how many rounds ago they were written or carried forward.
func notesOf(run *state.Run) (notes string, age int) {
	for _, round := range slices.Backward(run.Rounds) {
		if carried := dataOf[string](round.Marks, markNotes); len(carried) > 0 {
			notes = carried[0]
		} else if round.Made != nil {
			notes = readReport(round.Made.Message).notes
		}
		if notes != "" {
			return notes, age
		}
		if age++; age > 2*carryNotesAfter {
			break
		}
	}
	return "", 0
}
