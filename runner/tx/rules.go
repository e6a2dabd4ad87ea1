package tx

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/internal/pass"
	"loopgate/state"
)

// This file follows a repository's own rules for a merge: reviews, merge methods and the merge queue.

// wait pauses for something that only GitHub or a reviewer can do.
func (k *closing) wait(why, until string) error {
	command := "tx close " + k.Slug
	if k.run.Outer != "" {
		command = "resume " + k.run.Outer
	}
	return k.pause(why, fmt.Sprintf("`loopgate %s` goes on once %s", command, until))
}

// waitIfUnreviewed comes before a merge is asked for, since an admin's would go through, and one in a queue would be
// left to happen later.
func (k *closing) waitIfUnreviewed(ctx context.Context) (waits bool, _ error) {
	var pr struct{ ReviewDecision string }
	if err := k.ghJSON(ctx, &pr, "pr", "view", k.URL, "--json", "reviewDecision"); err != nil && !k.rigLacks(ctx, err) {
		return false, err
	}
	why := map[string]string{"REVIEW_REQUIRED": "a required review", "CHANGES_REQUESTED": "a reviewer who asked for changes"}[pr.ReviewDecision]
	if why == "" {
		return false, nil
	}
	if err := k.e.Mark(unreviewed, "", nil); err != nil {
		return true, err
	}
	return true, k.wait(fmt.Sprintf("%s is waiting for %s", k.URL, why), "it is approved")
}

// waitIfStillUnreviewed spares a verdict and a push for each move of the base during a review.
func (k *closing) waitIfStillUnreviewed(ctx context.Context, c candidate) (waits bool, _ error) {
	work, err := k.repo.Tip(ctx, k.Branch())
	if err != nil || work != c.Work || k.URL == "" || !state.HasMark(k.run.Current().Marks, unreviewed) {
		return false, err
	}
	if pr, err := k.viewPull(ctx); err != nil || pr.State != prOpen {
		return false, err
	}
	return k.waitIfUnreviewed(ctx)
}

// queue is what the base's merge queue has to do with the pull request.
type queue struct {
	IsMergeQueueEnabled, IsInMergeQueue bool
	AutoMergeRequest                    *struct{} // set until it enters the queue
}

// gh pr view does not give these fields.
const queueQuery = `query MergeQueue($owner: String!, $name: String!, $number: Int!) {
	repository(owner: $owner, name: $name) { pullRequest(number: $number) {
		isMergeQueueEnabled isInMergeQueue autoMergeRequest { enabledAt }
	} }
}`

func (t *Tx) viewQueue(ctx context.Context) (queue, error) {
	var answer struct {
		Data struct{ Repository struct{ PullRequest queue } }
	}
	repo, number := t.pullPlace()
	err := t.ghJSON(ctx, &answer, "api", "graphql", "--hostname", repo.Host, "-f", "query="+queueQuery,
		"-f", "owner="+repo.Owner, "-f", "name="+repo.Name, "-F", "number="+number)
	if err != nil && (t.rigLacks(ctx, err) || strings.Contains(err.Error(), "doesn't exist on type")) { // a server from before queues
		return queue{t.Queued, t.Queued, nil}, nil
	}
	return answer.Data.Repository.PullRequest, err
}

// restIfQueued leaves a queued branch alone, however the base moves: a push would be refused, or lose its place.
func (k *closing) restIfQueued(ctx context.Context) (rests bool, _ error) {
	if k.URL == "" {
		return false, nil
	}
	q, err := k.viewQueue(ctx)
	switch {
	case err != nil:
		return false, err
	case q.IsInMergeQueue || (q.IsMergeQueueEnabled && q.AutoMergeRequest != nil):
		return true, k.waitInQueue()
	case !k.Queued:
		return false, nil
	}
	if done, err := k.finishIfMerged(ctx); done || err != nil { // just now
		return true, err
	}
	k.Queued = false
	if err := k.save(); err != nil {
		return true, err
	}
	if work, err := k.repo.Tip(ctx, k.Branch()); err != nil || work != k.Sent[0].Work { // it has been mended since
		return false, err
	}
	return true, k.stop(redCI, k.URL+" has left the merge queue, and its page says why")
}

func (k *closing) waitInQueue() error {
	k.Queued = true
	if err := k.save(); err != nil {
		return err
	}
	return k.wait(k.URL+" is waiting in the merge queue", "it is merged")
}

// checkQueuedMerge checks what a queue has merged, if the changes ahead of this one made it another tree. It returns
// the checks that are red on it.
func (k *closing) checkQueuedMerge(ctx context.Context) (red []string, _ error) {
	verified, err := k.verified(ctx)
	if _, ours := k.sentAs(k.Head); err != nil || verified || !ours || k.URL == "" {
		return nil, err
	}
	if q, err := k.viewQueue(ctx); err != nil || !q.IsMergeQueueEnabled {
		return nil, err
	}
	merged, err := k.repo.Tree(ctx, k.Commit)
	if err != nil {
		return nil, err
	}
	if again, _, err := rebase(ctx, k.repo, k.Head, k.Commit); err != nil || again != merged { // it lacks some of the change
		return nil, err
	}
	if err := k.e.Mark("tx-queue", "checking the tree that the queue merged, since other changes went in first", nil); err != nil {
		return nil, err
	}
	results, err := k.e.TryChecks(ctx, k.Commit, pass.Required(k.run))
	if red = state.Red(results); err != nil || len(red) > 0 {
		return red, err
	}
	k.Rechecked = true
	return nil, k.save()
}

// methodRefused matches GitHub's refusal of a merge method, by a setting, a ruleset or a linear history.
var methodRefused = text.Pattern(`(?i)(merges|merge commits) are not allowed|merge method|not contain merge commits`)

// mergePull uses the first method that is allowed, and has GitHub refuse if the head is any other commit.
func (k *closing) mergePull(ctx context.Context, c candidate, head, subject, body string) (err error) {
	// GitHub adds the number only to a subject of its own.
	if _, number := k.pullPlace(); !strings.HasSuffix(subject, "(#"+number+")") {
		subject += " (#" + number + ")"
	}
	for _, method := range []string{"--squash", "--merge", "--rebase"} {
		if method == "--rebase" {
			if err := k.refuseLossyRebase(ctx, c, head); err != nil {
				return err
			}
		}
		_, err = k.gh(ctx, body, "pr", "merge", k.URL, method, "--match-head-commit", head, "--subject", subject, "--body-file", "-")
		if err == nil || !methodRefused().MatchString(err.Error()) {
			break
		}
	}
	return err
}

// refuseLossyRebase looks ahead, since a rebase drops merge commits and with them whatever was changed in them.
func (k *closing) refuseLossyRebase(ctx context.Context, c candidate, head string) error {
	tree, err := k.repo.Replay(ctx, head, c.Base)
	if err != nil || tree == c.Tree {
		return err
	}
	return &ghFailure{
		"this repository only rebases pull requests, and a rebase of " + k.URL + " would not give the tree that passed",
		fmt.Sprintf("make %s free of merge commits on top of %s, `git push --force-with-lease %s %[1]s`, and close again", k.Branch(), k.onto(), k.Remote),
	}
}

// askIfDoubted leaves it to a person, unless one has approved these very doubts.
func (k *closing) askIfDoubted(doubts []state.Flag) (asks bool, _ error) {
	for i := range doubts {
		doubts[i].Text = k.e.Secrets(k.run.Config).Mask(doubts[i].Text)
	}
	if !slices.ContainsFunc(doubts, func(doubt state.Flag) bool { return !slices.Contains(k.run.Current().CI, doubt) }) {
		return false, nil
	}
	return true, k.e.Record(state.CIDoubted{Flags: doubts})
}
