package handoff

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/runner"
	"loopgate/state"
)

const (
	longestTitle = 120
	longestBody  = 60000 // GitHub takes 65,536 characters
	mostIssues   = 20
)

// slice is one issue as an agent, or the journal, gives it.
type slice struct {
	Title, Body string
	DoneWhen    []string
}

type issuesProse struct{ Issues []slice }

func (s slice) blank() bool { return strings.TrimSpace(s.Title) == "" }

// Issues writes .loops/output/<slug>-issues.md.
func Issues(ctx context.Context, project *runner.Project, id string, o Options) (Written, error) {
	d, err := open(ctx, project, id, o)
	if err != nil {
		return Written{}, err
	}
	err = d.writeIssues(ctx)
	return d.written, err
}

func (d *dossier) issuesName() string { return "output/" + d.stem() + "-issues" }

func (d *dossier) writeIssues(ctx context.Context) error {
	prose, err := ask(ctx, d, "issues", func(p issuesProse) bool { return p.Issues != nil })
	if err != nil {
		return err
	} else if d.written.Agent == "" {
		prose.Issues = d.leftOver()
	}
	all := slices.DeleteFunc(prose.Issues, slice.blank)
	p := d.begin("Issues")
	if len(all) == 0 {
		p.block("No work is left over.")
	} else if len(all) > mostIssues {
		p.block("These are the first %d of %d.", mostIssues, len(all))
	}
	for i, issue := range all[:min(len(all), mostIssues)] {
		p.block("## %d. %s", i+1, p.inline(p.plain(issue.Title, longestTitle)))
		p.prose(issue.Body)
		if done := p.each(issue.DoneWhen); done != nil {
			p.block("Done when:")
			p.list("- [ ] ", done, "")
		}
	}
	return d.save(d.issuesName(), p.String())
}

// leftOver makes slices without an agent: the goal, unless its change has landed, and each open finding.
func (d *dossier) leftOver() (all []slice) {
	run := d.run
	var checks []string
	for _, check := range run.Spec.Checks {
		if !check.Optional {
			checks = append(checks, "`"+check.Run+"` passes")
		}
	}
	result := run.Result()
	switch {
	case run.CodeReview() != nil && len(run.CodeReview().Findings) > 0:
		for _, entry := range run.CodeReview().Findings {
			all = append(all, slice{entry.Text, "The review found " + entry.String(), append([]string{"This no longer holds: " + entry.Text}, checks...)})
		}
	case !run.Spec.Autonomy.Edits() && result != nil:
		all = append(all, slice{"Act on the report: " + d.title(), result.Made.Message, []string{"Each point of the report is done or declined"}})
	case run.Status != state.Accepted || run.Undone:
		all = append(all, slice{d.title(), run.Spec.Goal + "\n\n" + run.Asked(), append(run.Rules(), checks...)})
	}
	for _, entry := range run.Ledger.In(state.Open) {
		body := fmt.Sprintf("The checker raised this %s in round %d, in %s: %s", entry.Severity, entry.Raised, cmp.Or(entry.Place(), "no one file"), entry.Text)
		all = append(all, slice{entry.Text, body, append([]string{"This no longer holds: " + entry.Text}, checks...)})
	}
	return all
}

// readIssues takes each second-level heading of an issues file, which the user may have edited, as one issue.
func (d *dossier) readIssues(content string) (issues []Issue) {
	heading, escaped := regexp.MustCompile(`^## +(?:\d+\. +)?(.*\S)`), regexp.MustCompile(`\\([[:punct:]])`)
	var fence mdfile.Fence
	for line := range strings.Lines(d.secrets.Mask(content)) {
		switch title := heading.FindStringSubmatch(line); {
		case strings.HasPrefix(line, stampStart[1:]):
			continue
		case fence.Step(line):
		case title != nil: // a title on GitHub is plain text
			plain := html.UnescapeString(escaped.ReplaceAllString(strings.ReplaceAll(title[1], "&#8203;", ""), "$1"))
			issues = append(issues, Issue{Title: d.page().plain(plain, 2*longestTitle)})
			continue
		}
		if len(issues) > 0 {
			issues[len(issues)-1].Body += line
		}
	}
	return issues
}
