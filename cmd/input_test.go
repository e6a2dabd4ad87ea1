package cmd

import (
	"context"
	"os"
	"strings"
	"testing"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/git"
)

func TestAnInterruptEndsEveryWaitForStdin(t *testing.T) {
	t.Setenv("LOOPGATE_RUN", "")
	t.Setenv("LOOPGATE_VAULT", t.TempDir())
	t.Chdir(t.TempDir())
	if _, err := git.Init(t.Context(), ".", "Start"); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"memory capture -", "memory profile voice --answer never -", "mission launch -", "hook --stop"} {
		in, typist, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer typist.Close()
		ctx, interrupt := context.WithCancel(t.Context())
		go func() {
			_, _ = typist.WriteString(strings.Repeat(" ", 256<<10)) // more than a pipe holds, so it returns once reading has begun
			interrupt()
		}()
		root := newRoot(&cli.App{In: in, Policies: policies})
		root.SetArgs(strings.Fields(line))
		if err := root.ExecuteContext(ctx); err == nil || ctx.Err() == nil {
			t.Errorf("%s ended with %v, and not for the interrupt", line, err)
		}
	}
}
