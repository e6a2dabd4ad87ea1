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

// obsidian reads the settings that mean something here, and lists the others.
type obsidian struct {
	decoder
	idle []string
}

func parseObsidian(file string, data []byte) (Spec, error) {
	doc, err := readDocument(file, data)
	if err != nil {
		return Spec{}, err
	}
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
	o := &obsidian{decoder: decoder{doc: doc}}
	d, breaker, recall := &o.decoder, &s.Scoring.Breaker, &s.Scoring.Recall
	breaks, recalls, parallel := true, true, true
	if doc.root != nil {
		o.section(
			field{"max_attempts", scalar(d, &s.MaxRounds, parseCount)},
			field{"success_threshold", scalar(d, &s.Scoring.Target, parseShare)},
			field{"evaluator", o.evaluators(tools)},
			field{"icrl", o.section(
				field{"enabled", scalar(d, &recalls, parseBool)},
				field{"top_k", scalar(d, &recall.Attempts, parseCount)},
				field{"max_context_tokens", scalar(d, &recall.Tokens, parseRecallTokens)})},
			field{"circuit_breaker", o.section(
				field{"enabled", scalar(d, &breaks, parseBool)},
				field{"half_open_threshold", scalar(d, &breaker.HalfOpen, parseCount)},
				field{"no_progress_threshold", scalar(d, &breaker.NoProgress, parseCount)},
				field{"same_error_threshold", scalar(d, &breaker.SameError, parseCount)},
				field{"reward_decline_threshold", scalar(d, &breaker.Decline, parseShare)})},
			field{"performance", o.section(field{"parallel_evaluators", scalar(d, &parallel, parseBool)})},
		)(value{Node: doc.root})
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
	if d.err == nil && len(s.Checks) == 0 {
		d.err = &Error{File: file, Message: "no evaluator is enabled, so there is nothing to score; enable pytest, coverage, ruff or pyright"}
	}
	if d.err != nil {
		return Spec{}, d.err
	}
	s.Warnings = idleWarnings(filepath.Base(file), o.idle)
	return s, nil
}

// idleWarnings names every key, in lines short enough not to be cut.
func idleWarnings(file string, keys []string) (warnings []string) {
	for some := range slices.Chunk(keys, 20) {
		warnings = append(warnings, fmt.Sprintf("%s: no effect here: %s", file, strings.Join(some, ", ")))
	}
	return warnings
}

// section reads a mapping in which an unknown key is only noted, since the file was written for another program.
func (o *obsidian) section(fields ...field) func(value) {
	return func(v value) {
		known := *v.Node
		known.Content = nil
		var names []string
		for _, f := range fields {
			names = append(names, f.name)
		}
		for i := 0; v.Kind == yaml.MappingNode && i+1 < len(v.Content); i += 2 {
			key := v.Content[i].Value
			if slices.ContainsFunc(names, func(name string) bool { return fold(name) == fold(key) }) {
				known.Content = append(known.Content, v.Content[i:i+2]...)
			} else {
				o.idle = append(o.idle, strings.TrimPrefix(v.key+"."+key, "."))
			}
		}
		o.mapping(value{&known, v.key}, "{"+names[0]+": ...}", fields...)
	}
}

func (o *obsidian) evaluators(tools []*evaluator) func(value) {
	d := &o.decoder
	var sections, weights []field
	for _, tool := range tools {
		fields := []field{
			{"enabled", scalar(d, &tool.enabled, parseBool)},
			{"weight", scalar(d, &tool.weight, parseWeight)},
			{"timeout", scalar(d, &tool.timeout, parseSeconds)},
		}
		source := field{"source", set(&tool.source, d.text)}
		switch tool.name {
		case "pytest":
			fields = append(fields, field{"args", func(v value) {
				if tool.args = strings.Fields(v.Value); v.Kind != yaml.ScalarNode {
					tool.args = d.argv(v)
				}
			}})
		case "coverage":
			fields = append(fields, source, field{"threshold", scalar(d, &tool.threshold, parsePercent)})
		default:
			fields = append(fields, source, field{"max_errors", scalar(d, &tool.maxErrors, parsePositive)})
		}
		sections = append(sections, field{tool.name, o.section(fields...)})
		weights = append(weights, field{tool.name, scalar(d, &tool.shared, parseWeight)})
	}
	return o.section(append(sections, field{"weights", o.section(weights...)})...)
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
