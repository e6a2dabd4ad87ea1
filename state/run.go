package state

import (
	"slices"
	"time"

	"loopgate/internal/git"
	"loopgate/specs"
)

// Status is where a run stands.
type Status string

// The statuses of a run.
const (
	Running   Status = "running"
	AtGate    Status = "gate"
	OnPause   Status = "paused"
	Accepted  Status = "accepted"
	NoPass    Status = "no_pass"
	Abandoned Status = "abandoned"
)

// Finished reports whether the run has ended. A NoPass run can still be given more rounds.
func (s Status) Finished() bool { return s == Accepted || s == NoPass || s == Abandoned }

// Role is a part in a round.
type Role string

// The roles.
const (
	Maker   Role = "maker"
	Checker Role = "checker"
	Planner Role = "planner"
	Finder  Role = "finder"
	Sceptic Role = "sceptic"
)

// Side is Maker for a role that the maker's agent plays, and else Checker. Only Maker itself may edit.
func (r Role) Side() Role {
	if r == Maker || r == Planner || r == Finder {
		return Maker
	}
	return Checker
}

// Phase is a step of a run.
type Phase string

// The phases, in the order that they come.
const (
	PhaseQueued    Phase = "queued" // waiting for one of the jobs to come free
	PhaseSetup     Phase = "setup"
	PhaseBaseline  Phase = "baseline"
	PhaseMaker     Phase = "maker"
	PhaseChecks    Phase = "checks"
	PhaseOriginals Phase = "originals"
	PhaseRedFirst  Phase = "red-first"
	PhaseTrace     Phase = "trace" // the second half of red first
	PhaseChecker   Phase = "checker"
	PhaseProofs    Phase = "proofs" // and before the checker, once a finding is proven
	PhaseGate      Phase = "gate"
	PhaseLand      Phase = "land"
)

// LandByPolicy is the landing mode of a run whose policy acts on each decision itself. Its snapshots only show what
// is proposed, and its gate's text says what approving does.
const LandByPolicy git.LandMode = "policy"

// Run is what a journal adds up to. Nothing but Apply changes it.
type Run struct {
	Started
	StartedAt, UpdatedAt time.Time

	Status       Status // as the journal has it; State also allows for a dead process
	Live         bool   // a process is driving the run now
	Phase        Phase
	PhaseSince   time.Time
	MaxRounds    int          // the spec's, plus those added since
	Budget       specs.Budget // the spec's, or as raised since
	Deadline     *time.Time   // of a policy that has one; the zero time once it is lifted
	Reopened     int          // the round in which it was last given more room after ending
	Worked       time.Duration
	Agents       []AgentInfo
	Notices      []string
	RunningCheck string

	Baseline       *Checked
	Focus          *Focus        // set while the run is on one piece of its work
	Standard       []CheckResult // what scores are held against: the baseline's results, unless Rebased
	Rounds         []Round
	Calls          []Call
	Ledger         Ledger
	Notes          []Note
	Marks          []Marked
	Tip            string                // the newest snapshot, unfinished work included
	Salvaged       int                   // the last call whose unfinished work is in Tip
	Litter         []string              // paths that the checks write
	HandEdits      []string              // paths that changed while no agent was at work
	HandDiffs      []string              // the last few of those changes, oldest first
	WaivedFailures []string              // as the user named them
	Race           *Race                 // set once its candidates are ranked
	Children       map[string]ChildSpent // by run

	Gate         *Gate    // set while Status is AtGate
	LastLooked   string   // the snapshot at the gate where a person last decided
	Wait         *Waiting // set during a countdown
	Pause        *Paused  // set while Status is OnPause
	PauseAsked   bool
	Approved     bool            // the current round is
	Forced       bool            // and its merged tree is not to be checked
	Part         *Approval       // set if only this much of it is
	LandingCheck *LandingChecked // the latest on the current round's work
	Landing      *git.Landing    // planned; carried out once Landed
	Message      string          // the commit message that a person gave
	Branch       string          // and the branch that they named
	Committing   *CommitPlanned  // until it is made
	Landed       bool
	LandedAt     time.Time // or when it was committed afterwards
	Undone       bool
	KeptOn       string // a branch that holds unlanded work
	Ending       *Ended
	Damage       string // why the end of the journal was not read

	Pull, Pushing *Pull     // what is known to be pushed, and what may be
	FollowUp      *FollowUp // the latest
	TakenComments []string  // GitHub's ids

	lostCalls int // how many calls came before the process that drives the run now
}

// Round is one pass from maker to verdict.
type Round struct {
	Number    int
	StartedAt time.Time
	ByUser    bool   // no maker ran: a person's edit or waiver is being checked, unless Why is set
	Why       string // what the policy had checked again
	From      string // the tip when it began
	Rebased   bool   // the standard was reset after it
	Made      *Made
	Checks    []CheckResult // fills as they finish
	Checked   bool
	Suspect   []Flag // raised by running the checks
	CI        []Flag // raised by a pull request's checks
	RedFirst  *Proved
	Verdict   *Verdict
	Unread    []string // why the checker's replies could not be read
	Failure   string   // why the round did not reach the gate
	Voided    bool
	Decisions []Decided
	Marks     []Marked
	Closed    bool // the next step is another round

	CheckedOn, JudgedOn string // the snapshots that Checks and Verdict are about
	Edited              bool   // the tip was changed by hand during it
	Excused             []Flag
	Exemptions          []Exemption
	SentBack            *SentBack
	Late                []string // see Judged

	Originals *Originals // nil until the original tests have run on the new code
	WereRed   []string   // Run.RedSoFar, when the checks ended

	Proofs     []Tried
	Challenged []string // the blockers that the checker was asked about again
	SetAside   *Verdict // the verdict that had them

	Candidate int  // in a race, whose work it is about
	Repeated  bool // a later round has taken its evidence over
	wasOpen   bool // when a race turned from it
}

// Call is one start of one agent.
type Call struct {
	Called
	Round       int
	StartedAt   time.Time
	EndedAt     time.Time // zero while it runs, and after a crash
	Usage       Usage
	Failure     string
	FailureKind string
}

// NoteKind says how a note came to be written.
type NoteKind string

// The kinds of note. A rejection becomes a rule.
const (
	Steering  NoteKind = "steering"
	Rejection NoteKind = "rejection"
	Answer    NoteKind = "answer"
)

// Note is something that the user told the agents.
type Note struct {
	ID                 string
	Kind               NoteKind
	Round              int
	Text               string
	Question           string // what an Answer answers
	ToMaker, ToChecker bool   // delivered
}

// State is the status to show: a running run whose process is gone is paused.
func (r *Run) State() Status {
	if r.Status == Running && !r.Live {
		return OnPause
	}
	return r.Status
}

// Current is the newest round, or nil before the first.
func (r *Run) Current() *Round {
	if len(r.Rounds) == 0 {
		return nil
	}
	return &r.Rounds[len(r.Rounds)-1]
}

// Result is the newest round in which the maker finished, or nil. If a scored run went back to an earlier attempt, it
// is that one.
func (r *Run) Result() *Round {
	for i := len(r.Rounds) - 1; i >= 0 && r.Spec.Scored(); i-- {
		if made := r.Rounds[i].Made; made != nil && made.Snapshot == r.Tip {
			return &r.Rounds[i]
		}
	}
	for i, round := range slices.Backward(r.Rounds) {
		if round.Made != nil {
			return &r.Rounds[i]
		}
	}
	return nil
}

// Rules are the spec's rules, then those of the piece of work under way, then the notes of rejections.
func (r *Run) Rules() []string {
	rules := slices.Clone(r.Spec.Rules)
	if r.Focus != nil {
		rules = append(rules, r.Focus.Rules...)
	}
	for _, note := range r.Notes {
		if note.Kind == Rejection {
			rules = append(rules, note.Text)
		}
	}
	return rules
}

// BaselineOf finds how a check did before round 1.
func (r *Run) BaselineOf(name string) (CheckResult, bool) {
	if r.Baseline != nil {
		return Named(r.Baseline.Results, name)
	}
	return CheckResult{}, false
}

// Queued reports whether the run is waiting for its turn to work.
func (r *Run) Queued() bool { return r.State() == Running && r.Phase == PhaseQueued }

// Elapsed is the working time up to now. Time in a queue, at a gate, on pause or waiting for a limit is left out.
func (r *Run) Elapsed(now time.Time) time.Duration {
	if r.State() == Running && r.Wait == nil && r.Phase != PhaseQueued {
		return r.Worked + max(0, now.Sub(r.UpdatedAt))
	}
	return r.Worked
}

// Unlanded reports whether the run holds changes that are in neither the user's tree nor a branch.
func (r *Run) Unlanded() bool {
	if r.InPlace || r.Land == LandByPolicy || r.KeptOn != "" || (r.Landed && !r.Undone) || r.Tip == r.Base {
		return false
	}
	result := r.Result()
	return result == nil || result.Made.Files > 0 || result.Made.Snapshot != r.Tip
}

// AwaitsAnswer reports whether a note at the run's gate would answer something, and not reject work.
func (r *Run) AwaitsAnswer() bool {
	return r.Gate != nil && r.Gate.Kind != Review && r.Land != LandByPolicy
}

// InConflict reports whether the run passed, and then ended because its work did not merge.
func (r *Run) InConflict() bool { return r.Ending != nil && r.Ending.Limit == Conflict }

// Reason says in a sentence why the run is not running.
func (r *Run) Reason() string {
	switch {
	case r.Gate != nil:
		return r.Gate.Text
	case r.Pause != nil:
		return r.Pause.Text
	case r.Ending != nil && r.Undone:
		return "taken back; it had " + r.Ending.Text
	case r.Ending != nil && r.Status == Accepted && r.Recommendation() == RequestChanges:
		return "the review requests changes; " + r.Ending.Text
	case r.Ending != nil:
		return r.Ending.Text
	case r.State() == OnPause:
		return "the process that drove this run is gone"
	}
	return ""
}

// Recap is what the run's policy wants a person to read once it has come to rest.
func (r *Run) Recap() (lines []string) {
	for _, mark := range r.Marks {
		if mark.Recap {
			lines = append(lines, mark.Text)
		}
	}
	return lines
}

// Undelivered lists the notes that one role or both have yet to see.
func (r *Run) Undelivered() []Note {
	return slices.DeleteFunc(slices.Clone(r.Notes), func(n Note) bool { return n.ToMaker && n.ToChecker })
}
