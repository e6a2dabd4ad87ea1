package state

import (
	"time"

	"loopgate/specs"
)

// Terms are what a run waits its turn under. All the runs of a queue have the same.
type Terms struct {
	List   string       `json:"list,omitempty"`  // where the queue's tasks came from
	Jobs   int          `json:"jobs,omitempty"`  // it starts only while fewer runs than this are working; zero is no limit
	Budget specs.Budget `json:"budget,omitzero"` // for the whole queue
}

// Requeued gives a run other terms.
type Requeued struct {
	Terms Terms `json:"terms"`
}

func (e Requeued) apply(r *Run, _ time.Time) { r.Terms = e.Terms }

// Limited tells the other runs of a queue that an agent has met a usage limit, and what this run does about it.
type Limited struct {
	Agent string   `json:"agent"`
	Wait  *Waiting `json:"wait,omitempty"`
	Pause *Paused  `json:"pause,omitempty"`
}

func (Limited) apply(*Run, time.Time) {}

// QueueCaps is the part of its queue's budget that binds the run. A cap that a person has since set for this run
// alone takes the place of the queue's.
func (r *Run) QueueCaps() specs.Budget {
	caps, own, first := r.Terms.Budget, r.Budget, r.Spec.Budget
	return specs.Budget{
		USD: capUnless(own.USD != first.USD, caps.USD), Tokens: capUnless(own.Tokens != first.Tokens, caps.Tokens),
		Time: capUnless(own.Time != first.Time, caps.Time), Quota: capUnless(own.Quota != first.Quota, caps.Quota),
	}
}

func capUnless[T any](replaced bool, limit T) (none T) {
	if replaced {
		return none
	}
	return limit
}
