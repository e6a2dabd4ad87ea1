package checks

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

var (
	tapPoint = text.Pattern(`^(not )?ok(?: +(\d+))?(?: +(?:- *)?(.*))?$`)
	tapMark  = text.Pattern(`(?i)(?:^|\s)#\s*(skip\S*|todo\b|time=|in \d+ ?m?s).*$`)
	tapNoise = text.Pattern(`^(duration_ms|type|failureType|location): |^error: \|-?$`)
	tapPlan  = text.Pattern(`^1\.\.(\d{1,9})\s*(#.*)?$`)
)

// tapStream is one producer's output. Only a plan or a version line tells it from a log that has the word ok.
type tapStream struct {
	suite
	depths          []int // of each test
	planned, points int
	declared        bool
	yaml            string // the line that ends the block being read
}

// readTAP reads each stream in a text. With skipNode, it leaves out those of node --test.
func readTAP(output string, skipNode bool) *suite {
	all, s := &suite{}, &tapStream{planned: -1}
	end := func() {
		all.tests = append(all.tests, s.end()...)
		s = &tapStream{planned: -1}
	}
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \n")
		bare := strings.TrimLeft(line, " \t")
		switch depth := len(line) - len(bare); {
		case s.yaml != "" && depth > 0 || line == "":
			s.diagnose(line, bare)
		case bare == "---" && depth > 0 && len(s.tests) > 0:
			s.yaml = line[:depth] + "..."
		case strings.HasPrefix(line, "TAP version "):
			end()
			s.declared = true
		case strings.HasPrefix(line, "1..") && tapPlan().MatchString(line):
			if s.planned >= 0 {
				end()
			}
			s.planned, _ = strconv.Atoi(tapPlan().FindStringSubmatch(line)[1])
		case strings.HasPrefix(line, "# duration_ms ") && skipNode:
			s = &tapStream{planned: -1}
		case strings.HasPrefix(line, "Bail out!"):
			s.crash = line
		case strings.HasPrefix(bare, "#") && !strings.HasPrefix(bare, "# Subtest") && s.points != s.planned, strings.HasPrefix(bare, "#  "):
			s.diagnose(line, strings.TrimSpace(bare[1:]))
		case strings.HasPrefix(bare, "ok") || strings.HasPrefix(bare, "not ok"):
			found := tapPoint().FindStringSubmatch(bare)
			if found == nil || strings.HasPrefix(bare, "ok  \t") { // the second is go test's
				continue
			}
			if depth == 0 && found[2] == "1" && s.points > 0 && s.planned >= 0 {
				end()
			}
			s.point(depth, found[1] != "", found[2], found[3])
		}
	}
	end()
	return all
}

func (s *tapStream) diagnose(line, bare string) {
	if line == s.yaml {
		s.yaml = ""
	} else if last := len(s.tests) - 1; last >= 0 && s.tests[last].Outcome == state.TestFailed && len(s.tests[last].Message) < longestFailure &&
		bare != "" && !tapNoise().MatchString(bare) {
		s.tests[last].Message += text.Head(bare, longestFailure) + "\n"
	}
}

// point adds a test. Its subtests are the deeper ones before it.
func (s *tapStream) point(depth int, failed bool, number, title string) {
	outcome := state.TestPassed
	if failed {
		outcome = state.TestFailed
	}
	if mark := strings.ToLower(tapMark().FindString(title)); strings.Contains(mark, "skip") || strings.Contains(mark, "todo") {
		outcome = state.TestSkipped
	}
	name := cmp.Or(strings.ReplaceAll(strings.TrimSpace(tapMark().ReplaceAllString(title, "")), `\#`, "#"), strings.TrimSpace("test "+number))
	for i := len(s.tests) - 1; i >= 0 && s.depths[i] > depth; i-- {
		s.tests[i].Name = text.Head(name+" > "+s.tests[i].Name, longestFailure)
		if outcome != state.TestFailed && s.tests[i].Outcome == state.TestFailed {
			s.tests[i].Outcome, s.tests[i].Message = state.TestSkipped, "" // its parent has the last word
		}
	}
	if depth == 0 {
		s.points++
	}
	s.add(name, outcome, "")
	s.depths, s.yaml = append(s.depths, depth), ""
}

func (s *tapStream) end() []state.Test {
	switch {
	case !s.declared && (s.planned < 0 || s.points == 0):
		return nil
	case s.crash != "":
		s.addBroken("the TAP run", s.crash)
	case s.points < s.planned:
		s.addBroken("the TAP run", fmt.Sprintf("it planned %d tests and ran %d", s.planned, s.points))
	}
	return s.tests
}
