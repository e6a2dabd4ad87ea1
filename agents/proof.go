package agents

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"loopgate/agents/guard"
	"loopgate/agents/internal/settings"
	"loopgate/state"
)

// VetProof says why the hook's policy or the user's deny rules forbid a reproduction in the copy at dir. InUse names the
// run's agents; a rule against a command holds whichever CLI it was written for.
func VetProof(repro state.Repro, dir string, checkout Checkout, inUse []string) error {
	scratch, err := os.MkdirTemp("", "loopgate-rules-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var codexRules string
	if _, missing := exec.LookPath("codex"); missing == nil { // only Codex can read its rules
		var inv invocation
		users, err := settings.ReadCodex(checkout.source())
		if err == nil {
			err = giveCodexRules(&inv, users, scratch)
		}
		if err != nil && slices.Contains(inUse, "codex") {
			return unreadable(err)
		} else if len(inv.env) > 0 {
			codexRules = filepath.Join(scratch, "rules")
		}
	}
	commands, err := guard.VetProof(repro, dir, codexRules)
	if err != nil {
		return err
	}
	for _, cli := range builtinNames {
		used := slices.Contains(inUse, cli)
		rule, err := settings.Forbidding(cli, used, checkout.source(), settings.Script{Source: repro.Run, Commands: commands, Dir: dir})
		if rule != "" {
			return fmt.Errorf("your rule %s for %s forbids it", rule, cli)
		} else if err != nil && used {
			return unreadable(err)
		}
	}
	return nil
}
