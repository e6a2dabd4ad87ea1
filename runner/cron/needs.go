package cron

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/specs"
)

// Secret is a login that the repository must hold under one of several names.
type Secret struct {
	OneOf []string `json:"oneOf"`
	For   string   `json:"for,omitempty"`
}

// install is a step that puts an agent's CLI on the runner.
type install struct {
	Name   string
	Script []string
}

// needs is what a runner must have for some agents to work.
type needs struct {
	Installs []install
	secrets  []Secret
	notes    []string
}

// SecretNames lists each secret once.
func (n needs) SecretNames() []string {
	var names []string
	for _, secret := range n.secrets {
		names = append(names, secret.OneOf...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

const npmInstall = `npm install --global --no-audit --no-fund --prefix "$RUNNER_TEMP/tools" `

// The releases are those that loopgate is tested with.
var installScripts = map[string][]string{
	"claude":   {npmInstall + "@anthropic-ai/claude-code@2.1.358"},
	"gemini":   {npmInstall + "@google/gemini-cli@0.72.0"},
	"codex":    {npmInstall + "@openai/codex@0.177.3"},
	"opencode": {npmInstall + "opencode-ai@1.19.5"},
	"copilot":  {npmInstall + "@github/copilot@1.0.102"},
	"qwen":     {npmInstall + "@qwen-code/qwen-code@0.15.10"},
	"cursor":   {"curl -fsS https://cursor.com/install | bash", `echo "$HOME/.local/bin" >>"$GITHUB_PATH"`},
}

// logins is by agent, and for opencode by provider too.
var logins = map[string][]string{
	"claude":              {"ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"},
	"gemini":              {"GEMINI_API_KEY"},
	"codex":               {"CODEX_API_KEY"},
	"cursor":              {"CURSOR_API_KEY"},
	"copilot":             {"COPILOT_GITHUB_TOKEN"},
	"opencode:anthropic":  {"ANTHROPIC_API_KEY"},
	"opencode:openai":     {"OPENAI_API_KEY"},
	"opencode:google":     {"GOOGLE_GENERATIVE_AI_API_KEY"},
	"opencode:openrouter": {"OPENROUTER_API_KEY"},
	"opencode:opencode":   {"OPENCODE_API_KEY"},
}

func needsOf(root string, refs, extraSecrets []string) (needs, error) {
	n := needs{secrets: []Secret{}}
	config, err := specs.LoadProjectConfig(root)
	if err != nil {
		return n, err
	}
	seen := map[string]bool{}
	for _, ref := range refs {
		agent, err := agents.Resolve(ref, config.Agents)
		if err != nil {
			return n, fmt.Errorf("%w\nA runner has only this repository's config, not your own", err)
		}
		_, custom := config.Agents[agent.Name]
		login := agent.Name
		if provider, _, named := strings.Cut(agent.Model, "/"); login == "opencode" && named && !custom {
			login += ":" + provider
		}
		switch {
		case seen[login]:
		case custom:
			n.notes = append(n.notes, fmt.Sprintf("%s is your own command, which the workflow does not install: commit it or add a step, and pass its keys with --secret", agent.Name))
		case logins[login] != nil:
			n.secrets = append(n.secrets, Secret{OneOf: logins[login], For: agent.Name})
		case len(extraSecrets) == 0 && login == "qwen":
			return n, errors.New("cannot tell which provider qwen uses; name each of its variables with --secret, such as OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL")
		case len(extraSecrets) == 0:
			return n, fmt.Errorf("cannot tell which key %s needs; name its model, as in opencode:anthropic/MODEL, or its key with --secret NAME", agent)
		}
		seen[login] = true
		if !custom && !slices.ContainsFunc(n.Installs, func(i install) bool { return i.Name == agent.Name }) {
			n.Installs = append(n.Installs, install{agent.Name, installScripts[agent.Name]})
		}
	}
	for _, name := range extraSecrets {
		if err := checkSecretName(name); err != nil {
			return n, err
		}
		if !slices.Contains(n.SecretNames(), name) {
			n.secrets = append(n.secrets, Secret{OneOf: []string{name}})
		}
	}
	return n, nil
}

// checkSecretName never repeats a bad name, which may be the secret itself.
func checkSecretName(name string) error {
	switch {
	case !regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`).MatchString(name):
		return errors.New("--secret takes a secret's name, not its value: capitals, digits and underscores, such as MY_API_KEY")
	case strings.HasPrefix(name, "GITHUB_"), strings.HasPrefix(name, "GH_"):
		return fmt.Errorf("--secret %s is refused: agents get no GitHub token", name)
	case strings.HasPrefix(name, "CRON_"), name == "LOOPGATE_SOURCE":
		return fmt.Errorf("the workflow uses the name %s itself; choose another for --secret", name)
	}
	return nil
}
