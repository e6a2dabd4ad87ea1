package tx

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/pace"
	"loopgate/internal/text"
	"loopgate/state"
)

const (
	// DefaultWait is how long a close waits for CI.
	DefaultWait = 30 * time.Minute
	// startWait is how many settling times CI may take to report its first check.
	startWait       = 4
	lastPoll        = 15 * time.Second
	mostFailedPolls = 3
)

// check is a check of the pull request, or a workflow run that failed without one.
type check struct{ Name, Bucket, Link string }

func (c check) String() string { return text.Line(c.Name + " " + c.Link) }
func (c check) red() bool      { return !slices.Contains([]string{"pass", "pending", "skipping"}, c.Bucket) }

// tally counts checks and workflow runs. A skipped one counts as nothing.
type tally struct {
	passed, pending  int
	failed, optional []string // the red ones
}

// doubts are what only a person may accept about CI that has finished.
func (sum tally) doubts() (flags []state.Flag) {
	for _, name := range sum.optional {
		flags = append(flags, state.Flag{Kind: state.CIFlag, Text: "an optional check is red: " + name})
	}
	if len(flags) == 0 && sum.passed == 0 {
		flags = append(flags, state.Flag{Kind: state.CIFlag, Text: "no CI check ran"})
	}
	return flags
}

// sight is a pull request at one moment, with its checks if its head is the commit that was asked about.
type sight struct {
	pullRequest
	tally
	foreign bool // somebody else has pushed
}

// await polls until CI has an outcome or the wait is over. A quick check can pass before a slower one is listed, so
// finished checks count only once the push has settled and two looks running agree. No --wait shortens that.
func (k *closing) await(ctx context.Context, head string) (sight, error) {
	start, failures, finished := time.Now(), 0, 0
	for pause := pace.FirstPoll; ; pause = min(2*pause, lastPoll) {
		age := time.Since(k.Pushed)
		seen, err := k.look(ctx, head)
		waited, settled := time.Since(start), age >= pace.Settling
		switch listed := seen.passed + len(seen.optional); {
		case err != nil:
			if failures++; failures == mostFailedPolls {
				return seen, err
			}
		case seen.State != prOpen || seen.foreign || len(seen.failed) > 0:
			return seen, nil
		case seen.HeadRefOid != head || seen.pending > 0:
			if failures, finished = 0, 0; waited >= k.Wait {
				return seen, nil
			}
		case listed == 0:
			if failures, finished = 0, 0; settled && (waited >= k.Wait || age >= startWait*pace.Settling) {
				return seen, nil
			}
		case listed == finished && settled:
			return seen, nil
		case waited > k.Wait+startWait*pace.Settling+lastPoll:
			seen.pending++ // the list keeps changing
			return seen, nil
		default:
			failures, finished = 0, listed
		}
		if !settled {
			pause = min(pause, max(pace.FirstPoll, pace.Settling-time.Since(k.Pushed)))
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
	seen.tally, err = k.count(ctx, head)
	return seen, err
}

func (t *Tx) count(ctx context.Context, head string) (sum tally, err error) {
	runs, err := t.workflowRuns(ctx, head) // first, so that the checks of a finished run are all listed below
	if err != nil {
		return sum, err
	}
	checks, err := t.pullChecks(ctx)
	if err != nil {
		return sum, err
	}
	var red []check
	for _, c := range checks {
		switch {
		case c.Bucket == "pass":
			sum.passed++
		case c.Bucket == "pending":
			sum.pending++
		case c.red():
			red = append(red, c)
		}
	}
	for _, run := range runs {
		switch {
		case run.Status != "completed":
			sum.pending++
		case slices.Contains([]string{"success", "skipped", "neutral"}, run.Conclusion):
		case !slices.ContainsFunc(red, func(c check) bool { return strings.HasPrefix(c.Link+"/", run.URL+"/") }):
			red = append(red, check{Name: fmt.Sprintf("%s (%s)", run.Name, run.Conclusion), Link: run.URL})
		}
	}
	if len(red) == 0 {
		return sum, nil
	}
	required, err := t.pullChecks(ctx, "--required")
	if t.rigLacks(ctx, err) {
		required, err = red, nil
	}
	for _, c := range required {
		if c.red() {
			sum.failed = append(sum.failed, c.String())
		} else if c.Bucket == "pending" { // it may have been started again just now
			sum.pending++
		}
	}
	for _, c := range red {
		// Where nothing is required, the repository's own workflows are. A required check may yet follow a pending one.
		if len(required) == 0 && sum.pending == 0 && strings.Contains(c.Link, "/actions/runs/") {
			sum.failed = append(sum.failed, c.String())
		} else {
			sum.optional = append(sum.optional, c.String())
		}
	}
	return sum, err
}

// pullChecks goes by the list and not the exit code, which is 0 for a cancelled check and 1 for both red and none.
func (t *Tx) pullChecks(ctx context.Context, flags ...string) (checks []check, _ error) {
	out, err := t.gh(ctx, "", append([]string{"pr", "checks", t.URL, "--json", "name,bucket,link"}, flags...)...)
	if json.Unmarshal(out, &checks) == nil || (err != nil && strings.Contains(err.Error(), "checks reported on")) {
		return checks, nil
	}
	return nil, cmp.Or(err, error(&ghFailure{"gh pr checks printed no list of checks", "upgrade gh"}))
}

type workflowRun struct {
	Name, Event, Status, Conclusion string
	URL                             string `json:"html_url"`
	Workflow                        int64  `json:"workflow_id"`
}

// workflowRuns lists the latest run of each workflow and event. GitHub lists a run well before its jobs are checks.
func (t *Tx) workflowRuns(ctx context.Context, head string) (latest []workflowRun, _ error) {
	var answer struct {
		Runs []workflowRun `json:"workflow_runs"` // newest first
	}
	repo, _ := t.pullPlace()
	err := t.ghJSON(ctx, &answer, repo.API("actions/runs?per_page=100&head_sha="+head).Args...)
	if err != nil && !t.rigLacks(ctx, err) && !strings.Contains(err.Error(), "HTTP 404") { // a server without Actions
		return nil, err
	}
	for _, run := range answer.Runs {
		if run.Status != "completed" || !slices.ContainsFunc(latest, func(newer workflowRun) bool {
			return newer.Workflow == run.Workflow && newer.Name == run.Name && newer.Event == run.Event
		}) {
			latest = append(latest, run)
		}
	}
	return latest, nil
}
