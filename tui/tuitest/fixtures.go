package tuitest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"loopgate/internal/proc"
)

// Build compiles loopgate into dir and returns its path. Call it once, from TestMain or a sync.OnceValues.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "loopgate")
	var output bytes.Buffer
	result, err := proc.Quick(context.Background(), proc.Command{
		Argv: []string{"go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "loopgate/cmd/loopgate"}, Stdout: &output, Stderr: &output,
	})
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("build loopgate:\n%s", &output)
	}
	return binary, err
}

// Env is an environment with this machine's PATH and nothing else of it: no credentials, no git or loopgate config.
func Env(home string, more ...string) []string {
	return append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
	}, more...)
}

// CheckFits fails the test if the frame is wider or taller than its window.
func CheckFits(t interface{ Fatalf(string, ...any) }, frame string, width, height int) {
	lines := strings.Split(frame, "\n")
	if len(lines) > max(height, 1) {
		t.Fatalf("%d lines in a window of %dx%d:\n%s", len(lines), width, height, frame)
	}
	for _, line := range lines {
		if cells := ansi.StringWidth(line); cells > width {
			t.Fatalf("%d cells in a window of %dx%d: %q", cells, width, height, line)
		}
	}
}

// Golden compares a frame with a file, or writes the file if update is set. Spaces at the ends of lines do not count.
func Golden(t T, path, frame string, update bool) {
	t.Helper()
	var got strings.Builder
	for line := range strings.Lines(frame) {
		got.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	if update {
		_ = os.MkdirAll(filepath.Dir(path), 0o755) // the write reports a failure
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatalf("%v", err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || string(want) != got.String() {
		t.Fatalf("%s differs; if that is intended, run the test with -update\ngot:\n%s\nwant:\n%s", path, &got, want)
	}
}
