package specs

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/text"
)

const mostRounds = 1000

// ParseLevel reads an autonomy level: L2, l2, 2 or "level 2".
func ParseLevel(s string) (Level, error) {
	for _, level := range []Level{L1, L2, L3} {
		digit := string(level[1:])
		if slices.Contains([]string{digit, "l" + digit, "level" + digit}, fold(strings.TrimSpace(s))) {
			return level, nil
		}
	}
	return "", fmt.Errorf("%s is not a level; use L1 (proposes), L2 (edits) or L3 (edits and may skip the gate)", quote(s))
}

func parseBool(s string) (bool, error) {
	switch strings.ToLower(s) {
	case "true", "yes", "y", "on", "1":
		return true, nil
	case "false", "no", "n", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%s is neither true nor false; use one of those", quote(s))
}

func parseHoldout(s string) (string, error) {
	if s = strings.TrimSpace(s); slices.Contains([]string{"", "true", "false"}, strings.ToLower(s)) {
		return "", fmt.Errorf("%s is not a folder; name the one with the held-out files, as in holdout: hidden", quote(s))
	}
	return s, nil
}

func parseRounds(s string) (int, error) { return parseWhole(s, "rounds") }
func parseCount(s string) (int, error)  { return parseWhole(s, "attempts") }

func parseWhole(s, things string) (int, error) {
	n, ok := positive(s)
	if !ok || n != math.Trunc(n) || n > mostRounds {
		return 0, fmt.Errorf("%s is not a number of %s; use a whole number from 1 to %d", quote(s), things, mostRounds)
	}
	return int(n), nil
}

// number allows commas only between thousands, so that "5,50" is never read as 550.
var number = text.Pattern(`^\+?([1-9]\d{0,2}(,\d{3})+(\.\d+)?|\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func positive(s string) (float64, bool) {
	if s = strings.TrimSpace(s); !number().MatchString(s) {
		return 0, false
	}
	n, err := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "").Replace(s), 64)
	return n, err == nil && n > 0
}

var (
	durationPart  = text.Pattern(`^(\d+\.?\d*|\.\d+)\s*([a-zµ]+)\s*`)
	durationUnits = map[string]time.Duration{
		"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond, "ms": time.Millisecond,
		"s": time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
		"m": time.Minute, "min": time.Minute, "mins": time.Minute, "minute": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hrs": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": 24 * time.Hour, "day": 24 * time.Hour, "days": 24 * time.Hour,
	}
)

// ParseDuration reads a positive length of time with its unit: 45m, 1h30m, "2 hours", 1d.
func ParseDuration(s string) (time.Duration, error) {
	rest := strings.ToLower(strings.Join(strings.Fields(s), " "))
	if _, bare := positive(rest); bare && len(rest) < 20 {
		return 0, fmt.Errorf("%s has no unit; write %[2]ss, %[2]sm or %[2]sh", quote(s), rest)
	}
	if exact, err := time.ParseDuration(rest); err == nil && exact > 0 {
		return exact, nil
	}
	var total float64
	for rest != "" {
		m := durationPart().FindStringSubmatch(rest)
		if m == nil || durationUnits[m[2]] == 0 {
			break
		}
		n, _ := strconv.ParseFloat(m[1], 64) // an overflow is +Inf, refused below
		total += n * float64(durationUnits[m[2]])
		rest = rest[len(m[0]):]
	}
	if rest != "" || total < 1 || total > 1<<62 {
		return 0, fmt.Errorf("%s is not a length of time; use one above zero, such as 90s, 45m or 2h", quote(s))
	}
	return time.Duration(math.Round(total)), nil
}

var currency = text.Pattern(`(?i)^(us\$|\$|usd)|(\$|usd|dollars?)$`)

func parseUSD(s string) (float64, error) {
	n, ok := positive(currency().ReplaceAllString(s, ""))
	if !ok {
		return 0, fmt.Errorf("%s is not an amount of US dollars; use one above zero, such as 5 or $2.50, or leave it out for no cap", quote(s))
	}
	return n, nil
}

var tokenCount = text.Pattern(`^(.*?)\s*([km]?)\s*(?:tokens?)?$`)

func parseTokens(s string) (int64, error) {
	if m := tokenCount().FindStringSubmatch(strings.ToLower(s)); m != nil {
		n, ok := positive(m[1])
		n *= map[string]float64{"": 1, "k": 1e3, "m": 1e6}[m[2]]
		// "500.000" is half a million in much of the world.
		dotted := m[2] == "" && strings.HasSuffix(m[1], ".000")
		if ok && !dotted && n >= 1 && n < 1e15 && math.Abs(n-math.Round(n)) < 1e-4 {
			return int64(math.Round(n)), nil
		}
	}
	return 0, fmt.Errorf("%s is not a number of tokens; use a whole one above zero, such as 500000 or 500k, or leave it out for no cap", quote(s))
}

func parseQuota(s string) (float64, error) {
	digits, percent := strings.CutSuffix(s, "%")
	n, ok := positive(digits)
	switch {
	case ok && !percent && n == 1:
		return 0, errors.New("1 could be 1% or 100%; write one of those")
	case ok && !percent && n < 1:
		return n, nil
	case ok && n <= 100 && n/100 > 0:
		return n / 100, nil
	}
	return 0, fmt.Errorf("%s is not a share of the subscription window; use one above 0%% and up to 100%%, such as 80%%", quote(s))
}

var (
	budgetPart = text.Pattern(`(?i)^(?:us\$|\$|usd)?\s*[\d.](?:[\d._]|,\d{3}\b)*\s*(%|\$|[a-zµ]+(?:\s+tokens?)?)?`)
	budgetGap  = text.Pattern(`^(?:[\s,;+]|and\b)*`)
	dollarsRun = text.Pattern(`(?i)^(?:us\$|\$|usd)\s*[\d.](?:[\d._]|,\d{3}\b)*(?:\s*usd\b)?`)
)

// ParseBudget reads caps written on one line, such as "$5, 2h, 500k tokens, 80%".
func ParseBudget(s string) (Budget, error) {
	bad := fmt.Errorf(`%s is not a budget; give each cap its unit, as in "$5, 2h, 500k tokens, 80%%"`, quote(s))
	var b Budget
	for rest := strings.TrimSpace(s); rest != ""; {
		part := dollarsRun().FindString(rest)
		if part == "" {
			part = budgetPart().FindString(rest)
		}
		// A time may have several parts, as in "1h 30m".
		for isDuration(part) {
			next := budgetPart().FindString(rest[len(part):])
			if !isDuration(next) || len(part) > 40 {
				break
			}
			part += next
		}
		rest = rest[len(part):]
		rest = rest[len(budgetGap().FindString(rest)):]
		if err := b.add(strings.TrimSpace(part), bad); err != nil {
			return Budget{}, err
		}
	}
	if b == (Budget{}) {
		return b, bad
	}
	return b, nil
}

func isDuration(s string) bool {
	_, err := ParseDuration(s)
	return err == nil
}

func (b *Budget) add(part string, bad error) (err error) {
	lower := strings.ToLower(part)
	_, bare := positive(part)
	var again bool
	switch {
	case part == "" || bare:
		return bad
	case currency().MatchString(part):
		again = b.USD != 0
		b.USD, err = parseUSD(part)
	case strings.HasSuffix(part, "%"):
		again = b.Quota != 0
		b.Quota, err = parseQuota(part)
	case strings.Contains(lower, "token"), strings.HasSuffix(lower, "k"):
		again = b.Tokens != 0
		b.Tokens, err = parseTokens(part)
	case strings.HasSuffix(part, "M"):
		return fmt.Errorf(`%s could be minutes or millions; write %[2]sm or "%[2]sM tokens"`, quote(part), strings.TrimSuffix(part, "M"))
	default:
		again = b.Time != 0
		b.Time, err = ParseDuration(part)
	}
	if again {
		return fmt.Errorf("%s is a second cap of the same kind; keep one", quote(part))
	}
	return err
}

var windowsSeparator = text.Pattern(`\\($|[^\[\]{}])`)

// validGlob refuses patterns that could never match a path in the repository.
func validGlob(pattern string) error {
	switch {
	case strings.HasPrefix(pattern, "/"), strings.HasPrefix(pattern, "~/"), slices.Contains(strings.Split(pattern, "/"), ".."):
		return fmt.Errorf("%s is outside the project; write the path from the repository's root, such as src/**", quote(pattern))
	case strings.HasPrefix(pattern, "!"):
		return fmt.Errorf("%s is a negation, which is not supported; list the paths that should match", quote(pattern))
	case windowsSeparator().MatchString(pattern):
		return fmt.Errorf("%s has a backslash; separate folders with /", quote(pattern))
	case !doublestar.ValidatePattern(pattern):
		return fmt.Errorf("%s is not a valid glob; close each [ and {", quote(pattern))
	}
	return nil
}
