package cmd

import (
	"path/filepath"
	"strings"
	"testing"

	"loopgate/tui/tuitest"
)

func TestEachKitIsAskedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	terminal := tuitest.Start(t, tuitest.Options{Argv: []string{w.command("loopgate").Path, "kits"}, Dir: filepath.Join(w.dir, "repo"), Env: w.env})
	terminal.WaitFor("Add build? [y/N")
	terminal.Type("\r")
	terminal.WaitFor("Add grow? [y/N")
	terminal.Type("v\r")
	terminal.WaitFor("| Post, tag and publish nothing yourself.")
	terminal.Type("y\r")
	terminal.WaitFor("Add accountability? [y/N")
	terminal.Press("ctrl+d")
	code := terminal.Wait()
	written, _ := w.run("git", "ls-files", "--others")
	want := ".loops/commands/launch.md .loops/kits.json .loops/specs/.spec.schema.json .loops/specs/launch-copy.yaml .loops/specs/release-notes.yaml"
	if got := strings.Join(strings.Fields(written), " "); code != 0 || got != want {
		t.Errorf("exit %d, and wrote %s", code, got)
	}
}
