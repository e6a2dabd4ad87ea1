package state

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Usage is what an agent reported for one call. What it did not report is unknown, not zero.
type Usage struct {
	Tokens    int64   `json:"tokens"`
	USD       float64 `json:"usd"`
	HasTokens bool    `json:"hasTokens"`
	HasCost   bool    `json:"hasCost"`
	Cached    int64   `json:"cachedTokens,omitempty"` // the part of Tokens that was read from the provider's cache
}

// Counted is the tokens that a budget counts. Cache reads are left out: they cost little, and grow with every request.
func (u Usage) Counted() int64 { return u.Tokens - u.Cached }

// CacheNote follows a figure of counted tokens.
func (u Usage) CacheNote() string {
	if u.Cached == 0 {
		return ""
	}
	return " (+" + Count(u.Cached) + " cached)"
}

// Spend adds up a run's calls.
type Spend struct {
	Usage
	Unpriced int // finished or lost calls that reported no cost
}

// ChildSpent is all that a child run has spent of this run's budget so far.
type ChildSpent struct {
	Run string `json:"run"`
	// After is how many of the child's calls are left out, because this run's own calls repeat them.
	After    int   `json:"after,omitempty"`
	Usage    Usage `json:"usage"`
	Unpriced int   `json:"unpriced,omitempty"`
}

func (e ChildSpent) apply(r *Run, _ time.Time) {
	if r.Children == nil {
		r.Children = map[string]ChildSpent{}
	}
	r.Children[e.Run] = e
}

// Spend is what the run and its children have used so far.
func (r *Run) Spend() Spend {
	spend := r.OwnSpend(0)
	for _, id := range slices.Sorted(maps.Keys(r.Children)) { // in order, so that the rounding is always the same
		spend = spend.Plus(Spend{r.Children[id].Usage, r.Children[id].Unpriced})
	}
	return spend
}

// OwnSpend adds up the run's own calls, but for the first so many.
func (r *Run) OwnSpend(after int) (spend Spend) {
	for i := after; i < len(r.Calls); i++ {
		call := &r.Calls[i]
		spend = spend.Plus(Spend{Usage: call.Usage})
		underWay := i >= r.lostCalls && call.EndedAt.IsZero() && r.State() == Running
		if !call.Usage.HasCost && !underWay {
			spend.Unpriced++
		}
	}
	return spend
}

// Plus is the sum of two spends.
func (s Spend) Plus(other Spend) Spend {
	s.Tokens, s.USD, s.Unpriced = s.Tokens+other.Tokens, s.USD+other.USD, s.Unpriced+other.Unpriced
	s.Cached += other.Cached
	s.HasTokens, s.HasCost = s.HasTokens || other.HasTokens, s.HasCost || other.HasCost
	return s
}

// Cost reads "$1.20", "$1.20+" when some calls reported none, or "cost unknown".
func (s Spend) Cost() string {
	switch {
	case !s.HasCost:
		return "cost unknown"
	case s.Unpriced > 0:
		return Dollars(s.USD) + "+"
	}
	return Dollars(s.USD)
}

func (s Spend) String() string {
	if !s.HasTokens {
		return s.Cost()
	}
	return Count(s.Counted()) + " tokens" + s.CacheNote() + ", " + s.Cost()
}

// Dollars shows an amount, with enough digits that a small one does not read as zero.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.01 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Count shortens a number of tokens: 950, 12.4k, 3.1M.
func Count(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}
