package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/state/stats"
)

// Printer tells a run in lines. Outside text never starts one, so it cannot pose as loopgate or as a CI command.
type Printer struct {
	Out     io.Writer
	midLine bool
	spoke   bool   // the agent has, since the last tick
	Change  string // the size of the change, as last told
}

func (p *Printer) Line(format string, args ...any) {
	p.EndLine()
	fmt.Fprintln(p.Out, text.Clean(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n  | ")))
}

func (p *Printer) Quote(untrusted string) {
	if untrusted = strings.TrimSpace(untrusted); untrusted != "" {
		p.Line("  | %s", untrusted)
	}
}

func (p *Printer) EndLine() {
	if p.midLine {
		fmt.Fprintln(p.Out)
		p.midLine = false
	}
}

func (p *Printer) Opening(run *state.Run) {
	if run.NoMaker {
		p.Line("run %s", run.ID)
	} else {
		p.Line("run %s (%s, up to %s)", run.ID, run.Spec.Autonomy, state.Plural(run.MaxRounds, "round"))
	}
	if run.Name != "" {
		p.Line("name: %s", run.Name)
	}
	if run.Scripted {
		p.Line("the agents are scripted: no model is called")
	}
	if caps := run.Caps(); caps != "" {
		p.Line("budget: %s", caps)
	}
	for _, notice := range run.Notices {
		p.Line("note: %s", notice)
	}
}

func (p *Printer) Output(_ state.Called, output state.Output) {
	p.spoke = true
	switch output.Kind {
	case state.Text:
		var lines strings.Builder
		for piece := range strings.Lines(text.Clean(output.Text)) {
			if !p.midLine {
				lines.WriteString("  | ")
			}
			lines.WriteString(piece)
			p.midLine = !strings.HasSuffix(piece, "\n")
		}
		fmt.Fprint(p.Out, lines.String())
	case state.ToolCall:
		p.Line("  > %s %s", text.Line(output.Tool), text.Head(text.Line(output.Text), 200))
	case state.ToolResult:
		if output.Failed {
			p.Line("  > failed: %s", text.Head(text.Line(output.Text), 200))
		}
	default:
		p.Line("  ! %s", output.Text)
	}
}

func (p *Printer) Event(run *state.Run, event state.Event) {
	switch e := event.Data.(type) {
	case state.Readied:
		for _, agent := range e.Agents {
			p.Line("%s: %s; billed to: %s", agent.Role, strings.TrimSpace(agent.Name+" "+agent.Version), agent.Billing)
		}
		if len(run.Rounds) == 0 && !run.InPlace {
			p.Line("preparing the workspace")
		}
	case state.Entered:
		if e.Phase == state.PhaseQueued {
			p.Line("queued: waiting for another run to finish (jobs: %d)", run.Terms.Jobs)
		} else if e.Phase == state.PhaseBaseline && run.BaselineReused() {
			p.Line("running the baseline after all, to tell old failures from new ones")
		}
	case state.CheckBegan:
		p.Line("running %s", e.Name)
	case state.Ticked:
		if !p.spoke {
			p.Line("  still at %s (%s)", cmp.Or(run.RunningCheck, string(run.Phase)), event.At.Sub(run.PhaseSince).Round(time.Second))
		}
		p.spoke = false
	case state.Noticed:
		p.Line("note: %s", e.Text)
	case state.RoundBegan:
		p.Line("")
		p.Line("round %d of %d", e.Round, run.MaxRounds)
		if e.Why != "" {
			p.Line("%s", e.Why)
		}
	case state.Called:
		p.Line("%s (%s)", e.Role, e.Agent)
	case state.Returned:
		if e.Failure != "" {
			p.Line("the call failed: %s", e.Failure)
		}
	case state.Made:
		if run.Spec.Autonomy.Edits() {
			p.Change = e.Size()
			p.Line("change: %s", p.Change)
		}
	case state.CheckEnded:
		p.check(run, e.Result)
	case state.Checked:
		p.reused(e, event.At)
	case state.Originals:
		p.Line("%s", e.Text)
	case state.Proved:
		p.Line("%s", e.Text)
	case state.Judged:
		p.Line("verdict: %s", e.Verdict.Verdict)
		for _, finding := range e.Verdict.Findings {
			p.Line("  - %s", finding)
		}
		for _, withdrawal := range e.Verdict.Withdrawn {
			p.Line("  - %s withdrawn: %s", withdrawal.ID, withdrawal.Reason)
		}
	case state.Tried:
		p.Line("%s", e)
		p.proof(&e.Proof)
	case state.ReviewTried:
		p.Line("%s: %s", e.Finding, e.Proof.Words())
		p.proof(&e.Proof)
	case state.Challenged:
		p.Line("asking the checker again, since nothing reproduced %s", text.Few(e.Findings))
	case state.Misread:
		p.Line("verdict: unreadable (%s)", e.Why)
	case state.RoundFailed:
		p.Line("round %d failed: %s", len(run.Rounds), e.Why)
	case state.SentBack:
		p.Line("back to the maker: %s", e.Why)
	case state.Edited:
		p.Line("changed while no agent was at work: %s", text.Few(e.Paths))
	case state.Waiting:
		p.Line("waiting %s, until %s; no round is spent", e.Until.Sub(event.At).Round(time.Second), e.Until.Local().Format("Mon 15:04:05"))
	case state.Marked:
		if e.Text != "" {
			p.Line("%s", e.Text)
		}
	case state.Focused:
		p.Line("")
		p.Line("%s", e.Title)
	case state.Noted:
		p.Line("your note: %s", e.Text)
	case state.Undone:
		p.Line("you: undone")
	case state.Decided:
		p.Line("you: %s", e)
	}
}

func (p *Printer) check(run *state.Run, result state.CheckResult) {
	label := map[state.Phase]string{
		state.PhaseBaseline: "baseline", state.PhaseOriginals: "original", state.PhaseRedFirst: "old code", state.PhaseTrace: "traced", state.PhaseLand: "landing check",
		state.PhaseCross: "cross-test",
	}[run.Phase]
	if label = cmp.Or(label, "check") + " " + result.Name; result.Name == "setup" && result.Command == run.Config.Setup {
		label = result.Name
	}
	p.Line("%s: %s in %s", label, result.Outcome(), result.Duration.Round(10*time.Millisecond))
	if !result.Passed && run.Phase == state.PhaseChecks {
		p.Tests(result)
		p.Quote(result.Why(1500))
	}
}

// reused tells of a baseline whose checks did not run.
func (p *Printer) reused(checked state.Checked, now time.Time) {
	if checked.Reused == nil {
		return
	}
	for _, name := range checked.Reused.Checks {
		result, _ := state.Named(checked.Results, name)
		p.Line("baseline %s: %s in %s, reused from a check %s", name, result.Outcome(), result.Duration.Round(10*time.Millisecond), stats.Ago(checked.Reused.At, now))
	}
}

// proof shows the command and, unless it passed, what it printed.
func (p *Printer) proof(proof *state.Proof) {
	p.Quote("$ " + text.Head(proof.Run, 500))
	if !proof.Is(state.NotReproduced) {
		p.Quote(text.Ends(proof.Output, 1500))
	}
}

// Tests says how many of a check's tests passed, and names those that changed.
func (p *Printer) Tests(result state.CheckResult) {
	for _, line := range result.Tests.Lines(5) {
		p.Line("  %s", line)
	}
}
