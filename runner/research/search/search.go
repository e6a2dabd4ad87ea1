package search

import (
	"maps"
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
	misses int                  // iterations since the last new best
	leaped bool                 // an exploration found that best
	newest *Solution            // the latest to open a cell
	stale  int                  // iterations since it did
}

// New returns a search that has seen nothing.
func New(p *problem.Problem, island int) *Search {
	archive := &Archive{problem: p, cells: map[string][]*Solution{}, arrival: map[*Solution]int{}, tries: map[*Solution]int{}, spans: map[int]span{}}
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
	cells := len(s.cells)
	outcome := s.add(solution)
	if outcome == NewBest {
		s.misses, s.leaped = 0, false
	}
	if outcome == Elite && len(s.cells) > cells {
		s.newest, s.stale = solution, 0
	}
	return outcome
}

// Revise replaces what is known of a solution that has been measured again.
func (s *Search) Revise(solution *Solution) {
	s.Remove(s.seen[solution.ID])
	delete(s.seen, solution.ID)
	s.Admit(solution)
}

// Foresee is what Admit would return, but for a solution that a full archive would drop at once. Like Admit, it
// sets the solution's labels on the self-scaling axes.
func (s *Search) Foresee(solution *Solution) Outcome {
	trial := New(s.problem, s.island)
	trial.seen[solution.ID] = s.seen[solution.ID]
	if maps.Copy(trial.spans, s.spans); solution.Failure != "" || trial.seen[solution.ID] != nil {
		return trial.Admit(solution)
	}
	trial.stretch(solution)
	trial.locate(solution)
	for i, member := range s.ranked {
		rival := *member
		if !maps.Equal(trial.spans, s.spans) {
			trial.locate(&rival)
		}
		if i == 0 || slices.Equal(rival.Cell, solution.Cell) {
			trial.add(new(rival))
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
	s.misses++
	s.stale++
	outcome := s.Admit(solution)
	s.leaped = s.leaped || (outcome == NewBest && choice.Operator == problem.Explore)
	reward := s.penalise(solution, map[Outcome]float64{NewBest: 1, Elite: 0.5}[outcome])
	if i := slices.Index(problem.Operators[:], choice.Operator); i >= 0 {
		s.Operators[i].learn(outcome, reward)
		s.Wordings[i][choice.Wording].learn(outcome, reward)
	}
	return outcome
}

// climbs decides whether to build on the best. That is the fastest way up for as long as it pays, so the search does
// nothing else until it has missed a few times running, and then does it ever more rarely.
func (s *Search) climbs(random *rand.Rand) bool {
	const sure = 6 // misses
	return len(s.ranked) > 0 && s.ranked[0].Known.Penalty == 0 && random.IntN(s.misses+1) < sure
}

// ventures decides whether to build on the solution that last opened a cell, since a way across a valley leads through
// new cells. That too grows rarer while nothing comes of it.
func (s *Search) ventures(random *rand.Rand) bool {
	const fresh = 30 // the odds start at a half, and are a third after this many iterations
	return s.arrival[s.newest] > 0 && s.newest.Known.Penalty == 0 && random.IntN(s.stale+2*fresh) < fresh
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
	var parents []*Solution
	if s.climbs(random) {
		parents = []*Solution{s.ranked[0]}
		building := weights
		if building[operator] = 0; !s.leaped && slices.Max(building[:]) > 0 { // else exploring is what pays
			weights = building
		}
	} else if s.ventures(random) {
		parents = []*Solution{s.newest}
	}
	if len(s.ranked) >= min(e.MinArchive, s.problem.Archive.Total) && slices.Max(weights[:]) > 0 {
		operator = pull(random, e.Adaptive, s.Operators[:], weights[:])
	}
	choice := Choice{
		Iteration: iteration, Operator: problem.Operators[operator],
		Wording: pull(random, e.Wording, s.Wordings[operator][:], slices.Repeat([]float64{1}, Wordings)),
	}
	switch choice.Operator {
	case problem.Mutate:
		parents = s.parents(random, parents, 1)
	case problem.Crossover:
		parents = s.parents(random, parents, e.CrossoverParents)
	case problem.Exploit:
		parents = s.ranked[:1]
	default:
		parents, choice.Aim = nil, s.frontier(random)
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
