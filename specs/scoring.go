package specs

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// NoChecker, as the checker of a scored spec, leaves the judging to the checks.
const NoChecker = "none"

// Reader names a way to take a score from a check.
type Reader string

// The readers.
const (
	ByExit     Reader = "exit"
	GoTest     Reader = "go-test"
	Pytest     Reader = "pytest"
	JUnit      Reader = "junit"
	GoCover    Reader = "go-cover"
	CoveragePy Reader = "coverage.py"
	Lcov       Reader = "lcov"
	Ruff       Reader = "ruff"
	Pyright    Reader = "pyright"
	Golangci   Reader = "golangci-lint"
	Number     Reader = "number"
)

var readers = []Reader{ByExit, GoTest, Pytest, JUnit, GoCover, CoveragePy, Lcov, Ruff, Pyright, Golangci, Number}

// Score says how a check is scored. With no Reader, it is not.
type Score struct {
	Reader  Reader  `json:"reader"`
	Weight  float64 `json:"weight"`
	Report  string  `json:"report,omitempty"` // a glob of files to read instead of stdout
	Min     float64 `json:"min,omitempty"`    // a lower score fails the check
	NoWorse bool    `json:"noWorse,omitempty"`
	HalfAt  float64 `json:"halfAt,omitempty"` // the count of lint issues that scores 0.5; zero for the reader's own
	Field   string  `json:"field,omitempty"`
	Pattern string  `json:"pattern,omitempty"`
	Worst   float64 `json:"worst,omitempty"` // the numbers that score 0 and 1
	Best    float64 `json:"best,omitempty"`
	// Unscaled means that neither was given, so the number must be a score itself.
	Unscaled bool `json:"unscaled,omitempty"`
}

// Scoring is what makes a spec a scored loop. It is zero in any other.
type Scoring struct {
	Target  float64 `json:"target"`
	Breaker Breaker `json:"breaker"`
	Recall  Recall  `json:"recall"`
}

// Breaker says when a scored loop gives up. It is zero when turned off.
type Breaker struct {
	HalfOpen   int     `json:"halfOpen"`
	NoProgress int     `json:"noProgress"`
	SameError  int     `json:"sameError"`
	Decline    float64 `json:"decline"`
}

// Recall bounds the past attempts in a prompt. It is zero when turned off.
type Recall struct {
	Attempts int `json:"attempts"`
	Tokens   int `json:"tokens"`
}

// DefaultScoring is the settings of a spec that gives only a target.
func DefaultScoring(target float64) Scoring {
	return Scoring{target, Breaker{HalfOpen: 2, NoProgress: 3, SameError: 5, Decline: 0.1}, Recall{Attempts: 7, Tokens: 4000}}
}

// Scored reports whether the spec climbs a reward.
func (s Spec) Scored() bool { return s.Scoring.Target > 0 }

// Unjudged reports whether the spec does without a checker.
func (s Spec) Unjudged() bool { return (s.Scored() || s.Measured) && s.Checker == NoChecker }

func (n Node) breaker() Breaker {
	b := DefaultScoring(0).Breaker
	if !n.switchable("{noProgress: 3}",
		scalar("halfOpen", &b.HalfOpen, parseCount),
		scalar("noProgress", &b.NoProgress, parseCount),
		scalar("sameError", &b.SameError, parseCount),
		scalar("decline", &b.Decline, parseShare)) {
		return Breaker{}
	}
	return b
}

func (n Node) recall() Recall {
	r := DefaultScoring(0).Recall
	if !n.switchable("{attempts: 7, tokens: 4000}",
		scalar("attempts", &r.Attempts, parseCount),
		scalar("tokens", &r.Tokens, parseRecallTokens)) {
		return Recall{}
	}
	return r
}

// switchable reads a mapping, or true or false in its place, and reports whether it is on.
func (n Node) switchable(example string, keys ...Key) bool {
	if on, err := parseBool(n.raw.Value); err == nil {
		return on
	}
	n.mapping(example+", or false", keys...)
	return true
}

// settleScoring checks the keys of a scored loop against each other.
func (n Node) settleScoring(s *Spec) {
	at := func(key string) Node { return n.under(key, n.raw.Content[keyIndex(n.raw, key)]) }
	switch {
	case !s.Scored():
		if usual := DefaultScoring(0); s.Scoring.Breaker != usual.Breaker {
			at("breaker").Fail("only a scored loop has one; add a target, such as target: 0.9")
		} else if s.Scoring.Recall != usual.Recall {
			at("recall").Fail("only a scored loop has it; add a target, such as target: 0.9")
		}
		s.Scoring = Scoring{}
	case !s.Autonomy.Edits():
		at("target").Fail("a maker that only proposes cannot raise a score; add autonomy: L2")
	}
}

func scoreKeys(s *Score) []Key {
	return []Key{
		scalar("score", &s.Reader, parseReader),
		scalar("weight", &s.Weight, parseWeight),
		scalar("report", &s.Report, func(path string) (string, error) { return path, validGlob(path) }),
		scalar("min", &s.Min, parseShare),
		scalar("noWorse", &s.NoWorse, parseBool),
		scalar("halfAt", &s.HalfAt, parsePositive),
		set("field", &s.Field, Node.Text),
		scalar("pattern", &s.Pattern, parsePattern),
		scalar("worst", &s.Worst, parseNumber),
		scalar("best", &s.Best, parseNumber),
	}
}

// settleScore fills in a check's defaults, and refuses a key that its reader would ignore.
func (n Node) settleScore(s *Score) {
	given := func(key string) bool {
		at := keyIndex(n.raw, key)
		return at >= 0 && !isNull(n.raw.Content[at+1])
	}
	if given("weight") {
		s.Reader = cmp.Or(s.Reader, ByExit)
	} else if s.Reader != "" {
		s.Weight = 1
	}
	only := func(allowed bool, needs string, keys ...string) {
		if i := slices.IndexFunc(keys, given); i >= 0 && !allowed {
			n.Fail("%s has no effect without %s", keys[i], needs)
		}
	}
	only(s.Reader != "" && s.Reader != ByExit, "a reader, such as score: junit", "report", "min", "noWorse")
	only(s.Reader == Number, "score: number", "field", "pattern", "worst", "best")
	only(slices.Contains([]Reader{Ruff, Pyright, Golangci}, s.Reader), "the score of a linter", "halfAt")
	if s.Reader != Number {
		return
	}
	if !given("best") && !given("worst") {
		s.Best, s.Unscaled = 1, true
	}
	switch {
	case s.Field != "" && s.Pattern != "":
		n.Fail("the number is found by field or by pattern; keep one")
	case given("worst") && !given("best"), s.Worst == s.Best:
		n.Fail("worst and best are the two numbers that score 0 and 1, as in worst: 900, best: 100")
	}
}

func parseReader(s string) (Reader, error) {
	var names []string
	for _, reader := range readers {
		if fold(string(reader)) == fold(s) {
			return reader, nil
		}
		names = append(names, string(reader))
	}
	return "", fmt.Errorf("%s is not a reader; use one of %s", quote(s), strings.Join(names, ", "))
}

// parseShare reads a score: 0.9 or 90%.
func parseShare(s string) (float64, error) {
	digits, percent := strings.CutSuffix(s, "%")
	n, ok := positive(digits)
	if percent {
		n /= 100
	}
	if !ok || n == 0 || n > 1 {
		return 0, fmt.Errorf("%s is not a score; use one above 0 and up to 1, such as 0.9 or 90%%", quote(s))
	}
	return n, nil
}

func parseNumber(s string) (float64, error) {
	digits, negative := strings.CutPrefix(s, "-")
	n, _ := positive(digits)
	if !number().MatchString(digits) || n > 1e300 {
		return 0, fmt.Errorf("%s is not a number; write it without a unit, and with a point for decimals", quote(s))
	}
	if negative && n != 0 {
		n = -n
	}
	return n, nil
}

func parsePositive(s string) (float64, error) {
	if n, ok := positive(s); ok {
		return n, nil
	}
	return 0, fmt.Errorf("%s is not a number above zero", quote(s))
}

func parseWeight(s string) (float64, error) {
	digits, percent := strings.CutSuffix(s, "%")
	n, err := parseNumber(strings.TrimSpace(digits))
	if err != nil || n < 0 || n > 1e6 {
		return 0, fmt.Errorf("%s is not a weight; use a number from 0 up, such as 0.6 or 2", quote(s))
	}
	if percent {
		n /= 100
	}
	return n, nil
}

func parseRecallTokens(s string) (int, error) {
	n, err := parseTokens(s)
	if err != nil || n < 100 || n > 100_000 {
		return 0, fmt.Errorf("%s is not a size for past attempts; use 100 to 100000 tokens", quote(s))
	}
	return int(n), nil
}

func parsePattern(s string) (string, error) {
	pattern, err := regexp.Compile(s)
	if err != nil {
		return "", err
	}
	if pattern.NumSubexp() != 1 {
		return "", fmt.Errorf(`%s needs one group, around the number, as in 'took (\S+) ms'`, quote(s))
	}
	return s, nil
}

func numberNode(n, usual float64) *yaml.Node {
	if n == usual {
		return nil
	}
	return literalNode(strconv.FormatFloat(n, 'g', -1, 64))
}

// choiceNode is flagNode for a key where false differs from unset.
func choiceNode(on *bool) *yaml.Node {
	if on == nil {
		return nil
	}
	return flagNode(*on, !*on)
}

func flagNode(on, usual bool) *yaml.Node {
	if on == usual {
		return nil
	}
	return literalNode(strconv.FormatBool(on))
}

func scorePairs(s Score) []pair {
	if s.Reader == "" {
		return nil
	}
	pairs := []pair{
		{"score", textNode(string(s.Reader))}, {"weight", numberNode(s.Weight, 1)}, {"report", textNode(s.Report)},
		{"min", numberNode(s.Min, 0)}, {"noWorse", flagNode(s.NoWorse, false)}, {"halfAt", numberNode(s.HalfAt, 0)},
		{"field", textNode(s.Field)}, {"pattern", textNode(s.Pattern)},
	}
	if s.Reader == Number && !s.Unscaled {
		pairs = append(pairs, pair{"worst", numberNode(s.Worst, math.NaN())}, pair{"best", numberNode(s.Best, math.NaN())})
	}
	return pairs
}

func breakerNode(s Scoring) *yaml.Node {
	b, usual := s.Breaker, DefaultScoring(0).Breaker
	return switchNode(s, b == Breaker{}, pair{"halfOpen", countNode(b.HalfOpen, usual.HalfOpen)},
		pair{"noProgress", countNode(b.NoProgress, usual.NoProgress)}, pair{"sameError", countNode(b.SameError, usual.SameError)},
		pair{"decline", numberNode(b.Decline, usual.Decline)})
}

func recallNode(s Scoring) *yaml.Node {
	r, usual := s.Recall, DefaultScoring(0).Recall
	return switchNode(s, r == Recall{}, pair{"attempts", countNode(r.Attempts, usual.Attempts)}, pair{"tokens", countNode(r.Tokens, usual.Tokens)})
}

func countNode(n, usual int) *yaml.Node { return numberNode(float64(n), float64(usual)) }

func switchNode(s Scoring, off bool, pairs ...pair) *yaml.Node {
	switch {
	case s.Target == 0:
		return nil
	case off:
		return literalNode("false")
	}
	return mappingNode(yaml.FlowStyle, pairs...)
}
