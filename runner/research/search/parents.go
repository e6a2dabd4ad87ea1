package search

import (
	"math/rand/v2"
	"slices"

	"loopgate/runner/research/problem"
)

// parents adds to the chosen until there are n different solutions, or as many as there are.
func (a *Archive) parents(random *rand.Rand, chosen []*Solution, n int) []*Solution {
	for len(chosen) < min(n, len(a.ranked)) {
		if a.problem.Evolution.Diverse {
			chosen = append(chosen, a.fitAndDistant(random, chosen))
		} else {
			chosen = append(chosen, a.tournament(random, chosen))
		}
	}
	return chosen
}

// tournament draws cells before solutions, so that a lone solution in a new cell is as likely to enter as a crowded
// cell is. It keeps to cells that no chosen parent is from, while there are any.
func (a *Archive) tournament(random *rand.Rand, chosen []*Solution) *Solution {
	var pools [][]*Solution
	for _, elite := range a.Elites() {
		if !slices.ContainsFunc(chosen, func(s *Solution) bool { return slices.Equal(s.Cell, elite.Cell) }) {
			pools = append(pools, a.inCell(elite.Cell))
		}
	}
	if len(pools) == 0 {
		pools = append(pools, slices.DeleteFunc(slices.Clone(a.ranked), func(s *Solution) bool { return slices.Contains(chosen, s) }))
	}
	var winner *Solution
	for range a.problem.Evolution.TournamentSize {
		pool := pools[random.IntN(len(pools))]
		if entrant := pool[random.IntN(len(pool))]; winner == nil || a.fitness(entrant) > a.fitness(winner) {
			winner = entrant
		}
	}
	return winner
}

// fitAndDistant is a roulette on fitness and on distance: from the nearest chosen parent, or at first from the best.
func (a *Archive) fitAndDistant(random *rand.Rand, chosen []*Solution) *Solution {
	const floor = 0.01
	from := chosen
	if len(from) == 0 {
		from = a.ranked[:1]
	}
	share := min(1, a.problem.Evolution.DiversityWeight*(1+0.2*float64(len(chosen))))
	weights := make([]float64, len(a.ranked))
	for i, s := range a.ranked {
		if slices.Contains(chosen, s) {
			continue
		}
		nearest := 1.0
		for _, other := range from {
			nearest = min(nearest, distance(s, other))
		}
		weights[i] = max(floor, (1-share)*a.fitness(s)+share*nearest)
	}
	return a.ranked[roulette(random, weights)]
}

// distance is the share of axes on which two solutions differ. Structure counts as one more axis.
func distance(a, b *Solution) float64 {
	sum := a.Shape.Distance(b.Shape)
	for i := range a.Cell {
		if a.Cell[i] != b.Cell[i] {
			sum++
		}
	}
	return sum / float64(len(a.Cell)+1)
}

// Farthest is the index of the candidate that is least like any of the others.
func Farthest(candidates, others []*Solution) (index int) {
	most := -1.0
	for i, candidate := range candidates {
		nearest := 1.0
		for _, other := range others {
			nearest = min(nearest, distance(candidate, other))
		}
		if nearest > most {
			index, most = i, nearest
		}
	}
	return index
}

// frontier is an empty cell, or else the emptiest. It samples, since a grid can be too large to list.
func (a *Archive) frontier(random *rand.Rand) (emptiest []string) {
	const samples = 64
	var axes [][]string
	for axis := range a.problem.Archive.Niches {
		labels := a.niche(axis).Labels()
		if len(labels) == 0 { // it has no scale yet
			labels = []string{problem.Other}
		}
		axes = append(axes, labels)
	}
	for i := range samples {
		var cell []string
		for _, labels := range axes {
			cell = append(cell, labels[random.IntN(len(labels))])
		}
		if i == 0 || len(a.inCell(cell)) < len(a.inCell(emptiest)) {
			emptiest = cell
		}
	}
	return emptiest
}
