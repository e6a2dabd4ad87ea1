package specs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"loopgate/internal/text"
)

// ObsidianSlug is the name under which the obsidian.yaml at a project's root runs.
const ObsidianSlug = "obsidian"

const obsidianGoal = "Raise the reward to its target: make the tests pass, and improve whatever else the checks measure."

func obsidianPath(root string) string { return filepath.Join(root, ObsidianSlug+".yaml") }

// loadObsidian reports false when the project has no such file.
func loadObsidian(root string) (Entry, bool) {
	e := Entry{Slug: ObsidianSlug, Path: obsidianPath(root)}
	data, err := readFile(e.Path, maxFileSize)
	if e.Err = err; err == nil {
		e.Spec, e.Err = parseObsidian(e.Path, data)
	}
	return e, !errors.Is(err, fs.ErrNotExist)
}

// evaluator is one tool's section of obsidian.yaml.
type evaluator struct {
	name                 string
	enabled              bool
	weight, shared       float64 // its own, which is negative when left out, and that under "weights"
	timeout              time.Duration
	source               string
	args                 []string
	threshold, maxErrors float64
}

// idleKeys lists the settings that mean nothing here.
type idleKeys []string

func parseObsidian(file string, data []byte) (Spec, error) {
	s := Default()
	s.Slug, s.Path, s.Goal = ObsidianSlug, file, obsidianGoal
	s.Autonomy, s.Checker, s.MaxRounds, s.Scoring = L2, NoChecker, 10, DefaultScoring(0.9)
	s.Protect = []string{filepath.Base(file)}
	tools := []*evaluator{
		{name: "pytest", enabled: true, weight: -1, shared: 0.6, timeout: 120 * time.Second, args: []string{"--tb=short", "-q"}},
		{name: "coverage", enabled: true, weight: -1, shared: 0.4, timeout: 180 * time.Second, source: "src", threshold: 0.7},
		{name: "ruff", weight: -1, timeout: 30 * time.Second, source: "src", maxErrors: 100},
		{name: "pyright", weight: -1, timeout: 60 * time.Second, source: "src", maxErrors: 50},
	}
	var idle idleKeys
	breaker, recall := &s.Scoring.Breaker, &s.Scoring.Recall
	breaks, recalls, parallel := true, true, true
	err := decode(file, data, idle.section(
		scalar("max_attempts", &s.MaxRounds, parseCount),
		scalar("success_threshold", &s.Scoring.Target, parseShare),
		Key{"evaluator", idle.evaluators(tools)},
		Key{"icrl", idle.section(
			scalar("enabled", &recalls, parseBool),
			scalar("top_k", &recall.Attempts, parseCount),
			scalar("max_context_tokens", &recall.Tokens, parseRecallTokens))},
		Key{"circuit_breaker", idle.section(
			scalar("enabled", &breaks, parseBool),
			scalar("half_open_threshold", &breaker.HalfOpen, parseCount),
			scalar("no_progress_threshold", &breaker.NoProgress, parseCount),
			scalar("same_error_threshold", &breaker.SameError, parseCount),
			scalar("reward_decline_threshold", &breaker.Decline, parseShare))},
		Key{"performance", idle.section(scalar("parallel_evaluators", &parallel, parseBool))},
	))
	if err != nil {
		return Spec{}, err
	}
	if !breaks {
		*breaker = Breaker{}
	}
	if !recalls {
		*recall = Recall{}
	}
	for _, tool := range tools {
		if tool.enabled {
			s.Checks = append(s.Checks, tool.check(parallel))
		}
	}
	if len(s.Checks) == 0 {
		return Spec{}, &Error{File: file, Message: "no evaluator is enabled, so there is nothing to score; enable pytest, coverage, ruff or pyright"}
	}
	for some := range slices.Chunk(idle, 20) { // every key is named, in lines short enough not to be cut
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s: no effect here: %s", filepath.Base(file), strings.Join(some, ", ")))
	}
	return s, nil
}

// section reads a mapping in which an unknown key is only noted, since the file was written for another program.
func (idle *idleKeys) section(keys ...Key) func(Node) {
	return func(n Node) {
		known := *n.raw
		known.Content = nil
		for i := 0; known.Kind == yaml.MappingNode && i+1 < len(n.raw.Content); i += 2 {
			if key := n.raw.Content[i].Value; findKey(keys, key) >= 0 {
				known.Content = append(known.Content, n.raw.Content[i:i+2]...)
			} else {
				*idle = append(*idle, n.under(key, nil).key)
			}
		}
		n.at(&known).mapping("{"+keys[0].Name+": ...}", keys...)
	}
}

func (idle *idleKeys) evaluators(tools []*evaluator) func(Node) {
	var sections, weights []Key
	for _, tool := range tools {
		keys := []Key{
			scalar("enabled", &tool.enabled, parseBool),
			scalar("weight", &tool.weight, parseWeight),
			scalar("timeout", &tool.timeout, parseSeconds),
		}
		source := set("source", &tool.source, Node.Text)
		switch tool.name {
		case "pytest":
			keys = append(keys, Key{"args", func(n Node) {
				if tool.args = strings.Fields(n.raw.Value); n.raw.Kind != yaml.ScalarNode {
					tool.args = n.argv()
				}
			}})
		case "coverage":
			keys = append(keys, source, scalar("threshold", &tool.threshold, parsePercent))
		default:
			keys = append(keys, source, scalar("max_errors", &tool.maxErrors, parsePositive))
		}
		sections = append(sections, Key{tool.name, idle.section(keys...)})
		weights = append(weights, scalar(tool.name, &tool.shared, parseWeight))
	}
	return idle.section(append(sections, Key{"weights", idle.section(weights...)})...)
}

// check makes only the tests required. The other tools count through the reward, as they did in Obsidian.
func (e *evaluator) check(parallel bool) Check {
	c := Check{Name: e.name, Timeout: e.timeout, Optional: e.name != "pytest", Parallel: parallel}
	c.Score = Score{Reader: Reader(e.name), Weight: e.weight, Min: e.threshold, HalfAt: e.maxErrors}
	if e.weight < 0 {
		c.Score.Weight = e.shared
	}
	source := shellWords(cmp.Or(e.source, "."))
	switch e.name {
	case "pytest":
		c.Run = strings.TrimSpace("python3 -m pytest " + shellWords(e.args...))
	case "coverage":
		// Two runs of one suite may fight over files and ports, so this one waits for its turn.
		c.Score.Reader, c.Parallel = CoveragePy, false
		c.Run = `COVERAGE_FILE="$LOOPGATE_REPORT.data" python3 -m pytest -q --tb=no --cov=` + source + ` --cov-report=json:"$LOOPGATE_REPORT"`
	case "ruff":
		c.Run = "ruff check --no-fix --output-format=json -- " + source
	case "pyright":
		c.Run = "pyright --outputjson " + source
	}
	return c
}

func shellWords(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t{}") || needsShell().MatchString(word) {
			quoted[i] = text.ShellQuote(word)
		}
	}
	return strings.Join(quoted, " ")
}

func parseSeconds(s string) (time.Duration, error) {
	if n, bare := positive(s); bare && n >= 0.001 && n < 1e9 {
		return time.Duration(math.Round(n * float64(time.Second))), nil
	}
	return ParseDuration(s)
}

func parsePercent(s string) (float64, error) {
	digits, marked := strings.CutSuffix(s, "%")
	n, err := parseNumber(strings.TrimSpace(digits))
	if err != nil || n < 0 || n > 100 || (n > 0 && n < 1 && !marked) {
		return 0, fmt.Errorf("%s is not a percentage; use 0 to 100, such as 70", quote(s))
	}
	return n / 100, nil
}
