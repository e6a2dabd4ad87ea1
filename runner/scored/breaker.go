package scored

import (
	"fmt"
	"strings"

	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// Circuit is the state of the breaker.
type Circuit string

// The states. A half-open breaker is a warning, and an open one ends the run.
const (
	Closed   Circuit = "closed"
	HalfOpen Circuit = "half-open"
	Open     Circuit = "open"
)

// Breaker stops a run that is getting nowhere.
type Breaker struct {
	Circuit Circuit `json:"state"`
	Why     string  `json:"why,omitempty"`

	limits                  specs.Breaker
	idle, repeats, declines int // each counts attempts in a row
	failure                 string
}

func (b *Breaker) reset() { *b = Breaker{Circuit: Closed, limits: b.limits} }

func (b *Breaker) declined(a, best Attempt) bool {
	return checks.Compare(best.Reward-a.Reward, b.limits.Decline) > 0 && a.compare(best) < 0
}

func streak(length int, goesOn bool) int {
	if goesOn {
		return length + 1
	}
	return 0
}

// count takes one attempt into account. failure is its fingerprint, or "" if no required check is red.
func (b *Breaker) count(progressed, declined bool, failure string) {
	if failure != b.failure {
		b.repeats = 0
	}
	b.idle, b.declines, b.repeats = streak(b.idle, !progressed), streak(b.declines, declined), streak(b.repeats, failure != "")
	b.failure = failure
	idle := "no progress in " + state.Plural(b.idle, "attempt")
	fell := fmt.Sprintf("the reward fell more than %g below the best", b.limits.Decline)
	switch {
	case b.limits == specs.Breaker{}:
	case b.Circuit == Open && !progressed:
	case b.repeats >= b.limits.SameError:
		b.Circuit, b.Why = Open, "the same failure in "+state.Plural(b.repeats, "attempt")
	case b.declines >= 2:
		b.Circuit, b.Why = Open, fell+" twice running"
	case b.idle >= b.limits.NoProgress:
		b.Circuit, b.Why = Open, idle
	case progressed:
		b.Circuit, b.Why = Closed, ""
	case declined:
		b.Circuit, b.Why = HalfOpen, fell
	case b.idle >= b.limits.HalfOpen:
		b.Circuit, b.Why = HalfOpen, idle
	}
}

func fingerprint(results []state.CheckResult) string {
	var parts []string
	for _, result := range results {
		if !result.Passed && !result.Optional {
			parts = append(parts, result.Name, result.Digest)
		}
	}
	return strings.Join(parts, "\x00")
}
