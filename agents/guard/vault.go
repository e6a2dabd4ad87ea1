package guard

import (
	"cmp"

	"loopgate/state/vault"
)

// vaultReaders are the memory commands that an agent in a run may use.
var vaultReaders = []string{"", "search", "show", "open", "status", "lessons"}

// isMemory reports whether a path is part of what later runs will be told, or says where that is read. A project that
// lies in the vault can still be worked on.
func (p policy) isMemory(resolved string) bool {
	if resolved == realPath(vault.ChoiceFile()) {
		return true
	}
	v, err := vault.Find()
	return err == nil && within(resolved, v.Root) && !within(cmp.Or(p.lockFile, p.cwd), v.Root)
}
