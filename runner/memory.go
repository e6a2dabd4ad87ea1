package runner

import (
	"errors"

	"loopgate/agents"
	"loopgate/presets"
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

// withPreface is outside the role's template, so that no policy and no override can drop it. The memory comes first,
// being the same in every round.
func withPreface(run *state.Run, role state.Role, prompt string) (string, error) {
	data := struct {
		Maker      bool
		HandEdits  []string
		HandDiffs  []string
		SentBack   *state.SentBack
		Overflowed bool // the call before this one filled its context
	}{Maker: role == state.Maker, HandEdits: capNames(run.HandEdits), HandDiffs: run.HandDiffs}
	if n := len(run.Calls); n > 0 && run.Calls[n-1].Role == role {
		data.Overflowed = run.Calls[n-1].FailureKind == string(agents.FullContext)
	}
	if round := run.LastSentBack(); round != nil {
		data.SentBack = round.SentBack
	}
	changes, err := presets.Prompt("outside-changes", run.Prompts, data)
	if err == nil && run.FollowUp != nil {
		var pull string
		pull, err = presets.Prompt("pull", run.Prompts, map[string]any{"Maker": data.Maker, "FollowUp": run.FollowUp})
		changes = pull + changes
	}
	memory := run.Memory.Taste
	if role.Side() == state.Maker {
		memory = run.Memory.Text
	}
	if memory != "" {
		memory += "\n"
	}
	return memory + changes + prompt, err
}
