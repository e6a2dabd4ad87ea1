package state

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/text"
)

// summaryPath is where the STATE.md of a spec's latest run lies.
func (s *Store) summaryPath(slug string) string { return filepath.Join(s.Dir(), slug+".STATE.md") }

// WriteSummary rewrites the run's STATE.md: its own copy, and the spec's if it is the latest run.
func (s *Store) WriteSummary(run *Run, secrets *text.Masker) error {
	if err := s.Prepare(); err != nil {
		return err
	}
	write := atomicfile.Write
	if run.Status == Running { // its next event, or a resume, writes it again
		write = atomicfile.WriteUnsynced
	}
	content := []byte(secrets.Mask(run.Summary()))
	if latest, _ := s.Latest(run.Spec.Slug); latest == run.ID {
		if err := s.keepLoopAILog(run); err != nil {
			return err
		}
		if err := write(s.summaryPath(run.Spec.Slug), content, 0o644); err != nil {
			return err
		}
	}
	return write(filepath.Join(s.RunDir(run.ID), "STATE.md"), content, 0o644)
}

// keepLoopAILog copies a STATE.md that loopAI wrote, since it is the only record of its run.
func (s *Store) keepLoopAILog(run *Run) error {
	old, _ := os.ReadFile(s.summaryPath(run.Spec.Slug)) // what cannot be read cannot be kept
	if !strings.HasPrefix(string(old), "# STATE") || strings.Contains(string(old), ". Format version ") {
		return nil
	}
	return atomicfile.Write(filepath.Join(s.Dir(), "loopai", run.Spec.Slug+".STATE.md"), old, 0o644)
}

// summary writes Markdown in which no outside text starts a line, so none can pose as a heading or a verdict.
type summary struct{ strings.Builder }

func (s *summary) line(format string, args ...any) {
	s.WriteString(inert(text.Line(fmt.Sprintf(format, args...))) + "\n")
}

func (s *summary) heading(format string, args ...any) {
	s.WriteString("\n")
	s.line(format, args...)
}

func (s *summary) quote(untrusted string) {
	for line := range strings.Lines(strings.TrimSpace(text.Clean(untrusted))) {
		if rest := strings.TrimLeft(line, " \t>"); strings.HasPrefix(rest, "#") {
			line = "\\#" + strings.ReplaceAll(rest[1:], "#", "\\#")
		}
		s.WriteString(strings.TrimRight("> "+inert(line), " \n") + "\n")
	}
	s.WriteString("\n")
}

// inert keeps a Markdown viewer from reading outside text as an HTML heading or comment.
var inert = strings.NewReplacer("<h", "&lt;h", "<H", "&lt;H", "<!", "&lt;!").Replace

// Summary is the run as STATE.md, under loopAI's headings.
func (r *Run) Summary() string {
	var s summary
	s.line("# STATE - %s", text.Head(text.Line(r.Spec.Goal), 120))
	s.heading("## Goal")
	s.line("%s", strings.TrimLeft(r.Spec.Goal, "# \t\n"))
	if r.Task != "" {
		s.line("Task: %s", r.Task)
	}
	if r.Name != "" {
		s.line("Name: %s", r.Name)
	}
	s.heading("## Rules")
	for _, rule := range r.Rules() {
		s.line("- %s", rule)
	}
	s.heading("## Inputs")
	for _, input := range r.Spec.Inputs {
		s.line("- %s", input)
	}
	s.heading("## Autonomy")
	s.line("%s | humanGate: %t", r.Spec.Autonomy, r.Spec.HumanGate)
	s.heading("## Agents")
	s.line("maker: %s | checker: %s", r.Spec.Maker, r.Spec.Checker)
	s.WriteString("\n")
	s.line("Run %s: %s. Format version %d.", r.ID, r.Spend(), Version)
	for _, notice := range r.Notices {
		s.line("- %s", notice)
	}
	for _, line := range r.Recap() {
		s.line("- %s", line)
	}
	if len(r.HandEdits) > 0 {
		s.line("- Edited by the user: %s", text.Few(r.HandEdits))
	}
	s.heading("## Round Log")
	first := max(0, len(r.Rounds)-detailedRounds)
	if first > 0 {
		s.line("Rounds 1 to %d are in the journal.", first)
	}
	for i := first; i < len(r.Rounds); i++ {
		s.round(r, &r.Rounds[i])
	}
	s.heading("## Verdict")
	switch {
	case r.Undone:
		s.line("PASS (round %d), then undone", len(r.Rounds))
	case r.Status == Accepted && r.Recommendation() == RequestChanges:
		s.line("PASS (round %d) - for the review, which requests changes", len(r.Rounds))
	case r.Status == Accepted:
		s.line("PASS (round %d)", len(r.Rounds))
	case r.InConflict():
		s.line("CONFLICT after %d rounds - %s", len(r.Rounds), r.Reason())
	case r.Status.Finished():
		s.line("NO PASS after %d rounds - %s", len(r.Rounds), r.Reason())
	default:
		s.line("PENDING")
	}
	return strings.ReplaceAll(s.String(), "\n\n\n", "\n\n")
}

func (s *summary) round(run *Run, round *Round) {
	agent := map[Role]string{Maker: run.Spec.Maker, Checker: run.Spec.Checker}
	from, _ := slices.BinarySearchFunc(run.Calls, round.Number, func(c Call, number int) int { return c.Round - number })
	for i := from; i < len(run.Calls) && run.Calls[i].Round == round.Number; i++ {
		agent[run.Calls[i].Role] = run.Calls[i].Agent
	}
	if round.Why != "" {
		s.heading("### Round %d - CHECKS", round.Number)
		s.line("%s", round.Why)
	} else if round.ByUser {
		s.heading("### Round %d - HUMAN", round.Number)
		s.line("Asked for the work to be checked again.")
	} else {
		s.heading("### Round %d - MAKER (%s)", round.Number, agent[Maker])
		if round.Made != nil {
			s.quote(round.Made.Report())
		}
	}
	if round.Made != nil && run.Spec.Autonomy.Edits() {
		s.line("- Change: %s", round.Made.Size())
	}
	for _, flag := range round.Flags() {
		s.line("- Flag: %s", flag)
	}
	for _, check := range round.Checks {
		s.line("- Check %s: %s", check.Name, check.Outcome())
		for _, line := range check.Tests.Lines(5) {
			s.line("  - %s", line)
		}
		if !check.Passed {
			s.quote(check.Why(2000))
		}
	}
	if round.Originals != nil && len(round.Originals.Flags) == 0 {
		s.line("- %s", round.Originals.Text)
	}
	if round.RedFirst != nil {
		s.line("- %s", round.RedFirst.Text)
	}
	if round.Verdict != nil || len(round.Unread) > 0 {
		s.heading("### Round %d - CHECKER (%s)", round.Number, agent[Checker])
		s.verdict(round)
	}
	for _, tried := range round.Proofs {
		s.line("- %s", tried)
		s.quote(text.Head("$ "+tried.Proof.Run, 500) + "\n" + text.Ends(tried.Proof.Output, 1500))
	}
	for _, mark := range round.Marks {
		if mark.Text != "" {
			s.line("- %s", mark.Text)
		}
	}
	for _, exemption := range round.Exemptions {
		s.line("- Exemption: %s", exemption)
	}
	if round.Failure != "" {
		s.line("- Round failed: %s", round.Failure)
	}
	s.person(run, round)
}

func (s *summary) verdict(round *Round) {
	if round.Verdict == nil {
		s.line("UNREADABLE")
		return
	}
	s.line("%s", strings.ToUpper(round.Verdict.Verdict))
	s.quote(round.Verdict.Summary)
	for _, rule := range round.Verdict.Rules {
		s.line("- Rule %d %s: %s", rule.Rule, map[bool]string{true: "met", false: "not met"}[rule.Met], rule.Evidence)
	}
	for _, finding := range round.Verdict.Findings {
		s.line("- %s", finding)
	}
	for _, withdrawal := range round.Verdict.Withdrawn {
		s.line("- %s withdrawn: %s", withdrawal.ID, withdrawal.Reason)
	}
}

func (s *summary) person(run *Run, round *Round) {
	var lines []string
	for _, note := range run.Notes {
		if note.Kind == Steering && max(1, note.Round) == round.Number {
			lines = append(lines, "Note: "+note.Text)
		}
	}
	for _, decision := range round.Decisions {
		lines = append(lines, decision.String())
	}
	if len(lines) > 0 {
		s.heading("### Round %d - HUMAN", round.Number)
	}
	for _, line := range lines {
		s.line("- %s", line)
	}
}
