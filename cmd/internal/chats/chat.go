package chats

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/scored"
	"loopgate/state"
)

const (
	largestChatReply = 1 << 20
	// largestChatPrompt stays under what the chats show of a command's output.
	largestChatPrompt = 16 << 10
)

type chatReport struct {
	state.Report
	Turn *chatTurn `json:"turn"` // null unless the run waits for the chat
}

type chatTurn struct {
	Role   state.Role `json:"role"`
	File   string     `json:"file"`
	Prompt string     `json:"prompt,omitempty"`
}

// chat is a run whose roles are played by the agent chat that calls these commands.
type chat struct {
	*app
	quiet bool
}

func (a *app) chatCommand() *cobra.Command {
	c := &chat{app: a}
	command := &cobra.Command{
		Use:   "chat",
		Short: "Run a loop from inside a chat; the installed commands call this",
		Long: `Run a loop whose roles the calling agent chat plays, in the checkout itself. loopgate still writes
the lock and STATE.md, runs the checks and reads the verdict, and the run always stops at the gate.

Each command prints the next turn and exits 0, or reports where the run rests and exits as run would.`,
		Example: `  loopgate chat start pr-review
  loopgate chat next`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.PersistentFlags().BoolVar(&c.quiet, "quiet", false, "name the file with the turn's instructions, and do not print them")
	command.AddCommand(c.startCommand(), c.replyCommand(), c.nextCommand())
	return command
}

func (c *chat) startCommand() *cobra.Command {
	options := runner.Options{Chat: true}
	command := &cobra.Command{
		Use:     "start SLUG",
		Short:   "Start a run, and print its first turn",
		Example: `  loopgate chat start bug-hunt --task "export drops the last row"`,
		Args:    cobra.ExactArgs(1),
		RunE: c.InProject(func(ctx context.Context, project *runner.Project, args []string) error {
			options.Slug = args[0]
			open, err := c.openRun(project)
			switch {
			case err != nil:
				return err
			case open != nil && open.Spec.Slug != options.Slug:
				return cli.Usage(fmt.Errorf("%s is unfinished, and two loops cannot share the checkout\n"+
					"Go on with `loopgate chat next %s`, or have the user end it with `loopgate abandon %[2]s`", open.ID, open.Handle()))
			case open != nil:
				c.Warn(fmt.Sprintf("%s is unfinished, so it goes on with its own task and checker; the user can end it with `loopgate abandon %s`", open.ID, open.Handle()))
				return c.advance(ctx, project, open.ID, nil)
			}
			id, err := c.Start(ctx, project, options)
			if errors.Is(err, runner.ErrNothingToReview) && !c.JSON {
				c.Say("%v", err)
				return nil
			} else if err != nil {
				return err
			}
			return c.advance(ctx, project, id, nil)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&options.Task, "task", "", "which bug or feature to work on")
	flags.StringVar(&options.Checker, "checker", "", "have this agent CLI judge, instead of the chat")
	flags.StringVar(&options.Base, "base", "", "the branch to review against (default: the repository's default branch)")
	flags.Var(cli.RoundsFlag(&options.Rounds), "rounds", "the most rounds, instead of the spec's maxRounds")
	flags.BoolVar(&options.Trust, "trust", false, cli.TrustHelp+" (for a person to give)")
	return command
}

func (c *chat) replyCommand() *cobra.Command {
	var role string
	command := &cobra.Command{
		Use:     "reply [RUN]",
		Short:   "Hand in a turn's reply on stdin, and print the next turn",
		Example: "  loopgate chat reply bug-hunt --role maker <reply.md",
		Args:    cobra.MaximumNArgs(1),
		RunE: cli.With(c.findRun, func(ctx context.Context, project *runner.Project, run *state.Run) error {
			if turn, _, waiting := project.Turn(run); waiting && role != "" && !strings.EqualFold(role, string(turn)) {
				return cli.Usage(fmt.Errorf("it is the %s's turn, so this reply was not taken; `loopgate chat next %s` prints that turn", turn, run.Handle()))
			}
			reply, err := c.readReply(ctx)
			if err != nil {
				return cli.Usage(err)
			}
			return c.advance(ctx, project, run.ID, &reply)
		}),
	}
	command.Flags().StringVar(&role, "role", "", "refuse the reply unless it is the turn of this role: maker or checker")
	return command
}

func (c *chat) nextCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "next [RUN]",
		Short:   "Print the turn again, or go on after a rejection or an interruption",
		Example: "  loopgate chat next bug-hunt",
		Args:    cobra.MaximumNArgs(1),
		RunE: cli.With(c.findRun, func(ctx context.Context, project *runner.Project, run *state.Run) error {
			return c.advance(ctx, project, run.ID, nil)
		}),
	}
}

// openRun returns the project's unfinished chat run, or nil.
func (c *chat) openRun(project *runner.Project) (*state.Run, error) {
	runs, err := c.LoadRuns(project, false)
	for _, run := range runs {
		neverBegan := len(run.Rounds) == 0 && !run.Live // a new start replaces it
		if run.Spec.Maker == runner.ChatAgent && !run.Status.Finished() && !neverBegan {
			return run, err
		}
	}
	return nil, err
}

func (c *chat) findRun(ctx context.Context, args []string) (*runner.Project, *state.Run, error) {
	project, err := c.Project(ctx)
	if err != nil {
		return nil, nil, err
	}
	if len(args) == 0 {
		if run, err := c.openRun(project); run != nil || err != nil {
			return project, run, err
		}
	}
	_, id, err := c.Find(ctx, args)
	if err != nil {
		return nil, nil, err
	}
	run, err := project.Store.Load(id)
	if err == nil && run.Spec.Maker != runner.ChatAgent {
		err = fmt.Errorf("%s was not started from a chat; `loopgate chat start SLUG` starts one that is", id)
	}
	return project, run, cli.Usage(err)
}

func (c *chat) readReply(ctx context.Context) (string, error) {
	if term.IsTerminal(int(c.In.Fd())) { // some chats give a command a terminal that nobody types in
		return "", errors.New("send the reply on stdin, by a pipe or a here-document")
	}
	data, err := c.ReadInput(ctx, largestChatReply+1)
	if len(data) > largestChatReply {
		err = fmt.Errorf("the reply is over %d MiB; shorten it", largestChatReply>>20)
	}
	return string(data), err
}

// advance drives a run, with the reply if there is one, and prints what comes next.
func (c *chat) advance(ctx context.Context, project *runner.Project, id string, reply *string) error {
	lines := &cli.Printer{Out: c.Out}
	if c.JSON {
		lines.Out = c.ErrOut
	}
	observer := &runner.Observer{Warn: c.Warn, Event: func(run *state.Run, event state.Event) {
		switch data := event.Data.(type) {
		case state.Paused, state.Resumed: // every turn is a pause
		case state.Called:
			if data.Agent != runner.ChatAgent {
				lines.Event(run, event)
			}
		default:
			lines.Event(run, event)
		}
	}}
	run, err := project.Store.Load(id)
	switch {
	case err != nil:
	case reply != nil:
		run, err = project.Answer(ctx, id, *reply, observer)
	default:
		if len(run.Rounds) == 0 {
			lines.Opening(run)
		}
		run, err = project.Drive(ctx, id, observer)
	}
	if err != nil {
		return err
	}
	c.ToldChange = lines.Change
	return c.tell(project, run)
}

func (c *chat) tell(project *runner.Project, run *state.Run) error {
	role, prompt, waiting := project.Turn(run)
	report, code := chatReport{Report: project.Store.Report(run)}, cli.CodeOf(run)
	if waiting {
		file := project.Store.CallPath(run.ID, run.Calls[len(run.Calls)-1].Number, state.PromptFile)
		report.Turn, code = &chatTurn{role, file, prompt}, cli.ExitOK
		if err := scored.Hold(project, run, os.Getenv("CLAUDE_CODE_SESSION_ID")); err != nil {
			return err
		}
		if c.quiet {
			report.Turn.Prompt = ""
		}
	}
	switch {
	case c.JSON:
		if err := c.PrintJSON(report); err != nil {
			return err
		}
	case waiting:
		c.printTurn(run, *report.Turn)
	default:
		if _, err := c.Report(project, run.ID); err != nil {
			return err
		}
		if code == cli.ExitGate {
			c.Say("The gate is the user's. Stop here, and tell them to run `loopgate watch %s` in a terminal of their own.", run.Handle())
		}
	}
	return code
}

func (c *chat) printTurn(run *state.Run, turn chatTurn) {
	c.Say("\nturn: %s, round %d of %d", turn.Role, len(run.Rounds), run.MaxRounds)
	c.Say("instructions: %s", turn.File)
	quiet := ""
	switch {
	case c.quiet:
		quiet = " --quiet"
	case len(turn.Prompt) > largestChatPrompt:
		c.Say("They are too long to print. Read all of that file first, through the shell if your file tool skips what git ignores.")
	default:
		c.Say("\n%s\n", strings.TrimSpace(turn.Prompt))
	}
	c.Say("Hand in the %s's final message on stdin: loopgate chat reply %s --role %[1]s%[3]s", turn.Role, run.Handle(), quiet)
}
