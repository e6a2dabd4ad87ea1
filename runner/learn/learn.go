// Package learn turns finished runs into lessons, and a lesson that independent runs or chats agree on into one approved line
// in a file. Agents only judge: the counting, the edit and what may be edited are code.
// Layer: policies and tools.
package learn

import (
	"fmt"

	"loopgate/runner"
	"loopgate/state"
	"loopgate/state/vault"
)

// The roles that its agents play.
const (
	reflector state.Role = "reflector"
	matcher   state.Role = "matcher"
	verifier  state.Role = "verifier"
)

// Learner is one project with the user's vault. It remembers the journals that it has read, so make one for each task.
type Learner struct {
	project *runner.Project
	vault   *vault.Vault
	scope   vault.Project
	runs    map[string]*witness

	sessions *chats
}

// For returns the learner of a project.
func For(project *runner.Project, v *vault.Vault) *Learner {
	return &Learner{project: project, vault: v, scope: vault.ProjectOf(project.Repo.Root), runs: map[string]*witness{}}
}

func refuse(format string, args ...any) error {
	return &runner.Refusal{Err: fmt.Errorf(format, args...)}
}
