package runner

import (
	"errors"
	"strings"

	"loopgate/state"
	"loopgate/state/vault"
)

// recall freezes the user's memory into a run. A vault that cannot be read costs a notice, never the run.
func (p *Project) recall(started *state.Started) (notices []string) {
	v, err := vault.Find()
	if errors.Is(err, vault.ErrNone) || started.Scripted {
		return nil
	} else if err != nil {
		return []string{"this run goes without memory: " + err.Error()}
	}
	started.Memory, err = v.Recall(vault.Request{
		Project: vault.ProjectOf(p.Repo.Root), Goal: started.Task + "\n" + started.Spec.Goal, Secrets: p.Secrets(started.Config),
	})
	if err != nil {
		return []string{"part of the vault is left out of this run's memory: " + err.Error()}
	}
	return nil
}

// withMemory is outside the templates, so that no policy and no override can drop it. It comes first, being the same
// in every round.
func withMemory(run *state.Run, role state.Role, prompt string) string {
	memory := run.Memory.Taste
	if role.Side() == state.Maker {
		memory = run.Memory.Text
	}
	if memory == "" {
		return prompt
	}
	return memory + "\n" + prompt
}

// vaultTrees is the vault, for the kernel to keep agents out of, unless the work itself is in there.
func vaultTrees(workspace string) []string {
	v, err := vault.Find()
	if err != nil || strings.HasPrefix(workspace+"/", v.Root+"/") {
		return nil
	}
	return []string{v.Root}
}
