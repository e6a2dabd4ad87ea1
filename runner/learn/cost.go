package learn

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"loopgate/runner"
	"loopgate/state"
)

// charge is one call that learning made. No run's row in the history holds it, so it has a file of its own.
type charge struct {
	Version int         `json:"version"`
	At      time.Time   `json:"at"`
	Role    state.Role  `json:"role"`
	Usage   state.Usage `json:"usage"`
}

func chargesPath(store *state.Store) string { return filepath.Join(store.Dir(), "learning.jsonl") }

// charge records a call, as far as it can: a reply that was paid for is worth more than its figure.
func (l *Learner) charge(role state.Role, usage state.Usage) {
	file, err := os.OpenFile(chargesPath(l.project.Store), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_ = json.NewEncoder(file).Encode(charge{state.Version, time.Now().UTC(), role, usage})
		_ = file.Close()
	}
}

// ask makes a call of a pass, and charges for it even if it fails.
func (l *Learner) ask(ctx context.Context, e *runner.Engine, q runner.Apart) (runner.Answered, bool, error) {
	before := len(e.Run().Calls)
	answered, ok, err := e.AskApart(ctx, q)
	for _, call := range e.Run().Calls[before:] {
		l.charge(q.Role, call.Usage)
	}
	return answered, ok, err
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

// ReadCharges passes over a damaged line. With an error, it still gives what could be read.
func ReadCharges(store *state.Store) (all Charges, err error) {
	file, err := os.Open(chargesPath(store))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		if c := (charge{}); json.Unmarshal(lines.Bytes(), &c) == nil && c.Role != "" {
			all = append(all, c)
		}
	}
	return all, cmp.Or(lines.Err(), file.Close())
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
