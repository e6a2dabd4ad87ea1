package guard

import (
	"slices"
	"strings"
)

var (
	// gateDecisions are a person's at any time: no lock is held while a run waits at its gate. What is done in a
	// shell is taken for the user's own work.
	gateDecisions = []string{"approve", "reject", "waive", "uninstall", "shell"}
	// runDecisions are a person's while a role is at work.
	runDecisions = []string{"abandon", "resume", "undo", "clean", "keep", "note", "pause", "stop"}
	// confirmed are the memory commands that show a preview and wait for a person's yes.
	confirmed = []string{"triage", "promote", "extract"}
)

// loopgate judges an agent's use of loopgate itself.
func (sh *shell) loopgate(args []string) {
	if len(args) == 2 && (args[1] == "-h" || args[1] == "--help") {
		return
	}
	o := parse(args, "-m --message -C --agent --maker --checker --land --task -t --tool")
	flag := func(name string) bool { // in full: loopgate takes no abbreviations
		return slices.ContainsFunc(o.flags, func(f option) bool { return f.name == name })
	}
	command := o.first()
	action := options{operands: o.after(1)}.first()
	confirms := command == "kits" || command == "memory" && slices.Contains(confirmed, action)
	switch computed := strings.Contains(strings.Join(args, ""), unknown); {
	case slices.Contains(gateDecisions, command), sh.inPhase() && slices.Contains(runDecisions, command):
	case strings.Contains(command, unknown), (command == "guard" || confirms) && computed,
		command == "memory" && strings.Contains(action, unknown):
		sh.deny(denial("this loopgate command is only known once it runs, and may be a decision of the user's. Write it out."))
		return
	case command == "guard" && flag("--allow-once"):
		command += " --allow-once"
	case command == "guard" && flag("--remove"):
		command += " --remove"
	case (command == "kits" || command == "memory") && (flag("--yes") || flag("-y")):
		command += " " + action + " --yes"
	case command == "memory" && (action == "revert" || sh.headless && !slices.Contains(vaultReaders, action)):
		command += " " + action
	case command == "tx" && slices.Equal(o.after(1), []string{"off"}):
		command += " off"
	case command == "tx" && slices.Contains(o.after(1), "open"):
		sh.base.leave()
		return
	case flag("--trust"):
		command += " --trust"
	case flag("--restart") && sh.inPhase():
		command += " --restart"
	case command == "chat" && sh.headless:
		sh.deny(denial("loopgate chat is for loops inside a user's chat. Your final message is handed in for you."))
		return
	default:
		return
	}
	sh.deny(denial("loopgate " + command + " is the user's decision, never an agent's. " +
		"Finish your reply and leave it to them, in a terminal of their own."))
}

// mentionsDecision is the last resort for a command that cannot be read.
func mentionsDecision(command string) bool {
	return strings.Contains(command, "loopgate") && slices.ContainsFunc(append([]string{"--allow-once"}, gateDecisions...),
		func(word string) bool { return strings.Contains(command, word) })
}

// InChat names the variable that shows this process to be an agent chat's command, or returns "". It backs the hook up
// where none runs, and against a script that the hook cannot see into.
func InChat(getenv func(string) string) string {
	// Not CLAUDECODE, which editor extensions may set in a person's terminal too.
	for _, name := range []string{"CLAUDE_CODE_SESSION_ID", "GEMINI_CLI", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CURSOR_AGENT", "LOOPGATE_RUN"} {
		if getenv(name) != "" {
			return name
		}
	}
	return ""
}
