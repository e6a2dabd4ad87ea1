package search

import (
	"math/rand/v2"
	"slices"

	"loopgate/runner/research/problem"
)

// Outcome is how an attempt fared.
type Outcome string

// The outcomes.
const (
	NewBest   Outcome = "new best"
	Elite     Outcome = "best in its cell"
	Kept      Outcome = "archived"
	Dropped   Outcome = "not archived"
	Duplicate Outcome = "duplicate"
	Failed    Outcome = "failed"
)

// Wordings is how many ways the prompt has of asking for each operator.
const Wordings = 3

// Choice is the plan for one iteration.
type Choice struct {
	Iteration int      `json:"iteration"`
	Operator  string   `json:"operator"`
	Wording   int      `json:"wording"`
	Parents   []string `json:"parents,omitempty"`
	Aim       []string `json:"aim,omitempty"` // the cell that an exploration should reach
}

// Search is all that one island has learned.
type Search struct {
	*Archive
	Operators [len(problem.Operators)]Arm
	Wordings  [len(problem.Operators)][Wordings]Arm

	island int
	seen   map[string]*Solution // failed and evicted ones too, for duplicates and lineage
}

// New returns a search that has seen nothing.
func New(p *problem.Problem, island int) *Search {
	archive := &Archive{problem: p, cells: map[string][]*Solution{}, arrival: map[*Solution]int{}, tries: map[*Solution]int{}}
	return &Search{Archive: archive, island: island, seen: map[string]*Solution{}}
}

// Find returns a solution that was ever admitted, or nil.
func (s *Search) Find(id string) *Solution { return s.seen[id] }

// Admit takes in a solution. One without an ID is an attempt that left nothing to evaluate.
func (s *Search) Admit(solution *Solution) Outcome {
	switch {
	case solution.ID == "":
		return Failed
	case s.seen[solution.ID] != nil:
		return Duplicate
	}
	if s.seen[solution.ID] = solution; solution.Failure != "" {
		return Failed
	}
	return s.add(solution)
}

// Foresee is what Admit would return, but for a solution that a full archive would drop at once.
func (s *Search) Foresee(solution *Solution) Outcome {
	trial := New(s.problem, s.island)
	trial.seen[solution.ID] = s.seen[solution.ID]
	for _, rival := range slices.Concat(s.ranked[:min(1, len(s.ranked))], s.inCell(solution.Cell)) {
		if trial.arrival[rival] == 0 {
			trial.add(rival)
		}
	}
	return trial.Admit(solution)
}

// Learn admits the result of a choice, and rewards its operator and wording: 1 for a new best, a half for the best
// of a cell, less a known algorithm's penalty.
func (s *Search) Learn(choice Choice, solution *Solution) Outcome {
	for _, id := range choice.Parents {
		if parent := s.seen[id]; s.arrival[parent] > 0 && choice.Operator != problem.Exploit {
			s.tries[parent]++
		}
	}
	outcome := s.Admit(solution)
	reward := s.penalise(solution, map[Outcome]float64{NewBest: 1, Elite: 0.5}[outcome])
	if i := slices.Index(problem.Operators[:], choice.Operator); i >= 0 {
		s.Operators[i].learn(outcome, reward)
		s.Wordings[i][choice.Wording].learn(outcome, reward)
	}
	return outcome
}

// Choose plans an iteration. It changes nothing.
func (s *Search) Choose(iteration int) Choice {
	e := s.problem.Evolution
	random := rand.New(rand.NewPCG(uint64(e.Seed)<<8|uint64(s.island), uint64(iteration)*0x9e3779b97f4a7c15))
	weights := e.Operations
	if len(s.ranked) < 2 {
		weights[slices.Index(problem.Operators[:], problem.Crossover)] = 0
	}
	operator := slices.Index(problem.Operators[:], problem.Explore)
	if len(s.ranked) >= min(e.MinArchive, s.problem.Archive.Total) && slices.Max(weights[:]) > 0 {
		operator = pull(random, e.Adaptive, s.Operators[:], weights[:])
	}
	choice := Choice{
		Iteration: iteration, Operator: problem.Operators[operator],
		Wording: pull(random, e.Wording, s.Wordings[operator][:], slices.Repeat([]float64{1}, Wordings)),
	}
	var parents []*Solution
	switch choice.Operator {
	case problem.Mutate:
		parents = s.parents(random, 1)
	case problem.Crossover:
		parents = s.parents(random, e.CrossoverParents)
	case problem.Exploit:
		parents = s.ranked[:1]
	default:
		choice.Aim = s.frontier(random)
	}
	for _, parent := range parents {
		choice.Parents = append(choice.Parents, parent.ID)
	}
	return choice
}

// Lineage is a solution, its first parent, and so on back to one that has none here.
func (s *Search) Lineage(solution *Solution) []*Solution {
	line, met := []*Solution{solution}, map[string]bool{solution.ID: true}
	for len(solution.Parents) > 0 {
		// Islands can reach the same program by different ways, so joined lines may loop.
		if solution = s.seen[solution.Parents[0]]; solution == nil || met[solution.ID] {
			break
		}
		line, met[solution.ID] = append(line, solution), true
	}
	return line
}
