package scored

import (
	"encoding/json"
	"os"
	"path/filepath"

	"loopgate/internal/atomicfile"
	"loopgate/runner"
	"loopgate/state"
)

// hold ties a run to the Claude chat that plays its maker, so that no other chat's stop is taken for an attempt.
type hold struct {
	Version int    `json:"version"`
	Run     string `json:"run"`
	Session string `json:"session"`
}

func holdPath(project *runner.Project) string { return filepath.Join(project.Store.Dir(), "hold.json") }

// Hold is called as a chat is given a turn. It does nothing for another kind of run, or for a chat with no session.
func Hold(project *runner.Project, run *state.Run, session string) error {
	if session == "" || run.Policy != runner.ScoredPolicy {
		return nil
	}
	content, err := json.Marshal(hold{state.Version, run.ID, session})
	if err != nil {
		return err
	}
	return atomicfile.Write(holdPath(project), content, 0o600)
}

// Held returns the run that waits for this chat's work, or nil.
func Held(project *runner.Project, session string) *state.Run {
	var held hold
	content, _ := os.ReadFile(holdPath(project))
	if json.Unmarshal(content, &held) != nil || held.Session != session {
		return nil
	}
	id, err := project.Store.Resolve(held.Run)
	if err != nil {
		return nil
	}
	run, err := project.Store.Load(id)
	if err != nil || run.Spec.Maker != runner.ChatAgent {
		return nil
	}
	if role, _, waiting := project.Turn(run); !waiting || role != state.Maker {
		return nil
	}
	return run
}
