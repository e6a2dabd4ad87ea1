package cron

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"

	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
	"loopgate/runner/gh"
	"loopgate/state"
)

const mostListed = 5000

// Pick takes the oldest issues that may run, saves the task of each, and gives their numbers as the step's output.
func (j Job) Pick(ctx context.Context, b Backlog) error {
	numbers, err := j.repo.Labelled(ctx, b.Label, mostListed)
	if err != nil {
		return err
	}
	writers := map[string]bool{}
	mayWrite := func(login string) (may bool, err error) {
		may, known := writers[login]
		if !known {
			if may, err = j.repo.MayWrite(ctx, login); err == nil {
				writers[login] = may
			}
		}
		return may, err
	}
	taken, trouble := []int{}, error(nil)
	for i, number := range numbers {
		if len(taken) == cmp.Or(b.Most, DefaultIssues) {
			j.Say("%s left for a later run", state.Plural(len(numbers)-i, "issue"))
			break
		}
		err := j.take(ctx, number, b.Label, mayWrite)
		if err == nil {
			j.Say("#%d is taken", number)
			taken = append(taken, number)
			continue
		}
		j.Say("#%d is not run: %s", number, text.Line(err.Error()))
		if !errors.As(err, new(gh.Unapproved)) {
			trouble = fmt.Errorf("issue %d: %w", number, err)
		}
	}
	if len(numbers) == 0 {
		j.Say("No open issue has the label %q.", b.Label)
	} else if len(taken) == 0 && trouble != nil { // otherwise a red job would strand the issues that it took
		return trouble
	}
	matrix, _ := json.Marshal(taken) // numbers always marshal
	return os.WriteFile(j.output, fmt.Appendf(nil, "issues=%s\n", matrix), 0o644)
}

func (j Job) take(ctx context.Context, number int, label string, mayWrite func(string) (bool, error)) error {
	history, err := j.repo.History(ctx, number)
	if err != nil {
		return err
	} else if history.FirstByWorkflow(claimMark) != "" {
		return errTaken
	}
	issue, err := history.Approved(label, mayWrite)
	if err != nil {
		return err
	}
	words, from := issue.Task()
	t := task{Issue: *from, Text: words, Attempt: j.attempt}
	if t.Claim, err = j.claim(ctx, number); err != nil {
		return err
	}
	content, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return atomicfile.Write(j.taskFile(strconv.Itoa(number)), content, 0o644)
}
