// Package search is the evolutionary search itself: the archive, the bandits and the choice of parents. It does no
// I/O, and the same results and seed always lead to the same choice.
// Layer: policies and tools.
package search

import (
	"slices"
	"sort"
	"strings"

	"loopgate/runner/research/novelty"
	"loopgate/runner/research/problem"
)

// Solution is one evaluated program. Only one without a Failure has a score.
type Solution struct {
	ID        string        `json:"id"`
	Iteration int           `json:"iteration"`
	Island    int           `json:"island,omitempty"` // from 1, when there are several
	Operator  string        `json:"operator"`
	Agent     string        `json:"agent,omitempty"`
	Parents   []string      `json:"parents,omitempty"`
	Failure   string        `json:"failure,omitempty"`
	Score     float64       `json:"score"` // the benchmark's raw figure
	Cell      []string      `json:"cell,omitempty"`
	Novelty   float64       `json:"novelty"` // against the archive that it was found in
	Known     novelty.Match `json:"known,omitzero"`
	Shape     novelty.Shape `json:"shape,omitempty"`

	Idea    string             `json:"idea,omitempty"`    // what its agent said that it changed
	Scores  []float64          `json:"scores,omitempty"`  // every measurement, if there were several
	Values  map[string]float64 `json:"values,omitempty"`  // on the self-scaling axes, by name
	Skipped int                `json:"skipped,omitempty"` // the stages of a cascade that it did not reach
}

// Archive is a MAP-Elites grid. Only the raw score decides who stays in it.
type Archive struct {
	problem *problem.Problem
	ranked  []*Solution // best first; of equals, the earlier
	cells   map[string][]*Solution
	arrival map[*Solution]int
	added   int
	tries   map[*Solution]int // as a selected parent
	spans   map[int]span      // by self-scaling axis
}

func cellKey(cell []string) string { return strings.Join(cell, "\x00") }

// Ranked lists the solutions, best first. The caller must not change it.
func (a *Archive) Ranked() []*Solution { return a.ranked }

// inCell lists the solutions of one cell, best first.
func (a *Archive) inCell(labels []string) []*Solution { return a.cells[cellKey(labels)] }

// Best is nil while the archive is empty.
func (a *Archive) Best() *Solution {
	if len(a.ranked) == 0 {
		return nil
	}
	return a.ranked[0]
}

// Elites lists the best of each cell, best first.
func (a *Archive) Elites() []*Solution { return a.ElitesBut(nil) }

// ElitesBut is Elites as it would be without the solutions of these ids.
func (a *Archive) ElitesBut(ids map[string]bool) []*Solution {
	elites := make([]*Solution, 0, len(a.cells))
	for _, s := range a.ranked {
		cell := a.inCell(s.Cell)
		if first := slices.IndexFunc(cell, func(other *Solution) bool { return !ids[other.ID] }); first >= 0 && cell[first] == s {
			elites = append(elites, s)
		}
	}
	return elites
}

// Coverage counts the cells that hold a solution, and all that could.
func (a *Archive) Coverage() (filled, all int) {
	all = 1
	for i := range a.problem.Archive.Niches {
		all *= len(a.Axis(i))
	}
	return len(a.cells), all
}

// Axis is a niche's labels, and "other" if a solution fits none of them.
func (a *Archive) Axis(niche int) []string {
	labels := a.niche(niche).Labels()
	if len(labels) == 0 || (!slices.Contains(labels, problem.Other) && slices.ContainsFunc(a.ranked, func(s *Solution) bool { return s.Cell[niche] == problem.Other })) {
		labels = append(labels, problem.Other)
	}
	return labels
}

// after counts the solutions in a ranked list that a score does not beat.
func (a *Archive) after(list []*Solution, score float64) int {
	return sort.Search(len(list), func(i int) bool { return a.problem.Benchmark.Better(score, list[i].Score) })
}

// add offers a correct solution, and says how it fared.
func (a *Archive) add(s *Solution) Outcome {
	a.stretch(s)
	a.locate(s)
	cell := a.inCell(s.Cell)
	place := a.after(cell, s.Score)
	// One that only renames another would crowd out something different.
	twin := slices.ContainsFunc(cell, func(other *Solution) bool { return other.Score == s.Score && other.Shape.Distance(s.Shape) == 0 })
	if place >= a.problem.Archive.PerCell || twin {
		return Dropped
	}
	a.added++
	cell = slices.Insert(cell, place, s)
	a.ranked, a.cells[cellKey(s.Cell)], a.arrival[s] = slices.Insert(a.ranked, a.after(a.ranked, s.Score), s), cell, a.added
	if len(cell) > a.problem.Archive.PerCell {
		a.Remove(cell[len(cell)-1])
	}
	if len(a.ranked) > a.problem.Archive.Total {
		a.Remove(a.leastNeeded())
	}
	switch {
	case a.arrival[s] == 0:
		return Dropped
	case a.ranked[0] == s:
		return NewBest
	case place == 0:
		return Elite
	}
	return Kept
}

// leastNeeded is never the best of its cell, unless all are.
func (a *Archive) leastNeeded() *Solution {
	var found *Solution
	for _, s := range slices.Backward(a.ranked) {
		if a.inCell(s.Cell)[0] != s && (found == nil || (!a.problem.Archive.PruneWorst && a.arrival[s] < a.arrival[found])) {
			found = s
		}
	}
	if found == nil {
		return a.ranked[len(a.ranked)-1]
	}
	return found
}

// Remove takes a solution out, so that it is never chosen again.
func (a *Archive) Remove(s *Solution) {
	is, key := func(other *Solution) bool { return other == s }, cellKey(s.Cell)
	a.ranked = slices.DeleteFunc(a.ranked, is)
	if a.cells[key] = slices.DeleteFunc(a.cells[key], is); len(a.cells[key]) == 0 {
		delete(a.cells, key)
	}
	delete(a.arrival, s)
	delete(a.tries, s)
}

// Novelty is the mean distance from a shape to its nearest neighbours here, or 1 if there are none. The copy of a
// shape that is here has none at all, however far away the other neighbours are.
func (a *Archive) Novelty(shape novelty.Shape) float64 {
	if len(a.ranked) == 0 {
		return 1
	}
	distances := make([]float64, len(a.ranked))
	for i, s := range a.ranked {
		if distances[i] = shape.Distance(s.Shape); distances[i] == 0 {
			return 0
		}
	}
	slices.Sort(distances)
	distances = distances[:min(len(distances), a.problem.Neighbours)]
	var sum float64
	for _, distance := range distances {
		sum += distance
	}
	return sum / float64(len(distances))
}

// fitness is what parents are chosen by, from 0 to 1. The score counts by its rank, so neither its scale nor its
// direction matters, and small late gains still tell. Each use as a parent lowers it, or a weak solution in a new cell
// would never be built on, and the search could not cross a valley.
func (a *Archive) fitness(s *Solution) float64 {
	w := a.problem.Weights
	better := sort.Search(len(a.ranked), func(i int) bool { return !a.problem.Benchmark.Better(a.ranked[i].Score, s.Score) })
	standing := 1 - float64(better)/float64(len(a.ranked))
	merit := (w.Correctness + w.Benchmark*standing + w.Novelty*s.Novelty) / (w.Correctness + w.Benchmark + w.Novelty)
	return a.penalise(s, merit) / float64(1+a.tries[s])
}

func (a *Archive) penalise(s *Solution, value float64) float64 {
	if a.problem.Known.Additive {
		return max(0, value-s.Known.Penalty)
	}
	return value * (1 - s.Known.Penalty)
}
