package gh

import (
	"fmt"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

// GitHub takes 65,536 characters in a body, and 256 in a title. The sections' limits add up to less.
const largestSummary, largestSection, largestItem, largestTitle = 10 << 10, 8 << 10, 600, 250

// PullTitle is the title of a run's pull request.
func PullTitle(run *state.Run, secrets *text.Masker) string {
	subject, _, _ := strings.Cut(secrets.Mask(run.CommitMessage()), "\n")
	return text.Head(Unclosing(text.Line(visible(subject))), largestTitle)
}

// PullBody is the evidence for a run's result, as the body of its pull request. It closes the run's issue and no other.
func PullBody(run *state.Run, secrets *text.Masker) string {
	b := body{secrets: secrets}
	if summary, _ := run.Proposal(); summary != "" {
		b.WriteString(quoted(Safe(secrets.Mask(summary), largestSummary/3)) + "\n\n")
	}
	switch issue := run.Issue; {
	case issue != nil && run.Part != nil:
		fmt.Fprintf(&b, "Part of %s\n\n", issue)
	case issue != nil:
		fmt.Fprintf(&b, "Closes %s\n\n", issue)
	}
	if run.Part != nil {
		fmt.Fprintf(&b, "This leaves out the change to %s. The checker judged the whole.\n\n", b.line(run.Part.Without()))
	}
	if round := run.Result(); round != nil {
		b.section("Flags", b.flags(round))
		b.section("Checks", b.checks(run, round))
		b.section("Rules", b.rules(run, round.Verdict))
		b.section("Findings", b.findings(run.Ledger))
	}
	facts := []string{state.Plural(len(run.Rounds), "round"), "maker " + Code(run.Spec.Maker)}
	if !run.Spec.Unjudged() {
		facts = append(facts, "checker "+Code(run.Spec.Checker))
	}
	fmt.Fprintf(&b, "### Run\n\nloopgate run %s: %s. Spent: %s.\n", Code(run.ID), strings.Join(facts, ", "), run.Spend())
	if run.Scripted {
		b.WriteString("The agents are scripted: no model was called.\n")
	}
	return b.String()
}

// body masks each text before it is escaped or cut, either of which would hide a secret from the masker.
type body struct {
	strings.Builder
	secrets *text.Masker
}

func (b *body) line(untrusted string) string { return SafeLine(b.secrets.Mask(untrusted), largestItem) }
func (b *body) code(untrusted string) string { return Code(b.secrets.Mask(untrusted)) }

func (b *body) section(title string, items []string) {
	if len(items) == 0 {
		return
	}
	b.WriteString("### " + title + "\n\n")
	room := largestSection
	for i, item := range items {
		if room -= len(item) + len("- \n"); room < 0 {
			fmt.Fprintf(b, "- and %d more, which do not fit here\n", len(items)-i)
			break
		}
		b.WriteString("- " + item + "\n")
	}
	b.WriteString("\n")
}

func (b *body) flags(round *state.Round) (items []string) {
	for _, exemption := range round.Exemptions {
		items = append(items, "**Exemption:** "+b.line(exemption.Text))
	}
	for _, flag := range round.Flags() {
		items = append(items, b.line(flag.String()))
	}
	return items
}

func (b *body) checks(run *state.Run, round *state.Round) (items []string) {
	for _, check := range round.Checks {
		item := b.code(check.Name) + " " + b.line(check.Outcome())
		if before, ran := run.BaselineOf(check.Name); ran && !before.Passed && check.Passed {
			item += ", and failed before the change"
		}
		if tests := check.Tests; tests != nil && !check.HeldOut {
			item += ": " + tests.Lines(0)[0] + b.tests("turned green", tests.NewlyPassing) + b.tests("new", tests.New) +
				b.tests("still failing", tests.StillFailing) + b.tests("newly failing", tests.NewlyFailing) + b.tests("gone or skipped", tests.Gone)
		}
		items = append(items, item)
	}
	if round.Originals != nil && len(round.Originals.Flags) == 0 {
		items = append(items, b.line(round.Originals.Text))
	}
	if round.RedFirst != nil {
		items = append(items, b.line(round.RedFirst.Text))
	}
	if run.Forced {
		items = append(items, "**The commit was not checked again after it was merged with its base.**")
	}
	if len(round.Checks) == 0 {
		items = append(items, "No check ran.")
	}
	return items
}

func (b *body) tests(what string, group state.TestGroup) string {
	if group.Count == 0 {
		return ""
	}
	var names []string
	for _, name := range group.Names {
		if len(strings.Join(names, ", ")) < largestItem {
			names = append(names, b.code(name))
		}
	}
	if more := group.Count - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return "\n  - " + what + ": " + strings.Join(names, ", ")
}

func (b *body) rules(run *state.Run, verdict *state.Verdict) (items []string) {
	if verdict != nil {
		items = append(items, strings.TrimSuffix("**The checker's verdict: "+b.line(verdict.Verdict)+".** "+b.line(verdict.Summary), " "))
	}
	for i, rule := range run.Rules() {
		item := "**Not verified:** " + b.line(rule)
		if result, said := verdict.Rule(i + 1); said && result.Met {
			item = "**Met:** " + b.line(rule) + "\n  - " + b.line(result.Evidence)
		} else if said {
			item = "**Not met:** " + b.line(rule) + "\n  - " + b.line(result.Evidence)
		}
		items = append(items, strings.TrimSuffix(item, "\n  - "))
	}
	return items
}

// findings lists those that were proven, and then any that still stand.
func (b *body) findings(ledger state.Ledger) (items []string) {
	proven := func(e state.Entry) bool { return e.Proof.Is(state.Proven) }
	standing := func(e state.Entry) bool { return !proven(e) && (e.State == state.Open || e.State == state.Waived) }
	for _, entry := range slices.Concat(ledger.Where(proven), ledger.Where(standing)) {
		item := "**" + entry.State + ":** " + b.line(entry.String())
		if entry.Proof != nil {
			item += "\n  - " + b.line(entry.Standing()) + ": " + b.code(entry.Proof.Run)
		}
		items = append(items, item)
	}
	return items
}
