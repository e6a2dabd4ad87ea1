package specs

import (
	"cmp"
	"fmt"
	"slices"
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
	_, s, err := readSpec(file, data)
	return s, err
}

func readSpec(file string, data []byte) (*document, Spec, error) {
	doc, err := readDocument(file, data)
	if err != nil {
		return nil, Spec{}, err
	}
	s, err := doc.spec()
	return doc, s, err
}

func (doc *document) spec() (Spec, error) {
	s := Default()
	s.Slug, s.Path = fspath.Stem(doc.file), doc.file
	s.Scoring = DefaultScoring(0)
	err := doc.decode(func(root Node) {
		root.mapping(`"goal: Fix the parser"`,
			set("goal", &s.Goal, Node.Prose),
			set("rules", &s.Rules, Node.sentences),
			set("inputs", &s.Inputs, Node.sentences),
			scalar("autonomy", &s.Autonomy, ParseLevel),
			scalar("humanGate", &s.HumanGate, parseBool),
			scalar("maxRounds", &s.MaxRounds, parseRounds),
			set("agent", &s.Agent, Node.Text),
			set("maker", &s.Maker, Node.Text),
			set("checker", &s.Checker, Node.Text),
			set("fallback", &s.Fallback, Node.Text),
			set("escalate", &s.Escalate, Node.Text),
			set("effort", &s.Effort, Node.effort),
			scalar("land", &s.Land, parseLand),
			set("checks", &s.Checks, Node.checks),
			scalar("target", &s.Scoring.Target, parseShare),
			set("breaker", &s.Scoring.Breaker, Node.breaker),
			set("recall", &s.Scoring.Recall, Node.recall),
			set("protect", &s.Protect, Node.globs),
			set("scope", &s.Scope, Node.globs),
			scalar("redFirst", &s.RedFirst, parseBool),
			Key{"prove", func(n Node) { s.Prove = new(n.Bool()) }},
			set("knownFailures", &s.KnownFailures, Node.sentences),
			set("ask", &s.Ask, Node.Prose),
			set("env", &s.Env, Node.env),
			set("budget", &s.Budget, Node.Budget),
			Key{"timeouts", func(n Node) {
				n.mapping("{phase: 45m, idle: 10m, check: 10m}",
					scalar("phase", &s.Timeouts.Phase, ParseDuration),
					scalar("idle", &s.Timeouts.Idle, ParseDuration),
					scalar("check", &s.Timeouts.Check, ParseDuration))
			}})
		root.settleScoring(&s)
	})
	if err != nil {
		return Spec{}, err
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

func (n Node) checks() []Check {
	// Run as a command, "checks: true" would be a check that always passes.
	if _, err := parseBool(n.raw.Value); err == nil || strings.EqualFold(n.raw.Value, "none") {
		n.Fail("%s is not a list of commands; write [] for no checks, or leave the key out", quote(n.raw.Value))
	}
	checks := []Check{}
	taken := map[string]int{}
	for _, item := range n.Items() {
		c := item.check()
		named := c.Name != ""
		c.Name = cmp.Or(c.Name, text.Head(text.Line(c.Run), 40), "check")
		if line, again := taken[c.Name]; again && named {
			item.Fail("the name %s is already used on line %d; give each check its own", quote(c.Name), line)
		} else if again {
			c.Name = fmt.Sprintf("%s (%d)", c.Name, len(checks)+1)
		}
		taken[c.Name] = item.raw.Line
		checks = append(checks, c)
	}
	return checks
}

func (n Node) check() Check {
	var c Check
	required := true
	if n.raw.Kind == yaml.MappingNode {
		n.mapping("", append([]Key{
			set("name", &c.Name, Node.Text),
			set("run", &c.Run, Node.command),
			scalar("timeout", &c.Timeout, ParseDuration),
			scalar("required", &required, parseBool),
			scalar("parallel", &c.Parallel, parseBool),
			scalar("holdout", &c.Holdout, parseHoldout),
		}, scoreKeys(&c.Score)...)...)
		n.settleScore(&c.Score)
	} else {
		c.Run = n.command()
	}
	if c.Run == "" {
		n.Fail("a check needs a command, as in {name: tests, run: make test}")
	}
	c.Optional = !required
	return c
}

// Budget reads caps, written as a spec's are.
func (n Node) Budget() Budget {
	var b Budget
	if n.raw.Kind != yaml.MappingNode {
		var caps []string
		for _, item := range n.Items() {
			caps = append(caps, item.Text())
		}
		b, err := ParseBudget(strings.Join(caps, ", "))
		if err != nil {
			n.Fail("%v", err)
		}
		return b
	}
	n.mapping("",
		scalar("usd", &b.USD, parseUSD),
		scalar("tokens", &b.Tokens, parseTokens),
		scalar("time", &b.Time, ParseDuration),
		scalar("quota", &b.Quota, parseQuota))
	for pair := range slices.Chunk(n.raw.Content, 2) {
		if key, limit := pair[0], pair[1]; isNull(limit) && limit.Value == "" {
			n.at(key).Fail("%s has no value; give it one, or remove it for no cap", key.Value)
		}
	}
	return b
}
