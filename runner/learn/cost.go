package learn

import (
	"fmt"
	"time"

	"loopgate/runner"
	"loopgate/state"
)

// Cost is what reflect and improve have spent in a checkout, beside its runs.
type Cost struct {
	ReflectCalls int      `json:"reflectCalls"`
	ImproveCalls int      `json:"improveCalls"`
	Tokens       *int64   `json:"tokens"`  // null when unknown
	CostUSD      *float64 `json:"costUsd"` // null when unknown
	CostPartial  bool     `json:"costPartial"`
	spend        state.Spend
}

// Charges are the calls that learning has made in a checkout.
type Charges []charge

type charge state.Charge

// Plays reports a role that Cost counts.
func Plays(role state.Role) bool { return role == reflector || role == matcher || role == verifier }

// ReadCharges passes over a damaged line. With an error, it still gives what could be read.
func ReadCharges(store *state.Store) (all Charges, err error) {
	charges, err := store.Charges()
	for _, c := range charges {
		if Plays(c.Role) {
			all = append(all, charge(c))
		}
	}
	return all, err
}

// Since adds up the calls from a time on.
func (all Charges) Since(since time.Time) Cost {
	var bill Bill
	reviews := 0
	for _, c := range all {
		if c.At.Before(since) {
			continue
		}
		if bill.add(runner.Answered{Called: true, Usage: c.Usage}); c.Role == reflector {
			reviews++
		}
	}
	partial := bill.spend.HasCost && bill.spend.Unpriced > 0
	return Cost{reviews, bill.Calls - reviews, bill.Tokens, bill.CostUSD, partial, bill.spend}
}

// Notes has a line for stats if there was any call.
func (c Cost) Notes() []string {
	if c.ReflectCalls+c.ImproveCalls == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Beside the runs: %s to reflect, %d to improve; %s", state.Plural(c.ReflectCalls, "call"), c.ImproveCalls, c.spend)}
}
