package stats

import (
	"cmp"
	"fmt"

	"loopgate/specs"
	"loopgate/state"
)

// RunsForTrust is the least number of runs that can earn a spec more autonomy.
const RunsForTrust = 3

// Trust says whether a spec has earned more autonomy.
type Trust struct {
	Level  specs.Level `json:"level"`
	Sample int         `json:"sample"` // runs at this level or above
	Clean  int         `json:"clean"`  // those accepted with no overturn and no flag
	Earned bool        `json:"earned"`
	Next   specs.Level `json:"next,omitempty"` // the level earned; L3 has none
}

// Trust judges a spec on all its runs, so that no choice of period can hide a failure. Runs at a lower level than
// the spec has now do not count: each step up is earned anew. Nor do scripted runs.
func (s *Summary) Trust(slug string) Trust {
	t := Trust{Level: s.levels[slug]}
	var latest *cell
	for _, c := range s.bySlug[slug] {
		if c.sample > 0 && (latest == nil || c.newestSampled.compare(latest.newestSampled) > 0) {
			latest = c
		}
	}
	if t.Level == "" && latest != nil {
		t.Level = latest.level
	}
	t.Level = cmp.Or(t.Level, specs.L1)
	for _, c := range s.bySlug[slug] {
		if c.level >= t.Level {
			t.Sample, t.Clean = t.Sample+c.sample, t.Clean+c.clean
		}
	}
	if t.Earned = t.Sample >= RunsForTrust && t.Clean == t.Sample; t.Earned {
		t.Next = map[specs.Level]specs.Level{specs.L1: specs.L2, specs.L2: specs.L3}[t.Level]
	}
	return t
}

// String fits a table cell: "earns L2 (3/3)" or "1/2 clean".
func (t Trust) String() string {
	switch {
	case t.Next != "":
		return fmt.Sprintf("earns %s (%d/%d)", t.Next, t.Clean, t.Sample)
	case t.Earned:
		return fmt.Sprintf("trusted (%d/%d)", t.Clean, t.Sample)
	case t.Sample == 0:
		return Unknown
	}
	return fmt.Sprintf("%d/%d clean", t.Clean, t.Sample)
}

// Explain says in a sentence where the spec stands.
func (t Trust) Explain() string {
	record := fmt.Sprintf("%d of %s at %s accepted with no overturn or flag", t.Clean, state.Plural(t.Sample, "run"), t.Level)
	switch {
	case t.Next != "":
		return fmt.Sprintf("Earns %s: %s.", t.Next, record)
	case t.Earned:
		return "Trusted: " + record + "."
	case t.Sample == 0:
		return fmt.Sprintf("No runs count at %s yet; %d clean ones earn trust.", t.Level, RunsForTrust)
	case t.Clean == t.Sample:
		return fmt.Sprintf("%s; %d more to earn trust.", record, RunsForTrust-t.Sample)
	}
	return record + "."
}
