package checks

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

var pytestTotals = text.Pattern(`^=* ?(no tests ran|\d{1,9} [a-z ]+(?:, \d{1,9} [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))? ?=*$`)

func readPytest(report []byte, _ specs.Score) (reading, error) {
	s := &suite{partial: true}
	totals, teardowns := "", 0
	for line := range strings.Lines(text.Clean(string(report))) {
		line = strings.TrimSpace(line)
		word, rest, _ := strings.Cut(line, " ")
		name, cause, _ := strings.Cut(rest, " - ")
		switch heading := strings.Trim(line, "_! "); {
		case strings.HasPrefix(line, "=") && strings.Contains(line, " short test summary info "):
			s.failures, s.items, s.tests, s.failedParts = nil, nil, nil, 0 // before this, such lines were a test's own output
		case word == "FAILED" || word == "ERROR":
			s.fail(name, cause, "")
			s.add(name, state.TestFailed, cause)
		case word == "PASSED" && strings.Contains(rest, "::"):
			s.add(rest, state.TestPassed, "")
		case word == "XPASS" && strings.Contains(rest, "::"):
			s.add(name, state.TestPassed, "")
		case strings.HasPrefix(word, "SUBFAILED"):
			name, cause, _ = strings.Cut(strings.TrimPrefix(line, "SUBFAILED"), " - ")
			s.fail(name, cause, "")
			s.failedParts++
		case strings.HasPrefix(line, "_") && strings.HasPrefix(heading, "ERROR at teardown of "):
			teardowns++
		case strings.HasPrefix(line, "_") && strings.HasPrefix(heading, "ERROR collecting "):
			s.crash = strings.TrimPrefix(heading, "ERROR collecting ") + " could not be collected"
		case strings.HasPrefix(line, "!!!") && !strings.HasPrefix(heading, "stopping after") && heading != "" && strings.HasSuffix(line, "!!!"):
			s.crash = cmp.Or(s.crash, "pytest stopped early: "+heading)
		default:
			if found := pytestTotals().FindStringSubmatch(line); found != nil {
				totals = found[1]
			}
		}
	}
	if totals == "" {
		return nil, errors.New("there is no closing line from pytest; it needs to run with at most one -q")
	}
	for part := range strings.SplitSeq(totals, ", ") {
		digits, outcome, _ := strings.Cut(part, " ")
		n, _ := strconv.Atoi(digits)
		switch outcome {
		case "passed", "xpassed":
			s.passed += n
		case "failed", "error", "errors":
			s.failed += n
		case "skipped", "xfailed":
			s.skipped += n
		}
	}
	if s.failed == 0 { // any that were found are lines of a log
		s.tests = slices.DeleteFunc(s.tests, func(test state.Test) bool { return test.Outcome == state.TestFailed })
	}
	s.partial = state.NewTests(s.tests).Passed != s.passed || s.passed == 0
	s.passed = max(0, s.passed-teardowns) // such a test is counted twice
	return s, nil
}

var (
	unittestFailure = text.Pattern(`(?m)^={70}\n(?:FAIL|ERROR): (\w+) \(([\w.]+)\)`)
	unittestTotals  = text.Pattern(`(?m)^Ran (\d{1,9}) tests? in [\d.]+s\n\n(OK|FAILED)(?: \(.*?(?:skipped=(\d{1,9}).*)?\))?$`)
)

// readUnittest reads the closing lines of unittest, which name only the failures.
func readUnittest(output string) *suite {
	s := &suite{partial: true}
	all := unittestTotals().FindAllStringSubmatch(output, -1)
	if len(all) == 0 {
		return s
	}
	totals, seen := all[len(all)-1], map[string]bool{}
	for _, found := range unittestFailure().FindAllStringSubmatch(output, -1) {
		if name := strings.TrimSuffix(found[2], "."+found[1]) + "." + found[1]; totals[2] == "FAILED" && !seen[name] {
			seen[name] = true
			s.add(name, state.TestFailed, "")
		}
	}
	ran, _ := strconv.Atoi(totals[1])
	s.skipped, _ = strconv.Atoi(totals[3])
	s.failed, s.passed = len(seen), max(0, ran-len(seen)-s.skipped)
	return s
}
