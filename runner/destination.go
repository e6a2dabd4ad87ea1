package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
)

// Destination is a place where approved work can go.
type Destination struct {
	Mode          git.LandMode
	Name, Does    string // for a menu
	Commits       bool   // it takes a commit message
	TakesBranch   bool   // and the name of a new branch
	AfterApplying bool   // work that is in the user's files can still go there
}

var destinations = []Destination{
	{Mode: git.LandApply, Name: "files", Does: "into your files, without a commit"},
	{Mode: git.LandCommit, Name: "commit", Does: "a commit on your branch, of this change alone", Commits: true, AfterApplying: true},
	{Mode: git.LandBranch, Name: "branch", Does: "a commit on a new branch", Commits: true, TakesBranch: true},
	{Mode: git.LandPR, Name: "pull request", Does: "merged into the base branch, once any CI is green", Commits: true},
	{Mode: git.LandDraft, Name: "draft", Does: "pushed, as a draft pull request; nothing is merged", Commits: true, TakesBranch: true},
}

// Destinations lists where a person can send a run's work as it stands. It is empty if they have no choice.
func Destinations(run *state.Run) []Destination {
	switch {
	case run.Uncommitted():
		return slices.DeleteFunc(slices.Clone(destinations), func(d Destination) bool { return !d.AfterApplying })
	case run.Gate == nil || run.Gate.Kind != state.Review || run.NoMaker || !run.Spec.Autonomy.Edits() || run.Land == state.LandByPolicy:
		return nil
	}
	all := slices.Clone(destinations)
	if run.Pull != nil {
		all[len(all)-1] = Destination{Mode: git.LandDraft, Name: "draft", Does: "pushed on top of its pull request", Commits: true}
	}
	return all
}

// BadBranch means that no branch can be made under the name that a decision gave.
type BadBranch struct{ error }

// DefaultBranch is the branch that a run's work gets unless a person names one.
func DefaultBranch(run *state.Run) string { return "loopgate/" + run.ID }

// chooseLand gives a run the mode of its flag, spec or config, in that order.
func chooseLand(started *state.Started, o Options) {
	usual := cmp.Or(started.Spec.Land, started.Config.Land)
	if !started.Spec.Autonomy.Edits() || o.Outer != "" || o.Scripted { // these land nothing, or only as their owner says
		usual = ""
	}
	started.Land = cmp.Or(o.Land, git.LandMode(usual), git.LandApply)
}

// settleDestination checks an approval's message and branch, and fills in the mode that they imply.
func (s *session) settleDestination(ctx context.Context, d Decision) (Decision, error) {
	if d.Action == state.Approve && cmp.Or(d.Land, s.run.Land) == git.LandDraft && s.run.Gate != nil && s.run.Spec.Autonomy.Edits() {
		if s.run.Pull != nil && d.Branch != "" {
			return d, refuse("run %s has the branch %s already; leave out --branch, or add --land branch", s.run.ID, s.run.Pull.Branch)
		} else if err := s.needRemote(ctx); err != nil {
			return d, err
		}
	}
	if d.Action != state.Approve || d.Message+d.Branch == "" {
		return d, nil
	}
	given := d.Message != ""
	d.Message = s.secrets.Mask(strings.TrimSpace(text.Clean(d.Message)))
	switch {
	case given && d.Message == "":
		return d, refuse("the commit message is empty")
	case len(d.Message) > longestSummary:
		return d, refuse("the commit message is over %d KiB", longestSummary>>10)
	case s.run.Gate == nil && !s.run.Uncommitted(), s.run.Gate != nil && !s.run.Gate.Kind.Approvable():
		return d, nil // it is refused for that
	case s.run.NoMaker && s.run.Land == git.LandPR:
		return d, refuse("run %s closes a transaction, whose message is set with `loopgate tx close -m`", s.run.ID)
	case len(Destinations(s.run)) == 0:
		return d, refuse("approving run %s makes no commit, so it takes neither a message nor a branch", s.run.ID)
	}
	fits := func(to Destination) bool { return to.Commits && (d.Branch == "" || to.TakesBranch) }
	allows := func(mode git.LandMode) bool {
		return slices.ContainsFunc(destinations, func(to Destination) bool { return to.Mode == mode && fits(to) })
	}
	switch {
	case d.Land == "" && !allows(s.run.Land):
		d.Land = destinations[slices.IndexFunc(destinations, fits)].Mode
	case d.Land != "" && !allows(d.Land) && d.Branch != "":
		return d, refuse("--branch puts the work on a new branch, so it cannot go with --land %s; leave one out", d.Land)
	case d.Land != "" && !allows(d.Land):
		return d, refuse("--land %s makes no commit, so it cannot go with -m; leave one out", d.Land)
	}
	if d.Branch != "" {
		if err := s.Repo.CheckNewBranch(ctx, d.Branch); err != nil {
			return d, &Refusal{&BadBranch{err}}
		}
	}
	return d, nil
}
