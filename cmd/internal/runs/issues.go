package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopgate/cmd/internal/cli"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/gh"
)

// issueChoice is --issue and --label.
type issueChoice struct {
	numbers []string
	label   string
}

// runIssues queues a run for each issue.
func (a *app) runIssues(ctx context.Context, project *runner.Project, options runner.Options, choice issueChoice, args []string, detached bool) error {
	numbers, err := choice.read(args, &options)
	if err != nil {
		return cli.Usage(err)
	}
	repo, err := issuesOf(ctx, project)
	if err != nil {
		return cli.Usage(err)
	}
	list := fmt.Sprintf("issue %s of %s/%s", strings.Trim(strings.ReplaceAll(fmt.Sprint(numbers), " ", ", "), "[]"), repo.Owner, repo.Name)
	if choice.label != "" {
		list = fmt.Sprintf("the label %q of %s/%s", choice.label, repo.Owner, repo.Name)
		if numbers, err = repo.Labelled(ctx, choice.label, runner.MostQueued+1); err != nil {
			return cli.Usage(err)
		}
	}
	if len(numbers) > runner.MostQueued {
		return cli.Usage(fmt.Errorf("a queue takes %d issues; choose fewer", runner.MostQueued))
	} else if len(numbers) == 0 && !a.JSON {
		a.Say("No open issue has %s, so there is nothing to do.", list)
		return nil
	}
	var tasks []runner.Task
	for _, number := range numbers {
		issue, err := repo.Issue(ctx, number)
		if err != nil {
			return cli.Usage(err)
		} else if issue.State != "OPEN" {
			return cli.Usage(fmt.Errorf("%s is closed; reopen it, or leave it out", issue.URL))
		}
		task := runner.Task{Name: options.Name}
		task.Text, task.Issue = issue.Task()
		tasks = append(tasks, task)
	}
	return a.RunQueue(ctx, project, options, list, tasks, detached)
}

// read takes the numbers from the flag and from the arguments after it. One other argument may name the spec.
func (c issueChoice) read(args []string, options *runner.Options) (numbers []int, err error) {
	options.Slug = presets.Task
	named := false
	for i, word := range slices.Concat(c.numbers, args) {
		isArgument := i >= len(c.numbers)
		if isArgument && (c.label != "" || strings.Trim(word, "#, 0123456789") != "") {
			if named || strings.Contains(word, " ") {
				return nil, errors.New("each run's task comes from its issue; give only one spec beside --issue or --label, or nothing")
			}
			options.Slug, named = word, true
			continue
		}
		for part := range strings.FieldsSeq(strings.ReplaceAll(word, ",", " ")) {
			number, err := strconv.ParseInt(strings.TrimPrefix(part, "#"), 10, 32)
			if err != nil || number < 1 {
				return nil, fmt.Errorf("%q is not the number of an issue; write it as in --issue 7", part)
			} else if !slices.Contains(numbers, int(number)) {
				numbers = append(numbers, int(number))
			}
		}
	}
	switch {
	case len(numbers) == 0 && c.label == "":
		return nil, errors.New("--issue and --label cannot be empty; write one as in --issue 7 or --label ready")
	case options.Name != "" && len(numbers) != 1:
		return nil, errors.New("--name names one run; leave it out, and each is called after its issue")
	}
	return numbers, nil
}

// issuesOf finds the repository that holds the project's issues. That of a fork is its parent.
func issuesOf(ctx context.Context, project *runner.Project) (gh.Repo, error) {
	head, err := project.Repo.Head(ctx)
	if err != nil {
		return gh.Repo{}, err
	}
	remote, err := project.Repo.RemoteOf(ctx, head.Branch)
	if err != nil {
		return gh.Repo{}, err
	} else if remote == "" {
		return gh.Repo{}, errors.New("issues come from GitHub, and this repository has no remote called origin; add one with `git remote add origin URL`")
	}
	repo, err := gh.RepoOf(ctx, project.Repo, remote)
	if err != nil {
		return repo, fmt.Errorf("no issue can be read, since %w; `loopgate run --each FILE` takes tasks from a file", err)
	}
	return repo.Home(ctx, project.Repo, remote)
}
