package runner

import (
	"encoding/json"
	"fmt"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

const (
	longestReproCommand = 8 << 10
	largestRepro        = 64 << 10 // its files together
	mostReproFiles      = 20
)

// readRepro reads a finding's repro, which may also be a bare command. It is nil if there is none. A bad one does not
// make the verdict unreadable: it has a Flaw, and cannot run.
func readRepro(written json.RawMessage, secrets *text.Masker) *state.Repro {
	var repro state.Repro
	if len(written) == 0 {
		return nil
	}
	if json.Unmarshal(written, &repro.Run) != nil && json.Unmarshal(written, &repro) != nil {
		return &state.Repro{Flaw: `it does not have the form {"run": "…", "files": [{"path": "…", "content": "…"}]}`}
	}
	command := strings.TrimSpace(strings.ReplaceAll(repro.Run, "\r\n", "\n"))
	if command == "" && len(repro.Files) == 0 {
		return nil
	}
	size := 0
	for i, file := range repro.Files {
		size += len(file.Path) + len(file.Content)
		repro.Files[i] = state.ReproFile{Path: secrets.Mask(text.Line(file.Path)), Content: secrets.Mask(file.Content)}
	}
	// What runs is what a person is shown, so the command keeps no control characters.
	repro.Run, repro.Flaw = text.Head(secrets.Mask(text.Clean(command)), longestReproCommand), ""
	switch {
	case command == "":
		repro.Files, repro.Flaw = nil, "it has no command"
	case len(command) > longestReproCommand:
		repro.Files, repro.Flaw = nil, fmt.Sprintf("its command is over %d KiB", longestReproCommand>>10)
	case size > largestRepro || len(repro.Files) > mostReproFiles:
		repro.Files, repro.Flaw = nil, fmt.Sprintf("it has over %d files, or over %d KiB in them", mostReproFiles, largestRepro>>10)
	}
	return &repro
}
