package research

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/runner"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/state"
)

// startGrace is how long an island that nothing drives is waited for, since it may be just starting.
const startGrace = 5 * time.Second

// island reads another run's journal as it grows.
type island struct {
	*record
	follower *state.Follower
}

func follow(store *state.Store, id string) (*island, error) {
	follower := store.Follow(id)
	if _, err := follower.Poll(); err != nil {
		return nil, err
	}
	r, err := newRecord(store, follower.Run)
	if err == nil {
		r.catchUp(follower.Run)
	}
	return &island{r, follower}, err
}

// poll keeps what it has read if the journal has gone.
func (i *island) poll() {
	_, _ = i.follower.Poll()
	i.catchUp(i.follower.Run)
}

// others finds the rest of a search's islands. One that has been cleaned away is left out.
func (p params) others(store *state.Store) (found []*island) {
	ids, _ := store.IDs()
	for number := 1; number <= p.Evolution.Islands && p.Island > 0; number++ {
		for _, id := range ids {
			if number == p.Island || state.SlugOf(id) != p.islandSlug(number) {
				continue
			}
			if other, err := follow(store, id); err == nil && other.Group == p.Group {
				found = append(found, other)
				break
			}
		}
	}
	return found
}

func (p *policy) pollPeers() []*island {
	if p.peers == nil {
		p.peers = p.others(p.project.Store)
	}
	for _, peer := range p.peers {
		peer.poll()
	}
	return p.peers
}

// migrate takes the best cells of the island before this one in the ring, when that is due. A solution that meets the
// target is taken from any island at once, which ends the search everywhere.
func (p *policy) migrate(e *runner.Engine) error {
	evolution := p.Evolution
	due := len(e.Run().Rounds)%evolution.MigrateEvery == 0
	for _, peer := range p.pollPeers() {
		count := 0
		if due && peer.Island%evolution.Islands+1 == p.Island {
			count = evolution.Migrants
		}
		if best := peer.search.Best(); best != nil && p.Benchmark.Reached(best.Score) {
			count = max(1, count)
		}
		if err := p.receive(e, peer, count); err != nil {
			return err
		}
	}
	return nil
}

// receive copies a peer's best elites, passing over any that the user rejected here. They were measured by the same
// evaluator, so they keep their scores.
func (p *policy) receive(e *runner.Engine, peer *island, count int) error {
	elites := peer.search.ElitesBut(p.struck)
	for _, migrant := range slices.DeleteFunc(elites[:min(count, len(elites))], func(s *search.Solution) bool { return p.search.Find(s.ID) != nil }) {
		source, err := peer.shelf.code(migrant.ID)
		if err == nil {
			err = p.shelf.put(migrant.ID, source, peer.shelf.results(migrant.ID))
		}
		if err == nil {
			err = p.mark(e, markArrival, fmt.Sprintf("island %d takes %s from island %d: score %s",
				p.Island, migrant.ID, peer.Island, problem.Figure(migrant.Score)), migrant)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gather has the lead wait for the other islands, and take their best. They finish their share, or before a gate that
// only asks whether to go on, their phase. Once the target is reached there is nothing to wait for.
func (p *policy) gather(ctx context.Context, e *runner.Engine, rest stop) error {
	if p.Island != 1 {
		return nil
	}
	reached, since := p.reached(), time.Now()
	err := e.Await(ctx, func() bool {
		waiting := false
		for _, peer := range p.pollPeers() {
			run, best := peer.follower.Run, peer.search.Best()
			if run.Live && rest.Gate != "" && !run.PauseAsked {
				_ = p.project.Pause(ctx, run.ID, false) // it may have just ended
			}
			starting := rest.Gate == "" && !run.Status.Finished() && time.Since(since) < startGrace
			waiting = waiting || run.Live || starting
			reached = reached || (best != nil && p.Benchmark.Reached(best.Score) && !p.struck[best.ID])
		}
		return reached || !waiting
	})
	for _, peer := range p.peers {
		if run := peer.follower.Run; err == nil && !reached && rest.Gate == "" && !run.Status.Finished() {
			err = e.Notice("island %d did not finish its share: %s", peer.Island, run.Reason())
		}
		if err == nil {
			err = p.receive(e, peer, 1)
		}
	}
	return err
}

// Drive is runner.Project.Drive, which drives the other islands of a search beside its first.
func Drive(ctx context.Context, p *runner.Project, id string, observer *runner.Observer) (*state.Run, error) {
	return p.Drive(ctx, id, observer)
}

// Children are the islands beside the first, which tell it their results.
func (p *policy) Children(*state.Run) (children []runner.Child) {
	if p.Island != 1 {
		return nil
	}
	result := func(event state.Payload) string {
		if mark, is := event.(state.Marked); is && mark.Kind == markResult {
			return mark.Text
		}
		return ""
	}
	for _, peer := range p.pollPeers() {
		children = append(children, runner.Child{ID: peer.follower.Run.ID, Name: fmt.Sprintf("island %d", peer.Island), Tell: result})
	}
	return children
}

// EndIslands abandons the unfinished islands that a run leads, if it leads any. Their solutions stay in the archive.
func EndIslands(ctx context.Context, p *runner.Project, id string) error {
	if latest, _ := p.Store.Latest(state.SlugOf(id)); latest != id {
		return nil
	}
	return endIslands(ctx, p, state.SlugOf(id), 1)
}

func endIslands(ctx context.Context, p *runner.Project, slug string, spared int) error {
	ids, err := p.Store.IDs()
	seen := map[string]bool{}
	for _, id := range ids {
		var number int
		suffix, related := strings.CutPrefix(state.SlugOf(id), slug+".island-")
		if _, _ = fmt.Sscan(suffix, &number); !related || number <= spared || seen[suffix] {
			continue
		}
		seen[suffix] = true
		if run, loadErr := p.Store.Load(id); loadErr == nil && run.Policy == Kind && !run.Status.Finished() {
			err = errors.Join(err, p.Abandon(ctx, id))
		}
	}
	return err
}
