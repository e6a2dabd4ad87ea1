package queue

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"loopgate/specs"
	"loopgate/state"
)

// NewName names a queue. Like a run's id, it starts with the time.
func NewName() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}

// Books add up the journals of a queue's runs and of their children, whichever processes write them.
type Books struct {
	store *state.Store
	name  string

	mutex   sync.Mutex
	read    time.Time
	members map[string]*member
	others  map[string]bool
}

// member is what is known of one run.
type member struct {
	*state.Follower
	calling  bool
	spells   []spell // in which it worked
	limits   []limit
	takenUp  time.Time // by the process that drives it now
	switched time.Time // when it last got other agents
}

type spell struct{ from, to time.Time }

type limit struct {
	state.Limited
	at time.Time
}

// BooksOf reads nothing until Read.
func BooksOf(store *state.Store, name string) *Books {
	return &Books{store: store, name: name, members: map[string]*member{}, others: map[string]bool{}}
}

// Read catches up with the journals, unless it did so within maxAge.
func (b *Books) Read(maxAge time.Duration) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if time.Since(b.read) < maxAge {
		return nil
	}
	ids, err := b.store.IDs()
	if err != nil {
		return err
	}
	oldest := state.StartOf(b.name, time.Time{}).AddDate(0, 0, -1) // the clock may have been set back
	for len(ids) > 0 {
		id := ids[len(ids)-1]
		ids = ids[:len(ids)-1]
		m, known := b.members[id]
		if b.others[id] || state.StartOf(id, oldest).Before(oldest) || known && m.Run.Status == state.Accepted {
			continue
		} else if !known {
			m = &member{Follower: b.store.Follow(id)}
		}
		err := m.Each(m.note())
		switch {
		case known && err != nil && !errors.Is(err, fs.ErrNotExist):
			return err // or its spend would not count
		case m.Run.Queue == b.name || b.members[m.Run.Outer] != nil:
			b.members[id], ids = m, append(ids, m.Run.CandidateIDs()...) // a race's candidates are in no list
		case err == nil && m.Run.Outer == "":
			b.others[id] = true
		}
	}
	b.read = time.Now()
	return nil
}

// note returns what to call with each event, once Run has it.
func (m *member) note() func(state.Event) {
	worked := m.Run.Worked
	return func(event state.Event) {
		if more, last := m.Run.Worked-worked, len(m.spells)-1; more > 0 && last >= 0 && !m.spells[last].to.Before(event.At.Add(-more)) {
			m.spells[last].to = event.At
		} else if more > 0 {
			m.spells = append(m.spells, spell{event.At.Add(-more), event.At})
		}
		worked = m.Run.Worked
		switch data := event.Data.(type) {
		case state.Called:
			m.calling = true
		case state.Returned:
			m.calling = false
		case state.Resumed:
			m.calling, m.takenUp = false, event.At
		case state.Limited:
			m.limits = append(m.limits, limit{data, event.At})
		case state.Extended:
			if data.Maker != "" || data.Checker != "" {
				m.switched = event.At
			}
		}
	}
}

// Spent is what all the runs have used, and for how long at least one of them has been working.
func (b *Books) Spent() (spend state.Spend, worked time.Duration) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	var spells []spell
	now := time.Now()
	for _, id := range slices.Sorted(maps.Keys(b.members)) { // in order, so that the rounding is always the same
		m := b.members[id]
		spend, spells = spend.Plus(m.Run.OwnSpend(0)), append(spells, m.spells...)
		if since := m.Run.Elapsed(now) - m.Run.Worked; since > 0 {
			spells = append(spells, spell{now.Add(-since), now})
		}
	}
	slices.SortFunc(spells, func(a, b spell) int { return a.from.Compare(b.from) })
	var counted time.Time
	for _, s := range spells {
		if s.to.After(counted) {
			worked, counted = worked+min(s.to.Sub(s.from), s.to.Sub(counted)), s.to
		}
	}
	return spend, worked
}

// Share is the part of a budget that one call gets.
type Share struct {
	USD  float64 // zero if dollars have no cap
	Last bool    // it is all that is left
}

// Share sets dollars aside for one more call. Calls under way keep what was set aside for them, and each job that is
// free keeps an equal part. If what remains may not pay for a call, it reports false: wait until those have returned.
func (b *Books) Share(caps specs.Budget, jobs int) (share Share, ok bool) {
	const leastShare = 0.0001
	spend, _ := b.Spent()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	var dearest state.Usage
	var underWay []state.Call
	open := 0
	for _, m := range b.members {
		for _, call := range m.Run.Calls {
			dearest.USD, dearest.Tokens = max(dearest.USD, call.Usage.USD), max(dearest.Tokens, call.Usage.Counted())
		}
		if m.calling && m.Run.State() == state.Running {
			underWay = append(underWay, m.Run.Calls[len(m.Run.Calls)-1])
		}
		if !m.Run.Status.Finished() {
			open++
		}
		if m.Run.Outer != "" && m.Run.Status == state.Running { // it calls beside the other children of its job
			jobs++
		}
	}
	usd, tokens := caps.USD-spend.USD, caps.Tokens-spend.Counted()
	for _, call := range underWay {
		usd -= max(call.Share, dearest.USD) - call.Usage.USD
		tokens -= dearest.Tokens - call.Usage.Counted()
	}
	if len(underWay) > 0 && (caps.USD > 0 && usd < max(dearest.USD, leastShare) || caps.Tokens > 0 && tokens <= 0) {
		return share, false
	}
	if caps.USD > 0 {
		share.USD = min(usd, max(dearest.USD, usd/float64(max(1, min(jobs, open)-len(underWay)))))
		share.Last = len(underWay) == 0 && share.USD == usd
	}
	return share, true
}

// Limit is what another run has found out about an agent's usage limit, if that binds this run too. A limit from before
// the run was resumed binds it only if another is still waiting it out, so that a person can pause all and try again.
func (b *Books) Limit(run, agent string) (found state.Limited) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	self := b.members[run]
	for _, m := range b.members {
		for _, l := range m.limits {
			switch {
			case self == nil || account(l.Agent) != account(agent) || l.at.Before(self.switched):
			case l.at.Before(self.takenUp) && m.Run.Wait == nil:
			case l.Pause != nil && l.at.After(self.takenUp):
				return l.Limited
			case l.Wait != nil && l.Wait.Until.After(time.Now()) && (found.Wait == nil || l.Wait.Until.After(found.Wait.Until)):
				found = l.Limited
			}
		}
	}
	return found
}

// account is an agent without its model, since the models of one CLI share a subscription.
func account(agent string) string {
	name, _, _ := strings.Cut(agent, ":")
	return name
}
