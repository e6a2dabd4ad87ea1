package state

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
)

// PhaseRace is the time in which a race's candidates work, and PhaseCross that in which each one's tests run on the others.
const (
	PhaseRace  Phase = "race"
	PhaseCross Phase = "cross-tests"
)

// Race is how the candidates of a run compare. The run's own rounds are about one of them at a time.
type Race struct {
	Base       string      `json:"base,omitempty"`  // the snapshot that they all began from
	Candidates []Candidate `json:"candidates"`      // by number
	Tests      []CrossTest `json:"tests,omitempty"` // those that tell the candidates apart come first
	Omitted    int         `json:"omittedTests,omitempty"`
	Shown      int         `json:"shown,omitempty"`  // the number of the candidate whose work the run holds
	Picked     bool        `json:"picked,omitempty"` // by a person
}

// Candidate is one maker's try at the task.
type Candidate struct {
	Number   int    `json:"number"`
	Rank     int    `json:"rank"`
	Maker    string `json:"maker"`
	Run      string `json:"run"`
	Snapshot string `json:"snapshot,omitempty"` // empty if it handed nothing in
	Change   string `json:"change,omitempty"`
	Problem  string `json:"problem,omitempty"` // why it is not ready for the checker
	Remark   string `json:"remark,omitempty"`  // why some of its tests are not in the matrix
	Rounds   int    `json:"rounds"`            // that it took before the ranking
	Cost     string `json:"cost"`              // of those rounds
	Tests    int    `json:"tests"`             // its own new ones
	Passes   int    `json:"passes"`            // these three count its rivals' tests
	Fails    int    `json:"fails"`             // of those that two candidates pass
	Disputes int    `json:"disputes"`          // fails, of those that only their author passes
	Flags    []Flag `json:"flags,omitempty"`   // raised before the ranking, or by it
	Verdict  string `json:"verdict,omitempty"` // the checker's latest
	Revised  bool   `json:"revised,omitempty"` // since the matrix was made

	Heard     int      `json:"heard,omitempty"` // how many of the run's notes its maker got
	HandEdits []string `json:"handEdits,omitempty"`

	// These are put aside while another is shown.
	ledger    Ledger
	left      int // rounds
	handDiffs []string
	notes     int // how many the run had by then
}

func (c Candidate) String() string {
	return fmt.Sprintf("candidate %d (%s)", c.Number, text.Line(c.Maker))
}

// CrossTest is a row of the matrix: one candidate's new test, on the code of each.
type CrossTest struct {
	Name     string        `json:"name"`
	Author   int           `json:"author"`
	Outcomes []TestOutcome `json:"outcomes"`        // by candidate
	Cause    string        `json:"cause,omitempty"` // of the first failure
}

// TestInapplicable is the outcome of a test that cannot run on a rival's code, as when it uses its author's private names.
const TestInapplicable TestOutcome = "inapplicable"

// Agreed reports a test that passes on other code than its author's too.
func (t CrossTest) Agreed() bool {
	return slices.Contains(slices.Delete(slices.Clone(t.Outcomes), t.Author-1, t.Author), TestPassed)
}

// Ranked closes the part of a race in which all its candidates work.
type Ranked struct {
	Race Race `json:"race"`
}

func (e Ranked) apply(r *Run, _ time.Time) {
	r.Race = &e.Race
	r.Race.Base, r.Race.Candidates = r.Base, slices.Clone(e.Race.Candidates)
	for i, c := range r.Race.Candidates {
		r.Race.Candidates[i].left, r.Race.Candidates[i].ledger = max(0, r.MaxRounds-c.Rounds), slices.Clone(r.Ledger)
	}
}

// Racing reports a race that has yet to take up any candidate's work.
func (r *Run) Racing() bool { return len(r.Makers) > 0 && (r.Race == nil || r.Race.Shown == 0) }

// Candidate finds one by its number, or gives nil.
func (r *Race) Candidate(number int) *Candidate {
	if r == nil || number < 1 || number > len(r.Candidates) {
		return nil
	}
	return &r.Candidates[number-1]
}

// Ranking lists the candidates, the leader first.
func (r *Race) Ranking() []Candidate {
	return slices.SortedFunc(slices.Values(r.Candidates), func(a, b Candidate) int { return a.Rank - b.Rank })
}

// RoundsLeft is how many more rounds the maker of a candidate may take.
func (r *Run) RoundsLeft(number int) int {
	if r.Race.Shown == number {
		return r.MaxRounds - len(r.Rounds)
	}
	return r.Race.Candidate(number).left
}

// LastRoundOf is the latest round with a candidate's work in it, or nil if the run has not taken that up.
func (r *Run) LastRoundOf(number int) *Round {
	for i, round := range slices.Backward(r.Rounds) {
		if round.Candidate == number && round.Made != nil {
			return &r.Rounds[i]
		}
	}
	return nil
}

// turnTo puts the shown candidate aside, with all that is its own, and takes up another. It returns an earlier round
// whose evidence still stands, so that no checker is asked twice about the same files and rules.
func (r *Run) turnTo(e RoundBegan) (earlier *Round) {
	next := r.Race.Candidate(e.Candidate)
	if next == nil || e.Rechecks == nil {
		return nil
	}
	if last := r.Race.Candidate(r.Race.Shown); last != nil {
		last.ledger, last.left, last.notes = r.Ledger, r.MaxRounds-len(r.Rounds), len(r.Notes)
		last.Maker, last.HandEdits, last.handDiffs = r.Spec.Maker, r.HandEdits, r.HandDiffs
		r.round().wasOpen = !r.round().Closed
	}
	r.reopen("another candidate was picked")
	r.Race.Shown, r.Race.Picked = e.Candidate, r.Race.Picked || e.Picked
	r.Ledger, r.MaxRounds, r.Spec.Maker = next.ledger, len(r.Rounds)+next.left, next.Maker
	r.HandEdits, r.HandDiffs, r.KeptOn = next.HandEdits, next.handDiffs, ""
	for i := range r.Notes[:min(len(r.Notes), next.Heard)] {
		r.Notes[i].ToMaker = true
	}
	if earlier = r.LastRoundOf(e.Candidate); earlier == nil || next.notes != len(r.Notes) || earlier.Edited || earlier.Made.Snapshot != e.Rechecks.Snapshot {
		return nil
	}
	earlier.Repeated = true
	return earlier
}

// repeat gives a round that has just begun all that an earlier one found.
func (r *Round) repeat(earlier Round) {
	earlier.Number, earlier.StartedAt, earlier.ByUser, earlier.Why, earlier.From = r.Number, r.StartedAt, true, r.Why, r.From
	earlier.Closed, earlier.Repeated, earlier.Decisions = !earlier.wasOpen, false, nil
	*r = earlier
}

// followRace keeps the shown candidate up to date with the run's rounds.
func (r *Run) followRace() {
	shown, round := r.Race.Candidate(r.Race.Shown), r.Current()
	if shown == nil || round == nil {
		return
	}
	if round.Candidate = shown.Number; round.Made == nil {
		return
	}
	if round.Made.Snapshot != shown.Snapshot {
		shown.Snapshot, shown.Change, shown.Revised = round.Made.Snapshot, round.Made.Size(), true
	}
	if shown.Verdict = ""; round.Verdict != nil {
		shown.Verdict = round.Verdict.Verdict
	}
	if round.Checked && (shown.Revised || round.Verdict != nil) {
		if shown.Problem = ""; len(Red(round.Checks)) > 0 {
			shown.Problem = "required checks are red: " + strings.Join(Red(round.Checks), ", ")
		}
	}
}

// candidateMark is in no slug and no name.
const candidateMark = "@"

// CandidateID is the id of the run in which a race's candidate works. Such runs are in no list.
func CandidateID(race string, number int) string {
	return fmt.Sprintf("%s%s%d", race, candidateMark, number)
}

// RaceOf takes the number off the id or name of a candidate, and reports whether it had one.
func RaceOf(id string) (race string, isCandidate bool) {
	race, _, isCandidate = strings.Cut(id, candidateMark)
	return race, isCandidate
}

// CandidateIDs lists the runs of a race's candidates, whether or not they have begun.
func (r *Run) CandidateIDs() (ids []string) {
	for i := range r.Makers {
		ids = append(ids, CandidateID(r.ID, i+1))
	}
	return ids
}

// resolveCandidate reads RUN@N.
func (s *Store) resolveCandidate(name string) (string, error) {
	race, _ := RaceOf(name)
	id, err := s.Resolve(race)
	if err != nil {
		return "", err
	}
	id += name[len(race):]
	if _, err := s.Load(id); err != nil && !s.recoverRuns(id) {
		return "", fmt.Errorf("%w: %q; `loopgate status %s` lists a race's candidates", ErrNoRun, name, race)
	}
	return id, nil
}

// LatestWorkOf is what picking a candidate would take, which its race may have revised, or else the tip of its run.
func (s *Store) LatestWorkOf(candidate *Run) string {
	if race, err := s.Load(candidate.Outer); err == nil && race.Race != nil {
		for _, c := range race.Race.Candidates {
			if c.Run == candidate.ID && c.Snapshot != "" && (race.Base == candidate.Base || !c.Revised) {
				return c.Snapshot
			}
		}
	}
	return candidate.Tip
}

// raced gives a history row the maker of each candidate, and that of the one whose work was accepted and stands.
func (r *Run) raced() (makers, winner string) {
	names := slices.Clone(r.Makers)
	for i := range names {
		if c := r.Race.Candidate(i + 1); c != nil {
			names[i] = c.Maker
		}
		if r.Status == Accepted && !r.Undone && r.Race != nil && r.Race.Shown == i+1 {
			winner = names[i]
		}
	}
	return strings.Join(names, ", "), winner
}
