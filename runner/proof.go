package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"loopgate/agents"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner/integrity"
	"loopgate/runner/internal/evidence"
	"loopgate/runner/internal/workspace"
	"loopgate/state"
)

// This file runs one reproduction. What its outcome means for a run is in proofs.go.

// attempt is one run of a reproduction.
type attempt struct {
	id       string
	repro    state.Repro
	snapshot string
	allowed  bool // by a person who was shown it
	again    bool // it was proven on earlier work
}

func (e *Engine) runRepro(ctx context.Context, a attempt) (proof state.Proof, result state.CheckResult, err error) {
	defer func() {
		proof.Repro, proof.Snapshot, proof.Round = a.repro, a.snapshot, len(e.run.Rounds)
		proof.Why = text.Head(e.secrets.Mask(text.Line(proof.Why)), longestRemark/4)
	}()
	checkout, err := e.checkout(ctx)
	if err != nil {
		return proof, result, err
	}
	if refusal := e.vetRepro(ctx, a, checkout); refusal != nil {
		return state.Proof{Outcome: state.CouldNotRun, Why: refusal.Error()}, result, ctx.Err()
	}
	if why := e.whyAskToProve(ctx); why != "" && !a.allowed {
		return state.Proof{Outcome: state.NotRun, Why: why}, result, ctx.Err()
	}
	done, err := e.awaitCheckTurn(ctx)
	if err != nil {
		return proof, result, err
	}
	defer done()
	trial := workspace.Trial{Name: state.ProofCheck(a.id), Repro: a.repro, Snapshot: a.snapshot, Hold: []*os.File{e.lock.File}, Beside: e.site}
	if e.checkTurn != nil {
		trial.Hold = append(trial.Hold, e.checkTurn.File)
	}
	run := e.run.Started
	err = e.attend(ctx, func(ctx context.Context, _ func(func() error)) (err error) {
		result, err = e.pool().Try(ctx, run, trial)
		return err
	})
	if unfit, is := errors.AsType[workspace.Unfit](err); is {
		return state.Proof{Outcome: state.CouldNotRun, Why: unfit.Error(), Output: text.Ends(result.Output, longestRemark)}, result, nil
	}
	return evidence.WeighProof(a.repro, result), result, err
}

// vetRepro says why a reproduction may not run, whoever asks for it.
func (s *session) vetRepro(ctx context.Context, a attempt, checkout agents.Checkout) error {
	if a.repro.Flaw != "" {
		return errors.New(a.repro.Flaw)
	} else if err := workspace.VetProofPaths(a.repro.Files); err != nil {
		return err
	}
	for _, file := range a.repro.Files {
		if name := path.Clean(file.Path); !a.again && !integrity.IsTest(name) {
			if held, err := s.Repo.Read(ctx, a.snapshot, name, largestRepro+1); err == nil && string(held) != file.Content {
				return fmt.Errorf("it would replace %s, and so test other code than the work's", name)
			}
		}
	}
	var inUse []string
	for _, name := range []string{s.run.Spec.Maker, s.run.Spec.Checker} {
		if agent, err := agents.Resolve(name, s.run.Config.Agents); err == nil {
			inUse = append(inUse, agent.Name)
		}
	}
	if err := agents.VetProof(a.repro, s.pool().ProofDir(), checkout, inUse); err != nil {
		return fmt.Errorf("refused: %w", err)
	}
	return nil
}

// whyAskToProve says why proofs run only with the user's consent, or is "".
func (s *session) whyAskToProve(ctx context.Context) string {
	run := s.run
	maker, err := agents.Resolve(run.Spec.Maker, run.Config.Agents)
	switch {
	case run.Spec.Prove != nil && *run.Spec.Prove:
		return ""
	case !run.Spec.Autonomy.Edits():
		return "an agent wrote it, so it needs your consent"
	case proc.Sandbox() == "":
		return "with no kernel guard it needs your consent"
	// Codex's sandbox is no stricter than a proof's. Another's is the user's own choice.
	case err == nil && slices.Contains([]string{"claude", "gemini"}, maker.Name) && maker.Sandboxed(agents.Checkout{Root: s.Repo.Root}):
		return "outside your agent's sandbox it needs your consent"
	case s.commandsAreVetted():
		return "your agent's hooks would not see it, so it needs your consent"
	}
	if base, _ := s.Repo.DefaultBranch(ctx); base != "" && run.Head.Commit != "" {
		if own, _ := s.Repo.OwnWork(ctx, base, run.Head.Commit); !own {
			return "on a branch with other people's commits it needs your consent"
		}
	}
	return ""
}
