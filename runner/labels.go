package runner

import (
	"cmp"

	"loopgate/internal/git"
	"loopgate/state"
)

// Labels are the words and steps that depend on the kind of a run. Screens and reports show them, and know no policy.
type Labels struct {
	CheckerWaits string // why the checker has had no turn yet
	Approving    string // what approving a pass does
	RejectHint   string // what to write in a rejection
	AfterEdit    string // what follows an edit of the gate's file
	ExplainsGate bool   // the text of a gate says more than its evidence does
	HasArchive   bool   // the research screen shows more of this run
	Requirements bool   // its rules are audited now and then, so the viewer keeps their status in sight
	FixedBy      string // the runs that have fixed all that this review found
	// GoOn lists the commands that take up a run which ended without a pass. RUN stands for its name.
	GoOn []string
}

// Labeller is a Policy with labels of its own. What it leaves empty is as for an ordinary spec.
type Labeller interface {
	Labels(run *state.Run) Labels
}

// Labels asks a run's policy. A nil Project knows none.
func (p *Project) Labels(run *state.Run) (l Labels) {
	if p != nil {
		policy, _ := p.policyFor(run) // driving the run reports that
		if labeller, is := policy.(Labeller); is {
			l = labeller.Labels(run)
		}
		l.FixedBy = p.Store.RepairsOf(run).AllBy(run)
	}
	l.ExplainsGate = l.ExplainsGate || run.Land == git.LandDraft || run.Issue != nil
	l.CheckerWaits = cmp.Or(l.CheckerWaits, "Its turn comes after the maker's.")
	l.Approving = cmp.Or(l.Approving, approving(run))
	l.RejectHint = cmp.Or(l.RejectHint, "What must change? The checker will hold the maker to it.")
	l.AfterEdit = cmp.Or(l.AfterEdit, "Your decision takes the list as you saved it.")
	if l.GoOn == nil && run.Ending != nil {
		l.GoOn = map[state.Limit][]string{
			state.PastDeadline: {"resume RUN --deadline 2h"},
			state.OutOfRounds:  {"resume RUN --rounds 2"},
			state.OutOfBudget:  {"resume RUN --budget CAPS"},
		}[run.Ending.Limit]
	}
	if run.InConflict() && CanGoBack(run) {
		l.GoOn = []string{"resume RUN, to have the maker merge"}
	}
	return l
}

func approving(run *state.Run) string {
	switch {
	case run.Land == state.LandByPolicy:
		return "" // its gate says
	case run.Land == git.LandCommit:
		return "Approving commits this to your branch."
	case run.Current() != nil && len(run.Current().CI) > 0:
		return "Approving merges this into the base branch, with CI as it is."
	case run.Land == git.LandPR:
		return "Approving merges this into the base branch, after green CI if there is a remote."
	case run.AddsToPull():
		return "Approving pushes this on top of " + cmp.Or(run.Pull.URL, run.Pull.Branch) + "."
	case run.Land == git.LandDraft:
		return "Approving pushes this, and opens a draft pull request."
	case run.Branch != "":
		return "Approving puts this on the new branch " + run.Branch + "."
	case run.Land == git.LandBranch:
		return "Approving puts this on a new branch."
	case run.InPlace:
		return "This is already in your files. Approving accepts it."
	}
	return "Approving applies this to your files, without a commit."
}
