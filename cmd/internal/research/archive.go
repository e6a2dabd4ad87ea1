package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/runner"
	"loopgate/runner/research"
	"loopgate/runner/research/problem"
	"loopgate/state"
)

var errEmptyArchive = errors.New("the archive is empty; `loopgate research run` fills it")

const problemHelp = "the problem.yaml, or its folder (default: the nearest)"

func (a *app) archiveCommand() *cobra.Command {
	var count *int
	var show, save string
	command := &cobra.Command{
		Use:   "archive [PROBLEM]",
		Short: "List the best solutions, show one with its lineage, or save them all for merge",
		Example: `  loopgate research archive --count 5
  loopgate research archive tours --save archive.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: cli.With(a.study, func(_ context.Context, _ *runner.Project, study *research.Study) error {
			if save != "" {
				if err := study.Save(save); err != nil {
					return err
				}
			}
			if show != "" {
				return a.showSolution(study, show)
			}
			return a.listSolutions(study, *cmp.Or(count, new(10)))
		}),
	}
	command.Flags().VarP(cli.IterationsFlag(&count), "count", "n", "how many to list (default 10)")
	command.Flags().StringVar(&show, "show", "", "print the solution with this id, or start of an id")
	command.Flags().StringVar(&save, "save", "", "also write the whole archive, with its code, to this file")
	return command
}

func (a *app) listSolutions(study *research.Study, count int) error {
	ranked := study.Search.Ranked()
	ranked = ranked[:min(count, len(ranked))]
	if a.JSON {
		return a.PrintJSON(reportSolutions(study.Site, ranked))
	}
	if len(ranked) == 0 {
		a.Say("%v", errEmptyArchive)
		return nil
	}
	rows := [][]string{{"id", "score", "novelty", "known as", "cell", "from"}}
	for _, s := range ranked {
		rows = append(rows, []string{
			s.ID, problem.Figure(s.Score), fmt.Sprintf("%.2f", s.Novelty), cmp.Or(s.Known.Name, "-"), cmp.Or(study.CellName(s.Cell), "-"), research.Origin(s),
		})
	}
	a.SayTable(rows)
	return nil
}

func (a *app) showSolution(study *research.Study, prefix string) error {
	solution, err := study.Find(prefix)
	if err != nil {
		return cli.Usage(err)
	}
	code, err := study.Code(solution.ID)
	if err != nil {
		return err
	}
	lineage := study.Search.Lineage(solution)
	if a.JSON {
		return a.PrintJSON(struct {
			solutionReport
			Lineage []solutionReport `json:"lineage"`
			Code    string           `json:"code"`
		}{reportSolution(study.Site, solution), reportSolutions(study.Site, lineage[1:]), code})
	}
	lines := &cli.Printer{Out: a.Out}
	for i, s := range lineage {
		lines.Line("%s%s: %s (%s)", []string{"", "  from "}[min(i, 1)], s.ID, study.Describe(s), research.Origin(s))
	}
	lines.Quote(code)
	return nil
}

func (a *app) exportCommand() *cobra.Command {
	var count *int
	var dir string
	command := &cobra.Command{
		Use:     "export [PROBLEM]",
		Short:   "Write the best solutions to files",
		Example: "  loopgate research export --count 3 --output best",
		Args:    cobra.MaximumNArgs(1),
		RunE: cli.With(a.study, func(_ context.Context, _ *runner.Project, study *research.Study) error {
			written, err := study.Export(dir, *cmp.Or(count, new(1)))
			switch {
			case err != nil:
				return err
			case len(written) == 0:
				return errEmptyArchive
			case a.JSON:
				return a.PrintJSON(written)
			}
			for _, file := range written {
				a.Say("%s", file.File)
			}
			return nil
		}),
	}
	command.Flags().VarP(cli.IterationsFlag(&count), "count", "n", "how many to write (default 1)")
	command.Flags().StringVarP(&dir, "output", "o", "exported_solutions", "the folder to write in")
	return command
}

func (a *app) mergeCommand() *cobra.Command {
	var name, output string
	command := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Join archives saved elsewhere to this one",
		Long: `Join files from ` + "`research archive --save`" + ` to the archive here. Their scores are listed as they were
measured there. The next search starts from the best of them, and measures those again.`,
		Example: "  loopgate research merge island-1.json island-2.json",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, files []string) error {
			project, study, err := a.study(command.Context(), []string{name})
			if err != nil {
				return err
			}
			added, err := study.Merge(project.Store, files)
			if err != nil {
				return cli.Usage(err)
			}
			if study, err = research.Load(project.Store, study.Site); err == nil && output != "" {
				err = study.Save(output)
			}
			if err != nil {
				return err
			}
			if !a.JSON {
				a.Say("merged %s from %s", state.Plural(added, "new solution"), state.Plural(len(files), "file"))
			}
			return a.printSearch(study)
		},
	}
	command.Flags().StringVar(&name, "problem", "", problemHelp)
	command.Flags().StringVarP(&output, "output", "o", "", "also write the joined archive to this file")
	return command
}

func (a *app) resetCommand() *cobra.Command {
	var name string
	parts := []string{"state", "archive", "all"}
	command := &cobra.Command{
		Use:   "reset state|archive|all",
		Short: "End the search, empty the archive, or both",
		Long: `state    abandons the search; the next one starts from its best solutions
archive  empties the archive of a search that is over; the next one starts from nothing
all      does both`,
		Example:   "  loopgate research reset state",
		ValidArgs: parts,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(parts, args[0]) {
				return errors.New("say what to reset: state, archive or all")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			project, study, err := a.study(command.Context(), []string{name})
			switch {
			case err != nil:
			case args[0] == "archive" && study.Unfinished():
				err = cli.Usage(errors.New("the unfinished search builds on this archive; `loopgate research reset all` ends it too"))
			default:
				err = study.End(command.Context(), project)
			}
			if err == nil && args[0] != "state" {
				err = study.Clear(project.Store)
			}
			if err == nil {
				study, err = research.Load(project.Store, study.Site)
			}
			if err != nil {
				return err
			}
			return a.printSearch(study)
		},
	}
	command.Flags().StringVar(&name, "problem", "", problemHelp)
	return command
}
