package specs

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"loopgate/internal/text"
)

// setting is one top-level key of a spec as it is written. A nil value is left out.
type setting struct {
	key, comment string
	value        *yaml.Node
}

func settings(s Spec) []setting {
	return []setting{
		{"goal", "What the loop should achieve.", textNode(s.Goal)},
		{"ask", "Asked before the run starts. --task gives the answer.", textNode(s.Ask)},
		{"rules", "The checker answers each rule with evidence.", listNode(s.Rules)},
		{"inputs", "Where to look: paths, globs, URLs, notes, or a git diff range.", listNode(s.Inputs)},
		{"autonomy", "L1 proposes, L2 edits, L3 edits and may skip the gate.", textNode(string(s.Autonomy))},
		{"humanGate", "Wait for approval. Only L3 can turn this off.", literalNode(strconv.FormatBool(s.HumanGate))},
		{"maxRounds", "A round is one turn of the maker and one of the checker.", literalNode(strconv.Itoa(s.MaxRounds))},
		{"agent", aboutAgent, textNode(s.Agent)},
		{"maker", "Does the work: agent or agent:model.", textNode(s.Maker)},
		{"checker", "Judges the work: agent or agent:model.", textNode(s.Checker)},
		{"fallback", "Takes over from an agent that is out of quota or unavailable.", textNode(s.Fallback)},
		{"escalate", aboutEscalate, textNode(s.Escalate)},
		{"effort", aboutEffort, effortNode(s.Effort)},
		{"land", aboutLand, textNode(s.Land)},
		{"checks", "Run by loopgate each round, in place of those in config.yaml.", checksNode(s.Checks)},
		{"target", "The reward, from 0 to 1, that the checks' scores must reach.", numberNode(s.Scoring.Target, 0)},
		{"breaker", "When a scored loop gives up.", breakerNode(s.Scoring)},
		{"recall", "How much of past attempts the maker is shown.", recallNode(s.Scoring)},
		{"redFirst", "The new tests must fail on the old code.", flagNode(s.RedFirst, false)},
		{"prove", "The checker may run any command, even at L1.", choiceNode(s.Prove)},
		{"knownFailures", "Tests or checks that failed before the run and may go on failing; baseline is all.", listNode(s.KnownFailures)},
		{"protect", "A change to these paths is flagged.", listNode(s.Protect)},
		{"scope", "A change outside these paths is flagged.", listNode(s.Scope)},
		{"env", "Variables for setup, checks and agents, over those in config.yaml.", envNode(s.Env)},
		{"budget", "Caps on the whole run: usd, tokens, time, quota.", budgetNode(s.Budget)},
		{"timeouts", "Limits on one agent call (phase), its silence (idle) and one check.", timeoutsNode(s.Timeouts)},
	}
}

// Render writes a spec as commented YAML, which Parse reads back as the same spec.
func Render(s Spec) []byte {
	var blocks []string
	for _, one := range settings(s) {
		if one.value != nil {
			blocks = append(blocks, "# "+one.comment+"\n"+yamlText(mappingNode(0, pair{one.key, one.value})))
		}
	}
	return []byte(strings.Join(blocks, "\n"))
}

func yamlText(n *yaml.Node) string {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	_ = encoder.Encode(n) // fails only on a malformed tree
	_ = encoder.Close()
	return out.String()
}

// The YAML writer's own choice of style does not always read back the same, so only plainly safe text is left to it.
var (
	safeLine  = text.Pattern(`^[\pL\pM\pN\pP\pS ]+$`)
	safeBlock = text.Pattern(`^[\pL\pN][\pL\pM\pN\pP\pS \n]*$`)
)

func textNode(s string) *yaml.Node {
	if s = strings.TrimSpace(strings.ToValidUTF8(s, "\uFFFD")); s == "" {
		return nil
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s, Style: yaml.DoubleQuotedStyle}
	if safeLine().MatchString(s) && s != "<<" {
		n.Style = 0
	} else if safeBlock().MatchString(s) {
		n.Style = yaml.LiteralStyle
	}
	return n
}

// literalNode is a number or a boolean.
func literalNode(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: s} }

func listNode(list []string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.SequenceNode}
	for _, s := range list {
		if item := textNode(s); item != nil {
			n.Content = append(n.Content, item)
		}
	}
	if len(n.Content) == 0 {
		return nil
	}
	return n
}

type pair struct {
	key   string
	value *yaml.Node
}

func mappingNode(style yaml.Style, pairs ...pair) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode, Style: style}
	for _, p := range pairs {
		if p.value != nil {
			n.Content = append(n.Content, textNode(p.key), p.value)
		}
	}
	if len(n.Content) == 0 {
		return nil
	}
	return n
}

func checksNode(checks []Check) *yaml.Node {
	if checks == nil {
		return nil
	}
	n := &yaml.Node{Kind: yaml.SequenceNode}
	for _, c := range checks {
		item := mappingNode(0, append([]pair{{"name", textNode(c.Name)}, {"run", textNode(c.Run)},
			{"timeout", durationNode(c.Timeout, 0)}, {"required", flagNode(!c.Optional, true)}, {"parallel", flagNode(c.Parallel, false)},
			{"holdout", textNode(c.Holdout)}},
			scorePairs(c.Score)...)...)
		if item != nil {
			n.Content = append(n.Content, item)
		}
	}
	return n
}

func budgetNode(b Budget) *yaml.Node {
	var usd, tokens, quota *yaml.Node
	if b.USD != 0 {
		usd = literalNode(strconv.FormatFloat(b.USD, 'f', -1, 64))
	}
	if b.Tokens != 0 {
		tokens = literalNode(strconv.FormatInt(b.Tokens, 10))
	}
	if percent := math.Round(b.Quota * 100); b.Quota != 0 && percent/100 == b.Quota {
		quota = textNode(strconv.Itoa(int(percent)) + "%")
	} else if b.Quota != 0 {
		quota = literalNode(strconv.FormatFloat(b.Quota, 'f', -1, 64))
	}
	return mappingNode(yaml.FlowStyle, pair{"usd", usd}, pair{"tokens", tokens}, pair{"time", durationNode(b.Time, 0)}, pair{"quota", quota})
}

func timeoutsNode(t Timeouts) *yaml.Node {
	usual := Default().Timeouts
	return mappingNode(yaml.FlowStyle, pair{"phase", durationNode(t.Phase, usual.Phase)},
		pair{"idle", durationNode(t.Idle, usual.Idle)}, pair{"check", durationNode(t.Check, usual.Check)})
}

func durationNode(d, usual time.Duration) *yaml.Node {
	if d == 0 || d == usual {
		return nil
	}
	return textNode(strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String()))
}

// RenderConfig writes a project's first config.yaml. What is empty appears as a commented example.
func RenderConfig(checks []Check, setup string) []byte {
	block := func(comment, example string, p pair) string {
		if p.value == nil {
			return comment + example
		}
		return comment + yamlText(mappingNode(0, p))
	}
	return []byte(strings.Join([]string{
		block("# Run on each round's snapshot, for every spec that has no checks of its own. That includes L1\n"+
			"# reviews, so these run the code of the branch under review.\n",
			"# checks:\n#   - {name: tests, run: make test, timeout: 10m}\n", pair{"checks", checksNode(checks)}),
		block("# Run before the checks, unless its output is known to be current.\n", "# setup: npm ci\n", pair{"setup", textNode(setup)}),
		"# Files that git ignores and the checks need. Agents can read them.\n# copy: [.env]\n",
		"# Run at a gate, a pause and the end, with the event as JSON on stdin.\n# notify: ./ping.sh\n",
	}, "\n"))
}

// ShowConfig writes a whole config as YAML, which ParseConfig reads back.
func ShowConfig(c Config) []byte {
	var agents []pair
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		argv := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, word := range c.Agents[name].Command {
			argv.Content = append(argv.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: word, Style: yaml.DoubleQuotedStyle})
		}
		agents = append(agents, pair{name, mappingNode(yaml.FlowStyle, pair{"command", argv},
			pair{"prompt", textNode(string(c.Agents[name].Prompt))}, pair{"protocol", textNode(string(c.Agents[name].Protocol))})})
	}
	var jobs *yaml.Node
	if c.Jobs > 0 {
		jobs = literalNode(strconv.Itoa(c.Jobs))
	}
	return []byte(yamlText(mappingNode(0,
		pair{"checks", checksNode(c.Checks)}, pair{"setup", textNode(c.Setup)}, pair{"copy", listNode(c.Copy)},
		pair{"knownFailures", listNode(c.KnownFailures)},
		pair{"env", envNode(c.Env)}, pair{"independent", flagNode(c.Independent, false)}, pair{"jobs", jobs},
		pair{"notify", textNode(c.Notify)}, pair{"agents", mappingNode(0, agents...)}, pair{"reflect", flagNode(!c.NoReflect, true)},
		pair{"prove", flagNode(c.Prove, false)},
		pair{"agent", textNode(c.Agent)}, pair{"maker", textNode(c.Maker)}, pair{"checker", textNode(c.Checker)},
		pair{"escalate", textNode(c.Escalate)}, pair{"effort", effortNode(c.Effort)}, pair{"land", textNode(c.Land)},
		pair{"theme", textNode(cmp.Or(c.Theme, defaultTheme))})))
}
