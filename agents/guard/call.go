package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"loopgate/internal/text"
)

const maxInput = 16 << 20

type toolKind int

const (
	otherTool toolKind = iota
	editTool
	patchTool
	shellTool
)

// toolKinds holds the tools of Claude Code, Gemini CLI and Codex that can write.
var toolKinds = map[string]toolKind{
	"Write": editTool, "Edit": editTool, "MultiEdit": editTool, "NotebookEdit": editTool,
	"write_file": editTool, "replace": editTool, "edit": editTool, "edit_file": editTool,
	"apply_patch": patchTool,
	"Bash":        shellTool, "Monitor": shellTool, "run_shell_command": shellTool,
	"shell": shellTool, "shell_command": shellTool, "exec_command": shellTool,
}

// call is a tool use, whichever CLI asked about it.
type call struct {
	tool  string
	kind  toolKind
	cwd   string
	input json.RawMessage
}

type hookInput struct {
	Event string          `json:"hook_event_name"`
	Cwd   string          `json:"cwd"`
	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
}

type toolInput struct {
	FilePath     string      `json:"file_path"`
	NotebookPath string      `json:"notebook_path"`
	Path         string      `json:"path"`
	Command      commandText `json:"command"`
	Cmd          commandText `json:"cmd"`
	DirPath      string      `json:"dir_path"`
	Workdir      string      `json:"workdir"`
}

// commandText is shell source, sent either as it is or as an argv.
type commandText string

func (c *commandText) UnmarshalJSON(data []byte) error {
	var argv []string
	if json.Unmarshal(data, &argv) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	*c = commandText(text.ShellQuote(argv...))
	return nil
}

func readCall(stdin io.Reader) (call, error) {
	data, err := io.ReadAll(io.LimitReader(stdin, maxInput+1))
	if err == nil && len(data) > maxInput {
		err = fmt.Errorf("it is over %d MiB; work in smaller steps", maxInput>>20)
	}
	var in hookInput
	if err == nil {
		err = json.Unmarshal(data, &in)
	}
	if err != nil {
		return call{}, fmt.Errorf("cannot read the hook's input: %w", err)
	}
	if in.Event != "" && in.Event != "PreToolUse" && in.Event != "BeforeTool" {
		return call{}, nil // denying a Stop event would keep the agent going
	}
	if in.Tool == "" {
		return call{}, errors.New("the hook's input names no tool")
	}
	// An MCP tool is mcp__SERVER__NAME; file servers use the usual names.
	parts := strings.Split(in.Tool, "__")
	kind := toolKinds[parts[len(parts)-1]]
	cwd, err := filepath.Abs(in.Cwd)
	return call{tool: in.Tool, kind: kind, cwd: cwd, input: in.Input}, err
}

// arguments returns the files that an edit names, or the command of a shell
// call, and the folder that they are relative to.
func (c call) arguments() (files []string, command, dir string, err error) {
	var in toolInput
	if err := json.Unmarshal(c.input, &in); err != nil {
		return nil, "", "", fmt.Errorf("cannot read the arguments of %s: %w", c.tool, err)
	}
	command = string(cmp.Or(in.Command, in.Cmd))
	if c.kind == patchTool {
		files = patchedFiles(command)
	} else if file := cmp.Or(in.FilePath, in.NotebookPath, in.Path); file != "" {
		files = []string{file}
	}
	if c.kind == shellTool && command == "" || c.kind != shellTool && files == nil {
		err = fmt.Errorf("the %s call names no file or command", c.tool)
	}
	return files, command, join(c.cwd, cmp.Or(in.DirPath, in.Workdir, ".")), err
}

// patchedFiles reads the headers of Codex's patch format.
func patchedFiles(patch string) []string {
	var files []string
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if file, ok := strings.CutPrefix(strings.TrimSpace(line), header); ok {
				files = append(files, strings.TrimSpace(file))
			}
		}
	}
	return files
}
