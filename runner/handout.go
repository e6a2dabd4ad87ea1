package runner

import (
	"io"

	"loopgate/runner/internal/workspace"
	"loopgate/state"
)

// HandoutPath is where, in its own folder, an agent finds what a Briefer wrote for it. No snapshot holds it.
const HandoutPath = workspace.HandoutPath

// Briefer is a Policy with more to tell a role than a prompt should hold.
type Briefer interface {
	// Handout returns what writes the file for this call, or nil for none.
	Handout(e *Engine, role state.Role) func(io.Writer) error
}
