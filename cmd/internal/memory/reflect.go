package memory

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/learn"
	"loopgate/state"
	"loopgate/state/vault"
)

func (a *app) reflectCommand() *cobra.Command {
	var session learn.Session
	var review vault.Review
	var agent string
	command := &cobra.Command{
		Use:   "reflect [RUN]",
		Short: "Write a run's daily entry and self-review, or close out a chat",
		Long: `Write a finished run's daily entry from its journal, and have an agent review it: what worked,
what did not, one lesson and a proposal. This happens by itself when a run ends, and writes
nothing twice. With no RUN it takes the last one that finished.

A chat closes out with --goal instead of a RUN. With --lesson, no agent is called.`,
		Example: `  loopgate memory reflect
  loopgate memory reflect --goal "Fix the export" --did "Found the cause" \
    --outcome "partial: no test yet" --open "Add a test for empty rows"`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			if review != (vault.Review{}) {
				session.Review = &review
			}
			session.Chat = os.Getenv("CLAUDE_CODE_SESSION_ID") + os.Getenv("CODEX_THREAD_ID")
			ofChat := strings.TrimSpace(session.Goal) != ""
			switch {
			case ofChat && (len(args) > 0 || agent != ""):
				return cli.Usage(errors.New("--goal closes out a chat, so it takes no RUN and no --agent"))
			case !ofChat && (session.Did != "" || session.Outcome != "" || session.Closed != nil):
				return cli.Usage(errors.New("add --goal to close out a chat; a run's entry comes from its journal"))
			}
			project, learner, err := a.learner(ctx, a.vaultToChange)
			if err != nil {
				return err
			}
			var done learn.Reflection
			if ofChat {
				done, err = learner.CloseSession(ctx, session)
			} else if id, findErr := finishedRun(project, args); findErr != nil {
				return cli.Usage(findErr)
			} else {
				done, err = learner.Reflect(ctx, id, learn.Reflecting{Asked: true, Agent: agent, Review: session.Review, Chat: session.Chat, Open: session.Open, Begin: a.announceReview})
			}
			if err != nil {
				return err
			}
			return a.tellReflection(ctx, done)
		},
	}
	flags := command.Flags()
	flags.StringVar(&agent, "agent", "", "the agent that reviews (default: the run's maker)")
	flags.StringVar(&session.Goal, "goal", "", "close out a chat: what it set out to do")
	flags.StringVar(&session.Did, "did", "", "what the chat did")
	flags.StringVar(&session.Outcome, "outcome", "", "done, partial or blocked, and why")
	flags.StringArrayVar(&session.Open, "open", nil, "something left to do; may be repeated")
	flags.StringArrayVar(&session.Closed, "closed", nil, "the text of an open item that is now done; may be repeated")
	flags.StringVar(&review.Worked, "worked", "", "your own review: what worked")
	flags.StringVar(&review.Didnt, "didnt", "", `what did not, or "no signal"`)
	flags.StringVar(&review.Lesson, "lesson", "", "the one lesson, in a sentence")
	flags.StringVar(&review.Target, "target", "", "the file that the lesson should change")
	flags.StringVar(&review.Change, "change", "", "the line to add there")
	return command
}

// learner opens the project, and the vault by a.vault or a.vaultToChange.
func (a *app) learner(ctx context.Context, open func() (*vault.Vault, vault.Project, error)) (*runner.Project, *learn.Learner, error) {
	v, _, err := open()
	if err != nil {
		return nil, nil, err
	}
	project, err := a.Project(ctx)
	if err != nil {
		return nil, nil, err
	}
	return project, learn.For(project, v), nil
}

func finishedRun(project *runner.Project, args []string) (string, error) {
	if len(args) > 0 {
		return project.Store.Resolve(args[0])
	}
	ids, err := project.Store.IDs()
	const mostCompared = 30 // ids are in the order of starting, and a run may wait at its gate while later ones end
	var last *state.Run
	for i, id := range ids {
		if last != nil && i >= mostCompared {
			break
		}
		if run, err := project.Store.Load(id); err == nil && learn.Reflects(run) && (last == nil || run.UpdatedAt.After(last.UpdatedAt)) {
			last = run
		}
	}
	if last != nil {
		return last.ID, nil
	}
	return "", errors.Join(err, errors.New("no run has finished here; to close out a chat, give --goal"))
}

func (a *app) announceReview(agent string) {
	fmt.Fprintf(a.ErrOut, "memory: %s reviews the run, in one call; Ctrl+C skips that\n", text.Line(agent))
}

func (a *app) tellReflection(ctx context.Context, done learn.Reflection) (err error) {
	if a.JSON {
		err = a.PrintJSON(done)
	} else {
		for _, line := range reflectionLines(done, true) {
			a.Say("%s", line)
		}
	}
	if err == nil && done.Failed {
		return cli.ExitNoPass
	}
	return errors.Join(err, ctx.Err())
}

func reflectionLines(done learn.Reflection, inFull bool) (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, text.Line(fmt.Sprintf(format, args...))) }
	if review := done.Review; review != nil && inFull && done.Written {
		add("worked: %s", review.Worked)
		add("did not: %s", review.Didnt)
		if review.Change != "" && review.Target != "" {
			add("proposed for %s: %s", review.Target, review.Change)
		}
	}
	for _, seen := range done.Lessons {
		if seen.Echo {
			seen.Source += ", an echo"
		}
		add("lesson %s (%s): %s", seen.ID, seen.Source, text.Head(seen.Text, 300))
	}
	if done.Skipped != "" && done.Run != "" {
		add("no review: %s", done.Skipped)
	}
	if done.Calls > 0 {
		if done.Review == nil {
			add("spent on it: %s", done.Spent())
		} else {
			add("review by %s", done.Spent())
		}
	}
	if done.Written {
		add("wrote %s", done.Note)
	} else {
		add("nothing new to write; see %s", done.Note)
	}
	return lines
}
