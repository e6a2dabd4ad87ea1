package agents

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"loopgate/internal/text"
)

// hookTimeout, in seconds, outlasts any sensible idle timeout. Gemini and Codex run the tool when a hook times
// out, so a stuck hook must be ended with the whole call instead.
const hookTimeout = 24 * 60 * 60

// hookCommand is the shell line that runs the guard. Every CLI takes status 2 with a reason as a denial and most
// other failures as consent, so each failure is turned into that.
func hookCommand(hook []string, agent string) string {
	return text.ShellQuote(hook...) + " --agent " + agent + ` || { echo "Denied by the loopgate hook." >&2; exit 2; }`
}

// hookGroup is the shape that hooks have in the settings of all three CLIs.
type hookGroup struct {
	Hooks []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

// checkCommands lists each check and each simple command in it, because the CLIs match their rules against the
// parts of a compound command.
func checkCommands(checks []string) []string {
	var commands []string
	add := func(command string) {
		if command = strings.TrimSpace(command); command != "" && !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	for _, check := range checks {
		add(check)
		file, err := syntax.NewParser().Parse(strings.NewReader(check), "")
		if err != nil {
			continue
		}
		syntax.Walk(file, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok {
				add(check[call.Pos().Offset():call.End().Offset()])
				if len(call.Args) > 0 {
					add(check[call.Args[0].Pos().Offset():call.End().Offset()]) // without its VAR=value
				}
			}
			return true
		})
	}
	return commands
}

// unwrapShell turns Codex's "/bin/bash -c 'make test'" into "make test".
func unwrapShell(command string) string {
	for _, flag := range []string{" -c ", " -lc "} {
		if shell, script, ok := strings.Cut(command, flag); ok && strings.HasSuffix(shell, "sh") && !strings.Contains(shell, " ") {
			if strings.Count(script, "'") == 2 && script[0] == '\'' && script[len(script)-1] == '\'' {
				return script[1 : len(script)-1]
			}
			if unquoted, err := strconv.Unquote(script); err == nil {
				return unquoted
			}
			return script
		}
	}
	return command
}
