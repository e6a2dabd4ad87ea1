// Package refine is the policy that sweeps a repository for debt: map, find, contest, plan, and apply each plan as a
// checked change of its own.
// Layer: policies and tools.
package refine

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/runner"
	"loopgate/runner/integrity"
	"loopgate/runner/series"
	"loopgate/specs"
	"loopgate/state"
)

// Kind is the policy's key in Project.Policies.
const Kind = "refine"

// Sweep says what to look through.
type Sweep struct {
	Docs        bool     `json:"docs,omitempty"`
	Focus       string   `json:"focus,omitempty"` // a path, or what to look for
	MostRegions int      `json:"-"`
	Regions     []Region `json:"regions"`
}

// Options maps the repository, and completes the options of the run that sweeps it.
func Options(ctx context.Context, project *runner.Project, o runner.Options, sweep Sweep) (runner.Options, error) {
	files, err := project.Repo.Files(ctx)
	if err != nil {
		return o, err
	}
	spec := specs.Default()
	spec.Slug, spec.Goal, spec.Autonomy, spec.MaxRounds = "refine-code", "Remove debt from the code", specs.L2, 1
	spec.Rules = []string{"Behaviour does not change, for any caller or user"}
	if sweep.Docs {
		spec.Slug, spec.Goal = "refine-docs", "Make the documents and comments true and brief"
		spec.Rules = []string{"Only documents and comments change", "Every statement that is added is true of the code"}
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		return !isOurs(file) || (isDocument(file) != sweep.Docs && (!sweep.Docs || !integrity.ReadsComments(file)))
	})
	if sweep.Focus != "" {
		spec.Goal += ", with this focus: " + sweep.Focus
		if files, err = focusOn(sweep.Focus, project.Repo.Root, files); err != nil {
			return o, &runner.Refusal{Err: err}
		}
	}
	if len(files) == 0 {
		return o, &runner.Refusal{Err: fmt.Errorf("this repository has no file for %s to sweep", spec.Slug)}
	}
	sweep.Regions = mapRegions(files, sweep.MostRegions)
	o.Slug, o.Spec, o.Policy = spec.Slug, &spec, Kind
	o.Params, err = json.Marshal(sweep)
	return o, err
}

// focusOn narrows files to a path, given from the current folder or from the root. A focus in words keeps them all, but
// a path that matches none is refused, since a slip of the finger would otherwise pay for the whole repository.
func focusOn(focus, root string, files []string) ([]string, error) {
	folder := path.Clean(focus)
	here, err := filepath.EvalSymlinks(focus)
	exists := err == nil
	if exists {
		if here, err = filepath.Abs(here); err == nil {
			here, err = filepath.EvalSymlinks(here) // the current folder may be reached through a link
		}
		if inRepo, outside := filepath.Rel(root, here); err == nil && outside == nil {
			folder = filepath.ToSlash(inRepo)
		}
	}
	within := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return folder != "." && !strings.HasPrefix(file+"/", folder+"/") })
	switch {
	case len(within) > 0:
		return within, nil
	case exists || (strings.Contains(focus, "/") && !strings.Contains(focus, " ")):
		return nil, fmt.Errorf("there is no file for this sweep at %s; mend the path, or say in a few words what to look for", focus)
	}
	return files, nil
}

type policy struct {
	series.Series
	Sweep
	reportPath string // from the checkout's root
}

// New builds the policy of a run.
func New(_ *runner.Project, run *state.Run) (runner.Policy, error) {
	p := &policy{reportPath: filepath.Join(".loops", "output", run.ID+".md")}
	p.Series = series.Series{Noun: "plan", RollBack: true, Veto: p.veto, Report: p.report}
	return p, json.Unmarshal(run.Params, &p.Sweep)
}

func noPass(format string, args ...any) state.Ended {
	return state.Ended{Status: state.NoPass, Limit: state.OutOfProgress, Text: fmt.Sprintf(format, args...)}
}

func (p *policy) Next(run *state.Run) runner.Step {
	progress, edits := series.Read(run), run.Spec.Autonomy.Edits()
	switch {
	case run.Approved:
		return runner.Review{}.Next(run)
	case edits && !p.Docs && !slices.ContainsFunc(run.Spec.Checks, func(c specs.Check) bool { return !c.Optional }):
		return runner.Step{Event: noPass("with no check, nothing would show that behaviour is kept; set checks in .loops/config.yaml, or use --report-only")}
	case edits && run.Baseline != nil && len(state.Red(run.Baseline.Results)) > 0:
		return runner.Step{Event: noPass("a sweep must keep the checks green, and they are red now; mend them first, or use --report-only")}
	case !progress.Listed || (!edits && run.Current().Closed):
		return p.survey(run)
	case !edits:
		return p.offerReport(run)
	case len(progress.ToDo) == 0 && len(progress.Accepted()) == 0:
		return p.endEmpty(run, progress)
	}
	step := p.Series.Next(run)
	if began, is := step.Event.(state.RoundBegan); is && began.Rechecks != nil {
		return p.saveReport(step.Event)
	}
	if gate, is := step.Event.(state.Gate); is {
		gate.Text += readSurvey(run).remarks() + " The report is in " + p.reportPath
		step.Event = gate
	}
	return step
}

func (p *policy) offerReport(run *state.Run) runner.Step {
	switch round := run.Current(); {
	case round.Made != nil:
		return runner.Step{Event: state.Gate{Kind: state.Review, Round: round.Number, Snapshot: run.Tip,
			Text: "The sweep's plans are ready, and nothing was changed." + readSurvey(run).remarks()}}
	case !state.HasMark(round.Marks, planMark):
		return p.survey(run) // the report was rejected
	}
	return runner.Step{Event: state.Made{Message: p.report(run), Snapshot: run.Tip}}
}

// endEmpty ends a sweep that has nothing to offer. Only one that looked everywhere and had nothing to do is clean.
func (p *policy) endEmpty(run *state.Run, progress series.Progress) runner.Step {
	var ended state.Ended
	s := readSurvey(run)
	switch {
	case len(progress.Outcomes) > 0:
		ended = noPass("every plan was rolled back.%s", s.remarks())
	case s.gaps() != "":
		ended = noPass("nothing was changed.%s", s.remarks())
	default:
		ended = state.Ended{Status: state.Accepted, Text: "no change: nothing worth a plan was found." + s.remarks()}
	}
	ended.Text += " The report is in " + p.reportPath
	return p.saveReport(ended)
}

func (p *policy) saveReport(then state.Payload) runner.Step {
	return runner.Step{Phase: "report", Do: func(_ context.Context, e *runner.Engine) error {
		if err := p.writeReport(e); err != nil {
			return err
		}
		return e.Record(then)
	}}
}

func (p *policy) writeReport(e *runner.Engine) error {
	return atomicfile.Write(filepath.Join(e.Repo.Root, p.reportPath), []byte(p.report(e.Run())), 0o644)
}

// Finish hands over what a sweep had found when its budget ran out.
func (p *policy) Finish(_ context.Context, e *runner.Engine) error {
	if err := p.writeReport(e); err != nil {
		return err
	}
	line := "the report so far is in " + p.reportPath
	if run := e.Run(); run.Focus != nil && len(series.Read(run).ToDo) > 0 && run.Tip != run.Focus.Base {
		line += fmt.Sprintf("; the work holds the unfinished %s, and without that it is the commit %.10s", run.Focus.Title, run.Focus.Base)
	}
	return e.Notice("%s", line)
}
