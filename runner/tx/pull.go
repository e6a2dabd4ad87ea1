package tx

import (
	"context"
	"fmt"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/state"
)

const (
	// DefaultWait is how long a close waits for CI.
	DefaultWait = 30 * time.Minute
	// startWait is how long CI may take to report its first check.
	startWait           = 2 * time.Minute
	firstPoll, lastPoll = time.Second, 15 * time.Second
	mostFailedPolls     = 3
)

// mergeThere pushes the candidate, waits for CI on exactly that commit, and has GitHub squash it.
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
	case seen.passed == 0:
		return k.stop(redCI, fmt.Sprintf("no CI check ran on %s, and that is no pass: add CI for pull requests", k.URL))
	}
	if err := k.e.Mark("tx-ci", "CI is green: "+state.Plural(seen.passed, "check"), nil); err != nil {
		return err
	}
	refused := k.mergePull(ctx, head, subject, body)
	if done, err := k.finishIfMerged(ctx); done || err != nil {
		return err
	}
	if refused != nil {
		return refused
	}
	return k.pause(k.URL+" is queued, and not merged yet", fmt.Sprintf("`loopgate tx close %s` finishes once it is", k.Slug))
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
	k.URL = url
	return k.save()
}

// sight is a pull request at one moment, with its checks if its head is the commit that was asked about.
type sight struct {
	pullRequest
	tally
	foreign bool // somebody else has pushed
}

// await polls until CI has an outcome or the wait is over. Green counts only when seen twice running, since a quick
// check can pass before a slower one is listed.
func (k *closing) await(ctx context.Context, head string) (sight, error) {
	start, failures, green := time.Now(), 0, 0
	for pause := firstPoll; ; pause = min(2*pause, lastPoll) {
		seen, err := k.look(ctx, head)
		waited := time.Since(start)
		switch {
		case err != nil:
			if failures++; failures == mostFailedPolls {
				return seen, err
			}
		case seen.State != prOpen || seen.foreign || len(seen.failed) > 0:
			return seen, nil
		case seen.passed > 0 && seen.pending == 0:
			if seen.passed == green {
				return seen, nil
			}
			if failures, green = 0, seen.passed; waited > k.Wait+startWait {
				seen.pending++ // the list never settled
				return seen, nil
			}
		case waited >= k.Wait, waited >= startWait && seen.pending == 0 && seen.HeadRefOid == head:
			return seen, nil
		default:
			failures, green = 0, 0
		}
		select {
		case <-ctx.Done():
			return seen, ctx.Err()
		case <-time.After(pause):
		}
	}
}

func (k *closing) look(ctx context.Context, head string) (seen sight, err error) {
	if seen.pullRequest, err = k.viewPull(ctx); err != nil || seen.State != prOpen {
		return seen, err
	}
	if seen.HeadRefOid != head { // GitHub lags a push by a moment, so git is asked
		there, err := k.repo.Fetch(ctx, k.Remote, k.Branch())
		seen.foreign = there != head
		return seen, err
	}
	seen.tally, err = k.pullChecks(ctx)
	return seen, err
}
