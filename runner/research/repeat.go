package research

import (
	"context"
	"fmt"
	"slices"

	"loopgate/runner"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/state"
)

// mostMeasurements is how often a new best is measured on a noisy benchmark.
const mostMeasurements = 5

// repeat measures a solution again if it would beat the rival, which is nil when there is none. Its score becomes the
// median. If any measurement fails to beat the rival, or misses a target that the median meets, it becomes the worst.
// The result is that of a measurement which failed.
func (r *record) repeat(solution, rival *search.Solution, execute executor) (*state.CheckResult, error) {
	b := r.Benchmark
	beats := func(score float64) bool { return rival == nil || b.Better(score, rival.Score) }
	if solution.Failure != "" || !beats(solution.Score) {
		return nil, nil
	}
	if rival != nil && solution.Skipped > rival.Skipped {
		solution.Failure = "it stopped at an earlier stage of the cascade than the best did, so its score cannot beat that"
		return nil, nil
	}
	scores := []float64{solution.Score}
	for beats(scores[len(scores)-1]) && len(scores) < mostMeasurements && (len(scores) == 1 || r.noisy || scores[0] != scores[1]) {
		reading, result, failure, err := r.benchmark(execute)
		if err != nil {
			return nil, err
		} else if failure != "" {
			solution.Failure = "measured again, " + failure
			return &result, nil
		}
		scores = append(scores, reading.Score)
	}
	solution.Scores = slices.Clone(scores)
	if slices.Sort(scores); b.Minimize {
		slices.Reverse(scores)
	}
	worst, median := scores[0], scores[(len(scores)-1)/2]
	if solution.Score = median; !beats(worst) || b.Reached(median) != b.Reached(worst) {
		solution.Score = worst
	}
	return nil, nil
}

// confirm measures the best again if it has been measured only once, as when it has moved up for a rejected one. It
// reports whether it did, since another may be the best then.
func (p *policy) confirm(ctx context.Context, e *runner.Engine) (bool, error) {
	ranked := p.search.Ranked()
	if len(ranked) == 0 || len(ranked[0].Scores) > 0 || p.Island > 1 {
		return false, nil
	}
	best := *ranked[0]
	source, err := p.shelf.code(best.ID)
	if err == nil {
		err = e.Record(state.Entered{Phase: phaseOffer})
	}
	if err != nil {
		return false, err
	}
	execute, err := p.executor(ctx, e, source)
	if err != nil {
		return false, err
	}
	if _, err := p.repeat(&best, nil, execute); err != nil {
		return false, err
	}
	best.Failure = p.project.Secrets(e.Run().Config).Mask(best.Failure)
	return true, p.mark(e, markRevised, fmt.Sprintf("%s is measured again: %s", best.ID, p.Describe(&best)), best)
}

// spread reads "measured 5 times, from 7.1 to 7.4".
func spread(solution *search.Solution) string {
	switch scores := solution.Scores; {
	case len(scores) == 0:
		return "measured once"
	case !varies(solution):
		return fmt.Sprintf("measured %d times, with no spread", len(scores))
	default:
		return fmt.Sprintf("measured %d times, from %s to %s", len(scores), problem.Figure(slices.Min(scores)), problem.Figure(slices.Max(scores)))
	}
}

func varies(solution *search.Solution) bool {
	return slices.ContainsFunc(solution.Scores, func(score float64) bool { return score != solution.Scores[0] })
}

// gain sets the best beside the starting solution, in sentences.
func (r *record) gain(best *search.Solution) string {
	told := fmt.Sprintf("The best was %s.", spread(best))
	start := r.all[0]
	switch {
	case start.ID == best.ID:
		return told
	case start.Failure != "":
		return told + " The starting solution failed."
	}
	told += " The starting solution scored " + problem.Figure(start.Score)
	if varies(start) {
		told += ", " + spread(start)
	}
	for _, score := range best.Scores {
		if slices.ContainsFunc(start.Scores, func(old float64) bool { return !r.Benchmark.Better(score, old) }) {
			return told + ". The two overlap, so the gain may be noise."
		}
	}
	return told + "."
}
