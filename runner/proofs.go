package runner

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/integrity"
	"loopgate/runner/internal/evidence"
	"loopgate/runner/internal/pass"
	"loopgate/state"
)

// mostNewProofs bounds the time that one verdict can ask for.
const mostNewProofs = 10

// prove runs the proofs that the round lacks, and sends a verdict back whose blockers were not reproduced.
func (e *Engine) prove(ctx context.Context) error {
	for _, entry := range pass.Stale(e.run) {
		if err := e.rerun(ctx, entry); err != nil {
			return err
		}
	}
	for i, entry := range pass.Untried(e.run) {
		proof := state.Proof{
			Repro: *entry.Repro, Outcome: state.CouldNotRun, Why: fmt.Sprintf("only %d of a verdict's are run", mostNewProofs),
			Snapshot: e.run.Tip, Round: len(e.run.Rounds),
		}
		var err error
		if i < mostNewProofs {
			proof, _, err = e.runRepro(ctx, attempt{id: entry.ID, repro: *entry.Repro, snapshot: e.run.Tip, allowed: entry.Allowed})
		}
		if err == nil {
			err = e.record(state.Tried{Finding: entry.ID, Proof: proof})
		}
		if err != nil {
			return err
		}
	}
	if ids := pass.Untold(e.run); len(ids) > 0 {
		return e.record(state.Challenged{Findings: ids})
	}
	return nil
}

// rerun holds the run's tip to a proven finding.
func (e *Engine) rerun(ctx context.Context, entry state.Entry) error {
	proof, result, err := e.runRequired(ctx, entry, e.run.Tip)
	if err != nil {
		return err
	}
	tried := state.Tried{Finding: entry.ID, Proof: proof, Allowed: entry.Allowed, Again: true}
	if proof.Is(state.NotReproduced) {
		tried.Flags = doubtFlags([]state.CheckResult{result})
		for _, earlier := range []*state.Proof{entry.Proof, entry.Rerun} {
			if !earlier.Is(state.Proven) {
				continue
			}
			if same, _ := e.Repo.Same(ctx, earlier.Snapshot, e.run.Tip); same { // another run's snapshot may be gone
				tried.Flags = append(tried.Flags, flaky(state.ProofCheck(entry.ID), "it"))
				break
			}
		}
		flags, err := e.leansOnTests(ctx, entry)
		if err != nil {
			return err
		}
		tried.Flags = append(tried.Flags, flags...)
	}
	return e.record(tried)
}

// leansOnTests flags a proof whose own test fails again once the project's tests are as they were when it was proven,
// since a new helper or set-up file can patch the code under it.
func (e *Engine) leansOnTests(ctx context.Context, entry state.Entry) ([]state.Flag, error) {
	if len(entry.Proof.Files) == 0 || len(entry.Proof.Failed) == 0 || integrity.IsTest(entry.File) { // a test may be what is to be mended
		return nil, nil
	}
	since := entry.Proof.Snapshot
	changes, err := e.Repo.Changes(ctx, since, e.run.Tip)
	if err != nil { // another run's snapshot may be gone
		since = e.run.Base
		changes, err = e.Repo.Changes(ctx, since, e.run.Tip)
	}
	if err != nil {
		return nil, err
	}
	touched := slices.DeleteFunc(pathsOf(changes), func(file string) bool {
		return !integrity.IsTest(file) || !integrity.IsCode(file) ||
			slices.ContainsFunc(entry.Proof.Files, func(own state.ReproFile) bool { return path.Clean(own.Path) == file })
	})
	if len(touched) == 0 {
		return nil, nil
	}
	snapshot, err := e.Repo.Overlay(ctx, e.run.Tip, since, touched)
	if err != nil {
		return nil, err
	}
	proof, _, err := e.runRequired(ctx, entry, snapshot)
	isOwn := func(name string) bool {
		title, _, _ := strings.Cut(strings.ReplaceAll(state.Test{Name: name}.Title(), "[", "/"), "/")
		return slices.Contains(entry.Proof.Failed, name) &&
			slices.ContainsFunc(entry.Proof.Files, func(own state.ReproFile) bool { return strings.Contains(own.Content, title) })
	}
	if !slices.ContainsFunc(proof.Failed, isOwn) {
		return nil, err
	}
	return []state.Flag{{Kind: "originals", Text: "the proof of " + entry.ID + " passes only with the change to " + text.Few(touched)}}, err
}

// runRequired runs the proof of a proven finding on later work. It passes only if the tests that failed now pass.
func (e *Engine) runRequired(ctx context.Context, entry state.Entry, snapshot string) (state.Proof, state.CheckResult, error) {
	proof, result, err := e.runRepro(ctx, attempt{id: entry.ID, repro: entry.Proof.Repro, snapshot: snapshot, allowed: entry.Allowed, again: true})
	if name := evidence.Dodged(*entry.Proof, result); name != "" && proof.Is(state.NotReproduced) {
		proof.Outcome, proof.Why = state.CouldNotRun, "its test "+name+" did not run"
	}
	return proof, result, err
}

// checkProofs adds the required proofs to the checks of a tree that would land.
func (e *Engine) checkProofs(ctx context.Context, snapshot string, checked *state.Checked) error {
	for _, entry := range e.run.Ledger.Required() {
		proof, result, err := e.runRequired(ctx, entry, snapshot)
		if err != nil {
			return err
		}
		result.Name, result.Command, result.Passed, result.Tests = state.ProofCheck(entry.ID), proof.Run, proof.Is(state.NotReproduced), nil
		if result.Output = proof.Output; proof.Why != "" {
			result.Output, result.ExitCode = proof.Words()+"\n"+proof.Output, max(1, result.ExitCode)
		}
		checked.Results, checked.Flags = append(checked.Results, result), append(checked.Flags, doubtFlags([]state.CheckResult{result})...)
		if err := e.record(state.CheckEnded{Result: result}); err != nil {
			return err
		}
	}
	return nil
}

type writtenWithdrawal struct{ ID, Reason scalar }

// readWithdrawals keeps those that name a finding of the checker's, give a reason, and are not contradicted.
func readWithdrawals(written []writtenWithdrawal, findings []state.Finding, ledger state.Ledger, secrets *text.Masker) (all []state.Withdrawal) {
	for _, w := range written {
		entry, reason := ledger.Find(text.Line(string(w.ID))), text.Head(secrets.Mask(text.Line(string(w.Reason))), longestRemark)
		if entry == nil || entry.Comment != nil || entry.State != state.Open && !entry.Required() || !(state.RuleResult{Evidence: reason}).HasEvidence() {
			continue
		}
		if !slices.ContainsFunc(findings, func(f state.Finding) bool { return f.ID == entry.ID && f.Severity == state.Blocker }) &&
			!slices.ContainsFunc(all, func(other state.Withdrawal) bool { return other.ID == entry.ID }) {
			all = append(all, state.Withdrawal{ID: entry.ID, Reason: reason})
		}
	}
	return all
}
