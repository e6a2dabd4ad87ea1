package specs

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
)

// Default returns the spec that a file with nothing but a goal is filled in from.
func Default() Spec {
	return Spec{
		Autonomy: L1, HumanGate: true, MaxRounds: 4,
		Timeouts: Timeouts{Phase: 45 * time.Minute, Idle: 10 * time.Minute, Check: 10 * time.Minute},
	}
}

// Parse reads a YAML or JSON spec. The slug comes from the file's name. Every fault is an *Error.
func Parse(file string, data []byte) (Spec, error) {
	doc, err := readDocument(file, data)
	if err != nil {
		return Spec{}, err
	}
	return doc.spec()
}

func (doc *document) spec() (Spec, error) {
	s := Default()
	s.Slug, s.Path = fspath.Stem(doc.file), doc.file
	s.Scoring = DefaultScoring(0)
	d := &decoder{doc: doc}
	if doc.root != nil {
		d.mapping(value{Node: doc.root}, `"goal: Fix the parser"`,
			field{"goal", set(&s.Goal, d.prose)},
			field{"rules", set(&s.Rules, d.sentences)},
			field{"inputs", set(&s.Inputs, d.sentences)},
			field{"autonomy", scalar(d, &s.Autonomy, ParseLevel)},
			field{"humanGate", scalar(d, &s.HumanGate, parseBool)},
			field{"maxRounds", scalar(d, &s.MaxRounds, parseRounds)},
			field{"maker", set(&s.Maker, d.text)},
			field{"checker", set(&s.Checker, d.text)},
			field{"fallback", set(&s.Fallback, d.text)},
			field{"checks", set(&s.Checks, d.checks)},
			field{"target", scalar(d, &s.Scoring.Target, parseShare)},
			field{"breaker", set(&s.Scoring.Breaker, d.breaker)},
			field{"recall", set(&s.Scoring.Recall, d.recall)},
			field{"protect", set(&s.Protect, d.globs)},
			field{"scope", set(&s.Scope, d.globs)},
			field{"redFirst", scalar(d, &s.RedFirst, parseBool)},
			field{"ask", set(&s.Ask, d.prose)},
			field{"budget", set(&s.Budget, d.budget)},
			field{"timeouts", func(v value) {
				d.mapping(v, "{phase: 45m, idle: 10m, check: 10m}",
					field{"phase", scalar(d, &s.Timeouts.Phase, ParseDuration)},
					field{"idle", scalar(d, &s.Timeouts.Idle, ParseDuration)},
					field{"check", scalar(d, &s.Timeouts.Check, ParseDuration)})
			}})
	}
	if d.settleScoring(&s); d.err != nil {
		return Spec{}, d.err
	}
	if s.Goal == "" {
		line := 1
		if at := keyIndex(doc.root, "goal"); at >= 0 {
			line = doc.root.Content[at].Line
		}
		return Spec{}, &Error{doc.file, line, `the spec has no goal; say what the loop should achieve, as in "goal: Fix the parser"`}
	}
	return s, nil
}

// keyIndex finds a key in a mapping's Content under any of its spellings, or returns -1.
func keyIndex(mapping *yaml.Node, name string) int {
	for i := 0; mapping != nil && i+1 < len(mapping.Content); i += 2 {
		if fold(mapping.Content[i].Value) == fold(name) {
			return i
		}
	}
	return -1
}

func (d *decoder) checks(v value) []Check {
	// Run as a command, "checks: true" would be a check that always passes.
	if _, err := parseBool(v.Value); err == nil || strings.EqualFold(v.Value, "none") {
		d.fail(v, "%s is not a list of commands; write [] for no checks, or leave the key out", quote(v.Value))
	}
	checks := []Check{}
	taken := map[string]int{}
	for _, item := range items(v) {
		c := d.check(item)
		named := c.Name != ""
		c.Name = cmp.Or(c.Name, text.Head(text.Line(c.Run), 40), "check")
		if line, again := taken[c.Name]; again && named {
			d.fail(item, "the name %s is already used on line %d; give each check its own", quote(c.Name), line)
		} else if again {
			c.Name = fmt.Sprintf("%s (%d)", c.Name, len(checks)+1)
		}
		taken[c.Name] = item.Line
		checks = append(checks, c)
	}
	return checks
}

func (d *decoder) check(v value) Check {
	var c Check
	required := true
	if v.Kind == yaml.MappingNode {
		d.mapping(v, "", append([]field{
			{"name", set(&c.Name, d.text)},
			{"run", set(&c.Run, d.command)},
			{"timeout", scalar(d, &c.Timeout, ParseDuration)},
			{"required", scalar(d, &required, parseBool)},
			{"parallel", scalar(d, &c.Parallel, parseBool)},
		}, d.scoreFields(&c.Score)...)...)
		d.settleScore(v, &c)
	} else {
		c.Run = d.command(v)
	}
	if c.Run == "" {
		d.fail(v, "a check needs a command, as in {name: tests, run: make test}")
	}
	c.Optional = !required
	return c
}

func (d *decoder) budget(v value) Budget {
	var b Budget
	if v.Kind != yaml.MappingNode {
		var caps []string
		for _, item := range items(v) {
			caps = append(caps, d.text(item))
		}
		b, err := ParseBudget(strings.Join(caps, ", "))
		if err != nil {
			d.fail(v, "%v", err)
		}
		return b
	}
	d.mapping(v, "",
		field{"usd", scalar(d, &b.USD, parseUSD)},
		field{"tokens", scalar(d, &b.Tokens, parseTokens)},
		field{"time", scalar(d, &b.Time, ParseDuration)},
		field{"quota", scalar(d, &b.Quota, parseQuota)})
	for i := 0; i+1 < len(v.Content); i += 2 {
		if limit := v.Content[i+1]; isNull(limit) && limit.Value == "" {
			d.fail(value{v.Content[i], v.key}, "%s has no value; give it one, or remove it for no cap", v.Content[i].Value)
		}
	}
	return b
}
