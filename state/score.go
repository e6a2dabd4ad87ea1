package state

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// Score is what a reader made of one run of a check.
type Score struct {
	Value   float64  `json:"value"`             // 0 to 1
	Summary string   `json:"summary"`           // such as "5 of 6 tests passed"
	Broken  bool     `json:"broken,omitempty"`  // nothing was measured, and Summary says why
	Raw     float64  `json:"raw"`               // failed tests, lint issues, percent covered, or the number itself
	Size    int      `json:"size,omitempty"`    // tests that ran, or statements measured
	Skipped int      `json:"skipped,omitempty"` // tests
	Missing int      `json:"missing,omitempty"` // tests skipped or gone since the standard
	Items   []string `json:"items,omitempty"`   // the first few failures, issues or least covered files
}

// Points prints a score or a reward. It rounds down, so that what misses a target never reads as the target.
func Points(value float64) string { return fmt.Sprintf("%.3f", math.Floor(value*1000+1e-6)/1000) }

// Rebased makes the next results of the checks the standard for those after them.
type Rebased struct{}

func (Rebased) apply(r *Run, _ time.Time) { r.Standard, r.round().Rebased = nil, true }

// setStandard takes the first results. A check that measured nothing then gets its counts of tests from the first
// result that has some, so that tests cannot be dropped from there on either.
func (r *Run) setStandard(results []CheckResult) {
	if r.Standard == nil {
		r.Standard = slices.Clone(results)
	}
	for i, old := range r.Standard {
		if now, _ := Named(results, old.Name); old.Score != nil && old.Score.Broken && old.Score.Size == 0 && now.Score != nil {
			r.Standard[i].Score = &Score{Broken: true, Size: now.Score.Size, Skipped: now.Score.Skipped}
		}
	}
}

// Named finds one check's result.
func Named(results []CheckResult, name string) (CheckResult, bool) {
	if i := slices.IndexFunc(results, func(c CheckResult) bool { return c.Name == name }); i >= 0 {
		return results[i], true
	}
	return CheckResult{}, false
}
