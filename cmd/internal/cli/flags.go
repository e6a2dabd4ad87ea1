package cli

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"loopgate/internal/git"
	"loopgate/runner/mission"
	"loopgate/runner/research/problem"
	"loopgate/specs"
)

// Help for the flags that several commands have.
const (
	TrustHelp    = "use the commands and agent settings that this branch brought"
	DetachHelp   = "keep going without this terminal"
	LandHelp     = "where an accepted change goes: apply (the working tree), commit, branch, draft-pr (pushed, as a draft pull request) or pr (the base branch, as a transaction)"
	BudgetHelp   = `caps for the whole run, such as '$5, 2h, 500k tokens, 80%'`
	AgentDefault = " (default: the config's, else claude)"
	EffortHelp   = "how hard the models think: low, medium, high, xhigh or max, or as in maker=high,checker=low"
	DeadlineHelp = "a `time` such as '2030-01-31 18:00', a length of time such as 8h, or none"
)

// parsedFlag is a flag whose text a function reads. Help shows its kind, and no default.
type parsedFlag struct {
	kind string
	set  func(string) error
}

func (f parsedFlag) String() string        { return "" }
func (f parsedFlag) Type() string          { return f.kind }
func (f parsedFlag) Set(text string) error { return f.set(text) }

// optionalFlag leaves its value nil unless it is given.
func optionalFlag[T any](value **T, kind string, parse func(string) (T, error)) pflag.Value {
	return parsedFlag{kind, func(text string) error {
		parsed, err := parse(text)
		*value = &parsed
		return err
	}}
}

// LandFlag is --land.
func LandFlag(mode *git.LandMode) pflag.Value {
	return parsedFlag{"mode", func(text string) error {
		parsed, err := git.ParseLandMode(text)
		*mode = git.LandMode(parsed)
		return err
	}}
}

// BudgetFlag is --budget.
func BudgetFlag(value **specs.Budget) pflag.Value {
	return optionalFlag(value, "caps", func(text string) (specs.Budget, error) {
		budget, err := specs.ParseBudget(text)
		if err == nil && budget == (specs.Budget{}) {
			err = errors.New("that sets no cap; in a shell, put single quotes around an amount such as '$5'")
		}
		return budget, err
	})
}

// EffortFlag is --effort.
func EffortFlag(effort *specs.Effort) pflag.Value {
	return parsedFlag{"level", func(text string) error {
		given, err := specs.ParseEffort(text)
		*effort = given.Or(*effort)
		return err
	}}
}

// DeadlineFlag is --deadline.
func DeadlineFlag(value **time.Time) pflag.Value {
	return optionalFlag(value, "time", func(text string) (time.Time, error) { return mission.ParseDeadline(text, time.Now()) })
}

// RoundsFlag is --rounds.
func RoundsFlag(rounds *int) pflag.Value { return NumberFlag(rounds, 1000) }

// NumberFlag is a whole number from 1 up.
func NumberFlag(number *int, most int) pflag.Value {
	return parsedFlag{"n", func(text string) (err error) {
		*number, err = wholeNumber(text, 1, most)
		return err
	}}
}

// JobsFlag is --jobs.
func JobsFlag(jobs *int) pflag.Value {
	return parsedFlag{"n", func(text string) (err error) {
		*jobs, err = wholeNumber(text, 1, specs.MostJobs)
		return err
	}}
}

// CountFlag is a whole number within bounds.
func CountFlag(value **int, least, most int) pflag.Value {
	return optionalFlag(value, "n", func(text string) (int, error) { return wholeNumber(text, least, most) })
}

// IterationsFlag is a search's --max-loops.
func IterationsFlag(value **int) pflag.Value { return CountFlag(value, 1, problem.MostIterations) }

// ScoreFlag is a benchmark's raw figure.
func ScoreFlag(value **float64) pflag.Value { return optionalFlag(value, "score", problem.ParseScore) }

func wholeNumber(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("use a whole number from %d to %d", least, most)
	}
	return n, nil
}
