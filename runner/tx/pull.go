package tx

import (
	"context"
	"fmt"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/state"
)

// mergeThere pushes the candidate, waits for CI on exactly that commit, and has GitHub merge it.
func (k *closing) mergeThere(ctx context.Context, c candidate, message string) error {
	head, err := k.push(ctx, c)
	if err != nil || head == "" {
		return err
	}
	subject, body, _ := strings.Cut(message, "\n")
	body = strings.TrimSpace(body)
	if err := k.propose(ctx, subject, body); err != nil {
		return err
	}
	if err := k.e.Mark("tx-ci", fmt.Sprintf("waiting up to %s for CI on %.10s: %s", k.Wait, head, k.URL), nil); err != nil {
		return err
	}
	var seen sight
	err = k.e.Patiently(ctx, func(ctx context.Context) (err error) {
		seen, err = k.await(ctx, head)
		return err
	})
	if err != nil || seen.State == prMerged {
		return err
	}
	if stale, err := k.voidIfStale(ctx, c); stale || err != nil {
		return err
	}
	switch {
	case seen.State != prOpen:
		return k.stop(inTheWay, k.URL+" was closed")
	case seen.BaseRefName != k.Base:
		return k.stop(inTheWay, fmt.Sprintf("%s now aims at %s, not %s", k.URL, seen.BaseRefName, k.Base))
	case seen.foreign:
		return k.stopForForeign()
	case len(seen.failed) > 0:
		return k.stop(redCI, fmt.Sprintf("CI is red on %s: %s", k.URL, text.Few(seen.failed)))
	case seen.HeadRefOid != head || seen.pending > 0:
		return k.pause(fmt.Sprintf("CI has not finished on %s after %s", k.URL, k.Wait), fmt.Sprintf("`loopgate tx close %s` waits again; the verdict stands", k.Slug))
	}
	doubts := seen.doubts()
	if asks, err := k.askIfDoubted(doubts); asks || err != nil {
		return err
	}
	outcome := "CI is green: " + state.Plural(seen.passed, "check")
	if len(doubts) > 0 {
		outcome = "you have accepted CI as it is"
	}
	if err := k.e.Mark("tx-ci", outcome, nil); err != nil {
		return err
	}
	if waits, err := k.waitIfUnreviewed(ctx); waits || err != nil {
		return err
	}
	refused := k.mergePull(ctx, c, head, subject, body)
	if done, err := k.finishIfMerged(ctx); done || err != nil {
		return err
	}
	switch {
	case refused == nil:
		return k.waitInQueue()
	case strings.Contains(refused.Error(), "policy prohibits the merge"): // gh does not say which rule, and suggests --admin
		return k.wait(fmt.Sprintf("%s is waiting for something that %s requires, such as a review or a check", k.URL, k.Base), "GitHub allows the merge")
	}
	return refused
}

// push returns the commit that the remote branch is at, with the candidate's tree, or "" if it stopped the run. That
// commit descends from what was there before, so no push is ever forced.
func (k *closing) push(ctx context.Context, c candidate) (string, error) {
	there, err := k.repo.Fetch(ctx, k.Remote, k.Branch())
	if err != nil {
		return "", err
	}
	parents := []string{c.Work, c.Base}
	if there != "" {
		s, ours := k.sentAs(there)
		if current, err := k.repo.Contains(ctx, there, c.Base); err != nil || (current && s.Tree == c.Tree && s.Work == c.Work) {
			return there, err
		}
		if taken, err := k.repo.Contains(ctx, c.Work, there); err != nil {
			return "", err
		} else if !ours && !taken {
			return "", k.stopForForeign()
		}
		parents = append(parents, there)
	}
	head := c.Work
	for _, parent := range parents {
		if has, err := k.repo.Contains(ctx, c.Work, parent); err != nil {
			return "", err
		} else if !has {
			head = ""
		}
	}
	if head == "" {
		if head, err = k.commit(ctx, fmt.Sprintf("Bring %s up to date with %s", k.Branch(), k.Base), c, parents...); err != nil {
			return "", err
		}
	}
	if err := k.send(head, c); err != nil {
		return "", err
	}
	return head, k.repo.Push(ctx, k.Remote, k.Branch(), head)
}

func (k *closing) stopForForeign() error {
	return k.stop(inTheWay, fmt.Sprintf("%s on %s has commits that this close did not push (`git pull --no-rebase %[2]s %[1]s` takes them in)", k.Branch(), k.Remote))
}

// propose finds the branch's open pull request, or opens one.
func (k *closing) propose(ctx context.Context, subject, body string) error {
	url, err := k.findPull(ctx)
	if err == nil && url == "" {
		url, err = k.createPull(ctx, subject, body)
	}
	if err != nil {
		return err
	}
	if k.URL != url || k.Pushed.IsZero() || k.Pushed.After(time.Now()) { // opening a pull request starts CI too
		k.Pushed = time.Now().UTC()
	}
	k.URL = url
	return k.save()
}
