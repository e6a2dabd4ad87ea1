package gh

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/state"
)

// A task holds this many bytes of an issue.
const largestReport, largestComment, largestComments = 24 << 10, 6 << 10, 24 << 10

// Issue is an issue with its comments, oldest first.
type Issue struct {
	Number           int
	Title, Body, URL string
	State            string // OPEN or CLOSED
	Author           User
	Comments         []Comment

	Repo Repo `json:"-"`
}

// User is an account. A deleted one has no login.
type User struct{ Login string }

// Comment is a comment on an issue.
type Comment struct {
	Author      User
	Body        string
	CreatedAt   time.Time
	Edited      bool `json:"includesCreatedEdit"`
	IsMinimized bool // a maintainer has hidden it
}

// Home is where the issues and pull requests of a remote's repository are: in a fork's parent, unless the user has made
// the fork gh's default.
func (r Repo) Home(ctx context.Context, repo *git.Repo, remote string) (Repo, error) {
	if repo.ChosenForGh(ctx, remote) {
		return r, nil
	}
	return r.Parent(ctx)
}

// Issue reads an issue, open or closed.
func (r Repo) Issue(ctx context.Context, number int) (Issue, error) {
	issue := Issue{Repo: r}
	view := Call{Args: []string{"issue", "view", strconv.Itoa(number), "--repo", r.String(), "--json", "number,title,body,url,state,author,comments"}}
	if err := view.Ask(ctx, &issue); err != nil {
		return issue, fmt.Errorf("issue %d of %s/%s cannot be read: %w", number, r.Owner, r.Name, err)
	}
	if strings.HasSuffix(issue.URL, fmt.Sprintf("/pull/%d", number)) {
		return issue, fmt.Errorf("%s is a pull request, not an issue; `loopgate run pr-review --pr %d` reviews it", issue.URL, number)
	}
	return issue, nil
}

// Labelled lists the numbers of up to so many open issues that have a label, oldest first.
func (r Repo) Labelled(ctx context.Context, label string, most int) (numbers []int, err error) {
	// `gh issue list --label` would search, and the index lags behind a label that was just set.
	const query = `query Labelled($owner: String!, $name: String!, $label: String!, $after: String) { repository(owner: $owner, name: $name) {
		issues(labels: [$label], states: OPEN, first: 100, after: $after) { nodes { number } pageInfo { hasNextPage endCursor } } } }`
	for after := []string(nil); len(numbers) < most; {
		var answer struct {
			Repository struct{ Issues Page[struct{ Number int }] }
		}
		if err := r.Query(ctx, query, &answer, append(after, "-f", "label="+label)...); err != nil {
			return nil, err
		}
		found := answer.Repository.Issues
		for _, issue := range found.Nodes {
			numbers = append(numbers, issue.Number)
		}
		if after = []string{"-f", "after=" + found.PageInfo.EndCursor}; !found.PageInfo.HasNextPage {
			break
		}
	}
	slices.Sort(numbers)
	return numbers[:min(most, len(numbers))], nil
}

// Page is a part of a list in GraphQL.
type Page[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// Query asks GraphQL about this repository, which the query knows as $owner and $name.
func (r Repo) Query(ctx context.Context, query string, data any, args ...string) error {
	call := Call{Args: append([]string{"api", "graphql", "--hostname", r.Host, "-f", "query=" + query, "-f", "owner=" + r.Owner, "-f", "name=" + r.Name}, args...)}
	return call.Ask(ctx, &struct{ Data any }{data})
}

// Task gives the text of a run's task, and the mark that has the run treat it as untrusted. It leaves out what a reader
// on GitHub does not see, and of too many comments the oldest.
func (i Issue) Task() (task string, from *state.Issue) {
	var comments []string
	room, left := largestComments, 0
	for _, comment := range slices.Backward(i.Comments) {
		body := Shown(comment.Body, largestComment)
		if comment.IsMinimized || body == "" {
			continue
		}
		said := fmt.Sprintf("Comment by %s:\n%s", comment.Author, quoted(body))
		if room -= len(said); room < 0 {
			left++
		} else {
			comments = append(comments, said)
		}
	}
	if left > 0 {
		comments = append(comments, fmt.Sprintf("[… %s cut …]", state.Plural(left, "earlier comment")))
	}
	slices.Reverse(comments)
	parts := append([]string{text.Head(text.Line(visible(i.Title)), 1<<10), Shown(i.Body, largestReport)}, comments...)
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, "\n\n"), &state.Issue{Repo: i.Repo.Owner + "/" + i.Repo.Name, Number: i.Number, URL: i.URL}
}

func (u User) String() string {
	if u.Login == "" {
		return "a deleted account"
	}
	return text.Line(u.Login)
}

// Shown is about limit bytes of a person's Markdown, without what GitHub hides from its readers.
func Shown(markdown string, limit int) string {
	return text.Ends(strings.TrimSpace(mdfile.WithoutComments(visible(markdown))), limit)
}

func quoted(s string) string { return "> " + strings.ReplaceAll(s, "\n", "\n> ") }
