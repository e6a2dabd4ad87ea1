package profile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loopgate/tui/tuitest"
)

func TestMemoryOnATerminal(t *testing.T) {
	home := t.TempDir()
	binary, err := tuitest.Build(home)
	if err != nil {
		t.Fatal(err)
	}
	start := func(args ...string) *tuitest.Terminal {
		return tuitest.Start(t, tuitest.Options{Argv: append([]string{binary, "memory"}, args...), Dir: home, Env: tuitest.Env(home)})
	}
	note := func(name string) string { return filepath.Join(home, "second-brain", name) }
	holds := func(name, want string) {
		t.Helper()
		if content, err := os.ReadFile(note(name)); err != nil || !strings.Contains(string(content), want) {
			t.Fatalf("%s lacks %q: %v\n%s", name, want, err, content)
		}
	}
	term := start("setup")
	term.WaitFor("Where should the vault be?")
	term.Press("enter")
	term.Wait()

	// An interrupt keeps even the answer that is being typed.
	term = start("profile", "voice")
	term.WaitFor("1 of 15")
	term.Type("I build tools.")
	term.Press("enter")
	term.WaitFor("2 of 15")
	term.Type("Half an ans")
	term.WaitFor("Half an ans")
	term.Press("ctrl+c")
	term.Wait()
	holds("Profiles/voice-profile.md", "I build tools.\n")
	holds("Profiles/voice-profile.md", "Half an ans\n")
	term = start("profile", "voice")
	term.WaitFor("1 of 13")
	term.Press("esc")
	term.Wait()

	// A correction counts, and a bullet that arrives while the question is up survives.
	inbox := func(content string) {
		if err := os.WriteFile(note("Inbox/inbox.md"), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	inbox("- Port 8080 is taken\n")
	term = start("triage", "--no-agent")
	term.WaitFor("File them?")
	inbox("- From my phone\n- Port 8080 is taken\n")
	term.Type("1=fact:Ports")
	term.Press("enter")
	term.WaitFor("(Ports)")
	term.Press("y", "enter")
	term.WaitFor("Facts 1")
	term.Wait()
	holds("Knowledge/ports.md", "Port 8080")
	holds("Inbox/inbox.md", "From my phone")
}
