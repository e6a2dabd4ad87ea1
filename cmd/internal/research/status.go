package research

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/research"
	"loopgate/runner/research/novelty"
	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
	"loopgate/state"
	"loopgate/tui/route"
)

type solutionReport struct {
	ID        string            `json:"id"`
	Score     *float64          `json:"score"` // the benchmark's raw figure; null after a failure
	Failure   string            `json:"failure,omitempty"`
	Niches    map[string]string `json:"niches,omitempty"`
	Novelty   float64           `json:"novelty"`
	Known     novelty.Match     `json:"known,omitzero"`
	Operator  string            `json:"operator"`
	Iteration int               `json:"iteration"`
	Island    int               `json:"island,omitempty"`
	Agent     string            `json:"agent,omitempty"`
	Parents   []string          `json:"parents,omitempty"`
	Idea      string            `json:"idea,omitempty"`
	Scores    []float64         `json:"scores,omitempty"` // every measurement, if there were several
}

func reportSolution(site research.Site, s *search.Solution) solutionReport {
	report := solutionReport{
		ID: s.ID, Failure: s.Failure, Niches: map[string]string{}, Novelty: s.Novelty, Known: s.Known,
		Operator: s.Operator, Iteration: s.Iteration, Island: s.Island, Agent: s.Agent, Parents: s.Parents,
		Idea: s.Idea, Scores: s.Scores,
	}
	if s.Failure == "" {
		report.Score = &s.Score
	}
	for i, label := range s.Cell {
		report.Niches[site.Archive.Niches[i].Name] = label
	}
	return report
}

func reportSolutions(site research.Site, solutions []*search.Solution) []solutionReport {
	reports := []solutionReport{}
	for _, solution := range solutions {
		reports = append(reports, reportSolution(site, solution))
	}
	return reports
}

type operatorReport struct {
	Name string `json:"name"`
	search.Arm
	Wordings [search.Wordings]search.Arm `json:"wordings"`
}

type searchReport struct {
	Problem       string           `json:"problem"`
	Run           string           `json:"run,omitempty"`
	Slug          string           `json:"slug"`
	State         state.Status     `json:"state"` // "none" before the first run
	Reason        string           `json:"reason,omitempty"`
	Scripted      bool             `json:"scripted,omitempty"`
	Direction     string           `json:"direction"`
	Target        *float64         `json:"target"`
	Reached       bool             `json:"reached"`
	Iterations    int              `json:"iterations"`
	MaxIterations int              `json:"maxIterations"`
	Failed        int              `json:"failed"`
	Duplicates    int              `json:"duplicates"`
	Best          *solutionReport  `json:"best"`
	Solutions     int              `json:"solutions"`
	Merged        int              `json:"merged,omitempty"`
	Cells         int              `json:"cells"`
	PossibleCells int              `json:"possibleCells"`
	Operators     []operatorReport `json:"operators"`
	Islands       []state.Report   `json:"islands,omitempty"`
}

func reportSearch(study *research.Study) searchReport {
	lead := study.Lead()
	report := searchReport{
		Problem: study.Name, Run: lead.Run, Slug: study.Slug(), State: cmp.Or(lead.State, "none"), Reason: lead.Reason,
		Scripted: lead.Scripted, Direction: study.Benchmark.Direction(), Target: study.Benchmark.Target,
		Failed: study.Outcomes[search.Failed], Duplicates: study.Outcomes[search.Duplicate],
		Solutions: len(study.Search.Ranked()), Merged: study.Merged,
	}
	report.Iterations, report.MaxIterations = study.Iterations()
	report.Cells, report.PossibleCells = study.Search.Coverage()
	if best := study.Search.Best(); best != nil {
		report.Best, report.Reached = new(reportSolution(study.Site, best)), study.Benchmark.Reached(best.Score)
	}
	for i, name := range problem.Operators {
		report.Operators = append(report.Operators, operatorReport{name, study.Search.Operators[i], study.Search.Wordings[i]})
	}
	if lead.Run != "" {
		report.Islands = study.Islands
	}
	return report
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status [PROBLEM]",
		Short:   "Show the search: best score, niches, operators and solutions",
		Example: "  loopgate research status tours",
		Args:    cobra.MaximumNArgs(1),
		RunE: cli.With(a.study, func(ctx context.Context, project *runner.Project, study *research.Study) error {
			if a.Interactive() && study.Lead().Run != "" {
				return a.Browse(ctx, project, route.Research{ID: study.Lead().Run})
			}
			return a.printSearch(study)
		}),
	}
}

func (a *app) printSearch(study *research.Study) error {
	report := reportSearch(study)
	if a.JSON {
		return a.PrintJSON(report)
	}
	a.Say("%s: %s", text.Line(study.Name), study.Aim())
	if report.Run == "" {
		a.Say("No search has run; `loopgate research run` starts one.")
	} else {
		a.Say("%d of %d iterations: %d failed, %s; %s", report.Iterations, report.MaxIterations, report.Failed,
			state.Plural(report.Duplicates, "duplicate"), study.Spend)
	}
	if report.Scripted {
		a.Say("the agents are scripted: no model is called")
	}
	for _, island := range report.Islands {
		a.Say("%s: %s", island.Run, strings.TrimSuffix(strings.ReplaceAll(string(island.State), "_", " ")+"; "+text.Line(island.Reason), "; "))
	}
	if best := study.Search.Best(); best != nil {
		a.Say("best: %s, %s (%s)", best.ID, study.Describe(best), research.Origin(best))
		a.Say("archive: %s in %d of %d cells", state.Plural(report.Solutions, "solution"), report.Cells, report.PossibleCells)
	}
	if study.Merged > 0 {
		a.Say("%s came from merged files, with scores measured elsewhere; the next search measures the best again", state.Plural(study.Merged, "solution"))
	}
	if report.Iterations == 0 {
		return nil
	}
	rows := [][]string{{"operator", "tried", "new bests", "failed", "mean reward"}}
	for _, o := range report.Operators {
		rows = append(rows, []string{o.Name, strconv.Itoa(o.Trials), strconv.Itoa(o.Bests), strconv.Itoa(o.Failed), fmt.Sprintf("%.2f", o.Mean())})
	}
	a.Say("")
	a.SayTable(rows)
	return nil
}
