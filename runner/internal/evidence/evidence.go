// Package evidence reads what the tests say about a change: whether the original ones pass on the new code, and
// whether a new one fails on the old code for a reason that matters. It runs nothing itself.
// Layer: engine parts.
package evidence

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

const (
	mostReasons   = 5
	longestReason = 1500
)

var (
	linter = text.Pattern(`(?i)lint|\b((go|rust)?fmt|format|vet|ruff|mypy|pyright|flake8|black|prettier|tsc|type-?check|clippy|staticcheck|shellcheck)\b`)
	tester = text.Pattern(`(?i)test|spec|jest|mocha|tox|\bcheck$`)
)

// TestChecks picks the checks that may run tests. A linter or a measure of coverage says nothing of a mix of two trees.
func TestChecks(checks []specs.Check, results []state.CheckResult) []specs.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(check specs.Check) bool {
		if reader := check.Score.Reader; slices.Contains([]specs.Reader{specs.GoTest, specs.Pytest, specs.JUnit}, reader) {
			return false
		} else if reader != "" && reader != specs.Number || check.Optional && reader == "" {
			return true
		}
		result, _ := state.Named(results, check.Name)
		return result.Tests == nil && !slices.ContainsFunc(strings.FieldsFunc(check.Run, endsCommand), func(command string) bool {
			return strings.TrimSpace(command) != "" && !onlyLints(command)
		})
	})
}

func endsCommand(r rune) bool { return r == '&' || r == ';' || r == '\n' }

// onlyLints tells `ruff check tests` from `make lint test` and `sh test/lint_test.sh`.
func onlyLints(command string) bool {
	words := strings.Fields(command)
	at := slices.IndexFunc(words, linter().MatchString)
	return at >= 0 && !tester().MatchString(strings.Join(words[:at+1], " ")) && (words[0] != "make" || !tester().MatchString(command))
}

var noTests = text.Pattern(`(?i)no tests ran|\d+ deselected`)

// RanNothing reports a check that is red only because pytest or unittest found no test.
func RanNothing(result state.CheckResult) bool {
	return !result.Passed && result.ExitCode == 5 && noTests().MatchString(result.Output)
}

// reasons quotes why some tests failed or, with none, the end of the check's output.
func reasons(result state.CheckResult, failures []state.Test) string {
	var parts []string
	for _, test := range failures[:min(len(failures), mostReasons)] {
		if test.Message != "" {
			parts = append(parts, fmt.Sprintf("%s:\n%s", test.Name, text.Ends(strings.TrimSpace(test.Message), longestReason)))
		}
	}
	if len(parts) == 0 {
		return text.Ends(strings.TrimSpace(result.Output), 2*longestReason)
	}
	return strings.Join(parts, "\n\n")
}
