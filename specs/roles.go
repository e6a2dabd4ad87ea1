package specs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Roles gives the agents that a spec's roles go to, where agent is the --agent flag. A role that nothing fills is "".
func (c Config) Roles(s Spec, agent string) (maker, checker string) {
	return cmp.Or(s.Maker, agent, s.Agent, c.Maker, c.Agent), cmp.Or(s.Checker, agent, s.Agent, c.Checker, c.Agent)
}

// NamedAgents lists each key that gives an agent a role, with its value.
func (c Config) NamedAgents() [][2]string {
	all := [][2]string{{"agent", c.Agent}, {"maker", c.Maker}, {"checker", c.Checker}, {"escalate", c.Escalate}}
	return slices.DeleteFunc(all, func(role [2]string) bool { return role[1] == "" })
}

// Effort is how hard each role's model is asked to think. An empty level leaves it to the agent's own settings.
type Effort struct {
	Maker   string `json:"maker,omitempty"`
	Checker string `json:"checker,omitempty"`
}

var effortLevels = []string{"low", "medium", "high", "xhigh", "max"}

// Or fills in the levels that e leaves empty.
func (e Effort) Or(other Effort) Effort {
	return Effort{cmp.Or(e.Maker, other.Maker), cmp.Or(e.Checker, other.Checker)}
}

// ParseEffort reads one level for both roles, as in "high", or one for each, as in "maker=high,checker=low".
func ParseEffort(s string) (Effort, error) {
	if !strings.ContainsAny(s, "=:") {
		level, err := parseEffortLevel(s)
		return Effort{level, level}, err
	}
	var e Effort
	for part := range strings.SplitSeq(strings.ReplaceAll(s, ":", "="), ",") {
		role, level, _ := strings.Cut(part, "=")
		into := map[string]*string{"maker": &e.Maker, "checker": &e.Checker}[strings.ToLower(strings.TrimSpace(role))]
		if into == nil || *into != "" {
			return Effort{}, fmt.Errorf("%s is not an effort for each role; write maker=high,checker=low", quote(s))
		}
		var err error
		if *into, err = parseEffortLevel(level); err != nil {
			return Effort{}, err
		}
	}
	return e, nil
}

func parseEffortLevel(s string) (string, error) {
	if level := strings.ToLower(strings.TrimSpace(s)); slices.Contains(effortLevels, level) {
		return level, nil
	}
	return "", fmt.Errorf("%s is not an effort; use one of %s", quote(s), strings.Join(effortLevels, ", "))
}

func (n Node) effort() (e Effort) {
	if n.raw.Kind == yaml.ScalarNode {
		return parseText(n, ParseEffort)
	}
	n.mapping("{maker: high, checker: low}", scalar("maker", &e.Maker, parseEffortLevel), scalar("checker", &e.Checker, parseEffortLevel))
	return e
}

func effortNode(e Effort) *yaml.Node {
	if e.Maker == e.Checker {
		return textNode(e.Maker)
	}
	return mappingNode(yaml.FlowStyle, pair{"maker", textNode(e.Maker)}, pair{"checker", textNode(e.Checker)})
}

func effortShape() shape {
	level := choice(effortLevels...)
	return either(level, object(keys{"maker": level.about("The maker's effort."), "checker": level.about("The checker's effort.")}))
}

// What the keys that a spec and the config share are for.
const (
	aboutAgent    = "Plays each role that is left open: agent or agent:model."
	aboutEffort   = "How hard the models think: one level, or one for maker and one for checker."
	aboutEscalate = "Becomes the maker after two failed rounds: agent or agent:model."
)
