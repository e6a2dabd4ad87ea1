package search

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"loopgate/runner/research/novelty"
	"loopgate/runner/research/problem"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func grid() *problem.Problem {
	p := problem.Default()
	p.Archive.Niches = []problem.Niche{{Name: "kind", Values: []string{"a", "b", "c", "d"}}}
	return &p
}

func solution(id string, score float64, cell string) *Solution {
	return &Solution{ID: id, Score: score, Cell: []string{cell}}
}

func TestTheArchiveKeepsTheBestWithinItsBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := grid()
		p.Benchmark.Minimize, p.Archive.PruneWorst, p.Evolution.Diverse = rapid.Bool().Draw(t, "minimize"), rapid.Bool().Draw(t, "worst"), rapid.Bool().Draw(t, "diverse")
		p.Archive.PerCell, p.Archive.Total, p.Evolution.CrossoverParents = rapid.IntRange(1, 3).Draw(t, "per"), rapid.IntRange(4, 9).Draw(t, "total"), 3
		s, best := New(p, 0), map[string]float64{}
		for i, score := range rapid.SliceOfN(rapid.IntRange(-9, 9), 1, 60).Draw(t, "scores") {
			choice := s.Choose(i + 1)
			for at, id := range choice.Parents {
				if !slices.Contains(s.Ranked(), s.Find(id)) || slices.Index(choice.Parents, id) != at {
					t.Fatalf("%v holds a parent twice, or one that was evicted", choice)
				}
			}
			cell := rapid.SampledFrom(p.Archive.Niches[0].Values).Draw(t, "cell")
			child := solution(fmt.Sprint(i), float64(score), cell)
			if old, known := best[cell]; !known || p.Benchmark.Better(child.Score, old) {
				best[cell] = child.Score
			}
			if foreseen, outcome := s.Foresee(child), s.Learn(choice, child); foreseen != outcome && (foreseen != Kept || outcome != Dropped) {
				t.Fatalf("foresaw %s, and got %s", foreseen, outcome)
			}
			for cell, score := range best {
				if held := s.inCell([]string{cell}); held[0].Score != score || len(held) > p.Archive.PerCell || p.Benchmark.Better(score, s.Best().Score) {
					t.Fatalf("cell %s holds %d, led by %v; its best was %v", cell, len(held), held[0], score)
				}
			}
			if len(s.Ranked()) > p.Archive.Total {
				t.Fatalf("it holds %d", len(s.Ranked()))
			}
		}
	})
}

func TestEachBanditFindsTheBetterOperatorAndWording(t *testing.T) {
	for _, algorithm := range []string{problem.UCB1, problem.Thompson, problem.EpsilonGreedy} {
		p := grid()
		p.Evolution.Adaptive.Algorithm, p.Evolution.Wording.Algorithm = algorithm, problem.EpsilonGreedy
		p.Evolution.Operations[3] = 0
		s, luck := New(p, 0), rand.New(rand.NewPCG(1, 1))
		s.Admit(solution("start", 0, "a"))
		for i := 1; i <= 600; i++ {
			choice, child := s.Choose(i), solution(fmt.Sprint(i), -1, "a")
			if choice.Operator == problem.Explore && luck.Float64() < []float64{0.3, 0.3, 0.9}[choice.Wording] {
				child.Score = float64(i)
			}
			s.Learn(choice, child)
		}
		if s.Operators[2].Trials < 450 || s.Wordings[2][2].Trials < 300 || s.Operators[3].Trials > 0 {
			t.Errorf("%s chose %+v, and the wordings %+v", algorithm, s.Operators, s.Wordings[2])
		}
	}
}

func TestAKnownAlgorithmKeepsItsScoreButIsChosenLess(t *testing.T) {
	for _, diverse := range []bool{false, true} {
		p := grid()
		p.Evolution.Operations, p.Evolution.Diverse = [...]float64{1, 0, 0, 0}, diverse
		s, known := New(p, 0), solution("known", 2, "a")
		known.Known = novelty.Match{Name: "old", Penalty: 0.9}
		s.Learn(Choice{Operator: problem.Mutate}, known)
		s.Admit(solution("fresh", 1, "b"))
		chosen := map[string]int{}
		for i := range 200 {
			chosen[s.Choose(i).Parents[0]]++
		}
		if s.Best() != known || chosen["known"] > 60 || s.Operators[0].Reward > 0.11 {
			t.Errorf("the best is %v, the parents were %v, and the reward %v", s.Best(), chosen, s.Operators[0].Reward)
		}
	}
}

func TestExplorationAimsAtAnEmptyCell(t *testing.T) {
	p := grid()
	p.Evolution.MinArchive = 10
	s := New(p, 0)
	for _, cell := range []string{"a", "b", "d"} {
		s.Admit(solution(cell, 1, cell))
	}
	if choice := s.Choose(1); choice.Operator != problem.Explore || !slices.Equal(choice.Aim, []string{"c"}) {
		t.Errorf("got %+v", choice)
	}
}

func TestARenamedCopyIsNeitherNovelNorKept(t *testing.T) {
	s, first, copied := New(grid(), 0), solution("first", 1, "a"), solution("copied", 1, "a")
	first.Shape, copied.Shape = novelty.Parse("a.py", "x = f(y) + 1").Shape(), novelty.Parse("a.py", "p = g(q) + 1").Shape()
	s.Admit(first)
	s.Admit(solution("other", 0, "b"))
	if got, outcome := s.Novelty(copied.Shape), s.Admit(copied); got != 0 || outcome != Dropped {
		t.Errorf("its novelty is %v, and it was %s", got, outcome)
	}
}

func TestANumericAxisScalesItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := problem.Default()
		p.Archive.Niches, p.Archive.PerCell = []problem.Niche{{Name: "size"}}, 2
		s := New(&p, 0)
		for i, size := range rapid.SliceOfN(rapid.Float64Range(-1e300, 1e300), 1, 20).Draw(t, "sizes") {
			child := solution(fmt.Sprint(i), float64(i*7%10), problem.Other)
			child.Values = map[string]float64{"size": size}
			if foreseen, outcome := s.Foresee(child), s.Learn(s.Choose(i), child); foreseen != outcome {
				t.Fatalf("foresaw %s, and got %s", foreseen, outcome)
			}
			labels := s.Axis(0)
			for _, member := range s.Ranked() {
				if cell := s.inCell(member.Cell); len(labels) > scaledBins+2 || !slices.Contains(labels, member.Cell[0]) || !slices.Contains(cell, member) || len(cell) > 2 {
					t.Fatalf("%+v is among %d on %v", member, len(cell), labels)
				}
			}
		}
	})
	for s, want := range map[span]string{{0.9, 0.99, true}: "0.9..0.91", {120, 4000, false}: "0..500", {-3, -2, false}: "-3..-2", {0, 0, false}: "0+"} {
		if got := (problem.Niche{Bins: s.edges()}).Place(problem.Figure(s.least)); got != want {
			t.Errorf("%v starts with %s, want %s", s, got, want)
		}
	}
}

func TestLineageEndsEvenIfItLoops(t *testing.T) {
	s, a, b := New(grid(), 0), solution("a", 1, "a"), solution("b", 2, "a")
	a.Parents, b.Parents = []string{"b"}, []string{"a"}
	s.Admit(a)
	s.Admit(b)
	if got := s.Lineage(b); !slices.Equal(got, []*Solution{b, a}) {
		t.Errorf("got %v", got)
	}
}
