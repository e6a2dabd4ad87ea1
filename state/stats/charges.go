package stats

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"loopgate/state"
)

// Outside is what agent calls outside any run have spent.
type Outside struct {
	Calls       map[state.Role]int `json:"calls"`
	Tokens      *int64             `json:"tokens"`  // null when unknown
	CostUSD     *float64           `json:"costUsd"` // null when unknown
	CostPartial bool               `json:"costPartial"`
	spend       state.Spend
}

// SumCharges adds up the charges from a time on, but for those of the roles that are counted elsewhere.
func SumCharges(charges []state.Charge, since time.Time, elsewhere func(state.Role) bool) Outside {
	o := Outside{Calls: map[state.Role]int{}}
	for _, charge := range charges {
		if !charge.At.Before(since) && !elsewhere(charge.Role) {
			o.Calls[charge.Role]++
			o.spend = o.spend.Plus(charge.Spend())
		}
	}
	if o.spend.HasTokens {
		o.Tokens = &o.spend.Tokens
	}
	if o.spend.HasCost {
		o.CostUSD, o.CostPartial = &o.spend.USD, o.spend.Unpriced > 0
	}
	return o
}

// IsZero reports that there was no call.
func (o Outside) IsZero() bool { return len(o.Calls) == 0 }

// Notes has a line if there was any call.
func (o Outside) Notes() []string {
	var calls []string
	for _, role := range slices.Sorted(maps.Keys(o.Calls)) {
		calls = append(calls, fmt.Sprintf("%s for %s", state.Plural(o.Calls[role], "call"), role))
	}
	if calls == nil {
		return nil
	}
	return []string{fmt.Sprintf("Outside any run: %s; %s", strings.Join(calls, ", "), o.spend)}
}
