package research

import (
	"context"
	"fmt"

	"loopgate/runner"
	"loopgate/runner/research/problem"
	"loopgate/state"
)

// offer brings the search to rest, with its best solution as the run's result.
func (p *policy) offer(ctx context.Context, e *runner.Engine) error {
	run := e.Run()
	rest, _ := p.due(run)
	if err := p.gather(ctx, e, rest); err != nil {
		return err
	}
	rest, due := p.due(run)
	if !due { // another island's find has renewed the patience
		return nil
	}
	return p.settle(ctx, e, rest)
}

// Close treats a spent budget as any other end of the search: the best of all the islands is the result, and goes to
// the gate if it has earned that.
func (p *policy) Close(ctx context.Context, e *runner.Engine, spent state.Ended) error {
	run := e.Run()
	p.catchUp(run)
	switch round := run.Current(); {
	case round == nil:
		if _, err := p.showBest(ctx, e); err != nil {
			return err
		}
		return e.Record(spent)
	case p.rejected(run): // what a person did at the gate counts even when the time is up
		return p.strike(ctx, e)
	case round.ByUser && p.settled != round.Number:
		return p.assess(ctx, e)
	case p.unaudited(run) && verdict(run) != nil:
		return p.turnDown(ctx, e)
	case p.unaudited(run):
		spent.Text += fmt.Sprintf(" before the checker had read the best solution, which scores %s; a larger budget goes to that first", problem.Figure(p.search.Best().Score))
		return e.Record(spent)
	}
	rest := stop{Limit: spent.Limit, Text: spent.Text}
	if err := p.gather(ctx, e, rest); err != nil {
		return err
	}
	if p.reached() {
		rest.Text = "the target is reached"
	}
	return p.settle(ctx, e, rest)
}

// settle records the best solution as the result, and the stop.
func (p *policy) settle(ctx context.Context, e *runner.Engine, rest stop) error {
	if again, err := p.confirm(ctx, e); again || err != nil {
		return err
	}
	run, best := e.Run(), p.search.Best()
	made, err := p.showBest(ctx, e)
	if err == nil && len(run.Rounds) == 0 { // a gate needs a round
		err = e.Record(state.RoundBegan{Round: 1, Why: "A solution from the earlier archive meets the target.", Rechecks: &made})
	}
	if err != nil {
		return err
	}
	checked := state.Checked{}
	switch {
	case p.Island > 1:
		rest.Text += "; " + p.Slug() + " has the result of all the islands"
	case best == nil:
		rest.Text += ", and no solution is correct so far"
	default:
		rest.Offered, checked.Results = best.ID, p.shelf.results(best.ID)
		made.Message = fmt.Sprintf("The best solution is %s (%s): %s.", best.ID, origin(best.Operator, best.Iteration), p.Describe(best))
		p.conclude(&rest, made)
	}
	if rest.Limit == state.OutOfBudget && rest.Gate == "" { // with a new budget, a round that was cut short goes on
		return e.Record(state.Ended{Status: state.NoPass, Limit: rest.Limit, Text: rest.Text})
	}
	rest.Round, rest.MaxRounds, rest.Decisions = len(run.Rounds), run.MaxRounds, len(run.Current().Decisions)
	if !run.Spec.Unjudged() {
		rest.Calls = len(run.Calls)
	}
	if err := e.Record(made, checked); err != nil {
		return err
	}
	return e.Mark(markStop, "", rest)
}

// conclude opens the gate to a best solution that meets the target or, if there is none, beats the user's own.
func (p *policy) conclude(rest *stop, made state.Made) {
	best, target := p.search.Best(), p.Benchmark.Target
	rest.Text += "; the best score is " + problem.Figure(best.Score)
	switch {
	case rest.Gate != "":
		rest.Text += "."
	case p.refused >= mostGamed:
		rest.Text += ", and the checker has not read that solution"
	case p.reached() || (target == nil && made.Files > 0):
		rest.Gate, rest.Text = state.Review, fmt.Sprintf("The search is over: %s. Approving puts that solution in %s. %s", rest.Text, p.solutionPath(), p.gain(best))
	case target == nil:
		rest.Text += ", which is that of the starting solution"
	default:
		rest.Text += fmt.Sprintf(", short of the target %s; `loopgate research export` writes it out", problem.Figure(*target))
	}
	if rest.Gate == state.Checkpoint {
		rest.Text += " Approving goes on, and lands nothing."
	}
}

// showBest makes the run's tip the base with the best solution, and no other change of any agent. The lead alone has
// a result.
func (p *policy) showBest(ctx context.Context, e *runner.Engine) (state.Made, error) {
	run := e.Run()
	made := state.Made{Snapshot: run.Base}
	if best := p.search.Best(); best != nil && best.Operator != fromStart && p.Island <= 1 {
		source, err := p.shelf.code(best.ID)
		if err != nil {
			return made, err
		}
		if made.Snapshot, err = p.place(ctx, run, source, "best-"+best.ID); err != nil {
			return made, err
		}
	}
	changes, err := p.project.Repo.Changes(ctx, run.Base, made.Snapshot)
	if err != nil {
		return made, err
	}
	for _, change := range changes {
		made.Files, made.Added, made.Deleted = made.Files+1, made.Added+change.Added, made.Deleted+change.Deleted
	}
	return made, e.Show(ctx, made.Snapshot)
}

func origin(operator string, iteration int) string {
	if iteration == 0 {
		return operator
	}
	return fmt.Sprintf("%s, iteration %d", operator, iteration)
}
