package research

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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

// evaluate gates a solution on correctness, measures it and places it in the grid. A solution that fails is a result;
// the error is for an evaluation that could not be carried out.
func (s Site) evaluate(code novelty.Code, solution *search.Solution, execute executor) (results []state.CheckResult, err error) {
	var stdout bounded
	for _, check := range s.checks() {
		stdout = bounded{}
		result, err := execute(check, &stdout)
		if err != nil {
			return nil, err
		}
		if results = append(results, result); !result.Passed {
			solution.Failure = check.Name + " " + result.Outcome()
			return results, nil
		}
	}
	reading, unreadable := s.Benchmark.Read(stdout.String())
	if stdout.overflowed { // the real score may be in what was cut
		unreadable = fmt.Errorf("the benchmark printed more than %d MiB", largestOutput>>20)
	}
	if unreadable != nil {
		solution.Failure, results[1].Passed = unreadable.Error(), false
		return results, nil //nolint:nilerr // it is the solution that failed
	}
	solution.Score, solution.Shape = reading.Score, code.Shape()
	solution.Known = novelty.Recognise(s.Known.Algorithms, s.Known.Threshold, code, reading.Fields)
	for _, niche := range s.Archive.Niches {
		label, err := s.place(niche, code, reading, execute)
		if err != nil {
			return nil, err
		}
		solution.Cell = append(solution.Cell, label)
	}
	return results, nil
}

func (s Site) place(niche problem.Niche, code novelty.Code, reading problem.Reading, execute executor) (string, error) {
	if niche.Extractor != "" {
		var stdout bounded
		result, err := execute(s.check("niche "+niche.Name, problem.Command{Run: niche.Extractor, Timeout: extractorTimeout}), &stdout)
		if !result.Passed {
			return problem.Other, err
		}
		return niche.Place(stdout.String()), err
	}
	if value, measured := reading.Fields[niche.Name]; measured {
		return niche.Place(value), nil
	}
	return niche.Guess(code.Bare()), nil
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

// unstarted reports a command that the shell could not find or start.
func unstarted(result state.CheckResult) bool {
	return result.ExitCode == 126 || result.ExitCode == 127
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
	results, err := s.evaluate(code, solution, func(check specs.Check, stdout io.Writer) (state.CheckResult, error) {
		return checks.Run(ctx, checks.Place{Dir: root, Memory: s.Memory, Stdout: stdout, Secrets: text.NewMasker(os.Environ(), nil)}, check)
	})
	return solution, results, err
}

// Describe gives a solution's raw score, its cell and the algorithm that it is known as; or why it failed.
func (s Site) Describe(solution *search.Solution) string {
	if solution.Failure != "" {
		return solution.Failure
	}
	parts := []string{"score " + problem.Figure(solution.Score)}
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
