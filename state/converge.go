package state

import "slices"

// LastJudged is the newest round before the current one that has a verdict on the same piece of work, or nil.
func (r *Run) LastJudged() *Round {
	for i, round := range slices.Backward(r.Rounds[:max(0, len(r.Rounds)-1)]) {
		if r.Focus != nil && round.Number <= r.Focus.After {
			break
		} else if round.Verdict != nil {
			return &r.Rounds[i]
		}
	}
	return nil
}
