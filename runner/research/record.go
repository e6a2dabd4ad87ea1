package research

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"loopgate/internal/atomicfile"
	"loopgate/runner/research/novelty"
	"loopgate/runner/research/search"
	"loopgate/state"
)

// The kinds of mark. A released name never changes.
const (
	markPlan    = "research.plan"    // a plan, written before it is carried out
	markResult  = "research.result"  // the search.Solution that settles a round
	markArrival = "research.arrival" // a search.Solution from the start, a seed or another island
	markStop    = "research.stop"    // a stop
	markStruck  = "research.struck"  // the id of a solution that the user rejected
	markGamed   = "research.gamed"   // a gamed
	markRevised = "research.revised" // a search.Solution that was measured again
)

// The origins of a solution that no operator made.
const (
	fromStart = "start"
	fromSeed  = "seed"
	fromEdit  = "edit"
)

type plan struct {
	search.Choice
	Snapshot string `json:"snapshot"`         // the base, with the first parent in place
	Blocks   bool   `json:"blocks,omitempty"` // that file has an EVOLVE-BLOCK
}

// stop is a rest after a round: a gate, or else an ending.
type stop struct {
	Round     int            `json:"round"`
	Gate      state.GateKind `json:"gate,omitempty"`
	Limit     state.Limit    `json:"limit,omitempty"`
	Text      string         `json:"text"`
	Offered   string         `json:"offered,omitempty"`
	MaxRounds int            `json:"maxRounds"` // with Decisions, tells whether a person has answered since
	Decisions int            `json:"decisions,omitempty"`
	Calls     int            `json:"calls,omitempty"` // those after them are the checker's tries
}

// record is what the marks of one island add up to.
type record struct {
	params
	search *search.Search
	shelf  shelf

	read     int                // marks
	all      []*search.Solution // in the order that they came, failed ones too
	tried    []attempt          // those that came with an idea
	gamed    []gamed
	outcomes map[search.Outcome]int
	struck   map[string]bool
	plan     plan
	stop     stop
	last     *search.Solution // the latest result, and how it fared
	outcome  search.Outcome
	settled  int  // the last round with a result
	improved int  // the round that patience counts from
	idle     int  // rounds in a row that left nothing to evaluate
	barren   int  // rounds in a row that left no new correct solution
	refused  int  // winners that the checker has turned down since the search last ended
	noisy    bool // two measurements of one solution have differed
}

func paramsOf(run *state.Run) (frozen params, err error) {
	if run.Policy != Kind || json.Unmarshal(run.Params, &frozen) != nil {
		return frozen, fmt.Errorf("%s is not a research run; rename its spec, or the problem", run.ID)
	}
	return frozen, nil
}

func newRecord(store *state.Store, run *state.Run) (*record, error) {
	frozen, err := paramsOf(run)
	if err != nil {
		return nil, err
	}
	r := &record{params: frozen, outcomes: map[search.Outcome]int{}, struck: map[string]bool{}}
	r.search = search.New(&r.Problem, r.Island)
	r.shelf = shelf{filepath.Join(store.RunDir(run.ID), "solutions"), r.SolutionFile}
	return r, nil
}

// catchUp takes in the marks that are new.
func (r *record) catchUp(run *state.Run) {
	for ; r.read < len(run.Marks); r.read++ {
		switch mark := run.Marks[r.read]; mark.Kind {
		case markPlan:
			r.plan = decode[plan](mark)
		case markResult:
			r.takeResult(decode[*search.Solution](mark))
		case markArrival:
			solution := decode[*search.Solution](mark)
			r.take(solution, r.search.Admit(solution))
		case markStop:
			r.stop = decode[stop](mark)
			if r.settled = r.stop.Round; r.stop.Gate != state.Checkpoint {
				r.improved, r.idle, r.barren = r.settled, 0, 0
			}
			if r.stop.Gate == "" {
				r.refused = 0
			}
		case markStruck:
			r.remove(decode[string](mark))
		case markGamed:
			r.gamed, r.refused, r.stop = append(r.gamed, decode[gamed](mark)), r.refused+1, stop{}
			r.remove(r.gamed[len(r.gamed)-1].ID)
		case markRevised:
			solution := decode[*search.Solution](mark)
			r.all[slices.Index(r.all, r.search.Find(solution.ID))] = solution
			r.search.Revise(solution)
		}
	}
}

func (r *record) remove(id string) {
	r.struck[id] = true
	r.search.Remove(r.search.Find(id))
}

// decode cannot fail on a mark that loopgate wrote and signed.
func decode[T any](mark state.Marked) (value T) {
	_ = json.Unmarshal(mark.Data, &value)
	return value
}

func (r *record) takeResult(solution *search.Solution) {
	choice := r.plan.Choice
	if choice.Iteration != solution.Iteration { // a person's edit
		choice = search.Choice{}
	}
	r.last, r.settled, r.outcome = solution, solution.Iteration, r.search.Learn(choice, solution)
	r.outcomes[r.outcome]++
	if r.idle++; solution.ID != "" {
		r.idle = 0
	}
	if r.barren++; r.outcome != search.Failed && r.outcome != search.Duplicate {
		r.barren = 0
	}
	r.take(solution, r.outcome)
}

func (r *record) take(solution *search.Solution, outcome search.Outcome) {
	if outcome == search.NewBest {
		r.improved = r.settled
	}
	if r.noisy = r.noisy || varies(solution); solution.Idea != "" {
		r.tried = append(r.tried, attempt{solution, outcome})
	}
	if outcome != search.Duplicate && solution.ID != "" {
		r.all = append(r.all, solution)
	}
}

// lostSeeds reports whether the earlier archive failed as a whole, which points at the evaluator and not at it.
func (r *record) lostSeeds() (lost bool) {
	for _, solution := range r.all {
		if solution.Operator == fromSeed {
			if lost = solution.Failure != ""; !lost {
				break
			}
		}
	}
	return lost
}

// shelf keeps each solution's code and its evaluator's output in files, named by the solution's id. They are written
// before the mark that names them.
type shelf struct{ dir, solutionFile string }

func (s shelf) put(id, code string, results []state.CheckResult) error {
	encoded, err := json.Marshal(results)
	if err == nil {
		err = atomicfile.Write(filepath.Join(s.dir, id+".checks.json"), encoded, 0o600)
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(s.path(id), []byte(code), 0o600)
}

func (s shelf) path(id string) string { return filepath.Join(s.dir, id+".solution") }

func (s shelf) code(id string) (string, error) {
	code, err := os.ReadFile(s.path(id))
	if err == nil && novelty.Parse(s.solutionFile, string(code)).ID() != id {
		return "", fmt.Errorf("%s is no longer the solution that was measured; put it back, or start afresh with `loopgate research reset all`", s.path(id))
	}
	return string(code), err
}

// results is empty if they are lost: they only explain the score, which is in the journal.
func (s shelf) results(id string) (results []state.CheckResult) {
	encoded, _ := os.ReadFile(filepath.Join(s.dir, id+".checks.json"))
	_ = json.Unmarshal(encoded, &results)
	return results
}
