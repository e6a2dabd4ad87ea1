package gh

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

// This file posts a review. It is one call, so it is there whole or not at all, and its body holds the marks by which
// a later call knows it and its findings.

// GitHub takes 65,536 characters in a body. The marks of all findings need a quarter of that.
const largestProse, largestListed, largestRemark = 12 << 10, 32 << 10, 8 << 10

// Review is what a person has approved for posting. Its texts are masked, and not yet safe.
type Review struct {
	Of             state.Reviewed
	ID             string // the same at each try to post it, and for no other review
	Recommendation state.Recommendation
	Prose          string
	Findings       []Remark
	Scripted       bool
}

// Remark is a finding, with what is known of its line.
type Remark struct {
	state.Entry
	Source string // that line's text
	InDiff bool   // the pull request's diff shows it
}

// Posted says what became of a review.
type Posted struct {
	URL      string // empty if it had nothing new
	Repeated int    // findings that were left out, since an earlier review has them
}

type postedReview struct {
	URL  string `json:"html_url"`
	Body string
	User User
}

type reviewRequest struct {
	Commit   string        `json:"commit_id,omitempty"`
	Event    string        `json:"event"`
	Body     string        `json:"body"`
	Comments []lineComment `json:"comments,omitempty"`
}

type lineComment struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Side string `json:"side"`
	Body string `json:"body"`
}

// Post publishes the review, less what the same account has posted before. After an error it may be called again.
func (r Review) Post(ctx context.Context) (posted Posted, err error) {
	owner, name, _ := strings.Cut(r.Of.Repo, "/")
	repo := Repo{r.Of.Host, owner, name}
	head, earlier, err := repo.ownReviews(ctx, r.Of.Number)
	if err != nil {
		return posted, err
	}
	var known []string
	for _, review := range earlier {
		marks := marksIn(review.Body)
		if slices.Contains(marks, r.mark()) {
			return Posted{URL: review.URL}, nil
		}
		known = append(known, marks...)
	}
	fresh := slices.DeleteFunc(slices.Clone(r.Findings), func(f Remark) bool { return slices.ContainsFunc(known, f.repeats) })
	posted.Repeated, r.Findings = len(r.Findings)-len(fresh), fresh
	if len(fresh) == 0 && (posted.Repeated > 0 || slices.Contains(known, r.gist())) {
		return posted, nil
	}
	// GitHub's diff may differ from ours, and after a forced push it no longer has the commit. A refusal posts nothing.
	requests := []reviewRequest{r.request(head, posted.Repeated, true)}
	plain := r.request(head, posted.Repeated, false)
	if len(requests[0].Comments) > 0 {
		requests = append(requests, plain)
	}
	if plain.Commit = ""; head != r.Of.Commit {
		requests = append(requests, plain)
	}
	for _, request := range requests {
		if posted.URL, err = repo.submit(ctx, r.Of.Number, request); !errors.Is(err, errRefused) {
			break
		}
	}
	return posted, err
}

// ownReviews gives a pull request's head, and its reviews by the account that gh uses. Anybody else could forge a mark.
func (r Repo) ownReviews(ctx context.Context, number int) (head string, own []postedReview, err error) {
	const query = `query Reviewer($owner: String!, $name: String!, $number: Int!) {
		viewer { login } repository(owner: $owner, name: $name) { pullRequest(number: $number) { headRefOid } } }`
	var now struct {
		Viewer     User
		Repository struct{ PullRequest struct{ HeadRefOid string } }
	}
	if err := r.Query(ctx, query, &now, "-F", fmt.Sprint("number=", number)); err != nil {
		return "", nil, err
	}
	const perPage = 100
	for page := 1; ; page++ {
		var reviews []postedReview
		if err := r.API(fmt.Sprintf("pulls/%d/reviews?per_page=%d&page=%d", number, perPage, page)).Ask(ctx, &reviews); err != nil {
			return "", nil, err
		}
		last := len(reviews) < perPage
		own = append(own, slices.DeleteFunc(reviews, func(review postedReview) bool { return review.User != now.Viewer })...)
		if last {
			return now.Repository.PullRequest.HeadRefOid, own, nil
		}
	}
}

var errRefused = errors.New("GitHub refused it")

func (r Repo) submit(ctx context.Context, number int, request reviewRequest) (url string, err error) {
	input, _ := json.Marshal(request) // it holds only strings and numbers
	call := r.API(fmt.Sprintf("pulls/%d/reviews", number), "--method", "POST", "--input", "-")
	call.Stdin = string(input)
	out, err := call.Run(ctx)
	var answer struct {
		URL    string `json:"html_url"`
		Status string
		Errors json.RawMessage
	}
	unread := json.Unmarshal(out, &answer)
	switch {
	case err != nil && (answer.Status == "422" || strings.Contains(err.Error(), "HTTP 422")):
		return "", fmt.Errorf("%w: %s", errRefused, strings.TrimSpace(err.Error()+" "+text.Head(string(bytes.Trim(answer.Errors, "[]")), 300)))
	case err != nil:
		return "", err
	case unread != nil || answer.URL == "":
		return "", fmt.Errorf("GitHub's answer, %q, names no review", text.Head(string(out), 200))
	}
	return answer.URL, nil
}

// request is always a comment. An approval could let a merge through on an agent's word, a request for changes would
// outlast the fix, and GitHub takes neither from the author.
func (r Review) request(head string, repeated int, onLines bool) reviewRequest {
	request := reviewRequest{Commit: r.Of.Commit, Event: "COMMENT"}
	var blocks []string
	if r.Recommendation != "" {
		blocks = append(blocks, "**Recommendation: "+r.Recommendation.Words()+"**")
	}
	if r.Prose != "" && repeated == 0 { // or it would tell of those findings again
		blocks = append(blocks, Safe(r.Prose, largestProse))
	}
	marks := []string{r.mark(), r.gist()}
	var listed []Remark
	for _, finding := range r.Findings {
		if marks = append(marks, finding.mark()); onLines && finding.InDiff {
			request.Comments = append(request.Comments, lineComment{finding.File, finding.Line, "RIGHT", finding.words("", largestRemark)})
		} else {
			listed = append(listed, finding)
		}
	}
	for _, finding := range listed {
		blocks = append(blocks, finding.words(finding.Place(), min(largestRemark, largestListed/len(listed))))
	}
	about := fmt.Sprintf("An agent wrote this review of commit %.12s with loopgate, and a person approved it.", r.Of.Commit)
	if head != r.Of.Commit {
		about += " The pull request has changed since."
	}
	if repeated > 0 {
		about += " It leaves out " + state.Plural(repeated, "finding") + " that an earlier review has."
	}
	if r.Scripted {
		about += " The agents are scripted: no model was called."
	}
	request.Body = strings.Join(append(blocks, "_"+about+"_", hide(marks)), "\n\n")
	return request
}

// words writes a finding in about limit bytes.
func (f Remark) words(place string, limit int) string {
	words := "**Nit**"
	if f.Severity == state.Blocker {
		words = "**Blocker**"
	}
	if place != "" {
		words += " at " + Code(text.Ends(place, limit/4))
	}
	if f.Proof.Is(state.Proven) || f.Doubted() {
		words += " (" + f.Proof.Label() + ")"
	}
	said := f.Text
	if f.Proof.Is(state.Proven) && len(f.Proof.Files) == 0 { // the gate's report does not show the files
		said += "\n\nThis fails for as long as the defect stands:\n\n" + block("sh", "", strings.Split(f.Proof.Run, "\n"))
	}
	return words + "\n\n" + Safe(said, limit-len(words))
}
