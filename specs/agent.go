package specs

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// PromptMode is how a custom agent takes its prompt. The zero value is stdin.
type PromptMode string

// The other ways to take a prompt.
const (
	PromptArgument PromptMode = "argument" // the text itself
	PromptFile     PromptMode = "file"     // the path of a file that holds it
)

// Protocol is how loopgate talks with a custom agent. The zero value is plain text: a prompt in, a reply out.
type Protocol string

// ACP is the Agent Client Protocol.
const ACP Protocol = "acp"

func parseProtocol(s string) (Protocol, error) {
	switch protocol := Protocol(strings.ToLower(s)); protocol {
	case "text":
		return "", nil
	case ACP:
		return protocol, nil
	}
	return "", fmt.Errorf("%s is not a protocol; use acp, or text for a command that prints its reply", quote(s))
}

const promptPlaceholder = "{prompt}"

func parsePromptMode(s string) (PromptMode, error) {
	switch mode := PromptMode(strings.ToLower(s)); mode {
	case "stdin":
		return "", nil
	case PromptArgument, PromptFile:
		return mode, nil
	}
	return "", fmt.Errorf("%s is not a way to pass the prompt; use stdin, argument or file", quote(s))
}

// PlacePrompt returns a command with value where it says {prompt}, or else as its last argument.
func PlacePrompt(command []string, value string) []string {
	command = slices.Clone(command)
	if !slices.ContainsFunc(command, isPromptSlot) {
		if isShellLine(command) {
			command = append(command, command[0]) // $0, so that the value is $1
		}
		return append(command, value)
	}
	for i, arg := range command {
		if isPromptSlot(arg) {
			command[i] = strings.TrimSuffix(arg, promptPlaceholder) + value
		}
	}
	return command
}

// isPromptSlot admits no longer argument, which might be a script: a prompt holds agents' text.
func isPromptSlot(arg string) bool {
	flag, found := strings.CutSuffix(arg, promptPlaceholder)
	return found && regexp.MustCompile(`^(--?[\w-]+=)?$`).MatchString(flag)
}

func isShellLine(command []string) bool {
	return len(command) == 3 && slices.Contains([]string{"sh", "bash", "dash", "zsh"}, filepath.Base(command[0])) &&
		strings.HasPrefix(command[1], "-") && strings.HasSuffix(command[1], "c")
}

// checkPrompt refuses a command that its prompt would never reach.
func (a CustomAgent) checkPrompt() error {
	names := func(arg string) bool { return strings.Contains(arg, promptPlaceholder) }
	switch shell := isShellLine(a.Command); {
	case a.Protocol == ACP && (a.Prompt != "" || slices.ContainsFunc(a.Command, isPromptSlot)):
		return errors.New("protocol: acp sends the prompt itself, so remove prompt: and {prompt}")
	case a.Prompt == "" && slices.ContainsFunc(a.Command, isPromptSlot):
		return errors.New("its command holds {prompt}, so add prompt: argument or prompt: file")
	case a.Prompt == "":
	case shell && (names(a.Command[2]) || !regexp.MustCompile(`\$\{?[1@*]`).MatchString(a.Command[2])):
		return errors.New(`in a shell line, write "$1" where the prompt goes, and no {prompt}`)
	case names(a.Command[0]) || slices.ContainsFunc(a.Command, func(arg string) bool { return names(arg) && !isPromptSlot(arg) }):
		return errors.New("{prompt} must be a whole argument, or follow --flag=")
	}
	return nil
}
