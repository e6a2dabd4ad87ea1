package checks

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

const longestFailure = 1500

// suite is one run of a project's tests.
type suite struct {
	passed, failed, skipped int
	failedParts             int      // of failed: subtests, which pytest counts only for as long as they fail
	failures                []string // names
	items                   []string // names, each with its cause if that is known
	detail                  strings.Builder
	crash                   string // why some tests never ran

	tests   []state.Test
	partial bool   // tests names only some of those that were counted
	runner  string // whose hook was heard
	inner   bool   // it began and ended while another runner was at work
}

// add lists a test. The readers count apart from it, since a runner's totals may be all that there is.
func (s *suite) add(name string, outcome state.TestOutcome, message string) {
	if outcome != state.TestFailed {
		message = ""
	}
	s.tests = append(s.tests, state.Test{Name: name, Outcome: outcome, Message: text.Ends(strings.TrimSpace(message), longestFailure)})
}

// addBroken lists a file or a package that did not build, load or finish.
func (s *suite) addBroken(name, message string) {
	s.add(name, state.TestFailed, message)
	s.tests[len(s.tests)-1].Broken = true
}

func (s *suite) fail(name, cause, output string) {
	s.failures = append(s.failures, name)
	s.items = append(s.items, strings.TrimSuffix(name+": "+text.Head(strings.TrimSpace(cause), 4*longestItem), ": "))
	if output != "" && s.detail.Len() < outputLimit {
		fmt.Fprintf(&s.detail, "FAIL %s\n%s\n", name, text.Ends(strings.TrimRight(output, " \t\n"), longestFailure))
	}
}

// grade counts a test that was skipped or lost since the baseline as failed, so that removing one gains nothing.
func (s *suite) grade(_ specs.Score, ran state.CheckResult, standard *state.Score) (graded, error) {
	size := s.passed + s.failed
	g := graded{clean: s.failed == 0, detail: s.detail.String()}
	if size == 0 && s.crash == "" && standard != nil {
		g.Missing = standard.Size
	}
	switch {
	case s.crash != "":
		return g, errors.New(s.crash)
	case size == 0 && s.skipped > 0:
		return g, errors.New("every test was skipped")
	case size == 0:
		return g, errors.New("no test ran")
	case !ran.Passed && s.failed == 0:
		return g, fmt.Errorf("exit %d, though no test failed", ran.ExitCode)
	}
	g.Score = state.Score{Raw: float64(s.failed), Size: size - min(s.failedParts, s.failed), Skipped: s.skipped, Items: first(s.items)}
	if s.failed > 0 {
		g.causes = append(s.failures, strconv.Itoa(s.failed))
	}
	missing := 0
	if standard != nil {
		missing = max(0, s.skipped-standard.Skipped, standard.Size-g.Size)
	}
	g.Value, g.Missing = float64(s.passed)/float64(size+missing), missing
	g.Summary = fmt.Sprintf("%d of %s passed", s.passed, state.Plural(size+missing, "test"))
	if g.barred = missing > 0; g.barred {
		g.Summary += fmt.Sprintf("; %d skipped or gone since the baseline", missing)
	}
	g.worse = standard != nil && g.Raw > standard.Raw
	return g, nil
}
