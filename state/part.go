package state

import "loopgate/internal/text"

// Part picks some of a run's change. Paths are files, folders or globs, from the repository's root.
type Part struct {
	Only   []string `json:"only,omitempty"`
	Except []string `json:"except,omitempty"`
	Hunks  []Hunk   `json:"hunks,omitempty"` // left out
}

// Hunk is a piece of the run's diff, by its first and last line on each side.
type Hunk struct {
	File       string `json:"file"`
	Line       int    `json:"line"`
	EndLine    int    `json:"endLine"`
	OldLine    int    `json:"oldLine"`
	OldEndLine int    `json:"oldEndLine"`
}

// Holds reports whether a line of the old or the new side is in the hunk.
func (h Hunk) Holds(old bool, line int) bool {
	if old {
		return h.OldLine <= line && line <= h.OldEndLine
	}
	return h.Line <= line && line <= h.EndLine
}

// Approval is the part of the work that a person approved.
type Approval struct {
	Snapshot string   `json:"snapshot"` // the run's base with that part alone
	Size     string   `json:"size"`
	LeftOut  []string `json:"leftOut"` // files, and "part of FILE"
}

// ToLand is the snapshot that a landing starts from: the approved part, or else all of the work.
func (r *Run) ToLand() string {
	if r.Part != nil {
		return r.Part.Snapshot
	}
	return r.Tip
}

// Without names what was left out.
func (a *Approval) Without() string { return text.Few(a.LeftOut) }
