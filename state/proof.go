package state

import (
	"slices"
	"strings"
)

// Repro is a finding's reproduction: a command that exits non-zero for as long as the defect stands.
type Repro struct {
	Run   string      `json:"run"`
	Files []ReproFile `json:"files,omitempty"`
	Flaw  string      `json:"flaw,omitempty"` // why it cannot run as it was written
}

// ReproFile is laid over the copy in which a reproduction runs.
type ReproFile struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Same reports whether two reproductions run the same command on the same files.
func (r Repro) Same(other Repro) bool {
	return r.Run == other.Run && r.Flaw == other.Flaw && slices.Equal(r.Files, other.Files)
}

// Paths names its files.
func (r Repro) Paths() (paths []string) {
	for _, file := range r.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

// Listing is the command, and then each file under its name.
func (r Repro) Listing() string {
	parts := []string{"$ " + r.Run}
	for _, file := range r.Files {
		parts = append(parts, "--- "+file.Path+"\n"+strings.TrimRight(file.Content, "\r\n"))
	}
	return strings.Join(parts, "\n\n")
}

// ProofOutcome is what came of a reproduction.
type ProofOutcome string

// The outcomes. Only the first two say anything about the finding.
const (
	Proven        ProofOutcome = "proven"         // it ran and failed
	NotReproduced ProofOutcome = "not_reproduced" // it ran and passed
	CouldNotRun   ProofOutcome = "could_not_run"  // it was refused, did not build, timed out or ran no test
	NotRun        ProofOutcome = "not_run"        // it waits for the user's consent
	OnBaseToo     ProofOutcome = "on_base_too"    // of a review's finding: it fails in the same way without the change
)

// Proof is a reproduction, and what came of it on one snapshot.
type Proof struct {
	Repro
	Outcome  ProofOutcome `json:"outcome"`
	Why      string       `json:"why,omitempty"` // it could not run, or was not run
	ExitCode int          `json:"exitCode,omitempty"`
	Output   string       `json:"output,omitempty"` // its two ends
	Failed   []string     `json:"failed,omitempty"` // the first tests that failed, where the runner names them
	Snapshot string       `json:"snapshot,omitempty"`
	Round    int          `json:"round,omitempty"`
}

// ProofCheck is the name that a finding's proof has among checks.
func ProofCheck(id string) string { return "proof " + id }

// Is reports whether there is a proof, and this is its outcome.
func (p *Proof) Is(outcome ProofOutcome) bool { return p != nil && p.Outcome == outcome }

// Label is the outcome in a word or two, or "" where there is no proof.
func (p *Proof) Label() string {
	if p == nil {
		return ""
	}
	return map[ProofOutcome]string{Proven: "proven", NotReproduced: "not reproduced", CouldNotRun: "proof could not run",
		NotRun: "proof not run", OnBaseToo: "fails on the base too"}[p.Outcome]
}

// Words is the label, with the reason if there is one.
func (p *Proof) Words() string {
	if p != nil && p.Why != "" {
		return p.Label() + ": " + p.Why
	}
	return p.Label()
}
