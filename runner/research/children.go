package research

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"loopgate/runner"
	"loopgate/state"
)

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
