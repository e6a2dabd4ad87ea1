package mission

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/runner/internal/pass"
	"loopgate/state"
)

var citation = text.Pattern(`(?i)\b(?:(?:R|(?:requirement|constraint|rule)s? +#?)(\d+)|mission|purpose|anchor)\b`)

// Vet holds the advisor to a status with evidence for every requirement, and to blockers that cite the anchor. A pass
// that falls short never counts. A refusal that still does at the second asking is taken for what it says.
func (policy) Vet(run *state.Run, verdict state.Verdict) (state.Verdict, error) {
	total := len(run.Rules())
	var faults, missing, uncited []string
	var statuses []state.RuleResult
	for number := 1; number <= total; number++ {
		given := slices.DeleteFunc(slices.Clone(verdict.Rules), func(r state.RuleResult) bool { return r.Rule != number })
		if unmet := slices.IndexFunc(given, func(r state.RuleResult) bool { return !r.Met }); unmet >= 0 {
			given = given[unmet:] // of two answers, the worse stands
		}
		if len(given) == 0 || !given[0].HasEvidence() {
			missing = append(missing, fmt.Sprintf("R%d", number))
		} else {
			statuses = append(statuses, given[0])
		}
	}
	verdict.Rules, verdict.Findings = statuses, slices.Clone(verdict.Findings)
	for i, finding := range verdict.Findings {
		if finding.Severity == state.Blocker && !cites(finding.Text, total) {
			uncited = append(uncited, finding.ID)
			verdict.Findings[i].Severity = state.Nit
		}
	}
	if verdict.Verdict == state.Blocked {
		verdict.Verdict = state.Fail
		faults = append(faults, "it asked a question, and nobody is there to answer: decide, and state the assumption in the summary")
	}
	if len(missing) > 0 {
		faults = append(faults, "it gave no status with evidence for "+strings.Join(missing, ", "))
	}
	if len(uncited) > 0 {
		faults = append(faults, "it cited no part of the anchor, such as R1, in "+strings.Join(uncited, ", "))
	}
	if len(faults) > 0 && (verdict.Verdict == state.Pass || len(run.Current().Unread)+1 < pass.CheckerTries) {
		return state.Verdict{}, errors.New(strings.Join(faults, "; "))
	}
	return verdict, nil
}

func cites(finding string, total int) bool {
	return slices.ContainsFunc(citation().FindAllStringSubmatch(finding, -1), func(match []string) bool {
		number, _ := strconv.Atoi(match[1]) // zero for the mission as a whole
		return match[1] == "" || (number >= 1 && number <= total)
	})
}
