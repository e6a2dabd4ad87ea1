package state

import "strings"

// HeldOutNote stands in for the output of a held-out check.
const HeldOutNote = "This check is held out: its files and its output are not shown, and agents cannot run it."

// Withheld is all that may be kept of a held-out check's result, since agents can read the journal.
func (c CheckResult) Withheld() CheckResult {
	kept := CheckResult{
		Name: c.Name, Command: c.Command, Optional: c.Optional, Passed: c.Passed, TimedOut: c.TimedOut, Duration: c.Duration,
		Digest: c.Digest, HeldOut: true,
	}
	if !c.Passed {
		kept.ExitCode, kept.Output = 1, HeldOutNote
	}
	if c.LacksProgram() {
		kept.ExitCode, kept.Output = c.ExitCode, HeldOutNote+" A program that it needs was not found."
	}
	if c.Score != nil {
		score := *c.Score
		score.Summary, score.Items, kept.Score = "held out", nil, &score
	}
	if len(c.Doubts) > 0 {
		kept.Doubts = []string{"the held-out check " + c.Name + " may have run other code; `loopgate check` says why"}
	}
	return kept
}

// LacksProgram reports a command that names a program which is not installed.
func (c CheckResult) LacksProgram() bool {
	const notFound = 127
	return c.ExitCode == notFound && strings.Contains(c.Output, "not found") && !strings.Contains(c.Output, "./")
}
