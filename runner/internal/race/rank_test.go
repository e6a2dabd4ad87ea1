package race

import (
	"slices"
	"strings"
	"testing"

	"loopgate/state"
)

func TestRanking(t *testing.T) {
	// A row is its author's number and then an outcome for each candidate: p passes, F fails, - cannot run.
	for name, c := range map[string]struct {
		rows string
		want []int
	}{
		"an agreed test outweighs any number of lone ones": {"1pFF 1pFF 1pFF 2Fpp", []int{2, 3, 1}},
		"many lone tests weigh as one":                     {"1pF 1pF 1pF 2Fp 2pp", []int{2, 1}},
		"a lone test decides among equals":                 {"1pp 2Fp", []int{2, 1}},
		"no tests do not win by escaping a dispute":        {"2-pF 3-Fp", []int{2, 3, 1}},
		"no tests do not win a tie":                        {"2pp", []int{2, 1}},
		"private names count against nobody":               {"1ppp 2-p- 2-p- 3ppp 2ppp", []int{1, 2, 3}},
	} {
		var entries []*entry
		for number := range len(c.want) {
			entries = append(entries, &entry{Candidate: state.Candidate{Number: number + 1, Snapshot: "made"}, results: []state.CheckResult{}})
		}
		var rows []state.CrossTest
		for row := range strings.FieldsSeq(c.rows) {
			test := state.CrossTest{Name: row, Author: int(row[0] - '0')}
			for _, mark := range row[1:] {
				test.Outcomes = append(test.Outcomes, map[rune]state.TestOutcome{'p': state.TestPassed, 'F': state.TestFailed, '-': state.TestInapplicable}[mark])
			}
			rows = append(rows, test)
		}
		race := rank(entries, rows)
		var got []int
		for _, candidate := range race.Ranking() {
			got = append(got, candidate.Number)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: ranked %v, want %v", name, got, c.want)
		}
	}
}
