package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/runner/checks"
	"loopgate/runner/research/novelty"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/specs"
	"loopgate/state"
)

const (
	largestSolution  = 256 << 10
	largestOutput    = 1 << 20
	extractorTimeout = 30 * time.Second
)

// executor runs one of the evaluator's commands on the solution.
type executor func(check specs.Check, stdout io.Writer) (state.CheckResult, error)

// evaluate gates a solution on correctness, measures it and places it in the grid, with the help of what its agent
// said. A solution that fails is a result; the error is for an evaluation that could not be carried out.
func (s Site) evaluate(code novelty.Code, said string, solution *search.Solution, execute executor) (results []state.CheckResult, err error) {
	if s.Correctness.Run != "" {
		result, err := execute(s.checks()[0], io.Discard)
		if results = append(results, result); err != nil || !result.Passed {
			solution.Failure = "correctness " + result.Outcome()
			return results, err
		}
	}
	reading, result, failure, err := s.benchmark(execute)
	if results, solution.Failure = append(results, result), failure; err != nil || failure != "" {
		return results, err
	}
	solution.Score, solution.Shape = reading.Score, code.Shape()
	solution.Skipped, _ = strconv.Atoi(reading.Fields["stages_skipped"])
	solution.Known = novelty.Recognise(s.Known.Algorithms, s.Known.Threshold, code, reading.Fields)
	for _, niche := range s.Archive.Niches {
		value, err := s.valueOn(niche, code, said, reading, execute)
		if err != nil {
			return nil, err
		}
		if number, err := problem.ParseScore(value); err == nil && niche.Scales() { // the archive gives it its label
			if solution.Values == nil {
				solution.Values = map[string]float64{}
			}
			solution.Values[niche.Name] = number
		}
		solution.Cell = append(solution.Cell, niche.Place(value))
	}
	return results, nil
}

// benchmark takes one measurement, or says how the solution failed.
func (s Site) benchmark(execute executor) (reading problem.Reading, result state.CheckResult, failure string, err error) {
	var stdout bounded
	if result, err = execute(s.check("benchmark", s.Benchmark.Command), &stdout); err != nil || !result.Passed {
		return reading, result, "benchmark " + result.Outcome(), err
	}
	reading, unreadable := s.Benchmark.Read(stdout.String())
	if stdout.overflowed { // the real score may be in what was cut
		unreadable = fmt.Errorf("the benchmark printed more than %d MiB", largestOutput>>20)
	}
	if unreadable != nil {
		failure, result.Passed = unreadable.Error(), false
	}
	return reading, result, failure, nil
}

// valueOn is a solution's value on a niche. What is measured comes before the agent's word, and that before a guess.
func (s Site) valueOn(niche problem.Niche, code novelty.Code, said string, reading problem.Reading, execute executor) (string, error) {
	if niche.Extractor != "" {
		var stdout bounded
		result, err := execute(s.check("niche "+niche.Name, problem.Command{Run: niche.Extractor, Timeout: extractorTimeout}), &stdout)
		if !result.Passed {
			return "", err
		}
		return stdout.String(), err
	}
	value, measured := reading.Fields[niche.Name]
	switch stated := niche.Stated(said); {
	case measured && (stated == "" || niche.Place(value) != problem.Other):
		return value, nil
	case niche.CountsLines():
		return strconv.Itoa(strings.Count(code.Bare(), "\n")), nil
	default:
		return cmp.Or(stated, niche.Guess(code.Bare())), nil
	}
}

type bounded struct {
	strings.Builder
	overflowed bool
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.overflowed = b.overflowed || b.Len()+len(p) > largestOutput; b.overflowed {
		return len(p), nil
	}
	return b.Builder.Write(p)
}

// unstarted reports a command that the shell could not find or start. OpenEvolve's evaluators catch a failed import
// and report it as the program's error.
func (s Site) unstarted(result state.CheckResult) bool {
	return result.ExitCode == 126 || result.ExitCode == 127 || (s.OpenEvolve() && !result.Passed && strings.Contains(result.Output, "No module named"))
}

// Try evaluates the solution that is on disk under root, in place and outside any run.
func (s Site) Try(ctx context.Context, root string) (*search.Solution, []state.CheckResult, error) {
	source, err := specs.ReadText(filepath.Join(root, s.solutionPath()), largestSolution)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("there is no %s to check; write one, or let `loopgate research run` find the first", s.solutionPath())
	} else if err != nil {
		return nil, nil, err
	}
	code := novelty.Parse(s.SolutionFile, source)
	solution := &search.Solution{ID: code.ID(), Operator: fromStart}
	results, err := s.evaluate(code, "", solution, func(check specs.Check, stdout io.Writer) (state.CheckResult, error) {
		return checks.Run(ctx, checks.Place{Dir: root, Env: s.Env().Expand(os.LookupEnv), Memory: s.Memory, Stdout: stdout, Secrets: text.NewMasker(os.Environ(), nil)}, check)
	})
	if err == nil {
		search.New(&s.Problem, 0).Admit(solution) // for its labels
	}
	return solution, results, err
}

// Describe gives a solution's raw score, its cell and the algorithm that it is known as; or why it failed.
func (s Site) Describe(solution *search.Solution) string {
	if solution.Failure != "" {
		return solution.Failure
	}
	parts := []string{"score " + problem.Figure(solution.Score)}
	if varies(solution) {
		parts = append(parts, spread(solution))
	}
	if solution.Skipped > 0 {
		parts = append(parts, state.Plural(solution.Skipped, "stage")+" of the cascade not reached")
	}
	if len(solution.Cell) > 0 {
		parts = append(parts, s.CellName(solution.Cell))
	}
	if known := solution.Known; known.Name != "" {
		parts = append(parts, fmt.Sprintf("known as %s (%.0f%% sure, penalty %.2f)", known.Name, 100*known.Confidence, known.Penalty))
	}
	return text.Line(strings.Join(parts, "; "))
}

// CellName reads "approach: greedy, complexity: 0..50".
func (s Site) CellName(cell []string) string {
	parts := make([]string, len(cell))
	for i, label := range cell {
		parts[i] = s.Archive.Niches[i].Name + ": " + label
	}
	return text.Line(strings.Join(parts, ", "))
}
