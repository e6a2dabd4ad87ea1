package agents

import (
	"bytes"
	"fmt"
	"os/exec"

	"loopgate/agents/internal/settings"
	"loopgate/agents/internal/transport"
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

func startGeminiACP(inv *invocation, req Request) {
	inv.argv, inv.env = append(inv.argv, "--acp", "--approval-mode", "default"), append(inv.env, "NO_BROWSER=true")
	s := inv.speakACP(req)
	inv.decoder = func(t *transcript) transport.Decoder { return geminiSignIn{s.start(t), s} }
}

// geminiSignIn ends a call in which Gemini asks a person to sign in. In this mode it waits for one instead of failing.
type geminiSignIn struct {
	transport.Decoder
	s *acpSession
}

func (g geminiSignIn) Write(p []byte) (int, error) {
	if g.s.prompts == 0 && bytes.Contains(p, []byte("URL to authorize the application")) {
		g.s.t.fail(failf(Login, "not logged in"))
		g.s.stdin.Close()
	}
	return g.Decoder.Write(p)
}
