package runner

import (
	"context"
	"path"

	"loopgate/internal/text"
	"loopgate/runner/internal/pass"
	"loopgate/runner/internal/workspace"
	"loopgate/state"
)

// This file is what a person can do with a proof at a gate.

// Prove runs a proof that waits for consent, which a person has given for the reproduction shown. If that takes a pass
// away, the run leaves its gate, and Drive goes on with it.
func (p *Project) Prove(ctx context.Context, id, finding string, shown state.Repro) error {
	s, err := p.open(ctx, id)
	if err != nil {
		return err
	}
	defer s.close()
	isShown := func(e state.Entry) bool { return e.Latest().Is(state.NotRun) && e.Proof.Same(shown) }
	entry := s.run.Waiting().Where(isShown).Find(finding)
	if entry == nil {
		return refuse("run %s has no such proof waiting; look at its gate again", id)
	}
	e := &Engine{session: s, account: p.accountOf(ctx, s.run), untimed: true}
	if review := s.run.CodeReview(); review != nil && review.Findings.Where(isShown).Find(finding) != nil {
		return e.tryOnBranch(ctx, *entry, true)
	}
	if entry.Allowed = true; !entry.Required() { // on the work that it was raised against
		proof, _, err := e.runRepro(ctx, attempt{id: entry.ID, repro: shown, snapshot: entry.Proof.Snapshot, allowed: true})
		if proof.Round = entry.Proof.Round; err == nil {
			err = s.record(state.Tried{Finding: entry.ID, Proof: proof, Allowed: true})
		}
		if err != nil {
			return err
		}
		entry = pass.Stale(s.run).Find(finding)
	}
	if entry != nil {
		if err := e.rerun(ctx, *entry); err != nil {
			return err
		}
	}
	// A review gate must have a pass, and a stalled one something to be stalled on.
	if gate := s.run.Gate; gate != nil && (gate.Kind == state.Review && !pass.Of(s.run).Passed() ||
		gate.Kind == state.Stalled && len(s.run.Ledger.Blockers()) == 0 && s.run.Current().Verdict == nil) {
		_, err = s.recheck(ctx, true)
	}
	return err
}

// KeepProof adds a proof's files to the work, as a person's edit. Drive then checks the work with them.
func (p *Project) KeepProof(ctx context.Context, id, finding string) error {
	s, err := p.open(ctx, id)
	if err != nil {
		return err
	}
	defer s.close()
	entry := s.run.Keepable().Find(finding)
	if entry == nil {
		return refuse("run %s has no proof of %s to keep: it must be at its review gate, and the proof must have files and pass", id, finding)
	}
	if err := s.rescue(ctx); err != nil {
		return err
	}
	for _, file := range entry.Proof.Files {
		now, err := s.Repo.Read(ctx, s.run.Tip, path.Clean(file.Path), 0)
		then, _ := s.Repo.Read(ctx, entry.Proof.Snapshot, path.Clean(file.Path), 0)
		if err == nil && string(now) != string(then) && string(now) != file.Content {
			return refuse("keeping the proof would undo later work on %s; add it by hand in the editor instead", file.Path)
		}
	}
	if err := s.openSite(ctx); err != nil {
		return err
	}
	if err := s.site.Rest(ctx, s.run.Tip); err != nil {
		return err
	}
	if err := workspace.LayProof(s.site.Dir, entry.Proof.Files); err != nil {
		return &Refusal{err}
	}
	if added, err := s.takeInCheckout(ctx); err != nil {
		return err
	} else if len(added) == 0 {
		return refuse("the work has %s already, or git ignores it", text.Few(entry.Proof.Paths()))
	}
	if err := s.record(state.ProofKept{Finding: entry.ID}); err != nil {
		return err
	}
	return s.beginRecheck(ctx)
}
