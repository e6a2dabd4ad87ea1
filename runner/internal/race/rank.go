package race

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/state"
)

// mostRows is how much of the matrix is kept. The ranking counts all of it.
const mostRows = 200

// compare runs each candidate's new tests on every other, and ranks them. It calls no agent.
func compare(ctx context.Context, e *runner.Engine) error {
	runs, err := e.CloseCandidates(ctx)
	entries := make([]*entry, len(runs))
	for i := 0; i < len(runs) && err == nil; i++ {
		entries[i], err = enter(ctx, e, i+1, runs[i])
	}
	if err != nil {
		return err
	}
	var rows []state.CrossTest
	for _, author := range entries {
		trials := make([]trial, len(entries))
		for i, rival := range entries {
			if rival == author || rival.results == nil || len(author.testFiles) == 0 || len(author.checks) == 0 {
				continue
			}
			if err := e.Mark("race", fmt.Sprintf("the tests of candidate %d on the code of candidate %d", author.Number, rival.Number), nil); err != nil {
				return err
			}
			if trials[i], err = cross(ctx, e, author, rival); err != nil {
				return err
			}
		}
		rows = append(rows, rowsOf(author, entries, trials)...)
	}
	secrets := e.Secrets(e.Run().Config)
	for i, row := range rows {
		rows[i].Name, rows[i].Cause = text.Head(secrets.Mask(text.Line(row.Name)), longestLine), secrets.Mask(text.Line(row.Cause))
	}
	return e.Record(state.Ranked{Race: rank(entries, rows)})
}

// rowsOf gives an author's part of the matrix.
func rowsOf(author *entry, entries []*entry, trials []trial) (rows []state.CrossTest) {
	names, own := slices.Clone(author.tests), author.passes()
	for i, t := range trials { // an old test that fails only in the author's form is the author's too
		theirs := entries[i].passes()
		names = append(names, slices.DeleteFunc(slices.Collect(maps.Keys(t)), func(name string) bool {
			return t[name].Outcome != state.TestFailed || !own[name] || !theirs[name]
		})...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		row := state.CrossTest{Name: name, Author: author.Number}
		for _, t := range trials {
			row.Outcomes, row.Cause = append(row.Outcomes, cmp.Or(t[name].Outcome, state.TestInapplicable)), cmp.Or(row.Cause, causeOf(t[name]))
		}
		row.Outcomes[author.Number-1] = state.TestPassed
		rows = append(rows, row)
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row state.CrossTest) bool { return toldBySubtests(row, rows) })
}

func causeOf(test state.Test) string {
	if test.Message = strings.TrimSpace(test.Message); test.Outcome != state.TestFailed {
		return ""
	}
	return test.Cause()
}

// toldBySubtests reports a row that would count a second time what the rows of its subtests say.
func toldBySubtests(parent state.CrossTest, rows []state.CrossTest) bool {
	var subtests []state.CrossTest
	for _, separator := range []string{"/", " > "} {
		from, _ := slices.BinarySearchFunc(rows, parent.Name+separator, func(row state.CrossTest, name string) int { return cmp.Compare(row.Name, name) })
		for ; from < len(rows) && strings.HasPrefix(rows[from].Name, parent.Name+separator); from++ {
			subtests = append(subtests, rows[from])
		}
	}
	for i, outcome := range parent.Outcomes {
		if outcome == state.TestFailed && !slices.ContainsFunc(subtests, func(row state.CrossTest) bool { return row.Outcomes[i] != state.TestPassed }) {
			return false
		}
	}
	return len(subtests) > 0
}

// rank weighs the matrix. A test that two candidates pass is taken to be right. One that only its author passes may be
// wrong, so it decides only among equals, and many such tests weigh no more than one.
func rank(entries []*entry, rows []state.CrossTest) state.Race {
	disputedBy := map[*entry]int{}
	for _, en := range entries {
		var failed, disputed, lone []string
		authors := map[int]bool{}
		for _, row := range rows {
			switch outcome := row.Outcomes[en.Number-1]; {
			case row.Author == en.Number:
				en.Tests, en.shared = en.Tests+1, en.shared+count(row.Agreed())
				if !row.Agreed() && slices.Contains(row.Outcomes, state.TestFailed) {
					lone = append(lone, row.Name)
				}
			case outcome == state.TestPassed:
				en.Passes++
			case outcome == state.TestFailed && row.Agreed():
				failed = append(failed, withCause(row))
			case outcome == state.TestFailed:
				authors[row.Author], disputed = true, append(disputed, withCause(row))
			}
		}
		en.Fails, en.Disputes, disputedBy[en] = len(failed), len(disputed), len(authors)
		en.flag(state.StopsAlways, "it fails tests that two other solutions to this task pass", failed)
		en.flag(state.StopsAlways, "it fails tests from another solution to this task; only their author passes them, so they may be wrong", disputed)
		en.flag(state.StopsNever, "other solutions to this task fail these new tests, which may ask for what the task does not", lone)
	}
	faults := func(en *entry) []int {
		hasTests := en.Tests > 0 || en.inline
		flagged := slices.ContainsFunc(state.Stopping(en.Flags), func(flag state.Flag) bool { return flag.Kind != state.RaceFlag })
		return []int{
			count(en.Snapshot == ""), count(en.Problem != ""), count(en.Problem != "" && !en.asks), count(en.results == nil),
			count(!hasTests && en.Passes == 0), en.Fails,
			count(!hasTests), count(flagged), disputedBy[en], -en.shared, en.size,
		}
	}
	for place, en := range slices.SortedStableFunc(slices.Values(entries), func(a, b *entry) int { return slices.Compare(faults(a), faults(b)) }) {
		en.Rank = place + 1
	}
	telling := func(row state.CrossTest) int {
		return 2*count(slices.Contains(row.Outcomes, state.TestFailed)) + count(row.Agreed())
	}
	slices.SortStableFunc(rows, func(a, b state.CrossTest) int { return telling(b) - telling(a) })
	race := state.Race{Tests: rows[:min(len(rows), mostRows)], Omitted: max(0, len(rows)-mostRows)}
	for _, en := range entries {
		race.Candidates = append(race.Candidates, en.Candidate)
	}
	return race
}

func (en *entry) flag(stops state.Stops, what string, tests []string) {
	if len(tests) > 0 {
		en.Flags = append(en.Flags, state.Flag{Kind: state.RaceFlag, Stops: stops, Text: what + ": " + text.Few(tests)})
	}
}

func withCause(row state.CrossTest) string {
	if row.Cause == "" {
		return row.Name
	}
	return row.Name + " (" + row.Cause + ")"
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}
