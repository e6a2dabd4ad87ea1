package state

import (
	"slices"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

// Apply adds one event to the run. Applying the first events of a journal to an empty Run replays it.
func (r *Run) Apply(e Event) {
	if _, resumed := e.Data.(Resumed); !resumed && r.Status == Running && r.Wait == nil && r.Phase != PhaseQueued && !byPerson(e.Data) {
		r.Worked += max(0, e.At.Sub(r.UpdatedAt))
	}
	r.UpdatedAt = e.At
	tip := r.Tip
	if e.Data.apply(r, e.At); r.Tip != tip {
		r.KeptOn = "" // that branch lacks the new work
	}
	if r.Race != nil {
		r.followRace()
	}
}

// byPerson picks out the events that may follow a crash by days, so the time before them is not work.
func byPerson(p Payload) bool {
	switch p := p.(type) {
	case Extended, Requeued, Noted, Decided, Branched, Leased, Edited:
		return true
	case Ended:
		return p.Status == Abandoned
	}
	return false
}

// round and call never return nil, so that no order of events can crash a reader.
func (r *Run) round() *Round {
	if round := r.Current(); round != nil {
		return round
	}
	return &Round{}
}

func (r *Run) call(number int) *Call {
	if number == 0 {
		number = len(r.Calls)
	}
	if number < 1 || number > len(r.Calls) {
		return &Call{}
	}
	return &r.Calls[number-1]
}

func (r *Run) become(status Status) {
	r.Status, r.Gate, r.Pause, r.Wait, r.Ending, r.RunningCheck = status, nil, nil, nil, nil, ""
	r.PauseAsked = false
}

func (r *Run) deliver(role Role, call int) {
	for i := range r.Notes[:min(len(r.Notes), max(0, r.call(call).Notes))] {
		r.Notes[i].ToMaker = r.Notes[i].ToMaker || role == Maker || r.NoMaker
		r.Notes[i].ToChecker = r.Notes[i].ToChecker || role == Checker || r.Spec.Unjudged()
	}
}

func (e Started) apply(r *Run, at time.Time) {
	r.Started, r.StartedAt, r.Tip = e, at, e.Base
	if r.Ledger = e.Proven.inherited(); e.Fixes != nil {
		r.Ledger = append(r.Ledger, e.Fixes.Unproven...)
		r.takeComments(e.Fixes.Comments, 0)
	}
	r.MaxRounds, r.Budget = e.Spec.MaxRounds, e.Spec.Budget
	r.Status, r.Phase, r.PhaseSince = Running, PhaseSetup, at
}

func (e Moved) apply(r *Run, _ time.Time) {
	r.Base, r.Head, r.Baseline, r.Approved = e.Head.Commit, e.Head, &Checked{}, false
}

func (e Readied) apply(r *Run, _ time.Time) { r.Agents = e.Agents }
func (e Noticed) apply(r *Run, _ time.Time) { r.Notices = append(r.Notices, e.Text) }

func (e RoundBegan) apply(r *Run, at time.Time) {
	earlier := r.turnTo(e)
	r.round().Closed = true
	r.Approved, r.Forced, r.Part, r.LandingCheck = false, false, nil, nil
	if old := len(r.Rounds) - wholeRounds; old >= 0 {
		r.Rounds[old].shortenTests()
	}
	if old := len(r.Rounds) - detailedRounds; old >= 0 {
		r.Rounds[old].shrink()
	}
	r.Rounds = append(r.Rounds, Round{Number: e.Round, StartedAt: at, ByUser: e.Rechecks != nil, Why: e.Why, From: r.Tip, Made: e.Rechecks})
	if e.Rechecks != nil {
		r.MaxRounds++ // a person's own edit uses up none of the maker's rounds
		r.Tip = e.Rechecks.Snapshot
		r.leaveGate()
	}
	for i := range r.Notes {
		r.Notes[i].ToMaker = r.Notes[i].ToMaker || e.SkipsMaker
	}
	if earlier != nil {
		r.round().repeat(*earlier)
	}
	r.MaxRounds = max(r.MaxRounds, e.Round)
}

func (e Entered) apply(r *Run, at time.Time) {
	if e.Phase != PhaseQueued && r.Phase != PhaseQueued { // a limit's reset outlasts a wait for a job
		r.Wait = nil
	}
	r.Phase, r.PhaseSince = e.Phase, at
	if e.Phase == PhaseChecks {
		r.round().Checks = nil
	}
}

func (e Called) apply(r *Run, at time.Time) {
	r.Wait = nil
	r.Calls = append(r.Calls, Call{Called: e, Round: len(r.Rounds), StartedAt: at})
}

func (e Used) apply(r *Run, _ time.Time) { r.call(e.Call).Usage = e.Usage }

func (e Returned) apply(r *Run, at time.Time) {
	call := r.call(e.Call)
	call.Usage, call.Failure, call.FailureKind, call.EndedAt = e.Usage, e.Failure, e.Kind, at
}

func (Ticked) apply(*Run, time.Time)     {}
func (e Kept) apply(r *Run, _ time.Time) { r.Tip, r.Salvaged = e.Snapshot, len(r.Calls) }

func (e Leased) apply(r *Run, _ time.Time) { r.Workspace = e.Workspace }

const keptHandDiffs = 4

func (e Edited) apply(r *Run, _ time.Time) {
	r.round().Edited = true
	r.HandEdits = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.HandEdits, e.Paths))))
	if e.Diff != "" {
		r.HandDiffs = append(r.HandDiffs[max(0, len(r.HandDiffs)+1-keptHandDiffs):], e.Diff)
	}
}

func (e Made) apply(r *Run, _ time.Time) {
	r.round().Made, r.round().Edited, r.Tip = &e, false, e.Snapshot
	r.deliver(Maker, e.Call)
	for id, answer := range e.Answers {
		if entry := r.Ledger.Find(id); entry != nil {
			entry.Arguments = append(entry.Arguments, Argument{len(r.Rounds), Maker, answer})
		}
	}
}

func (e CheckBegan) apply(r *Run, _ time.Time) { r.RunningCheck = e.Name }

func (e CheckEnded) apply(r *Run, _ time.Time) {
	r.RunningCheck = ""
	if r.Phase == PhaseChecks {
		r.round().Checks = append(r.round().Checks, e.Result)
	}
}

func (e Checked) apply(r *Run, _ time.Time) {
	r.Litter = append(r.Litter, e.Litter...)
	slices.Sort(r.Litter)
	r.Litter = slices.Compact(r.Litter)
	r.setStandard(e.Results)
	if round := r.Current(); round != nil {
		round.Checks, round.Checked, round.CheckedOn, round.Suspect = e.Results, true, r.Tip, e.Flags
		round.WereRed = r.RedSoFar()
	} else {
		r.Baseline = &e
	}
}

func (e Proved) apply(r *Run, _ time.Time) { r.round().RedFirst = &e }

func (e Judged) apply(r *Run, _ time.Time) {
	r.round().Verdict, r.round().JudgedOn, r.round().Late = &e.Verdict, r.Tip, e.Late
	r.Ledger = r.Ledger.after(e.Verdict, len(r.Rounds))
	r.settleComments(e.Verdict)
	r.deliver(Checker, e.Call)
}

func (e Misread) apply(r *Run, _ time.Time) { r.round().Unread = append(r.round().Unread, e.Why) }

func (e RoundFailed) apply(r *Run, _ time.Time) {
	round := r.round()
	round.Failure, round.Voided, round.Closed = e.Why, e.Voided, true
}

func (e Waiting) apply(r *Run, _ time.Time) { r.Wait = &e }

func (e Gate) apply(r *Run, at time.Time) {
	r.become(AtGate)
	r.Gate, r.Phase, r.PhaseSince = &e, PhaseGate, at
	r.Approved, r.Forced, r.Part, r.Landing = false, false, nil, nil
	if r.LandingCheck != nil {
		r.LandingCheck.Shown = true
	}
}

func (r *Run) leaveGate() {
	if r.Gate != nil {
		r.LastLooked = r.Gate.Snapshot
		r.become(OnPause)
		r.Pause = &Paused{Cause: ByRequest, Text: "the decision is recorded"}
	}
	for i := range r.Ledger {
		r.Ledger[i].Streak = 0
	}
}

func (e Decided) apply(r *Run, _ time.Time) {
	round := r.round()
	e.Answer = e.Action == Reject && r.AwaitsAnswer() // an older journal does not say
	round.Decisions = append(round.Decisions, e)
	switch e.Action {
	case Waive:
		if e.OfReview {
			r.editReview(e.Finding, func(entry *Entry) { entry.State = Waived })
		} else if entry := r.Ledger.Find(e.Finding); entry != nil {
			entry.State = Waived
		} else if e.Failure != "" {
			r.waiveFailure(e.Failure)
		}
	case Approve:
		r.Approved, r.Forced, r.Part = r.Gate == nil || r.Gate.Kind != Checkpoint, e.Force, e.Part
		r.chooseDestination(e)
		r.leaveGate()
	case Reject:
		if r.Land == LandByPolicy { // no agent is to act on the note
			r.leaveGate()
			return
		}
		note := Note{Kind: Rejection, Round: round.Number, Text: e.Note}
		if e.Answer {
			note.Kind, note.Question = Answer, r.Gate.Text
		}
		if e.Note != "" || e.Comments == nil {
			r.Notes = append(r.Notes, note)
		}
		r.takeComments(e.Comments, round.Number)
		round.Closed, r.Message = true, "" // it was written for other work
		r.MaxRounds = max(r.MaxRounds, round.Number+1)
		r.leaveGate()
	}
}

func (e Noted) apply(r *Run, _ time.Time) {
	r.Notes = append(r.Notes, Note{ID: e.ID, Kind: Steering, Round: len(r.Rounds), Text: e.Text})
}

func (PauseAsked) apply(r *Run, _ time.Time) { r.PauseAsked = true }

func (e Paused) apply(r *Run, _ time.Time) {
	r.become(OnPause)
	r.Pause = &e
}

func (Resumed) apply(r *Run, _ time.Time) {
	wait := r.Wait
	r.become(Running)
	r.Wait = wait // a limit's reset outlasts a crash
	r.lostCalls = len(r.Calls)
}

func (e Extended) apply(r *Run, _ time.Time) {
	r.MaxRounds += e.Rounds
	if e.Budget != nil {
		r.Budget = *e.Budget
	}
	if e.Maker != "" {
		r.Spec.Maker, r.Spec.Escalate, r.Wait = e.Maker, "", nil // a later choice of maker stands
	}
	if e.Checker != "" {
		r.Spec.Checker, r.Wait = e.Checker, nil
	}
	if e.Deadline != nil {
		r.Deadline = e.Deadline
	}
	r.reopen("the run was given more room")
}

func (r *Run) reopen(why string) {
	if r.Status == NoPass {
		r.KeptOn, r.Reopened, r.Landing = "", len(r.Rounds), nil
		r.become(OnPause)
		r.Pause = &Paused{Cause: ByRequest, Text: why}
	}
}

func (e Planned) apply(r *Run, _ time.Time)  { r.Landing = &e.Landing }
func (e Branched) apply(r *Run, _ time.Time) { r.KeptOn = e.Branch }

func (e Ended) apply(r *Run, at time.Time) {
	r.become(e.Status)
	r.Ending = &e
	if r.Drafted() {
		r.Landing = &git.Landing{Mode: git.LandDraft, Branch: r.Pull.Branch, Commit: r.Pull.Commit}
	}
	if r.Landed = e.Status == Accepted && r.Landing != nil; r.Landed {
		r.LandedAt = at
	}
	if e.Limit == Conflict && r.Landing != nil {
		r.KeptOn = r.Landing.Branch
	}
}

func (e Marked) apply(r *Run, _ time.Time) {
	r.Marks, r.round().Marks = append(r.Marks, e), append(r.round().Marks, e)
}

// detailedRounds is how many rounds keep their long texts in memory and in STATE.md. The journal has the rest.
const detailedRounds = 50

func (r *Round) shrink() {
	short := func(s string) string { return strings.Clone(text.Head(s, 200)) }
	if r.Made != nil {
		made := *r.Made
		made.Message, made.Summary, r.Made = short(made.Message), short(made.Summary), &made
	}
	if r.Verdict != nil {
		r.Verdict = &Verdict{Verdict: r.Verdict.Verdict, Summary: short(r.Verdict.Summary)}
	}
	r.Proofs, r.SetAside = nil, nil
	r.Checks = slices.Clone(r.Checks)
	for i := range r.Checks {
		r.Checks[i].Output, r.Checks[i].Tests = short(r.Checks[i].Output), r.Checks[i].Tests.countsOnly()
	}
}

func (Undone) apply(r *Run, _ time.Time) { r.Undone = true }
