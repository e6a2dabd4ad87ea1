package checks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"loopgate/specs"
	"loopgate/state"
)

const leastCovered = 5

type share struct{ covered, total int }

// coverage is the covered statements or lines of each file.
type coverage map[string]share

func (c coverage) add(file string, covered, total int) {
	if total > 0 && total < 1<<30 && covered >= 0 && covered <= total {
		c[file] = share{c[file].covered + covered, c[file].total + total}
	}
}

func (c coverage) grade(_ specs.Score, ran state.CheckResult, standard *state.Score) (graded, error) {
	var all share
	for _, file := range c {
		all = share{all.covered + file.covered, all.total + file.total}
	}
	if all.total == 0 {
		return graded{}, errors.New("the coverage report measures no code")
	}
	g := graded{clean: true, barred: !ran.Passed, Score: state.Score{Size: all.total}}
	if g.barred && standard != nil {
		all.total = max(all.total, standard.Size) // code that fails to build drops out of a report
	}
	g.Value = float64(all.covered) / float64(all.total)
	g.Raw, g.Summary = 100*g.Value, fmt.Sprintf("%.1f%% covered", 100*g.Value)
	if g.barred {
		g.Summary += fmt.Sprintf("; exit %d", ran.ExitCode)
	}
	g.worse = standard != nil && Compare(g.Value, standard.Value) < 0
	missed := func(file string) int { return c[file].total - c[file].covered }
	files := slices.SortedFunc(maps.Keys(c), func(a, b string) int { return cmp.Or(missed(b)-missed(a), cmp.Compare(a, b)) })
	for _, file := range files[:min(len(files), leastCovered)] {
		if missed(file) > 0 {
			g.Items = append(g.Items, fmt.Sprintf("%s: %d of %d not covered", file, missed(file), c[file].total))
		}
	}
	return g, nil
}

// spot is a block or a line. A report may list one several times, and it is covered if any says so.
type spot struct {
	file, place string
	size        int
}

func coverageOf(spots map[spot]bool) coverage {
	c := coverage{}
	for s, hit := range spots {
		if hit {
			c.add(s.file, s.size, s.size)
		} else {
			c.add(s.file, 0, s.size)
		}
	}
	return c
}

func readGoCover(report []byte, _ specs.Score) (reading, error) {
	if !bytes.HasPrefix(report, []byte("mode: ")) {
		return nil, errors.New("there is no cover profile; run go test with -coverprofile=$LOOPGATE_REPORT")
	}
	spots := map[spot]bool{}
	for line := range strings.Lines(string(report)) {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "mode: ") {
			continue
		}
		colon := strings.LastIndexByte(line, ':')
		var place string
		var size int
		var hits uint64
		if _, err := fmt.Sscanf(line[colon+1:], "%s %d %d", &place, &size, &hits); err != nil || colon < 0 {
			return nil, fmt.Errorf("the cover profile has the damaged line %q", line)
		}
		s := spot{line[:colon], place, size}
		spots[s] = spots[s] || hits > 0
	}
	return coverageOf(spots), nil
}

func readLcov(report []byte, _ specs.Score) (reading, error) {
	spots := map[spot]bool{}
	file, records := "", 0
	for line := range strings.Lines(string(report)) {
		switch key, rest, _ := strings.Cut(strings.TrimSpace(line), ":"); key {
		case "SF":
			file = rest
		case "end_of_record":
			file, records = "", records+1
		case "DA":
			number, rest, _ := strings.Cut(rest, ",")
			count, _, _ := strings.Cut(rest, ",")
			hits, err := strconv.ParseFloat(count, 64)
			if err != nil || file == "" {
				return nil, fmt.Errorf("the lcov report has the damaged line %q", strings.TrimSpace(line))
			}
			s := spot{file, number, 1}
			spots[s] = spots[s] || hits > 0
		}
	}
	if records == 0 || file != "" {
		return nil, errors.New("there is no whole lcov report; write it to $LOOPGATE_REPORT, or name its file in report")
	}
	return coverageOf(spots), nil
}

func readCoveragePy(report []byte, _ specs.Score) (reading, error) {
	var parsed struct {
		Files map[string]struct {
			Summary struct {
				Lines       int `json:"covered_lines"`
				Statements  int `json:"num_statements"`
				Branches    int `json:"covered_branches"`
				AllBranches int `json:"num_branches"`
			}
		}
	}
	if decodeFrom(report, '{', &parsed) != nil || parsed.Files == nil {
		return nil, errors.New("there is no JSON from coverage.py; use --cov-report=json:$LOOPGATE_REPORT or coverage json -o $LOOPGATE_REPORT")
	}
	c := coverage{}
	for name, file := range parsed.Files {
		c.add(name, file.Summary.Lines+file.Summary.Branches, file.Summary.Statements+file.Summary.AllBranches)
	}
	return c, nil
}

// mostFalseStarts bounds the search for JSON among a wrapper's chatter.
const mostFalseStarts = 20

// decodeFrom reads the first JSON value that starts a line, since make and npm print around a tool's output.
func decodeFrom(report []byte, opener byte, into any) error {
	offset, tries := 0, 0
	for line := range bytes.Lines(report) {
		if line[0] == opener && tries < mostFalseStarts {
			var whole json.RawMessage
			if tries++; json.NewDecoder(bytes.NewReader(report[offset:])).Decode(&whole) == nil {
				return json.Unmarshal(whole, into)
			}
		}
		offset += len(line)
	}
	return errors.New("no JSON")
}
