package state

import "slices"

// Flag marks a part of a change that a person should look at before trusting the checks.
type Flag struct {
	Kind  string `json:"kind"`
	File  string `json:"file,omitempty"`
	Text  string `json:"text"`
	Stops Stops  `json:"stops,omitempty"`
	Check string `json:"check,omitempty"` // the check that StopsIfTurnedGreen is about; any check, if empty
}

// Stops says when a flag keeps a pass from landing unattended.
type Stops string

// A flag with any other value always stops.
const (
	StopsAlways              Stops = ""
	StopsNever               Stops = "never"
	StopsUnlessOriginalsPass Stops = "unless-originals-pass"
	StopsIfTurnedGreen       Stops = "if-turned-green"
)

// Flags are the round's integrity flags. One that the round's evidence has cleared comes back as StopsNever.
func (r *Round) Flags() []Flag {
	var flags []Flag
	if r.Made != nil {
		flags = append(flags, r.Made.Flags...)
	}
	flags = slices.Concat(flags, r.Suspect, r.CI)
	if r.Originals != nil {
		flags = append(flags, r.Originals.Flags...)
	}
	if r.RedFirst != nil {
		flags = append(flags, r.RedFirst.Flags...)
	}
	for i, flag := range flags {
		if r.clears(flag) {
			flags[i].Stops = StopsNever
		}
	}
	return flags
}

func (r *Round) clears(flag Flag) bool {
	switch flag.Stops {
	case StopsUnlessOriginalsPass:
		return r.Originals != nil && r.Originals.Passed
	case StopsIfTurnedGreen:
		return r.Checked && !slices.ContainsFunc(r.Checks, func(c CheckResult) bool {
			return c.Passed && slices.Contains(r.WereRed, c.Name) && (flag.Check == "" || flag.Check == c.Name)
		})
	}
	return false
}

// Stopping leaves out the flags that are only shown.
func Stopping(flags []Flag) []Flag {
	return slices.DeleteFunc(slices.Clone(flags), func(flag Flag) bool { return flag.Stops == StopsNever })
}

// RedSoFar names the checks that were red at the baseline or in a round, or that have no baseline.
func (r *Run) RedSoFar() (names []string) {
	for _, check := range r.Checks() {
		baseline, _ := r.BaselineOf(check.Name)
		if !baseline.Passed || slices.ContainsFunc(r.Rounds, func(round Round) bool {
			result, ran := Named(round.Checks, check.Name)
			return ran && !result.Passed
		}) {
			names = append(names, check.Name)
		}
	}
	return names
}
