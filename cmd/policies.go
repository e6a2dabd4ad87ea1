package cmd

import (
	"loopgate/runner"
	"loopgate/runner/learn"
	"loopgate/runner/mission"
	"loopgate/runner/plan"
	"loopgate/runner/refine"
	"loopgate/runner/research"
	"loopgate/runner/scored"
	"loopgate/runner/series"
	"loopgate/runner/tx"
	"loopgate/state"
)

// policies are the kinds of run besides an ordinary spec's.
var policies = map[string]func(*runner.Project, *state.Run) (runner.Policy, error){
	learn.Kind:          learn.New,
	mission.Kind:        mission.New,
	plan.Kind:           plan.New,
	runner.RacePolicy:   series.Race,
	research.Kind:       research.New,
	refine.Kind:         refine.New,
	runner.ScoredPolicy: scored.New,
	tx.Kind:             tx.New,
}
