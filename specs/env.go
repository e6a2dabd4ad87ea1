package specs

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/internal/text"
)

// Env is variables for setup, checks and agents. A value may name other variables: see Expand.
type Env map[string]string

var (
	variableName = text.Pattern(`^[A-Za-z_]\w*$`)
	// reference matches an escaped dollar, ${NAME}, ${NAME:-default}, $NAME, and what only a shell could expand.
	reference = text.Pattern(`\$\$([{(]?)|\$\{([A-Za-z_]\w*)(?::-([^{}]*))?\}|\$([A-Za-z_]\w*)|(\$\(.*\)|\$\{.*\})`)
)

// With returns e with other laid over it.
func (e Env) With(other Env) Env {
	if len(other) == 0 {
		return e
	}
	merged := Env{}
	maps.Copy(merged, e)
	maps.Copy(merged, other)
	return merged
}

// Names lists the variables in order.
func (e Env) Names() []string { return slices.Sorted(maps.Keys(e)) }

// Expand returns NAME=value for each variable. A reference is to another of them or, failing that, to what outer gives.
// A bare $NAME that is set nowhere stays as it is, since it is likely part of a password.
func (e Env) Expand(outer func(name string) (value string, set bool)) (environ []string) {
	const longest = 128 << 10 // no system takes a longer variable
	done, begun := Env{}, map[string]bool{}
	var lookup func(name string) (string, bool)
	lookup = func(name string) (string, bool) {
		written, own := e[name]
		if value, known := done[name]; known {
			return value, true
		} else if !own || begun[name] {
			return outer(name)
		}
		begun[name] = true
		size := 0
		done[name] = reference().ReplaceAllStringFunc(written, func(whole string) string {
			match := reference().FindStringSubmatch(whole)
			escaped, braced, fallback, bare := match[1], match[2], match[3], match[4]
			if escaped != "" {
				return "$" + escaped
			} else if braced+bare == "" || size > longest {
				return whole
			}
			value, set := lookup(braced + bare)
			if size += len(value); !set && bare != "" {
				return whole
			} else if value == "" {
				return fallback
			}
			return value
		})
		return done[name], true
	}
	for _, name := range e.Names() {
		value, _ := lookup(name)
		environ = append(environ, name+"="+value)
	}
	return environ
}

// Masked returns e with its secrets hidden, for showing.
func (e Env) Masked() Env {
	masked := maps.Clone(e)
	for name, value := range e {
		if reference().FindString(value) != value || strings.Contains(value, ":-") {
			masked[name] = text.Redact(text.NewMasker([]string{name + "=" + value}, nil).Mask(value))
		}
	}
	return masked
}

// env reads a mapping, or a list of NAME=value as Compose has it.
func (n Node) env() Env {
	var env Env
	seen := map[string]int{}
	add := func(key Node, name string, value Node, written string) {
		switch line, again := seen[name]; {
		case !variableName().MatchString(name):
			key.Fail("%s cannot name a variable; use letters, digits and underscores, as in {PORT: 3000}", quote(name))
		case strings.HasPrefix(name, "LOOPGATE_"):
			key.Fail("%s is loopgate's own, and cannot be set here; to read it, write ${%[1]s} in a value", name)
		case slices.Contains([]string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"}, name):
			key.Fail("export %s in your shell instead, since loopgate itself has to read the agent's settings from there", name)
		case again:
			key.Fail("%s is already set on line %d; keep one of them", name, line)
		case strings.Contains(written, "\x00"):
			value.Fail("a variable cannot hold a NUL character")
		case slices.ContainsFunc(reference().FindAllStringSubmatch(written, -1), func(match []string) bool { return match[5] != "" }):
			value.Fail("no shell reads this value, so only ${NAME} and ${NAME:-default} work, as in 300${LOOPGATE_SLOT}; write $$( or $${ for the characters themselves")
		}
		seen[name] = key.raw.Line
		if !isNull(value.raw) {
			env = env.With(Env{name: written})
		}
	}
	if n.raw.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(n.raw.Content, 2) {
			value := n.under(pair[0].Value, pair[1])
			value.Text()
			add(n.at(pair[0]), pair[0].Value, value, pair[1].Value) // untrimmed: a key file ends in a newline
		}
		return env
	}
	for _, item := range n.Items() {
		name, value, found := strings.Cut(item.raw.Value, "=")
		if !found {
			item.Fail("expected variables with values, such as {PORT: 3000}; to bring a file such as .env, list it under copy")
		}
		add(item, name, item, value)
	}
	return env
}

func envNode(env Env) *yaml.Node {
	var pairs []pair
	for _, name := range env.Names() {
		pairs = append(pairs, pair{name, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: env[name], Style: yaml.DoubleQuotedStyle}})
	}
	return mappingNode(0, pairs...)
}

func envShape() shape {
	return either(shape{Type: "object", Others: either(shape{Type: "string"}, shape{Type: "number"}, yesNo())}, oneOrMore(matching(`^\w+=`)))
}
