package state

import (
	"encoding/json"
	"time"

	"loopgate/internal/git"
	"loopgate/specs"
)

// Event is one line of a journal.
type Event struct {
	Seq  int
	At   time.Time
	Data Payload
}

// Payload is what an event says: one of the types in payloads.
type Payload interface{ apply(r *Run, at time.Time) }

// Started opens a journal, and freezes all that the run depends on.
type Started struct {
	ID        string            `json:"run"`
	Name      string            `json:"name,omitempty"` // second, where NameOf looks for it; empty for a run that goes by its slug
	Spec      specs.Spec        `json:"spec"`           // with the agents and checks filled in
	Config    specs.Config      `json:"config"`
	Context   string            `json:"context,omitempty"` // CONTEXT.md
	Prompts   map[string]string `json:"prompts,omitempty"` // overrides from .loops/prompts
	Task      string            `json:"task,omitempty"`
	Around    string            `json:"around,omitempty"` // the text around the task in the user's list
	Diffs     []InputDiff       `json:"diffs,omitempty"`
	Base      string            `json:"base"` // the user's tree at the start
	Head      git.Head          `json:"head"`
	Workspace string            `json:"workspace"` // empty while the run has none; see Leased
	InPlace   bool              `json:"inPlace,omitempty"`
	Land      git.LandMode      `json:"land"`
	Scripted  bool              `json:"scripted,omitempty"` // the agents are scripts, not models
	Policy    string            `json:"policy,omitempty"`   // empty for an ordinary spec
	Params    json.RawMessage   `json:"params,omitempty"`   // the policy's own settings
	NoMaker   bool              `json:"noMaker,omitempty"`  // it judges work that was done elsewhere
	Outer     string            `json:"outer,omitempty"`    // the parent run, whose budget and history row count its spend
	Queue     string            `json:"queue,omitempty"`    // the runs of one queue hand workspaces on to one another
	Terms     Terms             `json:"terms,omitzero"`
	Holdouts  map[string]string `json:"holdouts,omitempty"` // the project's held-out folders, with a digest of each that the run uses
	RulesAt   string            `json:"rulesAt,omitempty"`  // the commit whose rule files count, if not Base
	Proven    Ledger            `json:"proven,omitempty"`   // another run's findings, whose proofs have to pass here too
	Makers    []string          `json:"makers,omitempty"`   // of a race: one for each candidate
	Memory    Memory            `json:"memory,omitzero"`

	NameIsSlug bool     `json:"nameIsSlug,omitempty"` // a slug wins over a name, so this one may not find the run
	Subject    *Subject `json:"subject,omitempty"`
	Issue      *Issue   `json:"issue,omitempty"`
	Fixes      *Fixes   `json:"fixes,omitempty"`

	Reviewed *Reviewed `json:"reviewed,omitempty"`
}

// Memory is what a run was given from the user's vault.
type Memory struct {
	Text    string   `json:"text,omitempty"`    // for makers: working memory, the voice profile and notes on the goal
	Taste   string   `json:"taste,omitempty"`   // for checkers
	Lessons []string `json:"lessons,omitempty"` // the id of each lesson that the run was shown, by any route
}

// Moved gives a run with no maker the commit that its next snapshot is judged against.
type Moved struct {
	Head git.Head `json:"head"`
}

// InputDiff is a spec's "git diff" input, expanded.
type InputDiff struct {
	Command string   `json:"command"`
	Text    string   `json:"text"`
	Cut     []string `json:"cut,omitempty"`
}

// AgentInfo is what preflight learned about one role's agent.
type AgentInfo struct {
	Role    Role   `json:"role"`
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Billing string `json:"billing,omitempty"`
}

// Readied says that the agents can be called.
type Readied struct {
	Agents []AgentInfo `json:"agents"`
}

// Noticed is something that the user should know and need not act on.
type Noticed struct {
	Text string `json:"text"`
}

// RoundBegan starts a round.
type RoundBegan struct {
	Round int `json:"round"`
	// Rechecks is set when no maker runs, and a person's edit or waiver is checked instead.
	Rechecks *Made `json:"rechecks,omitempty"`
	// Why is set beside Rechecks when it is the policy that asks for them, and says what is checked.
	Why string `json:"why,omitempty"`
	// SkipsMaker is set beside Rechecks when a person stands in for the maker, who is then owed no note so far.
	SkipsMaker bool `json:"skipsMaker,omitempty"`
	// Candidate is set beside Rechecks when a race turns to that candidate, and Picked when a person asked for it.
	Candidate int  `json:"candidate,omitempty"`
	Picked    bool `json:"picked,omitempty"`
}

// Entered starts a phase, or starts it again.
type Entered struct {
	Phase Phase `json:"phase"`
}

// Called starts an agent.
type Called struct {
	Number int     `json:"call"` // from 1; names the prompt, transcript and raw output
	Role   Role    `json:"role"`
	Agent  string  `json:"agent"`
	Notes  int     `json:"notes,omitempty"`  // how many of the run's notes its prompt holds
	Before string  `json:"before,omitempty"` // the tree when the turn was handed to a chat
	Share  float64 `json:"share,omitempty"`  // the dollars of its queue's budget that are set aside for it
}

// Used is the running total of a call. In this and other events, no Call means the latest.
type Used struct {
	Call  int   `json:"call,omitempty"`
	Usage Usage `json:"usage"`
}

// Returned ends a call.
type Returned struct {
	Call    int    `json:"call,omitempty"`
	Usage   Usage  `json:"usage"`
	Failure string `json:"failure,omitempty"`
	Kind    string `json:"kind,omitempty"` // of an agent's failure
}

// Leased gives the run another workspace. An empty one means that another run has taken its own over.
type Leased struct {
	Workspace string `json:"workspace"`
}

// Edited says that these paths of the tip changed while no agent was at work.
type Edited struct {
	Paths []string `json:"paths"`
	Diff  string   `json:"diff,omitempty"` // cut to a few pages
}

// Ticked keeps the working time on record through a long phase.
type Ticked struct{}

// Kept names a snapshot of unfinished work. The next maker starts from it.
type Kept struct {
	Snapshot string `json:"snapshot"`
}

// Made is a maker's finished turn.
type Made struct {
	Call      int               `json:"call,omitempty"`
	Message   string            `json:"message"`
	Question  string            `json:"question,omitempty"` // set when the maker is blocked
	Answers   map[string]string `json:"answers,omitempty"`  // by finding id
	Snapshot  string            `json:"snapshot"`
	Unchanged bool              `json:"unchanged,omitempty"` // the same files as the round before
	Files     int               `json:"files"`               // these three count from the run's base
	Added     int               `json:"added"`
	Deleted   int               `json:"deleted"`
	Flags     []Flag            `json:"flags,omitempty"`
	Swept     string            `json:"swept,omitempty"`    // tells of ignored files that the maker wrote
	Unmerged  []string          `json:"unmerged,omitempty"` // files that still hold the markers of a conflict
	Denied    string            `json:"denied,omitempty"`   // the tools that the maker was not let use, and why
	// TouchesTests is set if the original tests have to be run on it.
	TouchesTests bool `json:"touchesTests,omitempty"`
	// These are about the whole change. Read them with Run.Proposal and Run.CommitMessage.
	Summary string `json:"summary,omitempty"`
	Commit  string `json:"commit,omitempty"`  // the message that the maker proposes
	Touches string `json:"touches,omitempty"` // the changed files, in a few words
	// Review is set if the message is a review of a change.
	Review *CodeReview `json:"review,omitempty"`
}

// CheckBegan starts one check.
type CheckBegan struct {
	Name string `json:"name"`
}

// CheckEnded finishes one check.
type CheckEnded struct {
	Result CheckResult `json:"result"`
}

// Checked closes the baseline or a round's checks.
type Checked struct {
	Results []CheckResult `json:"results"`
	Litter  []string      `json:"litter,omitempty"`  // paths that the checks wrote
	After   string        `json:"after,omitempty"`   // a snapshot with what they wrote; kept for the baseline only
	Skipped []string      `json:"skipped,omitempty"` // paths in the workspace that a snapshot leaves out
	Flags   []Flag        `json:"flags,omitempty"`
	Reused  *Reused       `json:"reused,omitempty"` // only of a baseline
}

// Proved is the outcome of running the new tests against the old code.
type Proved struct {
	Held    bool          `json:"held"`
	Text    string        `json:"text"`
	Detail  string        `json:"detail,omitempty"` // why the new tests failed, in the runner's words
	Results []CheckResult `json:"results,omitempty"`
	Flags   []Flag        `json:"flags,omitempty"`
}

// Judged is a readable verdict on the round's snapshot.
type Judged struct {
	Call    int     `json:"call,omitempty"`
	Verdict Verdict `json:"verdict"`
	// Late names its new blockers in files that had not changed since the verdict before.
	Late []string `json:"late,omitempty"`
}

// Misread is a checker's reply that held no readable verdict.
type Misread struct {
	Call int    `json:"call,omitempty"`
	Why  string `json:"why"`
}

// RoundFailed closes a round short of the gate.
type RoundFailed struct {
	Why    string `json:"why"`
	Voided bool   `json:"voided,omitempty"` // a read-only role changed the tree
}

// Waiting is a countdown to the next try of an agent.
type Waiting struct {
	Until time.Time `json:"until"`
	Why   string    `json:"why"`
}

// GateKind is why a run waits for a person.
type GateKind string

// The kinds of gate. Only a Review or a Checkpoint can be approved.
const (
	Review   GateKind = "review"
	Question GateKind = "question"
	Stalled  GateKind = "stalled"
	// Checkpoint asks whether to go on. Approving it lands nothing.
	Checkpoint GateKind = "checkpoint"
)

// Approvable reports whether a person may approve at such a gate.
func (k GateKind) Approvable() bool { return k == Review || k == Checkpoint }

// Gate waits for a person's decision on one snapshot.
type Gate struct {
	Kind     GateKind `json:"kind"`
	Round    int      `json:"round"`
	Snapshot string   `json:"snapshot"`
	Text     string   `json:"text"`
	File     string   `json:"file,omitempty"` // what a person may edit here, instead of the workspace
}

// Action is what a person does at a gate.
type Action string

// The actions.
const (
	Approve Action = "approve"
	Reject  Action = "reject" // at a Question or Stalled gate: reply, and go on
	Waive   Action = "waive"
)

// Decided is a person's decision.
type Decided struct {
	Action  Action       `json:"action"`
	Note    string       `json:"note,omitempty"`
	Answer  bool         `json:"answer,omitempty"` // the note answers a question or a stall, and rejects no work
	Finding string       `json:"finding,omitempty"`
	Failure string       `json:"failure,omitempty"` // the old failure that is waived
	Land    git.LandMode `json:"land,omitempty"`    // replaces the run's landing mode
	Force   bool         `json:"force,omitempty"`   // land without checking the merged tree
	Message string       `json:"message,omitempty"` // of the commit
	Branch  string       `json:"branch,omitempty"`  // to make

	Part     *Approval `json:"part,omitempty"`
	Comments *Comments `json:"comments,omitempty"`
	Post     *Posting  `json:"post,omitempty"`
	OfReview bool      `json:"ofReview,omitempty"` // the waived finding is in the maker's review, and not in the ledger
}

// Noted is a steering note.
type Noted struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// PauseAsked will pause the run when its phase ends.
type PauseAsked struct{}

// Cause is why a run paused.
type Cause string

// The causes of a pause.
const (
	ByRequest Cause = "request"
	BySignal  Cause = "interrupted"
	ByAgent   Cause = "agent" // missing, logged out, out of quota or failing
	BySetup   Cause = "setup"
	ByChat    Cause = "chat"  // it is the turn of the agent chat that started the run
	ByFault   Cause = "fault" // the disk, git or the journal
)

// Paused stops the run until it is resumed.
type Paused struct {
	Cause Cause  `json:"cause"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"`
}

// Resumed marks a process taking up the run.
type Resumed struct{}

// Extended gives a run more rounds, another budget or other agents, and reopens it if it had ended without a pass.
type Extended struct {
	Rounds  int           `json:"rounds,omitempty"`
	Budget  *specs.Budget `json:"budget,omitempty"`
	Maker   string        `json:"maker,omitempty"`
	Checker string        `json:"checker,omitempty"`
	// Deadline replaces that of a policy which has one. The zero time lifts it.
	Deadline *time.Time `json:"deadline,omitempty"`
}

// Planned is a landing about to be carried out.
type Planned struct {
	Landing git.Landing `json:"landing"`
}

// Branched says that unlanded work was put on a branch.
type Branched struct {
	Branch string `json:"branch"`
}

// Limit is what ended a run without a pass.
type Limit string

// The limits.
const (
	OutOfRounds   Limit = "rounds"
	OutOfBudget   Limit = "budget"
	Conflict      Limit = "conflict"
	OutOfProgress Limit = "progress"
	PastDeadline  Limit = "deadline"
)

// Ended closes the run.
type Ended struct {
	Status Status   `json:"status"`
	Limit  Limit    `json:"limit,omitempty"`
	Text   string   `json:"text"`
	Onto   git.Head `json:"onto,omitzero"` // what a Conflict is with, if that is not the checkout
}

// Undone says that the landing was taken back.
type Undone struct{}

// Marked is an event of a policy's own. Keep it small: a run holds all its marks in memory.
type Marked struct {
	Kind string          `json:"kind"`
	Text string          `json:"text,omitempty"` // a line for people, if it deserves one
	Data json.RawMessage `json:"data,omitempty"`
	// Recap has Text shown again at the gate and at the end.
	Recap bool `json:"recap,omitempty"`
}

// payloads names each type in the journal. A released name never changes.
var payloads = map[string]Payload{
	"started": Started{}, "readied": Readied{}, "noticed": Noticed{}, "round": RoundBegan{}, "phase": Entered{},
	"called": Called{}, "used": Used{}, "returned": Returned{}, "ticked": Ticked{}, "kept": Kept{}, "made": Made{},
	"check_began": CheckBegan{}, "check_ended": CheckEnded{}, "checked": Checked{}, "proved": Proved{}, "originals": Originals{},
	"judged": Judged{}, "misread": Misread{}, "round_failed": RoundFailed{}, "waiting": Waiting{}, "gate": Gate{},
	"decided": Decided{}, "noted": Noted{}, "pause_asked": PauseAsked{}, "paused": Paused{}, "resumed": Resumed{},
	"extended": Extended{}, "planned": Planned{}, "branched": Branched{}, "ended": Ended{}, "undone": Undone{},
	"requeued": Requeued{}, "limited": Limited{}, "ranked": Ranked{}, "baseline_rerun": BaselineRerun{},
	"marked": Marked{}, "focused": Focused{}, "moved": Moved{}, "rebased": Rebased{},
	"leased": Leased{}, "edited": Edited{}, "child_spent": ChildSpent{}, "exempted": Exempted{}, "excused": Excused{},
	"ci_doubted": CIDoubted{}, "landing_checked": LandingChecked{}, "sent_back": SentBack{}, "unplanned": Unplanned{},
	"commit_planned": CommitPlanned{}, "committed": Committed{},
	"pushing": Pushing{}, "published": Published{}, "follow_up": FollowUp{},
	"review_tried": ReviewTried{}, "tried": Tried{}, "challenged": Challenged{}, "proof_kept": ProofKept{},
}
