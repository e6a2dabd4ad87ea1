// Package specs reads what the user writes: loop specs and configuration.
// Layer: specs.
package specs

import "time"

// Level is how much a maker may do by itself.
type Level string

// The autonomy levels.
const (
	L1 Level = "L1" // proposes only
	L2 Level = "L2" // edits the workspace
	L3 Level = "L3" // edits, and may land without a gate
)

// Edits reports whether a maker at this level may change files.
func (l Level) Edits() bool { return l == L2 || l == L3 }

// BasePlaceholder, in a git diff input, stands for the default branch or the --base flag.
const BasePlaceholder = "{base}"

// Spec describes one loop. Its JSON form is frozen into each run's journal.
type Spec struct {
	Slug string `json:"slug"`
	Path string `json:"path,omitempty"` // empty for a preset

	Goal          string   `json:"goal"`
	Rules         []string `json:"rules,omitempty"`
	Inputs        []string `json:"inputs,omitempty"`
	Autonomy      Level    `json:"autonomy"`
	HumanGate     bool     `json:"humanGate"`
	MaxRounds     int      `json:"maxRounds"`
	Maker         string   `json:"maker,omitempty"`
	Checker       string   `json:"checker,omitempty"`
	Fallback      string   `json:"fallback,omitempty"` // takes over a role whose agent is out of quota or unavailable
	Agent         string   `json:"agent,omitempty"`    // plays each role that the spec leaves open
	Escalate      string   `json:"escalate,omitempty"` // becomes the maker after two failed rounds
	Effort        Effort   `json:"effort,omitzero"`
	Checks        []Check  `json:"checks"` // nil when left out, empty for "no checks"
	Protect       []string `json:"protect,omitempty"`
	Scope         []string `json:"scope,omitempty"`
	RedFirst      bool     `json:"redFirst,omitempty"`      // the new tests must fail on the old code
	Prove         *bool    `json:"prove,omitempty"`         // the checker may run any command; nil leaves it to the config
	KnownFailures []string `json:"knownFailures,omitempty"` // tests and checks that may go on failing, or "baseline" for all
	Ask           string   `json:"ask,omitempty"`           // the question that --task answers
	Env           Env      `json:"env,omitempty"`           // a run freezes it as part of its config
	Land          string   `json:"land,omitempty"`          // where an accepted change goes
	Budget        Budget   `json:"budget,omitzero"`
	Timeouts      Timeouts `json:"timeouts"`
	Scoring       Scoring  `json:"scoring,omitzero"`
	Measured      bool     `json:"measured,omitempty"`   // set by a policy with an evaluator of its own, never by a file
	Standalone    bool     `json:"standalone,omitempty"` // likewise; its checks need nothing of the project, so no setup is guessed

	Warnings []string `json:"-"` // about the file that it was read from
}

// Check is a shell command that loopgate runs on each snapshot.
type Check struct {
	Name     string        `json:"name"`
	Run      string        `json:"run"`
	Timeout  time.Duration `json:"timeout,omitempty"`  // zero means Timeouts.Check
	Optional bool          `json:"optional,omitempty"` // written as "required: false"
	Parallel bool          `json:"parallel,omitempty"` // may run beside its neighbours that say so too
	Holdout  string        `json:"holdout,omitempty"`  // a folder whose files are laid over the root for this check alone
	Score    Score         `json:"score,omitzero"`
}

// Budget caps a whole run. A zero field is no cap.
type Budget struct {
	USD    float64       `json:"usd,omitempty"`
	Tokens int64         `json:"tokens,omitempty"`
	Time   time.Duration `json:"time,omitempty"`
	Quota  float64       `json:"quota,omitempty"` // share of the subscription window, 0 to 1
}

// Timeouts bound each wait. Loading fills in every field.
type Timeouts struct {
	Phase time.Duration `json:"phase"`
	Idle  time.Duration `json:"idle"`
	Check time.Duration `json:"check"`
}

// MostJobs bounds Config.Jobs.
const MostJobs = 64

// Config is the project's configuration laid over the user's.
type Config struct {
	Checks []Check                `json:"checks"` // nil when left out
	Setup  string                 `json:"setup,omitempty"`
	Copy   []string               `json:"copy,omitempty"`
	Notify string                 `json:"notify,omitempty"`
	Agents map[string]CustomAgent `json:"agents,omitempty"`
	Theme  string                 `json:"theme,omitempty"` // auto, light or dark

	KnownFailures []string `json:"knownFailures,omitempty"` // added to the spec's
	Env           Env      `json:"env,omitempty"`
	Independent   bool     `json:"independent,omitempty"` // runs need not take turns at their checks
	Jobs          int      `json:"jobs,omitempty"`        // the most runs that work at once
	NoReflect     bool     `json:"noReflect,omitempty"`   // written as "reflect: false"
	Prove         bool     `json:"prove,omitempty"`

	// These hold for each spec that does not say otherwise.
	Agent    string `json:"agent,omitempty"`
	Maker    string `json:"maker,omitempty"`
	Checker  string `json:"checker,omitempty"`
	Escalate string `json:"escalate,omitempty"`
	Effort   Effort `json:"effort,omitzero"`
	Land     string `json:"land,omitempty"`
}

// CustomAgent is a command that takes a prompt and gives a reply.
type CustomAgent struct {
	Command  []string   `json:"command"`
	Prompt   PromptMode `json:"prompt,omitempty"`
	Protocol Protocol   `json:"protocol,omitempty"`
}
