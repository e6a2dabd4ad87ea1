package runner

import (
	"testing"

	"loopgate/specs"
	"loopgate/state"
)

func TestAMissingToolIsToldFromMissingWork(t *testing.T) {
	for _, c := range []struct {
		run, output string
		exit        int
		want        string
	}{
		{"ruff check", "sh: 1: ruff: not found", 127, "ruff"},
		{"ruff check | tee out", "bash: line 1: ruff: command not found", 0, "ruff"},
		{".venv/bin/ruff check", "bash: .venv/bin/ruff: No such file or directory", 127, ".venv/bin/ruff"},
		{"sh cover.sh", "cover.sh: 2: gcovr: not found", 127, "gcovr"},
		{"python3 -m coverage json", "/usr/bin/python3: No module named coverage", 1, "coverage"},
		{"pytest --cov=src", "pytest: error: unrecognized arguments: --cov=src", 4, "--cov"},
		{"cargo llvm-cov", "error: no such command: `llvm-cov`", 101, "llvm-cov"},
		{"pytest parser", "ModuleNotFoundError: No module named 'parser'", 2, ""},
		{"./bench", "sh: 1: ./bench: not found", 127, ""},
		{"cat speed", "cat: speed: No such file or directory", 1, ""},
	} {
		result := state.CheckResult{ExitCode: c.exit, Output: c.output, Score: &state.Score{Broken: true}}
		if got := lackedTool(specs.Check{Run: c.run}, result); got != c.want {
			t.Errorf("%s: got %q, want %q", c.run, got, c.want)
		}
	}
}
