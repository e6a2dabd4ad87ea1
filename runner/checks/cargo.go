package checks

import (
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

var (
	cargoTarget = text.Pattern(`^ +(?:Running (?:unittests )?(\S+) \(.*/([^/]+)-[0-9a-f]+\)|Doc-tests (\S+))$`)
	cargoStart  = text.Pattern(`^running (\d{1,9}) tests?$`)
	cargoTest   = text.Pattern(`^test (.+?)(?: \(line \d+\))?(?: - should panic| - compile(?: fail)?)? \.\.\. ?(.*)$`)
	cargoOutput = text.Pattern(`^---- (.+?)(?: \(line \d+\))? stdout ----$`)
	cargoTotals = text.Pattern(`^test result: \w+\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored; (\d{1,9}) measured`)
)

// cargoBinary is the output of one test binary, as far as it has been read.
type cargoBinary struct {
	prefix   string
	size     int
	names    []string
	outcomes map[string]state.TestOutcome
	said     map[string]string
	speaking string // the test whose output is being shown
	closing  bool   // all tests have ended, so a line that looks like a result is a test's own output
}

func readCargo(output string) *suite {
	s, prefix := &suite{}, ""
	var binary *cargoBinary
	cutShort := func() {
		if binary != nil && len(binary.names) > 0 {
			binary.end(s)
			s.addBroken(binary.prefix+"(all)", "it ended before its tests had finished")
		}
		binary = nil
	}
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \n")
		if target := cargoTarget().FindStringSubmatch(line); target != nil && (binary == nil || !binary.closing) {
			cutShort()
			prefix = strings.TrimSpace(target[2]+target[3]+" "+target[1]) + " "
		} else if start := cargoStart().FindStringSubmatch(line); start != nil && binary == nil {
			binary = &cargoBinary{prefix: prefix, outcomes: map[string]state.TestOutcome{}, said: map[string]string{}}
			binary.size, _ = strconv.Atoi(start[1])
		} else if binary != nil && binary.take(line, s) {
			binary.end(s)
			binary = nil
		}
	}
	cutShort()
	return s
}

// take reports whether the line is the binary's last.
func (b *cargoBinary) take(line string, s *suite) bool {
	if totals := cargoTotals().FindStringSubmatch(line); totals != nil {
		var counts [4]int
		for i := range counts {
			counts[i], _ = strconv.Atoi(totals[i+1])
		}
		if counts[0]+counts[1]+counts[2]+counts[3] == b.size {
			s.passed, s.failed, s.skipped = s.passed+counts[0], s.failed+counts[1], s.skipped+counts[2]
			s.partial = s.partial || len(b.names) < b.size
			for name, outcome := range b.outcomes {
				if outcome == state.TestFailed && counts[1] == 0 {
					delete(b.outcomes, name)
				}
			}
			return true
		}
	}
	switch test, heading := cargoTest().FindStringSubmatch(line), cargoOutput().FindStringSubmatch(line); {
	case line == "failures:" || line == "successes:":
		b.closing, b.speaking = true, line
	case heading != nil:
		b.speaking = heading[1]
	case b.speaking == "failures:" && strings.HasPrefix(line, "    "): // the closing list, which nothing interrupts
		name, _, _ := strings.Cut(strings.TrimSpace(line), " (line ")
		if _, known := b.outcomes[name]; !known {
			b.names = append(b.names, name)
		}
		b.outcomes[name] = state.TestFailed
	case b.closing && len(b.said[b.speaking]) < longestFailure && line != "" && !strings.HasPrefix(line, "note: run with"):
		if _, place, panics := strings.Cut(line, " panicked at "); panics {
			b.said[b.speaking] += place + " " // the reason is on the next line
		} else {
			b.said[b.speaking] += line + "\n"
		}
	case !b.closing && test != nil:
		b.names = append(b.names, test[1])
		b.outcomes[test[1]] = state.TestPassed // its own output may stand where the result would
		if strings.HasPrefix(test[2], "ignored") {
			b.outcomes[test[1]] = state.TestSkipped
		} else if test[2] == "FAILED" {
			b.outcomes[test[1]] = state.TestFailed
		}
	}
	return false
}

func (b *cargoBinary) end(s *suite) {
	slices.Sort(b.names) // tests end in any order
	for _, name := range b.names {
		if outcome, known := b.outcomes[name]; known {
			s.add(b.prefix+name, outcome, b.said[name])
		}
	}
}
