package mission

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/fspath"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

// Kind is a mission's key in runner.Project.Policies.
const Kind = "mission"

// What a mission gets unless it is launched with something else.
const (
	defaultRounds     = 200
	defaultTime       = 12 * time.Hour // of work, when there is no deadline and no time budget
	DefaultAuditEvery = 10
)

// rarestAudit keeps the last audit among the rounds that a run holds whole in memory.
const rarestAudit = 40

// Defaults says what bounds a mission that is given no bound.
func Defaults() string {
	return fmt.Sprintf("at most %d rounds, and %.0f hours of work unless there is a deadline", defaultRounds, defaultTime.Hours())
}

// Launch is what the user allows a mission.
type Launch struct {
	runner.Options            // the agents, bounds and landing mode; Slug is the name, if one was given
	Deadline       *time.Time // replaces the anchor's; the zero time for none
	AuditEvery     int
	Fallback       string
	Checks         []string // commands that replace the project's checks
	Pieces         bool     // land each finished piece as a transaction
	NoGate         bool     // land a certified result that has no flag
}

// params is frozen into the run.
type params struct {
	Anchor      string    `json:"anchor"` // word for word
	Standing    bool      `json:"standing,omitempty"`
	Deadline    time.Time `json:"deadline,omitzero"`
	AuditEvery  int       `json:"auditEvery"`
	Pieces      bool      `json:"pieces,omitempty"`
	Constraints []string  `json:"constraints,omitempty"` // what each piece is held to
}

// Prepare turns an anchor into the options for runner.Project.Start.
func Prepare(root string, source Source, l Launch, now time.Time) (runner.Options, error) {
	o := l.Options
	anchor, err := parseAnchor(cmp.Or(source.File, "the anchor"), source.Text)
	if err != nil {
		return o, err
	}
	if l.AuditEvery < 1 || l.AuditEvery > rarestAudit {
		return o, fmt.Errorf("--audit-every takes a number of rounds from 1 to %d", rarestAudit)
	}
	if l.Deadline != nil {
		anchor.Deadline = *l.Deadline
	}
	if err := stillAhead(anchor.Deadline, now); err != nil {
		return o, err
	}
	if l.Pieces {
		if o.Land = cmp.Or(o.Land, git.LandPR); o.Land != git.LandPR {
			return o, fmt.Errorf("--pieces lands as transactions, so it cannot go with --land %s; leave one out", o.Land)
		}
	}
	spec := specs.Default()
	spec.Goal, spec.Rules, spec.Autonomy, spec.MaxRounds = anchor.Goal, anchor.Rules(), specs.L2, defaultRounds
	if spec.Slug, err = nameFor(root, o.Slug, source, anchor); err != nil {
		return o, err
	}
	if spec.Fallback = l.Fallback; l.NoGate {
		spec.Autonomy, spec.HumanGate = specs.L3, false
	}
	if anchor.Deadline.IsZero() {
		spec.Budget.Time = defaultTime
	}
	for i, command := range l.Checks {
		if strings.TrimSpace(command) == "" {
			return o, errors.New("--check is empty; give a command that fails when the work is wrong")
		}
		spec.Checks = append(spec.Checks, specs.Check{Name: fmt.Sprintf("check-%d", i+1), Run: command})
	}
	if spec.Checks == nil && len(anchor.Checks) > 0 {
		config, err := specs.LoadConfig(root)
		if err != nil {
			return o, err
		}
		spec.Checks = slices.Clone(config.Checks)
	}
	for _, check := range anchor.Checks {
		if slices.ContainsFunc(spec.Checks, func(c specs.Check) bool { return c.Name == check.Name }) {
			check.Name = "anchor " + check.Name
		}
		spec.Checks = append(spec.Checks, check)
	}
	frozen := params{
		Anchor: strings.TrimSpace(normalise(source.Text)), Standing: anchor.Standing, Deadline: anchor.Deadline,
		AuditEvery: l.AuditEvery, Pieces: l.Pieces, Constraints: anchor.Constraints,
	}
	o.Slug, o.Spec, o.Policy = spec.Slug, &spec, Kind
	o.Params, err = json.Marshal(frozen)
	return o, cmp.Or(err, tryPrompts(root))
}

// nameFor keeps a mission from sharing a spec's name, and with it that spec's workspace and STATE.md.
func nameFor(root, given string, source Source, anchor Anchor) (string, error) {
	name := given
	if name == "" {
		name = specs.Slugify(anchor.Goal)
		if file := fspath.Stem(source.File); source.File != "" && !strings.EqualFold(file, "anchor") {
			name = specs.Slugify(file)
		}
	}
	if err := specs.ValidSlug(name); err != nil {
		return "", err
	}
	switch _, err := presets.Resolve(root, name); {
	case errors.Is(err, specs.ErrNotFound):
		return name, nil
	case given != "":
		return "", fmt.Errorf("%s is the name of a spec or preset; choose another --name", name)
	}
	return name + "-mission", nil
}

func paramsOf(run *state.Run) (p params, err error) {
	if run.Policy != Kind {
		return p, fmt.Errorf("run %s is not a mission", run.ID)
	}
	if err := json.Unmarshal(run.Params, &p); err != nil {
		return p, fmt.Errorf("read the anchor of %s: %w", run.ID, err)
	}
	return p, nil
}

func (p params) deadline(run *state.Run) time.Time {
	if run.Deadline != nil {
		return *run.Deadline
	}
	return p.Deadline
}

// overdue takes the newest event as the present, so that a run's next step depends on its journal alone.
func (p params) overdue(run *state.Run) bool {
	return !p.deadline(run).IsZero() && !run.UpdatedAt.Before(p.deadline(run))
}

func (p params) terms(run *state.Run) string {
	bounds := []string{state.Plural(run.MaxRounds, "round")}
	if caps := run.Caps(); caps != "" {
		bounds = append(bounds, caps)
	}
	if deadline := p.deadline(run); !deadline.IsZero() {
		bounds = append(bounds, "the deadline, "+deadline.Local().Format(stampLayout))
	}
	landing := "the result waits for you at the gate"
	if !run.Spec.HumanGate {
		landing = "a certified result lands by itself unless it is flagged"
	}
	if p.Pieces {
		landing = "each finished piece is merged into the base branch without asking, and " + landing
	}
	return fmt.Sprintf("mission of %s, audited every %s; it stops at the first of: %s; %s",
		state.Plural(len(run.Rules()), "requirement"), state.Plural(p.AuditEvery, "round"), strings.Join(bounds, ", "), landing)
}

// AsRead lists a mission's requirements and checks, a line each, so that a misreading is seen before it is paid for.
func AsRead(run *state.Run) (lines []string) {
	for i, rule := range run.Rules() {
		lines = append(lines, fmt.Sprintf("R%d: %s", i+1, rule))
	}
	for _, check := range run.Spec.Checks {
		lines = append(lines, "check: "+text.Line(check.Run))
	}
	return lines
}

// Terms says in a line what bounds a mission, and what it may do.
func Terms(run *state.Run) string {
	p, _ := paramsOf(run) // driving the run reports that
	return p.terms(run)
}

// Stalled reports whether a run is a mission that ended so. It needs nothing but leave to go on.
func Stalled(run *state.Run) bool { return run.Policy == Kind && endingOf(run) == "stalled" }

// CheckResume refuses a deadline for a run that has no use for one, and more room for a mission that is out of time.
func CheckResume(run *state.Run, more state.Extended, now time.Time) error {
	p, err := paramsOf(run)
	if more.Deadline != nil && err != nil {
		return fmt.Errorf("%w, so it takes no --deadline; cap its time with --budget", err)
	}
	if err == nil && more.Deadline == nil && run.Status == state.NoPass && (more != state.Extended{} || Stalled(run)) {
		return stillAhead(p.deadline(run), now)
	}
	return nil
}
