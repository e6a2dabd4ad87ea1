package specs

import (
	"slices"
	"strings"
	"testing"
)

func TestPromptIsPlacedAsOneArgument(t *testing.T) {
	const prompt = `$(x) {prompt}`
	for source, want := range map[string][]string{
		`{command: [a, -p], prompt: argument}`:                 {"a", "-p", prompt},
		`{command: "a -p {prompt} -q", prompt: Argument}`:      {"a", "-p", prompt, "-q"},
		`{command: [a, "--from={prompt}", -q], prompt: file}`:  {"a", "--from=" + prompt, "-q"},
		`{command: 'a -p "$1" | cat', prompt: argument}`:       {"sh", "-c", `a -p "$1" | cat`, "sh", prompt},
		`{command: [bash, -ec, 'a <"${1}"'], prompt: "file" }`: {"bash", "-ec", `a <"${1}"`, "bash", prompt},
	} {
		config, err := ParseConfig("config.yaml", []byte("agents: {mine: "+source+"}"))
		if got := PlacePrompt(config.Agents["mine"].Command, prompt); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s gives %q (%v), want %q", source, got, err, want)
		}
	}
}

func TestPromptThatWouldNotArriveIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		`{command: [a], protocol: mcp}`:                            "use acp",
		`{command: [a], protocol: ACP, prompt: file}`:              "sends the prompt itself",
		`{command: [a], prompt: pipe}`:                             "use stdin, argument or file",
		`{command: [a, "{prompt}"]}`:                               "add prompt: argument",
		`{command: [a, "{prompt}"], prompt: stdin}`:                "add prompt: argument",
		`{command: [a, {prompt}], prompt: file}`:                   "put it in quotes",
		`{command: 'a "{prompt}"', prompt: argument}`:              `write "$1"`,
		`{command: 'a | b', prompt: file}`:                         `write "$1"`,
		`{command: [env, sh, -c, "a {prompt}"], prompt: argument}`: "whole argument",
		`{command: ["{prompt}"], prompt: file}`:                    "whole argument",
	} {
		if _, err := ParseConfig("config.yaml", []byte("agents: {mine: "+source+"}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}
