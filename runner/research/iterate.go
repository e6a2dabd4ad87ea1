package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/research/novelty"
	"loopgate/runner/research/search"
	"loopgate/specs"
	"loopgate/state"
)

// baseline measures the starting solution and the seeds. A seed's old score is not believed: the evaluator may have
// changed, or the seed have come from another machine.
func (p *policy) baseline(ctx context.Context, e *runner.Engine) error {
	start, err := p.startingCode(ctx, e.Run())
	if err != nil {
		return err
	}
	for i, source := range append([]string{start}, p.Seeds...) {
		solution, words := &search.Solution{Operator: fromSeed}, "from the earlier archive: "
		if i == 0 {
			solution.Operator, words = fromStart, "starting solution: "
		}
		said := p.Said[novelty.Parse(p.SolutionFile, source).ID()]
		solution.Idea = p.idea(said)
		source, fits := graft(start, source)
		if !fits {
			continue
		}
		results, err := p.measure(ctx, e, source, said, solution)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(results, p.unstarted); at >= 0 && i == 0 && !p.blames(results[at], source) {
			return e.Record(state.Paused{
				Cause: state.BySetup, Text: fmt.Sprintf("the %s command could not start: %s", results[at].Name, text.Line(text.Ends(results[at].Output, 400))),
				Fix: "install what is missing, or correct the command; then run `loopgate research run` again",
			})
		}
		if p.search.Foresee(solution) != search.Duplicate {
			if err := p.mark(e, markArrival, words+p.Describe(solution), solution); err != nil {
				return err
			}
		}
	}
	if p.lostSeeds() {
		if err := e.Notice("every solution of the earlier archive fails now; if the evaluator is at fault, mend it and use --restart, which tries them again"); err != nil {
			return err
		}
	}
	return e.Record(state.Checked{Results: p.shelf.results(novelty.Parse(p.SolutionFile, start).ID())})
}

// blames reports whether a command may have failed to start only because the solution is not written yet, as when a
// shell test calls a function of it.
func (p *policy) blames(result state.CheckResult, source string) bool {
	program, _, _ := strings.Cut(cmp.Or(p.Correctness.Run, p.Benchmark.Run), " ")
	return strings.TrimSpace(source) == "" && !strings.Contains(result.Output, program+": ")
}

func (p *policy) mark(e *runner.Engine, kind, line string, data any) error {
	err := e.Mark(kind, line, data)
	p.catchUp(e.Run())
	return err
}

// startingCode is the user's own solution, or else the problem's template.
func (p *policy) startingCode(ctx context.Context, run *state.Run) (string, error) {
	code, err := p.project.Repo.ReadRegular(ctx, run.Base, p.solutionPath(), largestSolution)
	if errors.Is(err, fs.ErrNotExist) {
		return p.Template + "\n", nil
	}
	return string(code), err
}

// place makes a snapshot of the frozen base with only this solution in it, and keeps it under a name.
func (p *policy) place(ctx context.Context, run *state.Run, source, name string) (string, error) {
	snapshot, err := p.project.Repo.With(ctx, run.Base, p.solutionPath(), source)
	if err != nil || name == "" {
		return snapshot, err
	}
	return snapshot, p.project.Repo.Keep(ctx, run.ID+"/"+name, snapshot)
}

// executor runs commands on the frozen base with this solution in it.
func (p *policy) executor(ctx context.Context, e *runner.Engine, source string) (executor, error) {
	snapshot, err := p.place(ctx, e.Run(), source, "")
	return func(check specs.Check, stdout io.Writer) (state.CheckResult, error) {
		return e.Isolate(ctx, snapshot, check, p.Memory, stdout)
	}, err
}

// measure fills in a solution and shelves it. One that was measured before only gets its id.
func (p *policy) measure(ctx context.Context, e *runner.Engine, source, said string, solution *search.Solution) ([]state.CheckResult, error) {
	code := novelty.Parse(p.SolutionFile, source)
	if solution.ID = code.ID(); p.search.Find(solution.ID) != nil {
		return nil, nil
	}
	execute, err := p.executor(ctx, e, source)
	if err != nil {
		return nil, err
	}
	results, err := p.evaluate(code, said, solution, execute)
	if err != nil {
		return nil, err
	}
	if failed, err := p.repeat(solution, p.search.Best(), execute); err != nil {
		return nil, err
	} else if failed != nil {
		results[len(results)-1] = *failed
	}
	if solution.Failure = p.project.Secrets(e.Run().Config).Mask(solution.Failure); solution.Failure == "" {
		solution.Novelty = p.search.Novelty(solution.Shape)
	}
	return results, p.shelf.put(solution.ID, source, results)
}

// choose plans the round, and puts the plan on record before any of it is done.
func (p *policy) choose(ctx context.Context, e *runner.Engine) (err error) {
	run := e.Run()
	next := plan{Choice: p.search.Choose(len(run.Rounds))}
	var source string
	if len(next.Parents) > 0 {
		source, err = p.shelf.code(next.Parents[0])
	} else {
		source, err = p.startingCode(ctx, run)
	}
	if err != nil {
		return err
	}
	next.Blocks = len(split(source)) > 1
	if next.Snapshot, err = p.place(ctx, run, source, "parent"); err != nil {
		return err
	}
	// An agent from outside the mix was put in by a fallback or by the user, and keeps the job.
	if agent := p.agent(next.Iteration); agent != run.Spec.Maker && slices.Contains(p.Evolution.Agents, run.Spec.Maker) {
		if err := e.Record(state.Extended{Maker: agent}); err != nil {
			return err
		}
	}
	line := strings.TrimSpace(next.Operator + " " + strings.Join(next.Parents, " + "))
	if len(next.Aim) > 0 {
		line += ", aiming at " + p.CellName(next.Aim)
	}
	return e.Mark(markPlan, line, next)
}

// assess settles a round. Of all that the maker did, it takes only the solution file.
func (p *policy) assess(ctx context.Context, e *runner.Engine) error {
	run := e.Run()
	round := run.Current()
	solution := &search.Solution{Iteration: round.Number, Island: p.Island, Operator: p.plan.Operator, Parents: p.plan.Parents, Agent: run.Spec.Maker}
	if round.ByUser {
		solution.Operator, solution.Agent, solution.Parents = fromEdit, "", strings.Fields(p.stop.Offered)
	}
	var said string
	if round.Made != nil && !round.ByUser {
		said = round.Made.Message
	}
	solution.Idea = p.idea(said)
	source, err := p.handedIn(ctx, run, solution)
	if err != nil {
		return err
	}
	var results []state.CheckResult
	if solution.Failure == "" {
		if results, err = p.measure(ctx, e, source, said, solution); err != nil {
			return err
		}
	}
	if err := e.Record(state.Checked{Results: results}); err != nil {
		return err
	}
	if err := p.migrate(e); err != nil {
		return err
	}
	line := p.tell(solution)
	if solution.Failure != "" && !round.Closed {
		if err := e.Record(state.RoundFailed{Why: solution.Failure}); err != nil {
			return err
		}
	}
	if solution.Failure != "" && p.Island <= 1 { // the round's own failure says it
		line = ""
	}
	return e.Mark(markResult, line, solution)
}

// handedIn reads the round's solution, or sets the failure that says why there is none.
func (p *policy) handedIn(ctx context.Context, run *state.Run, solution *search.Solution) (string, error) {
	round, file := run.Current(), p.solutionPath()
	if round.Made == nil {
		solution.Failure = text.Head(text.Line(round.Failure), 200)
		return "", nil
	}
	source, err := p.project.Repo.ReadRegular(ctx, round.Made.Snapshot, file, largestSolution+1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		solution.Failure = file + " is missing"
	case errors.Is(err, git.ErrNotRegular):
		solution.Failure = file + " is a symbolic link"
	case err != nil:
		return "", err
	case len(source) > largestSolution || !utf8.Valid(source):
		solution.Failure = fmt.Sprintf("%s is not UTF-8 text of at most %d KiB", file, largestSolution>>10)
	case !round.ByUser:
		given, err := p.project.Repo.Read(ctx, p.plan.Snapshot, file, 0)
		grafted, fits := graft(string(given), string(source))
		switch {
		case slices.Equal(given, source):
			solution.Failure = file + " was left unchanged"
		case !fits:
			solution.Failure = file + " has lost or gained an EVOLVE-BLOCK marker"
		case grafted == string(given):
			solution.Failure = file + " was changed only outside its EVOLVE-BLOCK, which does not count"
		}
		return grafted, err
	}
	return string(source), nil
}

// tell is a result in a line.
func (p *policy) tell(solution *search.Solution) string {
	line := fmt.Sprintf("iteration %d: ", solution.Iteration)
	if p.Island > 0 {
		line = fmt.Sprintf("island %d, %s", p.Island, line)
	}
	switch outcome := p.search.Foresee(solution); outcome {
	case search.Duplicate:
		return line + "a duplicate of " + solution.ID + ", so not evaluated again"
	case search.Failed:
		return line + "failed: " + solution.Failure
	default:
		return fmt.Sprintf("%s%s, %s; %s", line, solution.ID, outcome, p.Describe(solution))
	}
}
