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
// A key in the project's file replaces the user's, except that agents and env are merged by name.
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
			err = decode(files["config"][0], data, c.overlay)
		}
		if err != nil {
			return Config{}, err
		}
	}
	return c, nil
}

// HasConfig reports whether the project has a config file of its own.
func HasConfig(root string) bool {
	files, _ := filesByStem(filepath.Join(root, ".loops")) // loading it reports a fault
	return len(files["config"]) > 0
}

// OverUserConfig is LoadConfig for a project's file that is not on disk.
func OverUserConfig(file string, data []byte) (Config, error) {
	c, err := LoadConfig("")
	if err == nil {
		err = decode(file, data, c.overlay)
	}
	return c, err
}

// ParseConfig reads one YAML or JSON config file. Every fault is an *Error.
func ParseConfig(file string, data []byte) (Config, error) {
	c := Config{Theme: defaultTheme}
	if err := decode(file, data, c.overlay); err != nil {
		return Config{}, err
	}
	return c, nil
}

// overlay reads a file's keys over c.
func (c *Config) overlay(root Node) {
	if at := keyIndex(root.raw, "agent"); at >= 0 && !isNull(root.raw.Content[at+1]) {
		c.Maker, c.Checker = "", "" // or the user's own would beat the project's choice
	}
	root.mapping(`"checks: [make test]"`,
		set("checks", &c.Checks, Node.checks),
		set("setup", &c.Setup, Node.command),
		set("copy", &c.Copy, Node.globs),
		set("knownFailures", &c.KnownFailures, Node.sentences),
		Key{"env", func(n Node) { c.Env = c.Env.With(n.env()) }},
		set("independent", &c.Independent, Node.Bool),
		Key{"jobs", func(n Node) { c.Jobs = n.Count(1, MostJobs) }},
		set("notify", &c.Notify, Node.command),
		set("agent", &c.Agent, Node.Text),
		set("maker", &c.Maker, Node.Text),
		set("checker", &c.Checker, Node.Text),
		set("escalate", &c.Escalate, Node.Text),
		set("effort", &c.Effort, Node.effort),
		scalar("land", &c.Land, parseLand),
		Key{"agents", c.addAgents},
		set("prove", &c.Prove, Node.Bool),
		Key{"reflect", func(n Node) { c.NoReflect = !n.Bool() }},
		scalar("theme", &c.Theme, parseTheme))
}

func (n Node) command() string {
	if n.raw.Kind == yaml.SequenceNode {
		n.Fail("expected one shell command, not a list; join several with &&, and quote one that starts with [")
	}
	command := n.Text()
	if program, _, _ := strings.Cut(command, " "); strings.Contains(program, "\u00a0") {
		n.Fail("replace the non-breaking spaces in this command with plain ones")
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

func (c *Config) addAgents(n Node) {
	if n.raw.Kind != yaml.MappingNode {
		n.Fail("expected agents by name, such as {mine: {command: [my-agent, --quiet]}}")
		return
	}
	seen := map[string]int{}
	for i := 0; i+1 < len(n.raw.Content) && *n.fault == nil; i += 2 {
		key := n.at(n.raw.Content[i])
		name := key.Text()
		if !plainName().MatchString(name) {
			key.Fail("%s cannot name an agent; use letters, digits, dots, dashes and underscores", quote(name))
		}
		if line, again := seen[name]; again {
			key.Fail("%s is already set on line %d; keep one of them", name, line)
		}
		seen[name] = key.raw.Line

		var agent CustomAgent
		if body := n.under(name, n.raw.Content[i+1]); body.raw.Kind == yaml.MappingNode {
			body.mapping("", set("command", &agent.Command, Node.argv), scalar("prompt", &agent.Prompt, parsePromptMode),
				scalar("protocol", &agent.Protocol, parseProtocol))
		} else if !isNull(body.raw) {
			agent.Command = body.argv()
		}
		if len(agent.Command) == 0 || agent.Command[0] == "" {
			key.Fail("%s needs a command, as in {command: [my-agent, --quiet]}", name)
		} else if err := agent.checkPrompt(); err != nil {
			key.Fail("%s: %v", name, err)
		}
		if c.Agents == nil {
			c.Agents = map[string]CustomAgent{}
		}
		c.Agents[name] = agent
	}
}

var needsShell = text.Pattern("[|&;<>()$`\\\\\"'*?\\[#~\n]|^\\w+=")

// argv reads a program with its arguments. One string is read as a shell would read it.
func (n Node) argv() []string {
	if n.raw.Kind != yaml.SequenceNode {
		line := n.Text()
		if needsShell().MatchString(line) {
			return []string{"sh", "-c", line}
		}
		return strings.Fields(line)
	}
	var argv []string
	for _, word := range n.raw.Content {
		n.at(word).Text()
		argv = append(argv, word.Value) // untrimmed: an argument may be blank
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
