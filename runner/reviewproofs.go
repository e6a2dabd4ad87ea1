package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

// This file runs the reproductions of a review's findings, which have to be the branch's fault.

func untried(findings state.Ledger) state.Ledger {
	return findings.Where(func(e state.Entry) bool { return e.Repro != nil && e.Proof == nil })
}

func awaitsReviewProofs(round *state.Round) bool {
	return round.Made.Review != nil && len(untried(round.Made.Review.Findings)) > 0
}

// proveReview comes before the checker, which is told what came of each.
func proveReview(ctx context.Context, e *Engine) error {
	for i, entry := range untried(e.run.CodeReview().Findings) {
		var err error
		if i < mostNewProofs {
			err = e.tryOnBranch(ctx, entry, false)
		} else {
			err = e.record(state.ReviewTried{Finding: entry.ID, Proof: state.Proof{
				Repro: *entry.Repro, Outcome: state.NotRun, Why: fmt.Sprintf("only the first %d run unasked", mostNewProofs),
			}})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) tryOnBranch(ctx context.Context, entry state.Entry, allowed bool) error {
	// An end of the diff that is only a tree holds uncommitted work.
	var base, branch string
	if subject := e.run.Subject; subject != nil {
		base, _ = e.Repo.Resolve(ctx, subject.From)
		branch, _ = e.Repo.Resolve(ctx, subject.To)
		base = cmp.Or(base, e.run.Head.Commit)
	}
	a := attempt{id: entry.ID, repro: *entry.Repro, snapshot: cmp.Or(branch, e.run.Tip), allowed: allowed}
	proof, _, err := e.runRepro(ctx, a)
	if err == nil && proof.Is(state.Proven) && base != "" {
		var before state.Proof
		a.snapshot, a.again = base, true
		before, _, err = e.runRepro(ctx, a)
		if before.Is(state.Proven) && failAlike(proof, before) && !e.needsNewFile(ctx, entry, base) {
			proof.Outcome = state.OnBaseToo
		}
	}
	if err != nil {
		return err
	}
	return e.record(state.ReviewTried{Finding: entry.ID, Proof: proof})
}

// incidental is what differs between two runs of one failure: line numbers, times, addresses and temporary names.
var incidental = text.Pattern(`(?:\.\w+:|line )\d+(?::\d+)?|\d+(?:\.\d+)? ?(?:[mµn]?s|seconds?)\b|duration_ms\W+[\d.]+|\d\d:\d\d:\d\d\S*|0x[0-9a-f]+|goroutine \d+|/(?:tmp|var/folders)/\S+`)

func failAlike(a, b state.Proof) bool {
	plain := func(p state.Proof) []string { return strings.Fields(incidental().ReplaceAllString(p.Output, "")) }
	return a.ExitCode == b.ExitCode && slices.Equal(plain(a), plain(b))
}

// needsNewFile reports a reproduction that names a file which the branch adds. On the base it fails for want of that,
// though it may say no more there than on the branch.
func (e *Engine) needsNewFile(ctx context.Context, entry state.Entry, base string) bool {
	if entry.File == "" || !strings.Contains(entry.Repro.Listing(), path.Base(entry.File)) {
		return false
	}
	_, before := e.Repo.Read(ctx, base, entry.File, 1)
	_, now := e.Repo.Read(ctx, e.run.Tip, entry.File, 1)
	return errors.Is(before, fs.ErrNotExist) && now == nil
}
