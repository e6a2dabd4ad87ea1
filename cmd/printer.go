package cmd

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/state"
)

// printer tells a run in lines. Outside text never starts one, so it cannot pose as loopgate or as a CI command.
type printer struct {
	out     io.Writer
	midLine bool
	spoke   bool   // the agent has, since the last tick
	change  string // the size of the change, as last told
}

func (p *printer) line(format string, args ...any) {
	p.endLine()
	fmt.Fprintln(p.out, text.Clean(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n  | ")))
}

func (p *printer) quote(untrusted string) {
	if untrusted = strings.TrimSpace(untrusted); untrusted != "" {
		p.line("  | %s", untrusted)
	}
}

func (p *printer) endLine() {
	if p.midLine {
		fmt.Fprintln(p.out)
		p.midLine = false
	}
}

func (p *printer) opening(run *state.Run) {
	if run.NoMaker {
		p.line("run %s", run.ID)
	} else {
		p.line("run %s (%s, up to %s)", run.ID, run.Spec.Autonomy, state.Plural(run.MaxRounds, "round"))
	}
	if run.Scripted {
		p.line("the agents are scripted: no model is called")
	}
	if caps := run.Caps(); caps != "" {
		p.line("budget: %s", caps)
	}
	for _, notice := range run.Notices {
		p.line("note: %s", notice)
	}
}

func (p *printer) output(_ state.Called, output state.Output) {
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
		fmt.Fprint(p.out, lines.String())
	case state.ToolCall:
		p.line("  > %s %s", text.Line(output.Tool), text.Head(text.Line(output.Text), 200))
	case state.ToolResult:
		if output.Failed {
			p.line("  > failed: %s", text.Head(text.Line(output.Text), 200))
		}
	default:
		p.line("  ! %s", output.Text)
	}
}

func (p *printer) event(run *state.Run, event state.Event) {
	switch e := event.Data.(type) {
	case state.Readied:
		for _, agent := range e.Agents {
			p.line("%s: %s; billed to: %s", agent.Role, strings.TrimSpace(agent.Name+" "+agent.Version), agent.Billing)
		}
		if len(run.Rounds) == 0 && !run.InPlace {
			p.line("preparing the workspace")
		}
	case state.CheckBegan:
		p.line("running %s", e.Name)
	case state.Ticked:
		if !p.spoke {
			p.line("  still at %s (%s)", cmp.Or(run.RunningCheck, string(run.Phase)), event.At.Sub(run.PhaseSince).Round(time.Second))
		}
		p.spoke = false
	case state.Noticed:
		p.line("note: %s", e.Text)
	case state.RoundBegan:
		p.line("")
		p.line("round %d of %d", e.Round, run.MaxRounds)
		if e.Why != "" {
			p.line("%s", e.Why)
		}
	case state.Called:
		p.line("%s (%s)", e.Role, e.Agent)
	case state.Returned:
		if e.Failure != "" {
			p.line("the call failed: %s", e.Failure)
		}
	case state.Made:
		if run.Spec.Autonomy.Edits() {
			p.change = e.Size()
			p.line("change: %s", p.change)
		}
	case state.CheckEnded:
		p.check(run, e.Result)
	case state.Proved:
		p.line("%s", e.Text)
	case state.Judged:
		p.line("verdict: %s", e.Verdict.Verdict)
		for _, finding := range e.Verdict.Findings {
			p.line("  - %s", finding)
		}
	case state.Misread:
		p.line("verdict: unreadable (%s)", e.Why)
	case state.RoundFailed:
		p.line("round %d failed: %s", len(run.Rounds), e.Why)
	case state.Waiting:
		p.line("waiting %s, until %s; no round is spent", e.Until.Sub(event.At).Round(time.Second), e.Until.Local().Format("Mon 15:04:05"))
	case state.Marked:
		if e.Text != "" {
			p.line("%s", e.Text)
		}
	case state.Focused:
		p.line("")
		p.line("%s", e.Title)
	case state.Noted:
		p.line("your note: %s", e.Text)
	case state.Decided:
		p.line("you: %s", e)
	}
}

func (p *printer) check(run *state.Run, result state.CheckResult) {
	label := map[state.Phase]string{state.PhaseBaseline: "baseline", state.PhaseRedFirst: "old code"}[run.Phase]
	if label = cmp.Or(label, "check") + " " + result.Name; result.Name == "setup" && result.Command == run.Config.Setup {
		label = result.Name
	}
	p.line("%s: %s in %s", label, result.Outcome(), result.Duration.Round(10*time.Millisecond))
	if !result.Passed && run.Phase == state.PhaseChecks {
		p.quote(text.Ends(result.Output, 1500))
	}
}
