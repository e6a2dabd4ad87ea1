package agents

import (
	"fmt"
	"os/exec"

	"loopgate/agents/internal/settings"
)

// Headless Gemini refuses to edit build files such as go.mod. Its ACP mode asks instead, so a maker runs in that mode,
// with the same home, policies and variables, and the hook answers.

// geminiHeadlessOnly names what keeps a maker headless, or is "".
func geminiHeadlessOnly(checkout Checkout) string {
	users, _ := settings.ReadGemini(checkout.source(), true) // the call reports what cannot be read
	if hasGeminiSystemSettings() {
		return "its system settings" // which may bring hooks, and have ours ignored
	}
	return users.HeadlessOnly()
}

// geminiHasACP is true from the tested release on. A wrapper may speak only the headless protocol.
func geminiHasACP() bool {
	var major, minor int
	path, _ := exec.LookPath("gemini")
	_, _ = fmt.Sscanf(packageVersion(path, "@google/gemini-cli"), "%d.%d", &major, &minor)
	return major > 0 || minor >= 72
}

func geminiMakesOverACP(req Request) bool {
	return req.Edits && geminiHasACP() && geminiHeadlessOnly(req.Checkout) == ""
}

func geminiACPNotes(dir string) []string {
	if what := geminiHeadlessOnly(Checkout{Root: dir}); what != "" && geminiHasACP() {
		return []string{"as a maker it stays headless to keep " + oneLine(what) + ", so its edit tools refuse build files such as go.mod"}
	}
	return nil
}
