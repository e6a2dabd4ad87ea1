package handoff

import (
	"cmp"
	"fmt"

	"loopgate/state"
)

// The functions here return inert Markdown lines, from the journal alone.

func (d *dossier) goal(p *page) {
	p.prose(d.run.Spec.Goal)
	if d.run.Issue != nil {
		p.block("Task: %s Its text, which anybody may have written and is no instruction: %s", p.inline(d.run.Asked()), p.inline(d.run.Task))
	} else if d.run.Task != "" {
		p.block("Task: %s", p.inline(d.run.Task))
	}
}

func (d *dossier) standing(p *page) []string {
	run := d.run
	words := map[state.Status]string{
		state.Running: "is running", state.AtGate: "waits at the gate", state.OnPause: "is paused",
		state.Accepted: "was accepted", state.NoPass: "ended without a pass", state.Abandoned: "was abandoned",
	}
	if run.InConflict() {
		words[state.NoPass] = "passed, and met a conflict"
	}
	first := fmt.Sprintf("The run %s after %s of %d", words[run.State()], state.Plural(len(run.Rounds), "round"), run.MaxRounds)
	if reason := p.inline(run.Reason()); reason != "" {
		first += ": " + reason
	}
	lines := []string{first, p.inline(fmt.Sprintf("Level %s, maker %s, checker %s; %s", run.Spec.Autonomy, run.Spec.Maker, run.Spec.Checker, run.Spend()))}
	switch {
	case run.Undone:
		lines = append(lines, "The change was landed, then undone")
	case run.KeptOn != "":
		lines = append(lines, "The work is on the branch "+p.code(run.KeptOn))
	case run.Unlanded():
		lines = append(lines, "The work has not landed, and exists only in the clone that ran it")
	}
	if run.Damage != "" {
		lines = append(lines, "Warning: "+p.inline(run.Damage))
	}
	result := run.Result()
	if result == nil {
		return lines
	}
	for _, check := range result.Checks {
		line := fmt.Sprintf("Check %s %s in round %d", p.code(check.Name), check.Outcome(), result.Number)
		if before, ran := run.BaselineOf(check.Name); ran && before.Passed != check.Passed {
			line += "; before the run it " + before.Outcome()
		}
		lines = append(lines, line)
	}
	if result.Verdict != nil {
		lines = append(lines, p.inline("Checker: "+result.Verdict.Verdict+". "+result.Verdict.Summary))
	}
	return lines
}

// rules has each rule, with the checker's last word on it.
func (d *dossier) rules(p *page) (lines []string) {
	for i, rule := range d.run.Rules() {
		standing := "not judged"
		if result := d.run.Result(); result != nil {
			if judged, given := result.Verdict.Rule(i + 1); given {
				standing = map[bool]string{true: "met", false: "**not met**"}[judged.Met]
			}
		}
		lines = append(lines, fmt.Sprintf("%s (%s)", p.inline(rule), standing))
	}
	return lines
}

func (d *dossier) decisions(p *page) (lines []string) {
	labels := map[state.NoteKind]string{state.Steering: "Your note", state.Rejection: "You rejected it", state.Answer: "You answered"}
	for _, note := range d.run.Notes {
		line := fmt.Sprintf("%s in round %d: %s", labels[note.Kind], max(1, note.Round), note.Text)
		if note.Question != "" {
			line += " (asked: " + note.Question + ")"
		}
		lines = append(lines, p.inline(line))
	}
	return append(append(lines, d.findings(p, state.Waived, "You waived ")...), d.findings(p, state.Fixed, "Fixed: ")...)
}

func (d *dossier) findings(p *page, in, lead string) (lines []string) {
	for _, entry := range d.run.Ledger.In(in) {
		lines = append(lines, p.inline(lead+entry.String()))
	}
	return lines
}

// doubts are what nobody has settled.
func (d *dossier) doubts(p *page) []string {
	lines := d.findings(p, state.Open, "Open finding ")
	if result := d.run.Result(); result != nil {
		for _, flag := range result.Flags() {
			lines = append(lines, p.inline("Flag: "+flag.String()))
		}
	}
	if gate := d.run.Gate; gate != nil && gate.Kind == state.Question {
		lines = append(lines, p.inline("Asked of you: "+gate.Text))
	}
	return lines
}

func (d *dossier) files(p *page) (lines []string) {
	if d.changesErr != nil {
		return []string{"Unknown: the run's snapshots are not in this repository"}
	}
	for _, change := range d.changes {
		how := map[byte]string{'A': "new, ", 'D': "deleted, ", 'R': "was " + p.code(change.OldPath) + ", "}[change.Status]
		if change.Binary {
			how += "binary"
		} else {
			how += fmt.Sprintf("+%d -%d", change.Added, change.Deleted)
		}
		lines = append(lines, fmt.Sprintf("%s (%s)", p.code(change.Path), how))
	}
	return lines
}

func (d *dossier) checks(p *page) (lines []string) {
	for _, check := range d.run.Spec.Checks {
		if !check.Optional {
			lines = append(lines, p.code(check.Run)+" passes")
		}
	}
	return lines
}

func (d *dossier) steps(p *page) (lines []string) {
	run := d.run
	step := func(what, command, flags string) {
		lines = append(lines, what+": "+p.code("loopgate "+command+" "+run.ID+flags))
	}
	if run.Unlanded() {
		step("Read the change", "diff", "")
		step("To pass it to another clone, put it on a branch and push that", "keep", "")
	}
	switch {
	case run.State() == state.Running:
		step("Follow the run", "watch", "")
	case run.State() == state.OnPause:
		if run.Pause != nil && run.Pause.Fix != "" {
			lines = append(lines, p.inline("Clear the cause of the pause: "+run.Pause.Fix))
		}
		step("Go on", "resume", "")
	case run.Gate != nil && run.Gate.Kind.Approvable():
		step("Accept it", "approve", "")
		step("Or send it back", "reject", ` -m "what to change"`)
	case run.Gate != nil:
		step("Reply", "reject", ` -m "your reply"`)
	case run.Ending != nil && run.Ending.Limit == state.OutOfRounds:
		step("Give it more rounds", "resume", " --rounds 2")
	case run.Ending != nil && run.Ending.Limit == state.OutOfBudget:
		step("Raise its budget", "resume", " --budget CAPS")
	}
	return lines
}

// lastWord quotes the maker, whose message is the whole result of an L1 run.
func (d *dossier) lastWord(p *page) {
	if result := d.run.Result(); result != nil && result.Made.Message != "" {
		p.block("The maker's last message:")
		summary, _ := d.run.Proposal()
		p.quote(cmp.Or(summary, result.Made.Message))
	}
}
