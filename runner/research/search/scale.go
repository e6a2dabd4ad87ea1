package search

import (
	"math"
	"slices"

	"loopgate/runner/research/problem"
)

const (
	scaledBins = 10
	farthest   = 1e100 // keeps the width of an axis finite
)

// span is the least and the greatest value that a self-scaling axis has been given.
type span struct {
	least, most float64
	fractions   bool // not all were whole numbers
}

// edges cuts a span into about ten bins at round numbers, so that most new values move none of them.
func (s span) edges() (edges []float64) {
	size := max(math.Abs(s.least), math.Abs(s.most))
	length := s.most - s.least
	if length <= size*1e-7 || length < 1/farthest { // the labels would look alike
		length = max(size, 1/farthest)
	}
	power := math.Pow(10, math.Floor(math.Log10(length/scaledBins)))
	width := power
	for _, factor := range []float64{2, 5, 10} {
		if width*scaledBins < length {
			width = power * factor
		}
	}
	if !s.fractions {
		width = max(width, 1)
	}
	for bin := math.Floor(s.least / width); len(edges) == 0 || bin*width <= s.most; bin++ {
		edges = append(edges, bin*width)
	}
	return edges
}

// niche is an axis with the bins that it has now.
func (a *Archive) niche(axis int) problem.Niche {
	niche := a.problem.Archive.Niches[axis]
	if s, measured := a.spans[axis]; measured {
		niche.Bins = s.edges()
	}
	return niche
}

// locate sets a solution's labels on the self-scaling axes.
func (a *Archive) locate(s *Solution) {
	for axis, niche := range a.problem.Archive.Niches {
		if !niche.Scales() {
			continue
		}
		s.Cell = slices.Clone(s.Cell) // a copy of the solution may share it
		s.Cell[axis] = problem.Other
		if value, measured := s.Values[niche.Name]; measured {
			s.Cell[axis] = a.niche(axis).Place(problem.Figure(value))
		}
	}
}

// stretch makes the self-scaling axes cover a solution. If that moves their bins, all solutions are filed again.
func (a *Archive) stretch(s *Solution) {
	moved := false
	for axis, niche := range a.problem.Archive.Niches {
		value, measured := s.Values[niche.Name]
		if !measured || !niche.Scales() {
			continue
		}
		value = min(max(value, -farthest), farthest)
		before, wider := a.niche(axis).Bins, span{value, value, value != math.Trunc(value)}
		if old, known := a.spans[axis]; known {
			wider = span{min(old.least, value), max(old.most, value), old.fractions || wider.fractions}
		}
		a.spans[axis] = wider
		moved = moved || !slices.Equal(before, wider.edges())
	}
	if !moved {
		return
	}
	clear(a.cells)
	for _, member := range slices.Clone(a.ranked) {
		a.locate(member)
		key := cellKey(member.Cell)
		if a.cells[key] = append(a.cells[key], member); len(a.cells[key]) > a.problem.Archive.PerCell {
			a.Remove(member)
		}
	}
}
