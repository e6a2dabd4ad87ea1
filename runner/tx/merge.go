package tx

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
)

// merge puts a candidate that passed on the base. Each step first looks whether it has been done.
func (k *closing) merge(ctx context.Context, c candidate) error {
	if err := k.e.RequirePass(); err != nil {
		return err
	}
	if done, err := k.finishIfMerged(ctx); done || err != nil {
		return err
	}
	if rests, err := k.restIfQueued(ctx); rests || err != nil {
		return err
	}
	if waits, err := k.waitIfStillUnreviewed(ctx, c); waits || err != nil {
		return err
	}
	if stale, err := k.voidIfStale(ctx, c); stale || err != nil {
		return err
	}
	message, err := k.message(ctx, c.Work, c.Base)
	if err != nil {
		return err
	}
	if message = k.e.Secrets(k.run.Config).Mask(message); k.Remote != "" {
		return k.mergeThere(ctx, c, message)
	}
	commit, err := k.commit(ctx, message, c, c.Base)
	if err == nil {
		err = k.send(commit, c)
	}
	if err == nil {
		err = k.repo.Advance(ctx, k.Base, c.Base, commit)
	}
	if errors.Is(err, git.ErrMoved) {
		if stale, err := k.voidIfStale(ctx, c); stale || err != nil {
			return err
		}
	}
	return err // the next step finds it merged
}

func (k *closing) commit(ctx context.Context, message string, c candidate, parents ...string) (string, error) {
	commit, note, err := k.repo.Commit(ctx, message, c.Tree, parents...)
	if err == nil && note != "" {
		err = k.e.Record(state.Noticed{Text: note})
	}
	return commit, err
}

func (k *closing) send(commit string, c candidate) error {
	k.Sent, k.Pushed = append([]sent{{commit, c.Work, c.Tree}}, k.Sent...), time.Time{}
	return k.save()
}

// learnIfMerged asks the base or the pull request, since a kill may have come between a merge and its record.
func (t *Tx) learnIfMerged(ctx context.Context) error {
	switch {
	case t.Commit != "":
		return nil
	case t.URL != "":
		pr, err := t.viewPull(ctx)
		if err != nil || pr.State != prMerged {
			return err
		}
		if t.Commit, t.Head = pr.MergeCommit.Oid, pr.HeadRefOid; t.Commit == "" {
			return &ghFailure{t.URL + " is merged, but GitHub does not name the commit yet", "close again in a moment"}
		}
		return t.save()
	case t.Remote != "":
		return nil
	}
	tip, err := t.baseTip(ctx)
	if err != nil {
		return err
	}
	for _, s := range t.Sent {
		if commit, _ := t.repo.Resolve(ctx, s.Commit); commit == "" { // never merged, and collected since
			continue
		}
		if merged, err := t.repo.Contains(ctx, tip, s.Commit); err != nil {
			return err
		} else if merged {
			t.Commit, t.Head = s.Commit, s.Commit
			return t.save()
		}
	}
	return nil
}

// finishIfMerged tidies up after a merge, and ends the run.
func (k *closing) finishIfMerged(ctx context.Context) (done bool, err error) {
	if err := k.learnIfMerged(ctx); err != nil || k.Commit == "" {
		return false, err
	}
	base, err := k.baseTip(ctx)
	if err != nil {
		return true, err
	}
	red, err := k.checkQueuedMerge(ctx)
	if err != nil {
		return true, err
	}
	verified, err := k.verified(ctx)
	if err != nil {
		return true, err
	}
	var notes []string
	if len(red) > 0 {
		notes = append(notes, "required checks are red on it: "+text.Few(red))
	}
	if k.State == Opened {
		notes = append(notes, k.tidy(ctx, base)...)
		if k.State = Merged; ctx.Err() != nil {
			return true, ctx.Err()
		}
		if err := k.save(); err != nil {
			return true, err
		}
	}
	ending := state.Ended{Status: state.Accepted, Text: strings.Join(append([]string{k.outcome(verified)}, notes...), "; ")}
	if !verified {
		ending.Status, ending.Limit = state.NoPass, unverified
	}
	return true, k.e.Record(state.Branched{}, state.Planned{Landing: k.landing()}, ending)
}

// verified reports whether the merged commit has the tree that passed, or one that was checked in its place.
func (t *Tx) verified(ctx context.Context) (bool, error) {
	tree, err := t.repo.Tree(ctx, t.Commit)
	s, ours := t.sentAs(t.Head)
	return ours && (s.Tree == tree || t.Rechecked), err
}

func (t *Tx) landing() git.Landing {
	return git.Landing{Mode: git.LandPR, Branch: t.Base, Commit: t.Commit}
}

func (t *Tx) outcome(verified bool) string {
	outcome := fmt.Sprintf("merged into %s as %.10s", t.onto(), t.Commit)
	if t.URL != "" {
		outcome += " through " + t.URL
	}
	if t.Rechecked {
		outcome += ", after other changes in the merge queue; the checks pass on that tree too"
	}
	if !verified {
		outcome += ", but NOT as the tree that passed: the base or the pull request changed at the last moment, so check that commit or revert it"
	}
	return outcome
}

// tidy brings the local base up to date and removes the branches. What it cannot do without a loss, it only tells.
func (k *closing) tidy(ctx context.Context, base string) (notes []string) {
	s, ours := k.sentAs(k.Head)
	if k.Remote != "" && ours {
		tip, err := k.repo.Fetch(ctx, k.Remote, k.Branch())
		if err == nil && tip != "" {
			err = k.repo.DeleteRemoteBranch(ctx, k.Remote, k.Branch(), k.Head)
		}
		if err != nil {
			notes = append(notes, fmt.Sprintf("%s stays on %s", k.Branch(), k.Remote))
		}
	}
	behind := k.syncBase(ctx, base)
	if behind != nil {
		notes = append(notes, fmt.Sprintf("your %s was not updated (%v)", k.Base, behind))
	}
	work, err := k.repo.Tip(ctx, k.Branch())
	if err == nil && work != "" && work != s.Work {
		return append(notes, fmt.Sprintf("branch %s stays, since it has commits that may not be merged", k.Branch()))
	}
	if err == nil && behind == nil {
		err = k.leave(ctx)
	}
	if err != nil {
		return append(notes, fmt.Sprintf("branch %s stays (%v)", k.Branch(), err))
	}
	if gone, _ := k.repo.DeleteBranch(ctx, k.Branch(), s.Work); !gone {
		notes = append(notes, fmt.Sprintf("branch %s stays, and can be deleted once it is not checked out", k.Branch()))
	}
	return notes
}

func (k *closing) syncBase(ctx context.Context, tip string) error {
	local, err := k.repo.Tip(ctx, k.Base)
	if err != nil {
		return err
	}
	if local != "" {
		if forward, err := k.repo.Contains(ctx, tip, local); err != nil {
			return err
		} else if !forward {
			return fmt.Errorf("it has commits that %s lacks", k.onto())
		}
	}
	return k.repo.Advance(ctx, k.Base, local, tip)
}

// leave switches to the base if the transaction's branch is checked out here.
func (t *Tx) leave(ctx context.Context) error {
	head, err := t.repo.Head(ctx)
	if err != nil || head.Branch != t.Branch() {
		return err
	}
	return t.repo.Switch(ctx, t.Base)
}
