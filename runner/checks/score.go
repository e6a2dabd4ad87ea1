package checks

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

const (
	mostItems   = 10
	longestItem = 300
	// From here up, a shell's exit code means a missing command or a signal.
	firstCrashCode = 126
)

// reading is what a reader found in a report.
type reading interface {
	// grade scores it. standard is nil until something has been measured.
	grade(how specs.Score, ran state.CheckResult, standard *state.Score) (graded, error)
}

// graded is a score before the check's own conditions are applied.
type graded struct {
	state.Score
	clean  bool     // good enough for a check that sets no condition
	worse  bool     // than the standard
	barred bool     // red whatever the conditions
	causes []string // what tells one failure from another, if Summary does not
	detail string   // shown in place of stdout, if that is the report and not for reading
}

var readers = map[specs.Reader]func(report []byte, how specs.Score) (reading, error){
	specs.GoTest: readGoTest, specs.Pytest: readPytest, specs.JUnit: readJUnit,
	specs.GoCover: readGoCover, specs.CoveragePy: readCoveragePy, specs.Lcov: readLcov,
	specs.Ruff: readRuff, specs.Pyright: readPyright, specs.Golangci: readGolangci,
	specs.Number: readNumber,
}

// score decides a result by its report. Whatever was not measured to the end scores zero and fails.
func score(result *state.CheckResult, how specs.Score, found evidence, before []state.CheckResult) {
	old, _ := state.Named(before, result.Name)
	standard := old.Score
	measured := standard != nil && !standard.Broken
	if !measured && standard != nil && standard.Size == 0 {
		standard = nil
	}
	g, err := measure(*result, how, found, standard)
	shown := string(found.stdout)
	if g.detail != "" && (how.Report == "" || strings.TrimSpace(shown) == "") {
		shown = g.detail
	}
	result.Output = text.Ends(strings.TrimSpace(shown+"\n"+result.Output), outputLimit)
	if err != nil {
		result.Passed, result.Score = false, &state.Score{Broken: true, Summary: err.Error(), Missing: g.Missing}
		return
	}
	result.Passed, result.Score = g.clean, &g.Score
	// A baseline that measured nothing excuses nothing.
	if how.Min > 0 || (how.NoWorse && (measured || before == nil)) {
		result.Passed = true
	}
	if g.Value < how.Min-slack {
		result.Passed = false
		g.Summary += "; the minimum is " + state.Points(how.Min)
	}
	if how.NoWorse && measured && g.worse {
		result.Passed = false
		g.Summary += "; worse than the baseline's " + state.Points(standard.Value)
	}
	if result.Passed = result.Passed && !g.barred; !result.Passed {
		if g.causes == nil {
			g.causes = []string{g.Summary}
		}
		result.Digest = digestOf(g.causes)
	}
}

func measure(ran state.CheckResult, how specs.Score, found evidence, standard *state.Score) (graded, error) {
	switch {
	case ran.TimedOut:
		return graded{}, errors.New("timed out")
	case ran.ExitCode >= firstCrashCode || (!ran.Passed && ran.ExitCode == 0):
		return graded{}, crashed(ran)
	case found.err != nil:
		return graded{}, found.err
	}
	read, err := readers[how.Reader](found.report, how)
	if err != nil && !ran.Passed {
		err = fmt.Errorf("exit %d, and %w", ran.ExitCode, err)
	}
	if err != nil {
		return graded{}, err
	}
	return read.grade(how, ran, standard)
}

func crashed(ran state.CheckResult) error { return fmt.Errorf("crashed with exit %d", ran.ExitCode) }

// slack keeps rounding in a sum from deciding a comparison.
const slack = 1e-9

// Compare orders two rewards or scores, and takes a rounding error for no difference.
func Compare(a, b float64) int {
	if a < b+slack && b < a+slack {
		return 0
	}
	return cmp.Compare(a, b)
}

// Reward is the weighted mean of the checks' scores. A check with no result counts as zero, and never drops out. If no
// check has a weight, all count alike.
func Reward(list []specs.Check, results []state.CheckResult) float64 {
	weighted := slices.ContainsFunc(list, func(c specs.Check) bool { return c.Score.Weight > 0 })
	var sum, weights float64
	for _, check := range list {
		weight := check.Score.Weight
		if !weighted {
			weight = 1
		}
		result, _ := state.Named(results, check.Name)
		sum, weights = sum+weight*Value(result), weights+weight
	}
	if weights == 0 {
		return 0
	}
	return sum / weights
}

// Value is a result's score. A check with no reader scores 1 if it passed.
func Value(result state.CheckResult) float64 {
	switch {
	case result.Score != nil:
		return result.Score.Value
	case result.Passed:
		return 1
	}
	return 0
}

func first(items []string) []string { return slices.Clone(items[:min(len(items), mostItems)]) }

// varying matches what differs between two runs of one failure: times, addresses and temporary folders.
var varying = text.Pattern(`\d+(\.\d+)? ?[nµum]?s(ec(ond)?s?)?\b|\d\d:\d\d:\d\d[.\d]*|0x[0-9a-f]+|/tmp/\S+`)

func digestOf(names []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", slices.Sorted(slices.Values(names))))
	return fmt.Sprintf("%x", sum[:8])
}
