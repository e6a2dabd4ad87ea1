package scored

import "slices"

// Mode is the advice that a maker gets from the trend of the reward.
type Mode string

// The modes.
const (
	Free    Mode = "free"
	Exploit Mode = "exploit" // refine what is working
	Explore Mode = "explore" // try another approach
)

const (
	trendWindow = 5
	flatWindow  = 3
	clearMove   = 0.05
	flatSpan    = 0.02
)

// Mode is the mode of the next attempt.
func (c Climb) Mode() Mode {
	var rewards []float64
	for _, a := range c.Attempts[max(c.since, len(c.Attempts)-trendWindow):] {
		if a.Outcome != Unmeasured {
			rewards = append(rewards, a.Reward)
		}
	}
	last := c.Last().Outcome
	if c.Breaker.Circuit != Closed {
		return Explore
	} else if len(rewards) < flatWindow || last == SetAside {
		return Free
	}
	recent := rewards[len(rewards)-flatWindow:]
	switch trend := rewards[len(rewards)-1] - rewards[0]; {
	case slices.Max(recent)-slices.Min(recent) < flatSpan:
		return Explore
	case last == Better && trend > clearMove:
		return Exploit
	case last != Better && (trend < -clearMove || swings(rewards)):
		return Explore
	}
	return Free
}

// swings reports that the last four rewards went clearly up and down by turns.
func swings(rewards []float64) bool {
	if len(rewards) < 4 {
		return false
	}
	r := rewards[len(rewards)-4:]
	a, b, c := r[1]-r[0], r[2]-r[1], r[3]-r[2]
	return a*b < 0 && b*c < 0 && max(a, -a, b, -b, c, -c) >= clearMove
}
