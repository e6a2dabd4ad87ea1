package cmd

import (
	"flag"
	"os"
	"testing"

	"loopgate/internal/manual"
)

var updateReference = flag.Bool("update", false, "write docs/commands.md")

func TestCommandReference(t *testing.T) {
	want := manual.Markdown(wholeTree())
	if *updateReference {
		if err := os.WriteFile(commandReference, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(commandReference); string(got) != want {
		t.Error("docs/commands.md is behind the commands; `make docs` writes it again")
	}
}
