package specs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/internal/text"
)

const defaultTheme = "auto"

// LoadConfig reads the project's .loops/config.yaml over the user's. Either may be absent, and root may be "".
// A key in the project's file replaces the user's, except that agents are merged by name.
func LoadConfig(root string) (Config, error) {
	var folders []string
	if folder := UserFolder(); folder != "" {
		folders = append(folders, folder)
	}
	if root != "" {
		folders = append(folders, filepath.Join(root, ".loops"))
	}
	return loadConfig(folders...)
}

// LoadProjectConfig is LoadConfig as on a machine that lacks the user's own.
func LoadProjectConfig(root string) (Config, error) { return loadConfig(filepath.Join(root, ".loops")) }

func loadConfig(folders ...string) (Config, error) {
	c := Config{Theme: defaultTheme}
	for _, folder := range folders {
		files, err := filesByStem(folder)
		if err != nil {
			return Config{}, err
		}
		if len(files["config"]) == 0 {
			continue
		}
		data, err := readOnlyOne(files["config"])
		if err == nil {
			err = c.overlay(files["config"][0], data)
		}
		if err != nil {
			return Config{}, err
		}
	}
	return c, nil
}

// ParseConfig reads one YAML or JSON config file. Every fault is an *Error.
func ParseConfig(file string, data []byte) (Config, error) {
	c := Config{Theme: defaultTheme}
	if err := c.overlay(file, data); err != nil {
		return Config{}, err
	}
	return c, nil
}

func (c *Config) overlay(file string, data []byte) error {
	doc, err := readDocument(file, data)
	if err != nil || doc.root == nil {
		return err
	}
	d := &decoder{doc: doc}
	d.mapping(value{Node: doc.root}, `"checks: [make test]"`,
		field{"checks", set(&c.Checks, d.checks)},
		field{"setup", set(&c.Setup, d.command)},
		field{"copy", set(&c.Copy, d.globs)},
		field{"notify", set(&c.Notify, d.command)},
		field{"agents", func(v value) { d.agents(v, c) }},
		field{"reflect", scalar(d, &c.NoReflect, func(s string) (bool, error) {
			on, err := parseBool(s)
			return !on, err
		})},
		field{"theme", scalar(d, &c.Theme, parseTheme)})
	return d.err
}

func (d *decoder) command(v value) string {
	if v.Kind == yaml.SequenceNode {
		d.fail(v, "expected one shell command, not a list; join several with &&, and quote one that starts with [")
	}
	command := d.text(v)
	if program, _, _ := strings.Cut(command, " "); strings.Contains(program, "\u00a0") {
		d.fail(v, "replace the non-breaking spaces in this command with plain ones")
	}
	return command
}

func parseTheme(s string) (string, error) {
	switch theme := strings.ToLower(s); theme {
	case defaultTheme, "light", "dark":
		return theme, nil
	}
	return "", fmt.Errorf("%s is not a theme; use auto, light or dark", quote(s))
}

func (d *decoder) agents(v value, c *Config) {
	if v.Kind != yaml.MappingNode {
		d.fail(v, "expected agents by name, such as {mine: {command: [my-agent, --quiet]}}")
		return
	}
	seen := map[string]int{}
	for i := 0; i+1 < len(v.Content) && d.err == nil; i += 2 {
		key := value{v.Content[i], v.key}
		name := d.text(key)
		if !plainName().MatchString(name) {
			d.fail(key, "%s cannot name an agent; use letters, digits, dots, dashes and underscores", quote(name))
		}
		if line, again := seen[name]; again {
			d.fail(key, "%s is already set on line %d; keep one of them", name, line)
		}
		seen[name] = key.Line

		var agent CustomAgent
		if body := (value{v.Content[i+1], v.key + "." + name}); body.Kind == yaml.MappingNode {
			d.mapping(body, "", field{"command", set(&agent.Command, d.argv)}, field{"prompt", scalar(d, &agent.Prompt, parsePromptMode)})
		} else if !isNull(body.Node) {
			agent.Command = d.argv(body)
		}
		if len(agent.Command) == 0 || agent.Command[0] == "" {
			d.fail(key, "%s needs a command, as in {command: [my-agent, --quiet]}", name)
		} else if err := agent.checkPrompt(); err != nil {
			d.fail(key, "%s: %v", name, err)
		}
		if c.Agents == nil {
			c.Agents = map[string]CustomAgent{}
		}
		c.Agents[name] = agent
	}
}

var needsShell = text.Pattern("[|&;<>()$`\\\\\"'*?\\[#~\n]|^\\w+=")

// argv reads a program with its arguments. One string is read as a shell would read it.
func (d *decoder) argv(v value) []string {
	if v.Kind != yaml.SequenceNode {
		line := d.text(v)
		if needsShell().MatchString(line) {
			return []string{"sh", "-c", line}
		}
		return strings.Fields(line)
	}
	var argv []string
	for _, n := range v.Content {
		d.text(value{n, v.key})
		argv = append(argv, n.Value) // untrimmed: an argument may be blank
	}
	return argv
}

// UserFolder is the user's own config folder, or "" if there is no home.
func UserFolder() string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "loopgate")
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".config", "loopgate")
	}
	return ""
}
