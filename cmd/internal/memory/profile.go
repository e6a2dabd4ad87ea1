package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/state/vault"
	"loopgate/tui"
	"loopgate/tui/profile"
)

type profileOptions struct {
	full, again, next bool
	answer            string
}

type profileReport struct {
	Path      string           `json:"path"`
	Saved     int              `json:"saved"`
	Questions []vault.Question `json:"questions"` // those still to ask
}

func (a *app) profileCommand() *cobra.Command {
	var o profileOptions
	command := &cobra.Command{
		Use:   "profile voice|taste [ANSWER]",
		Short: "Tell makers your voice, or checkers your taste",
		Long: `Answer questions one at a time. Stop whenever you like: the answers so far are
kept, and the next interview asks the rest. Without a terminal, each line of
stdin is an answer. A chat asks --next, and records the reply with --answer.`,
		Example: `  loopgate memory profile voice
  loopgate memory profile taste --full
  loopgate memory profile voice --answer never 'Use exclamation marks'`,
		RunE: func(command *cobra.Command, args []string) error {
			which := vault.Voice
			if len(args) > 0 {
				which, args = vault.Profile(args[0]), args[1:]
			}
			if which != vault.Voice && which != vault.Taste {
				return cli.Usage(fmt.Errorf("there is no %q profile; use voice or taste", which))
			} else if (o.answer == "") != (len(args) == 0) {
				return cli.Usage(errors.New("record an answer as --answer ID 'TEXT'; --next shows the id"))
			}
			return a.profile(command.Context(), which, o, args)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&o.full, "full", false, "the long interview, not the 15 quick questions")
	flags.BoolVar(&o.again, "again", false, "go over the questions that you have answered too")
	flags.BoolVar(&o.next, "next", false, "only print the next question, with its id")
	flags.StringVar(&o.answer, "answer", "", "record ANSWER, or stdin for -, for the question with this `id`")
	return command
}

func (a *app) profile(ctx context.Context, which vault.Profile, o profileOptions, words []string) error {
	v, _, err := a.vaultToChange()
	if err != nil {
		return err
	}
	all, err := v.Questions(which)
	if err != nil {
		return err
	}
	toAsk := func(all []vault.Question, again bool) []vault.Question {
		return slices.DeleteFunc(slices.Clone(all), func(q vault.Question) bool { return !q.Quick && !o.full || q.Answer != "" && !again })
	}
	report := profileReport{Path: v.ProfileFile(which), Questions: toAsk(all, o.again)}
	save := func(answered []vault.Question) error {
		report.Saved = len(answered)
		return v.Answer(context.WithoutCancel(ctx), which, answered)
	}
	switch {
	case o.answer != "":
		err = a.recordAnswer(ctx, all, o.answer, words, save)
	case o.next || a.JSON || len(report.Questions) == 0:
	case a.Interactive():
		err = a.Show(ctx, "", tui.Options{Open: profile.Route{Profile: which, Questions: report.Questions, Save: save}})
	default:
		answered, askErr := a.interviewInLines(ctx, report.Questions)
		err = errors.Join(askErr, save(answered))
	}
	if err != nil {
		return err
	}
	if all, err = v.Questions(which); err != nil {
		return err
	}
	if !o.next || report.Saved > 0 {
		report.Questions = toAsk(all, false)
	}
	return a.reportProfile(report, o)
}

func (a *app) recordAnswer(ctx context.Context, all []vault.Question, id string, words []string, save func([]vault.Question) error) (err error) {
	i := slices.IndexFunc(all, func(q vault.Question) bool { return q.ID == id })
	if i < 0 {
		return cli.Usage(fmt.Errorf("there is no question %q; --next shows the id of the next one", id))
	}
	if all[i].Answer, err = a.WordsOrStdin(ctx, words...); err != nil {
		return err
	} else if strings.TrimSpace(all[i].Answer) == "" {
		return cli.Usage(errors.New("the answer is empty"))
	}
	return save(all[i : i+1])
}

func (a *app) interviewInLines(ctx context.Context, questions []vault.Question) (answered []vault.Question, err error) {
	fmt.Fprintln(a.ErrOut, "An empty line skips a question. End of input (Ctrl+D) saves and stops.")
	for i, q := range questions {
		prompt := fmt.Sprintf("\n[%d/%d] %s\n", i+1, len(questions), q.Text)
		if q.Answer != "" {
			prompt += "So far: " + q.Answer + "\n"
		}
		var more bool
		if q.Answer, more, err = a.ReadAnswer(ctx, prompt+">"); err != nil {
			return answered, err
		}
		if refused := vault.VetAnswer(q.Answer); refused != nil {
			a.Warn(refused.Error())
		} else if q.Answer != "" {
			answered = append(answered, q)
		}
		if !more {
			fmt.Fprintln(a.ErrOut)
			break
		}
	}
	return answered, nil
}

func (a *app) reportProfile(report profileReport, o profileOptions) error {
	if a.JSON {
		return a.PrintJSON(report)
	}
	if report.Saved > 0 {
		a.Say("Answers saved in %s: %d.", report.Path, report.Saved)
	}
	switch left := report.Questions; {
	case len(left) > 0 && (o.next || o.answer != ""):
		a.Say("%s: %s", left[0].ID, left[0].Text)
	case len(left) > 0:
		a.Say("Questions left for next time: %d.", len(left))
	case o.full:
		a.Say("Every question has an answer. --again goes over them.")
	default:
		a.Say("The quick interview is complete. --full goes deeper, and --again goes over it.")
	}
	return nil
}
