package cmd

import (
	"errors"
	"fmt"
	"strconv"

	"loopgate/internal/git"
	"loopgate/specs"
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
	const most = 1000
	if *f.rounds, err = strconv.Atoi(value); err != nil || *f.rounds < 1 || *f.rounds > most {
		return fmt.Errorf("use a whole number from 1 to %d", most)
	}
	return nil
}
