package agents

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"loopgate/internal/proc"
	"loopgate/internal/text"
)

// acpHookTimeout bounds the hook, during which the agent's output waits.
const acpHookTimeout = 30 * time.Second

type acpOption struct {
	ID   string `json:"optionId"`
	Kind string `json:"kind"`
}

type acpOutcome struct {
	Outcome  string `json:"outcome"`
	OptionID string `json:"optionId,omitempty"`
}

// permit answers a permission request. Options are told by their kind, since ids and order differ. It never picks
// an "always" option, which would outlast the call or keep later requests from the hook.
func (s *acpSession) permit(call acpUpdate, options []acpOption) acpOutcome {
	tool := s.track(call)
	s.show(tool)
	pick := func(kind string) int {
		return slices.IndexFunc(options, func(option acpOption) bool { return option.Kind == kind })
	}
	choice, err := pick("allow_once"), s.vet(tool)
	if err == nil && choice < 0 {
		err = errors.New("the agent offered no way to allow it just once")
	}
	if err != nil {
		choice = pick("reject_once")
		s.deny(tool, oneLine(err.Error()))
		if s.agent == "gemini-cli" {
			// After a rejection it tells the model only that the user cancelled. An option that it does not know
			// fails the tool too, and the model is shown it.
			return acpOutcome{Outcome: "selected", OptionID: "Denied by the loopgate hook. " + oneLine(err.Error())}
		}
	}
	if choice < 0 {
		return acpOutcome{Outcome: "cancelled"}
	}
	return acpOutcome{Outcome: "selected", OptionID: options[choice].ID}
}

func (s *acpSession) deny(tool *acpTool, why string) {
	const mostTold = 10
	s.denials = append(s.denials[max(0, len(s.denials)+1-mostTold):], tool.label()+": "+why)
	tool.denied = true
	s.t.deny(tool.label(), why)
	s.t.toolResult(tool.id, why, true) // not every agent reports one
}

var (
	errReadOnly   = errors.New("this role is read-only")
	errOnlyChecks = errors.New("this role may only read files and run the checks as written")
)

var inFolder = text.Pattern(`^\[in [^\]]*\]`)

// vet says why a tool call may not run. The role decides which kinds of tool may, and the hook decides the rest.
func (s *acpSession) vet(tool *acpTool) error {
	command := tool.input.command()
	switch {
	case tool.kind == "read", tool.kind == "search", tool.kind == "think":
		return nil
	case tool.kind == "switch_mode":
		return errors.New("another mode might stop asking for permission")
	case tool.kind == "edit", tool.kind == "delete", tool.kind == "move":
		return s.vetEdit(tool)
	case tool.kind == "execute" && command == "" && tool.input.summary() == "":
		// Gemini gives no arguments: the command is the title, and a remark names its folder.
		return s.vetCommand(tool.title, strings.TrimSuffix(strings.TrimPrefix(inFolder().FindString(tool.output), "[in "), "]"))
	case tool.kind == "execute", command != "":
		return s.vetCommand(command, tool.input.dir())
	case !s.req.Edits:
		return errReadOnly
	}
	return nil
}

func (s *acpSession) vetEdit(tool *acpTool) error {
	if !s.req.Edits {
		return errReadOnly
	}
	paths := tool.paths
	if named := cmp.Or(tool.input.FilePath, tool.input.Path); len(paths) == 0 || named != "" && !slices.Contains(paths, named) {
		paths = append(slices.Clip(paths), named)
	}
	for _, path := range paths {
		if err := s.askHook("Edit", hookArguments{FilePath: path}); err != nil {
			return err
		}
	}
	return nil
}

func (s *acpSession) vetCommand(command, dir string) error {
	if !s.req.Edits && !s.req.Commands && !onlyReadsOrChecks(command, dir, s.req) {
		return errOnlyChecks
	}
	return s.askHook("Bash", hookArguments{Command: command, Workdir: dir})
}

// hookCall is a tool call as the other CLIs put it to the hook.
type hookCall struct {
	Event string        `json:"hook_event_name"`
	Cwd   string        `json:"cwd"`
	Tool  string        `json:"tool_name"`
	Input hookArguments `json:"tool_input"`
}

type hookArguments struct {
	FilePath string `json:"file_path,omitempty"`
	Command  string `json:"command,omitempty"`
	Workdir  string `json:"workdir,omitempty"`
}

// askHook takes anything but the hook's status 0 as a denial.
func (s *acpSession) askHook(tool string, arguments hookArguments) error {
	if s.req.Hook == nil {
		return nil
	}
	reason := text.NewWindow(maxToolResult)
	result, err := proc.Quick(context.Background(), proc.Command{
		Argv: slices.Concat(s.req.Hook, []string{"--agent", "acp"}), Dir: s.req.Dir,
		Env:    slices.Concat(os.Environ(), s.req.Env, []string{checksVariable + "=" + string(encode(s.req.Checks))}),
		Stdin:  strings.NewReader(string(encode(hookCall{"PreToolUse", s.req.Dir, tool, arguments}))),
		Stderr: reason, Timeout: acpHookTimeout,
	})
	if err == nil && result.ExitCode == 0 {
		return nil
	}
	return errors.New(cmp.Or(strings.TrimSpace(reason.String()), "the loopgate hook could not be asked"))
}
