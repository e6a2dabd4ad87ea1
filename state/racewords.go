package state

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// Standings is the ranking as a table, under its headings.
func (r *Race) Standings() [][]string {
	rows := [][]string{{"CANDIDATE", "RANK", "OWN TESTS", "RIVALS' TESTS", "CHECKER"}}
	for _, c := range r.Ranking() {
		name, own, rivals := fmt.Sprintf("  %d %s", c.Number, text.Head(text.Line(c.Maker), 24)), "-", "-"
		if c.Number == r.Shown {
			name = ">" + name[1:]
		}
		if c.Snapshot != "" {
			own = fmt.Sprint(c.Tests)
		}
		if ran := c.Passes + c.Fails + c.Disputes; ran > 0 {
			rivals = fmt.Sprintf("passes %d of %d", c.Passes, ran)
		}
		verdict := c.Verdict
		if verdict == "" {
			verdict = "not asked"
		}
		rows = append(rows, []string{name, fmt.Sprint(c.Rank), own, rivals, verdict})
	}
	return rows
}

// Remarks say what the tables do not, a sentence for each.
func (r *Race) Remarks() (lines []string) {
	for _, c := range r.Ranking() {
		say := func(applies bool, words string) {
			if applies {
				lines = append(lines, fmt.Sprintf("%s: %s", c, text.Line(words)))
			}
		}
		say(c.Problem != "", c.Problem)
		say(c.Remark != "", c.Remark)
		say(c.Revised, "it has been revised since these tests ran")
		own := slices.DeleteFunc(Stopping(c.Flags), func(flag Flag) bool { return flag.Kind == RaceFlag })
		say(len(own) > 0, "it has "+Plural(len(own), "integrity flag"))
	}
	return lines
}

// RaceFlag is the kind of the flags that the matrix raises.
const RaceFlag = "race"

// Mark is an outcome in a cell of the matrix.
func (o TestOutcome) Mark() string {
	switch o {
	case TestPassed:
		return "pass"
	case TestFailed:
		return "FAIL"
	}
	return "-"
}

// Matrix is the first so many tests as a table, under its headings, with a column for each candidate's code. Its
// legend explains what is in it.
func (r *Race) Matrix(most int) (rows [][]string, legend []string) {
	if len(r.Tests) == 0 {
		return nil, []string{"No new test could be run on a rival's code, so the ranking says little."}
	}
	heading := []string{}
	for _, c := range r.Candidates {
		heading = append(heading, fmt.Sprintf("ON %d", c.Number))
	}
	rows = [][]string{append(heading, "BY", "NEW TEST")}
	var lone, blank bool
	for _, test := range r.Tests[:min(len(r.Tests), most)] {
		var row []string
		for _, outcome := range test.Outcomes {
			row, blank = append(row, outcome.Mark()), blank || outcome.Mark() == "-"
		}
		author := fmt.Sprint(test.Author)
		if !test.Agreed() && slices.Contains(test.Outcomes, TestFailed) {
			author, lone = author+"?", true
		}
		rows = append(rows, append(row, author, strings.TrimSpace(text.Line(test.Name))))
	}
	if more := len(r.Tests) + r.Omitted + 1 - len(rows); more > 0 {
		legend = append(legend, fmt.Sprintf("and %d more", more))
	}
	if lone {
		legend = append(legend, "? only its author passes it, so the test may be wrong; it weighs less")
	}
	if blank {
		legend = append(legend, "- cannot run there, as with private names; it counts against nobody")
	}
	return rows, legend
}
