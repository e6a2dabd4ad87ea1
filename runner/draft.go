package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner/gh"
	"loopgate/runner/internal/draft"
	"loopgate/runner/internal/landing"
	"loopgate/state"
)

// This file is --land draft-pr. Each step is on record, and can be tried again after a failure or a kill.

// mostPushes bounds the race with others who push to the same branch.
const mostPushes = 3

var errBranchMoved = errors.New("somebody keeps pushing to the branch")

// publish pushes the work, and opens its pull request or brings that up to date.
func (e *Engine) publish(ctx context.Context, size string) error {
	notes, pushed, err := len(e.run.Notes), false, errBranchMoved
	for tries := 0; errors.Is(err, errBranchMoved) && tries < mostPushes; tries++ {
		pushed, err = e.push(ctx)
	}
	if pushed && len(e.run.Notes) == notes { // else the policy decides what the note means
		err = e.propose(ctx, size)
	}
	if err == nil || ctx.Err() != nil || errors.As(err, new(*halt)) {
		return err
	}
	why, fix := "cannot push yet: ", "mend that and resume; nothing is lost, and `loopgate keep %s` puts the work on a local branch"
	if pushed {
		why, fix = e.run.Pull.Branch+" is pushed, but has no pull request yet: ", "mend that or open one yourself, and `loopgate resume %s`"
	}
	return pause(state.BySetup, why+text.Head(e.secrets.Mask(text.Line(err.Error())), longestRemark), fmt.Sprintf(fix, e.Store.Handle(e.run)))
}

// push reports whether the remote branch holds the work. If not, and with no error, the run has something else to do.
func (e *Engine) push(ctx context.Context) (pushed bool, err error) {
	there, err := e.confirmPush(ctx)
	if err != nil || e.run.Pull != nil && e.run.Pull.Holds == e.run.ToLand() {
		return err == nil, err
	}
	notes := len(e.run.Notes)
	var pull state.Pull
	var tree string
	if e.run.Pull == nil {
		pull, tree, err = e.planFirstPush(ctx)
	} else {
		pull, tree, err = e.planNextPush(ctx, there)
	}
	if err != nil || tree == "" {
		return false, err
	}
	onto := pull.Commit
	if before, err := e.Repo.Tree(ctx, onto); err != nil {
		return false, err
	} else if before == tree {
		return false, e.record(state.Ended{Status: state.Accepted, Text: strings.TrimSpace("there is nothing new to push " + pull.URL)})
	}
	message := e.run.CommitMessage()
	if e.run.Message == "" {
		message = gh.Unclosing(message)
	}
	var note string
	if pull.Commit, note, err = e.Repo.Commit(ctx, e.signed(message), tree, onto); err != nil {
		return false, err
	}
	plan := git.Landing{Mode: git.LandDraft, Commit: pull.Commit, Head: git.Head{Commit: onto, Branch: e.run.Head.Branch}}
	if unchecked, err := landing.Unchecked(ctx, e.Repo, e.run, plan); err != nil {
		return false, err
	} else if unchecked != "" {
		if passed, err := e.checkMerged(ctx, plan, unchecked); !passed {
			return false, err
		}
	}
	if err := cmp.Or(e.takeRequests(), e.pauseIfAsked()); err != nil || len(e.run.Notes) > notes {
		return false, err
	}
	if note != "" {
		err = e.notice("%s", note)
	}
	pull.Holds = e.run.ToLand()
	if err := cmp.Or(err, e.Repo.Keep(ctx, e.run.ID+"/pushed", pull.Commit)); err != nil {
		return false, err
	}
	if err := e.record(state.Pushing{Pull: pull}); err != nil {
		return false, err
	}
	if err := e.Patiently(ctx, func(ctx context.Context) error { return e.Repo.Push(ctx, pull.Remote, pull.Branch, pull.Commit) }); err != nil {
		if now, _ := e.Repo.Fetch(ctx, pull.Remote, pull.Branch); now != "" && now != onto && !errors.As(err, new(*halt)) {
			err = errBranchMoved
		}
		return false, err
	}
	err = e.record(state.Published{Pull: pull})
	return err == nil, err
}

// confirmPush fetches the run's branch, if it may have one, and finds out whether a push that was cut short arrived.
func (e *Engine) confirmPush(ctx context.Context) (there string, err error) {
	pull := cmp.Or(e.run.Pushing, e.run.Pull)
	if pull == nil {
		return "", nil
	}
	if there, err = e.Repo.Fetch(ctx, pull.Remote, pull.Branch); err != nil || e.run.Pushing == nil {
		return there, err
	}
	if arrived, err := e.Repo.Contains(ctx, there, pull.Commit); err != nil || !arrived {
		return there, err
	}
	return there, e.record(state.Published{Pull: *pull})
}

func (e *Engine) holdPush(format string, args ...any) error {
	return &halt{gate(e.run, state.Review, "Nothing was pushed. "+e.secrets.Mask(text.Line(fmt.Sprintf(format, args...))))}
}

// planFirstPush gives the tree of the change alone, and as the pull's Commit the user's commit that it goes on.
func (e *Engine) planFirstPush(ctx context.Context) (pull state.Pull, tree string, err error) {
	if pull, err = draft.Locate(ctx, e.Repo, e.run.Head.Branch); err != nil {
		return pull, "", err
	}
	pull.Branch = e.landRequest(git.LandDraft, "").Branch
	if there, err := e.Repo.Fetch(ctx, pull.Remote, pull.Branch); err != nil {
		return pull, "", err
	} else if there != "" {
		return pull, "", e.holdPush("%s has a branch %s already. Approve with --branch and another name.", pull.Remote, pull.Branch)
	}
	if pull.Parent, err = e.parentOfChange(ctx); err != nil {
		return pull, "", err
	}
	tree, tangled, err := e.Repo.Carry(ctx, e.run.Base, e.run.ToLand(), pull.Parent)
	if err != nil {
		return pull, "", err
	} else if len(tangled) > 0 {
		return pull, "", e.holdPush("The change builds on your uncommitted work in %s, which is never pushed. Commit that and approve again, or approve with --land apply.", text.Few(tangled))
	}
	pull.Commit = pull.Parent
	return pull, tree, e.vetParent(ctx, pull)
}

// parentOfChange is the commit that the run started from, unless the user has since committed work that it started with.
func (e *Engine) parentOfChange(ctx context.Context) (string, error) {
	start := e.run.Head
	now, err := e.Repo.Head(ctx)
	switch {
	case err != nil:
		return "", err
	case start.Commit == "" && now.Commit == "":
		return "", e.holdPush("Your branch has no commit for the change to go on. Make one, and approve again.")
	case start.Commit == "":
		return now.Commit, nil
	case now == start || now.Branch != start.Branch:
		return start.Commit, nil
	}
	uncommitted, err := e.Repo.Changes(ctx, start.Commit, e.run.Base)
	if err != nil {
		return "", err
	}
	committed, err := e.Repo.Changes(ctx, start.Commit, now.Commit)
	if paths := pathsOf(uncommitted); err != nil || len(without(paths, pathsOf(committed))) == len(paths) {
		return start.Commit, err
	}
	return now.Commit, nil
}

const wouldPublish = "A push also publishes "

func unpushedWarning(commits []string) string {
	return fmt.Sprintf("%s%s of yours that the remote lacks: %s.", wouldPublish, state.Plural(len(commits), "commit"), text.Few(commits))
}

// vetParent lets commits that the user has not pushed go out only if they approved after being told.
func (e *Engine) vetParent(ctx context.Context, pull state.Pull) error {
	base, err := draft.FetchBase(ctx, e.Repo, pull, e.run.ID)
	if err != nil {
		return err
	}
	unpushed, err := e.Repo.Lacking(ctx, pull.Parent, base, "--remotes="+pull.Remote)
	if err != nil {
		return err
	}
	if len(unpushed) > 0 {
		if warning := unpushedWarning(unpushed); !e.run.Approved || !slices.Contains(e.run.Notices, e.asNotice(warning)) {
			return cmp.Or(e.notice("%s", warning), e.holdPush("%s Approve to publish all the same, or approve with --land branch.", warning))
		}
	}
	extra, err := e.Repo.Lacking(ctx, pull.Parent, base)
	if err != nil || len(extra) == 0 {
		return err
	}
	return e.notice("beside the run's change, the branch has %s that %s lacks: %s", state.Plural(len(extra), "commit"), pull.Base, text.Few(extra))
}

// readyToDraft says at the start of a run what would otherwise come up only once it is paid for.
func (p *Project) readyToDraft(ctx context.Context, started state.Started) (notices []string, err error) {
	if started.Land != git.LandDraft || !started.Spec.Autonomy.Edits() || started.Head.Commit == "" {
		return nil, nil
	}
	if err := p.needRemote(ctx); err != nil {
		return nil, err
	}
	unpushed, err := p.Repo.Lacking(ctx, started.Head.Commit, "--remotes")
	if len(unpushed) > 0 {
		notices = append(notices, unpushedWarning(unpushed))
	}
	return notices, err
}

func (p *Project) needRemote(ctx context.Context) error {
	remotes, err := p.Repo.Remotes(ctx)
	if err == nil && len(remotes) == 0 {
		return &Refusal{draft.ErrNoRemote}
	}
	return err
}

// publishingRemark repeats at the gate what the user was told about their own commits.
func publishingRemark(run *state.Run) string {
	for _, notice := range slices.Backward(run.Notices) {
		if strings.HasPrefix(notice, wouldPublish) && run.Pull == nil {
			return " " + notice
		}
	}
	return ""
}

// planNextPush gives the tree of the branch as it is there, with the work since the last push. With no tree, the run has ended.
func (e *Engine) planNextPush(ctx context.Context, there string) (pull state.Pull, tree string, err error) {
	pull = *e.run.Pull
	const elsewhere = "Approve with --land branch or --land apply to keep the work."
	if pull.Number != 0 {
		if view, err := draft.Look(ctx, pull); err != nil {
			return pull, "", err
		} else if view.State != "OPEN" {
			return pull, "", e.holdPush("%s has been %s. %s", pull.URL, strings.ToLower(view.State), elsewhere)
		}
	}
	if there == "" {
		return pull, "", e.holdPush("%s is gone from %s. %s", pull.Branch, pull.Remote, elsewhere)
	}
	tree, conflicts, err := e.Repo.Carry(ctx, pull.Holds, e.run.ToLand(), there)
	if err == nil && len(conflicts) > 0 {
		return pull, "", e.record(state.Ended{Status: state.NoPass, Limit: state.Conflict, Text: fmt.Sprintf(
			"somebody has pushed to %s, which conflicts with the work in %s; nothing was pushed", pull.Branch, text.Few(conflicts))})
	}
	pull.Commit = there
	return pull, tree, err
}

// propose ends a run whose work is on the remote branch.
func (e *Engine) propose(ctx context.Context, size string) (err error) {
	pull, body := *e.run.Pull, gh.PullBody(e.run, e.secrets)
	var said string
	switch {
	case pull.Repo == "":
		said = fmt.Sprintf("pushed %s to %s (%s). That is not on GitHub, so open a request there to merge it into %s", pull.Branch, pull.Remote, size, pull.Base)
	case pull.Number == 0:
		if pull, err = draft.Open(ctx, pull, gh.PullTitle(e.run, e.secrets), body); err != nil {
			return err
		}
		said = fmt.Sprintf("opened the draft %s (%s)", pull.URL, size)
	default:
		if pull, err = draft.Describe(ctx, pull, body); err != nil {
			err = cmp.Or(ctx.Err(), e.notice("the pull request's description is left as it was, since %v", err))
		}
		said = fmt.Sprintf("pushed %.10s to %s (in all %s)", pull.Commit, pull.URL, size)
	}
	if err != nil {
		return err
	}
	return e.record(state.Published{Pull: pull}, state.Ended{Status: state.Accepted, Text: said})
}

// undoingDraft tells how to take back what others may have seen and built on.
func undoingDraft(run *state.Run) error {
	pull := run.Pull
	how := fmt.Sprintf("`git push %s --delete %s` deletes the branch", pull.Remote, pull.Branch)
	if pull.Number != 0 {
		how = fmt.Sprintf("`gh pr close %s` closes the pull request, and %s", pull.URL, how)
	}
	return refuse("run %s changed none of your files, and undo does not take back a push. %s", run.ID, how)
}
