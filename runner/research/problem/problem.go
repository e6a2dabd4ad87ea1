// Package problem reads problem.yaml, and the output of the benchmark that it names.
// Layer: policies and tools.
package problem

import (
	"strconv"
	"time"

	"loopgate/runner/research/novelty"
	"loopgate/specs"
)

// FileName is what a problem's file is called.
const FileName = "problem.yaml"

// Problem is what to search for and how. Its JSON form is frozen into each run's journal.
type Problem struct {
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	SolutionFile string   `json:"solutionFile"` // from the problem's folder
	Template     string   `json:"template,omitempty"`
	Interface    string   `json:"interface,omitempty"`
	References   []string `json:"references,omitempty"`

	Correctness Command   `json:"correctness"` // its Run is empty if there is only a benchmark
	Benchmark   Benchmark `json:"benchmark"`
	Memory      int64     `json:"memory"` // bytes for each process of the evaluator
	Weights     Weights   `json:"weights"`
	Neighbours  int       `json:"neighbours"` // how many nearest solutions novelty is measured against
	Known       Known     `json:"known"`

	Archive   Archive   `json:"archive"`
	Evolution Evolution `json:"evolution"`
	Loop      Loop      `json:"loop"`
}

// Command is a shell command, run in the problem's folder with {solution} replaced.
type Command struct {
	Run     string        `json:"run"`
	Timeout time.Duration `json:"timeout"`
}

// Benchmark measures a correct solution.
type Benchmark struct {
	Command
	Parser   string   `json:"parser"`
	Pattern  string   `json:"pattern,omitempty"`
	Minimize bool     `json:"minimize,omitempty"`
	Baseline *float64 `json:"baseline,omitempty"`
	Target   *float64 `json:"target,omitempty"`
}

// Better reports whether the score x beats y.
func (b Benchmark) Better(x, y float64) bool { return x != y && (x < y) == b.Minimize }

// Reached reports whether a score meets the target.
func (b Benchmark) Reached(score float64) bool { return b.Target != nil && !b.Better(*b.Target, score) }

// Direction is "minimize" or "maximize".
func (b Benchmark) Direction() string {
	if b.Minimize {
		return "minimize"
	}
	return "maximize"
}

// Figure shows a score, with digits enough to tell close ones apart.
func Figure(score float64) string { return strconv.FormatFloat(score, 'g', 10, 64) }

// Weights make up the fitness that parents are chosen by.
type Weights struct {
	Correctness float64 `json:"correctness"`
	Benchmark   float64 `json:"benchmark"`
	Novelty     float64 `json:"novelty"`
}

// Known is the algorithms that are not worth finding again.
type Known struct {
	Threshold  float64             `json:"threshold"`
	Additive   bool                `json:"additive,omitempty"`
	Algorithms []novelty.Algorithm `json:"algorithms,omitempty"`
}

// Archive is the shape of the MAP-Elites grid.
type Archive struct {
	Niches     []Niche `json:"niches,omitempty"`
	PerCell    int     `json:"perCell"`
	Total      int     `json:"total"`
	PruneWorst bool    `json:"pruneWorst,omitempty"` // else the oldest
}

// The operators, by which one solution is made from others.
const (
	Mutate    = "mutate"
	Crossover = "crossover"
	Explore   = "explore"
	Exploit   = "exploit"
)

// Operators lists them in the order of Evolution.Operations.
var Operators = [...]string{Mutate, Crossover, Explore, Exploit}

// The ways to choose among operators or wordings.
const (
	Fixed         = "fixed" // by weight, with no learning
	UCB1          = "ucb1"
	Thompson      = "thompson"
	EpsilonGreedy = "epsilon_greedy"
)

// Bandit is a way to choose, with its settings.
type Bandit struct {
	Algorithm   string  `json:"algorithm"`
	Exploration float64 `json:"exploration"`
	Epsilon     float64 `json:"epsilon"`
	MinTrials   int     `json:"minTrials"`
}

// Evolution is how each iteration is chosen.
type Evolution struct {
	Operations       [len(Operators)]float64 `json:"operations"`
	Strength         string                  `json:"strength"`
	CrossoverParents int                     `json:"crossoverParents"`
	Adaptive         Bandit                  `json:"adaptive"`
	Wording          Bandit                  `json:"wording"`
	Diverse          bool                    `json:"diverse,omitempty"` // fitness-diversity selection, else tournament
	DiversityWeight  float64                 `json:"diversityWeight"`
	TournamentSize   int                     `json:"tournamentSize"`
	MinArchive       int                     `json:"minArchive"` // explore until the archive holds this many
	Islands          int                     `json:"islands"`
	MigrateEvery     int                     `json:"migrateEvery"`
	Migrants         int                     `json:"migrants"`
	Agents           []string                `json:"agents,omitempty"`
	Fallback         string                  `json:"fallback,omitempty"`
	Seed             int                     `json:"seed"`
}

// Loop is when the search stops.
type Loop struct {
	Iterations int           `json:"iterations"`
	Patience   int           `json:"patience"`
	GateEvery  int           `json:"gateEvery,omitempty"`
	Timeout    time.Duration `json:"timeout"` // of one call of the agent
	Budget     specs.Budget  `json:"budget,omitzero"`
}

// Default is the problem that a file with nothing but a name and a description is filled in from.
func Default() Problem {
	return Problem{
		SolutionFile: "solution.py",
		Correctness:  Command{"pytest tests/ -x", 5 * time.Minute},
		Benchmark:    Benchmark{Command: Command{"python benchmark.py {solution}", time.Hour}, Parser: parseJSON},
		Memory:       4 << 30,
		Weights:      Weights{0.2, 0.6, 0.2},
		Neighbours:   5,
		Known:        Known{Threshold: 0.6},
		Archive:      Archive{PerCell: 5, Total: 1000},
		Evolution: Evolution{
			Operations: [...]float64{0.4, 0.2, 0.3, 0.1}, Strength: "medium", CrossoverParents: 2,
			Adaptive:        Bandit{Algorithm: Fixed, Exploration: 1, Epsilon: 0.1, MinTrials: 2},
			Wording:         Bandit{Algorithm: Fixed, Epsilon: 0.1, MinTrials: 1},
			DiversityWeight: 0.3, TournamentSize: 3, MinArchive: 1, Islands: 1, MigrateEvery: 10, Migrants: 2, Seed: 42,
		},
		Loop: Loop{Iterations: 10_000, Patience: 1000, Timeout: 2 * time.Hour},
	}
}
