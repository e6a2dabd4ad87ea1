package cmd

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"loopgate/internal/git"
	"loopgate/runner/mission"
	"loopgate/runner/research/problem"
	"loopgate/specs"
)

const (
	trustHelp  = "run the commands that this branch put in .loops/"
	detachHelp = "keep going without this terminal"
)

// landFlag is --land.
type landFlag struct{ mode *git.LandMode }

const landHelp = "where an accepted change goes: apply (the working tree), commit, branch or pr (the base branch, as a transaction)"

func (f landFlag) String() string { return string(*f.mode) }
func (f landFlag) Type() string   { return "mode" }

func (f landFlag) Set(value string) error {
	switch mode := git.LandMode(value); mode {
	case git.LandApply, git.LandCommit, git.LandBranch, git.LandPR:
		*f.mode = mode
		return nil
	}
	return errors.New("use apply, commit, branch or pr")
}

// budgetFlag is --budget.
type budgetFlag struct{ budget **specs.Budget }

const budgetHelp = `caps for the whole run, such as '$5, 2h, 500k tokens, 80%'`

func (f budgetFlag) String() string { return "" }
func (f budgetFlag) Type() string   { return "caps" }

func (f budgetFlag) Set(value string) error {
	budget, err := specs.ParseBudget(value)
	if err == nil && budget == (specs.Budget{}) {
		err = fmt.Errorf("that sets no cap; in a shell, put single quotes around an amount such as '$5'")
	}
	*f.budget = &budget
	return err
}

// roundsFlag is --rounds.
type roundsFlag struct{ rounds *int }

func (f roundsFlag) String() string { return "" }
func (f roundsFlag) Type() string   { return "n" }

func (f roundsFlag) Set(value string) (err error) {
	*f.rounds, err = wholeNumber(value, 1, 1000)
	return err
}

func wholeNumber(value string, least, most int) (int, error) {
	n, err := strconv.Atoi(value)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("use a whole number from %d to %d", least, most)
	}
	return n, nil
}

// countFlag is a whole number within bounds. It stays nil unless it is given.
type countFlag struct {
	value       **int
	least, most int
}

func (f countFlag) String() string { return "" }
func (f countFlag) Type() string   { return "n" }

func (f countFlag) Set(value string) error {
	n, err := wholeNumber(value, f.least, f.most)
	*f.value = &n
	return err
}

func iterationsFlag(value **int) countFlag { return countFlag{value, 1, problem.MostIterations} }

// scoreFlag is a benchmark's raw figure. It stays nil unless it is given.
type scoreFlag struct{ score **float64 }

func (f scoreFlag) String() string { return "" }
func (f scoreFlag) Type() string   { return "score" }

func (f scoreFlag) Set(value string) error {
	score, err := problem.ParseScore(value)
	*f.score = &score
	return err
}

// deadlineFlag is --deadline.
type deadlineFlag struct{ at **time.Time }

const deadlineHelp = "a `time` such as '2030-01-31 18:00', a length of time such as 8h, or none"

func (f deadlineFlag) String() string { return "" }
func (f deadlineFlag) Type() string   { return "time" }

func (f deadlineFlag) Set(value string) error {
	at, err := mission.ParseDeadline(value, time.Now())
	*f.at = &at
	return err
}
