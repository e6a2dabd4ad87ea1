package tx

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/internal/pass"
	"loopgate/specs"
	"loopgate/state"
)

// offer rebases the branch and begins a round on the result, unless the last round already judged that.
func (k *closing) offer(ctx context.Context) error {
	if done, err := k.finishIfMerged(ctx); done || err != nil {
		return err
	}
	if rests, err := k.restIfQueued(ctx); rests || err != nil {
		return err
	}
	c, err := k.tips(ctx)
	if err != nil {
		return err
	}
	if c.Work == "" {
		return k.e.Record(state.Ended{Status: state.NoPass, Limit: inTheWay, Text: fmt.Sprintf(
			"the branch %s is gone; make it again, or `loopgate tx abort %s`", k.Branch(), k.Slug)})
	}
	tree, conflicts, err := rebase(ctx, k.repo, c.Work, c.Base)
	if err != nil {
		return err
	}
	if len(conflicts) > 0 {
		return k.stop(state.Conflict, fmt.Sprintf("it conflicts with %s in %s (`git merge %[1]s` on its branch shows where)", k.onto(), text.Few(conflicts)))
	}
	baseTree, err := k.repo.Tree(ctx, c.Base)
	if err != nil {
		return err
	}
	if c.Tree = tree; tree == baseTree {
		return k.stop(inTheWay, "its commits add nothing to "+k.onto())
	}
	if k.Remote != "" { // a gh that cannot work is found before a verdict is paid for
		if _, err := k.findPull(ctx); err != nil {
			return err
		}
	}
	round := k.run.Current()
	if last, _ := standing(k.run.Marks); last.Base == c.Base && last.Tree == c.Tree && last.Snapshot == k.run.Tip {
		if c.Snapshot = last.Snapshot; pass.Of(k.run).Passed() {
			return k.e.Mark(offered, "the verdict stands: this tree and its base are as they were", c)
		}
		if k.wouldOnlyAskAgain(round) {
			return k.stop(noVerdict, "the checker has failed this very tree, so change it or waive the findings")
		}
	}
	return k.begin(ctx, c, baseTree)
}

// wouldOnlyAskAgain keeps a failed tree from being put to the same checker until it happens to pass.
func (k *closing) wouldOnlyAskAgain(round *state.Round) bool {
	return round.Verdict != nil && round.Verdict.Verdict == state.Fail && !decided(round, state.Waive) &&
		len(k.run.Calls) > 0 && k.run.Calls[len(k.run.Calls)-1].Agent == k.run.Spec.Checker
}

func (k *closing) tips(ctx context.Context) (c candidate, err error) {
	if c.Base, err = k.baseTip(ctx); err == nil {
		c.Work, err = k.repo.Tip(ctx, k.Branch())
	}
	return c, err
}

func (k *closing) begin(ctx context.Context, c candidate, baseTree string) (err error) {
	if c.Snapshot, err = k.repo.Pin(ctx, fmt.Sprintf("%s/offer-%d", k.run.ID, len(k.run.Rounds)+1), c.Tree, c.Base); err != nil {
		return err
	}
	message, err := k.message(ctx, c.Work, c.Base)
	if err != nil {
		return err
	}
	what := fmt.Sprintf("%s rebased on %s at %.10s", k.Branch(), k.onto(), c.Base)
	first, line := len(k.run.Rounds) == 0, ""
	if err := k.e.Offer(ctx, git.Head{Commit: c.Base, Branch: k.Base}, c.Snapshot, message, what, k.flags(c)); err != nil {
		return err
	}
	if proof := k.params.Proof; first && proof != nil && proof.BaseTree == baseTree && proof.Tree == c.Tree {
		line = "that is the very tree that passed, on the same base"
		if err := k.e.Record(state.Checked{Results: proof.Checks}, state.Judged{Verdict: proof.Verdict}); err != nil {
			return err
		}
	}
	return k.e.Mark(offered, line, c)
}

// flags are the reasons to ask a person that the diff does not show.
func (k *closing) flags(c candidate) (flags []state.Flag) {
	flag := func(kind, text string) { flags = append(flags, state.Flag{Kind: kind, Text: text}) }
	if k.params.Rejected || rejected(k.run) {
		flag("rejected", "you rejected an earlier version")
	}
	if c.Tree == k.params.Failed || c.Tree == failedTree(k.run) {
		flag("failed", "a checker has failed this very tree before")
	}
	if k.Piece != "" { // whoever started its run chose its checks and agents
		return flags
	}
	if k.Remote == "" && !slices.ContainsFunc(k.run.Spec.Checks, func(check specs.Check) bool { return !check.Optional }) {
		flag("unchecked", "there is no required check and no CI, so nothing has tested this")
	}
	now := judgesIn(k.run)
	var changed []string
	for _, judge := range slices.Concat(k.Judges, now) {
		name, _, _ := strings.Cut(judge, "\n")
		added := !slices.Contains(k.Judges, judge)
		if !slices.Contains(now, judge) || (added && !strings.HasPrefix(judge, "check ")) {
			changed = append(changed, name)
		}
	}
	if slices.Sort(changed); len(changed) > 0 {
		flag("judges", "what judges this has changed since it was opened: "+text.Few(slices.Compact(changed)))
	}
	return flags
}

// failedTree is the last tree that a checker failed and that nobody has waived a finding of, or "".
func failedTree(run *state.Run) string {
	for _, round := range slices.Backward(run.Rounds) {
		if c, _ := standing(round.Marks); round.Verdict != nil && round.Verdict.Verdict == state.Fail {
			if decided(&round, state.Waive) {
				return ""
			}
			return c.Tree
		}
	}
	return ""
}

func rejected(run *state.Run) bool {
	return slices.ContainsFunc(run.Notes, func(n state.Note) bool { return n.Kind == state.Rejection })
}

// judgesOf lists all that a pass depends on and that the author of a change could edit: each as a name, then a line
// with a digest.
func judgesOf(checks []specs.Check, config specs.Config, prompts map[string]string) (judges []string) {
	add := func(name string, content ...string) {
		judges = append(judges, fmt.Sprintf("%s\n%x", name, sha256.Sum256(fmt.Appendf(nil, "%q", content))))
	}
	for _, check := range checks {
		if !check.Optional {
			add("check "+check.Name, check.Run)
		}
	}
	for name, agent := range config.Agents {
		add("agent "+name, agent.Command...)
	}
	for name, prompt := range prompts {
		add("prompt "+name, prompt)
	}
	if config.Setup != "" {
		add("setup", config.Setup)
	}
	slices.Sort(judges)
	return judges
}

// voidIfStale voids the verdict if the branch or the base is no longer what it was given on.
func (k *closing) voidIfStale(ctx context.Context, c candidate) (stale bool, err error) {
	now, err := k.tips(ctx)
	if err != nil || (now.Work == c.Work && now.Base == c.Base) {
		return false, err
	}
	what := k.onto()
	if now.Base == c.Base {
		what = k.Branch()
	}
	if err := k.e.Mark(voided, what+" has moved, which voids the verdict", nil); err != nil {
		return true, err
	}
	voids := 0
	for _, mark := range k.run.Marks {
		if mark.Kind == voided {
			voids++
		}
	}
	if voids%mostVoids == 0 {
		return true, k.pause(fmt.Sprintf("the verdict was voided %d times before it could be used", mostVoids), "close again when "+what+" is quieter")
	}
	return true, nil
}
