package learn

import (
	"fmt"
	"time"

	"loopgate/runner"
	"loopgate/state"
)

// Bill is what some calls of one agent cost.
type Bill struct {
	Agent   string   `json:"agent"`
	Calls   int      `json:"calls"`
	Tokens  *int64   `json:"tokens"`  // null when unknown
	CostUSD *float64 `json:"costUsd"` // null when unknown
	spend   state.Spend
}

func (b *Bill) add(answered runner.Answered) {
	if !answered.Called {
		return
	}
	call := state.Spend{Usage: answered.Usage}
	if !call.HasCost {
		call.Unpriced = 1
	}
	b.Calls++
	b.spend = b.spend.Plus(call)
	if spend := b.spend; spend.HasTokens {
		b.Tokens = &spend.Tokens
	}
	if spend := b.spend; spend.HasCost {
		b.CostUSD = &spend.USD
	}
}

// Spent reads "claude, 1 call, 3.1k tokens, $0.02".
func (b Bill) Spent() string {
	return fmt.Sprintf("%s, %s, %s", b.Agent, state.Plural(b.Calls, "call"), b.spend)
}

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
