package checks

import (
	"strconv"
	"strings"

	"loopgate/internal/text"
)

var (
	closingTotals = text.Pattern(`(?m)^[ =]*(?:Tests:? +)?(\d+ (?:passed|failed)(?:(?:, | \| )\d+ (?:passed|failed|skipped|todo|total))+)(?: \(\d+\))?[ =.]*$`)
	mochaTotals   = text.Pattern(`(?m)^  \d+ passing \(\w+\)(\n  \d+ pending)?(\n  \d+ failing)?$`)
	oneTotal      = text.Pattern(`(\d{1,9}) (\w+)`)
)

// readTotals is the last resort: the counts with which some other runner ends.
func readTotals(output string) *suite {
	const closingLines = 8
	s, lines := &suite{partial: true}, strings.Split(strings.TrimSpace(output[max(0, len(output)-outputLimit):]), "\n")
	found := closingTotals().FindAllString(strings.Join(lines[max(0, len(lines)-closingLines):], "\n"), -1)
	if found == nil && strings.Contains(output, " passing (") {
		found = mochaTotals().FindAllString(output, -1)
	}
	if found == nil {
		return s
	}
	for _, total := range oneTotal().FindAllStringSubmatch(found[len(found)-1], -1) {
		switch n, _ := strconv.Atoi(total[1]); total[2] {
		case "passed", "passing":
			s.passed = n
		case "failed", "failing":
			s.failed = n
		case "skipped", "pending", "todo":
			s.skipped += n
		}
	}
	return s
}
