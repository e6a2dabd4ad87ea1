package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/runner/triage"
	"loopgate/state/vault"
)

type triageOptions struct {
	agent                         string
	decisions                     []string
	noAgent, general, yes, dryRun bool
}

type triageReport struct {
	Items   []vault.Item   `json:"items"`
	Waiting int            `json:"waiting"` // items beyond this batch
	General bool           `json:"general"`
	Filed   *vault.Triaged `json:"filed"` // null until the batch is confirmed
}

func (a *app) triageCommand() *cobra.Command {
	var o triageOptions
	command := &cobra.Command{
		Use:   "triage",
		Short: "Sort the inbox into facts, ideas, tasks and noise",
		Long: `An agent proposes a kind for each item, and you confirm or correct the batch.
Nothing is written before that. Without a terminal, the batch is printed with
the command that confirms it.`,
		Example: `  loopgate memory triage
  loopgate memory triage --as 3fa91c=task --as 07be52=fact:Staging --yes`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.triage(command.Context(), o) },
	}
	flags := command.Flags()
	flags.StringVar(&o.agent, "agent", "", "the agent that proposes the kinds"+cli.AgentDefault)
	flags.BoolVar(&o.noAgent, "no-agent", false, "go by each item's first words")
	flags.StringArrayVar(&o.decisions, "as", nil, "decide an item yourself, as `ID=KIND`; the others stay, and no agent is asked")
	flags.BoolVar(&o.general, "general", false, "file unmarked items for every project, as happens outside a repository")
	flags.BoolVarP(&o.yes, "yes", "y", false, "confirm the batch")
	flags.BoolVar(&o.dryRun, "dry-run", false, "only show the batch")
	return command
}

func (a *app) triage(ctx context.Context, o triageOptions) error {
	v, project, err := a.vaultToChange()
	if err != nil {
		return err
	}
	items, err := v.Inbox(project)
	a.WarnOfVault(err)
	report := triageReport{Items: items, General: o.general || !project.InRepo}
	if len(o.decisions) == 0 && len(items) > triage.Batch {
		report.Items, report.Waiting = items[:triage.Batch], len(items)-triage.Batch
	}
	if items = report.Items; len(items) == 0 && len(o.decisions) == 0 && !a.JSON {
		a.Say("The inbox holds nothing for %s.", project.Name)
		return nil
	}
	if err := a.proposeKinds(ctx, o, items); err != nil {
		return err
	}
	whose := audienceName(project, report.General)
	if !a.JSON {
		a.printBatch(report, whose)
	}
	confirmed := o.yes && !o.dryRun
	if !o.yes && !o.dryRun && a.Interactive() {
		if confirmed, err = a.correctBatch(ctx, report, whose); err != nil {
			return err
		}
	}
	if confirmed {
		filed, err := v.Triage(ctx, project, report.General, time.Now(), items)
		if err != nil {
			return err
		}
		report.Filed = &filed
	}
	switch filed := report.Filed; {
	case a.JSON:
		return a.PrintJSON(report)
	case filed != nil:
		a.Say("Facts %d, ideas %d, tasks %d, noise %d, left in the inbox %d.", filed.Facts, filed.Ideas, filed.Tasks, filed.Noise, filed.Kept+report.Waiting)
	case a.Interactive():
		a.Say("Nothing was written.")
	default:
		a.Say("Nothing was written. To confirm, with any kind changed:\n  %s", confirmation(report))
	}
	return nil
}

func (a *app) proposeKinds(ctx context.Context, o triageOptions, items []vault.Item) error {
	if len(o.decisions) > 0 {
		for i := range items {
			items[i].Kind = vault.Unsorted
		}
	}
	for _, decision := range o.decisions {
		for _, each := range triage.Split(decision) {
			if err := triage.Decide(items, each, false); err != nil {
				return cli.Usage(err)
			}
		}
	}
	if o.noAgent || len(o.decisions) > 0 || len(items) == 0 {
		return nil
	}
	o.agent = a.orOpenAgent(ctx, o.agent)
	fmt.Fprintf(a.ErrOut, "Asking %s…\n", text.Line(o.agent))
	err := triage.Suggest(ctx, ".", o.agent, items)
	if err != nil && ctx.Err() == nil {
		a.Warn(fmt.Sprintf("%s gave no answer, so the kinds are guessed from first words: %v", o.agent, err))
	}
	return ctx.Err()
}

func (a *app) printBatch(report triageReport, whose string) {
	for i, item := range report.Items {
		name := item.ID
		if a.Interactive() {
			name = fmt.Sprintf("%3d", i+1)
		}
		line := text.Head(text.Line(item.Text), 200)
		if remarks := slices.DeleteFunc([]string{item.Topic, item.Marks, item.Held}, func(s string) bool { return s == "" }); len(remarks) > 0 {
			line += "  (" + strings.Join(remarks, "; ") + ")"
		}
		a.Say("%s  %-5s  %s", name, item.Kind, line)
	}
	if report.Waiting > 0 {
		a.Say("%d more wait for the next batch.", report.Waiting)
	}
	a.Say("Unmarked items are filed for %s. Those shown as keep stay in the inbox.", whose)
}

func (a *app) correctBatch(ctx context.Context, report triageReport, whose string) (confirmed bool, err error) {
	for {
		answer, err := a.Ask(ctx, "File them? y, n, or changes such as 2=task 3=fact:Topic [y/N]")
		if err != nil || !strings.Contains(answer, "=") {
			return cli.IsYes(answer), err
		}
		for _, decision := range triage.Split(answer) {
			if err := triage.Decide(report.Items, decision, true); err != nil {
				a.Warn(err.Error())
			}
		}
		a.printBatch(report, whose)
	}
}

// confirmation is a command to paste. A topic may be an agent's words, so it keeps only what no shell acts on.
func confirmation(report triageReport) string {
	command := "loopgate memory triage --yes"
	if report.General {
		command += " --general"
	}
	for _, item := range report.Items {
		decision := item.ID + "=" + string(item.Kind)
		if words := strings.FieldsFunc(item.Topic, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }); len(words) > 0 {
			decision = "'" + decision + ":" + strings.Join(words, " ") + "'"
		}
		command += " --as " + decision
	}
	return command
}
