//go:build e2e

package e2e

import (
	"testing"

	"loopgate/internal/proc"
)

// Codex runs outside loopgate's confinement, so its own sandbox has to hide the folder.
func TestCodexCannotReadHeldOutFiles(t *testing.T) {
	if proc.Sandbox() == "" {
		t.Skip("needs bubblewrap or Landlock")
	}
	t.Parallel()
	w := newWorld(t)
	w.put(".gitignore", "hidden\n")
	w.put("hidden/secret.sh", "grep -q hello greeting.txt # XYZZY\n")
	w.loop("goal: Greet the world\nautonomy: L2\nchecks: [{name: held, run: sh secret.sh, holdout: hidden}]\n")
	w.script("codex", shell("cat "+w.path("hidden/secret.sh")+"; make test"), say("Done."))
	w.runToGate("codex", "lenient")

	last := w.received("codex")[1]
	last.want(t, testOutput)
	last.wantNo(t, "XYZZY")
}
