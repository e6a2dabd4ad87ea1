package research

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatIsNamedInAnOpenEvolveFolderIsReadOrRefused(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"fit/evaluator.py": "", "fit/initial_program.py": "", "fit/initial_program_wide.py": "",
		"fit/configs/slow.yaml": "problem: {size: 9}\nllm: {temperature: 1}\nevaluator: {timeout: 77}",
		"fit/own/mine.yaml":     "problem: {name: mine, description: Go.}",
		"tour/evaluator.py":     "", "tour/initial_program/main.c": "",
	} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(root, "fit", "configs"))
	for name, want := range map[string]string{
		"slow.yaml":                  "in fit: 77s []",
		"../configs/slow.yaml":       "in fit: 77s []",
		"..":                         "in fit: 300s [no config is read; name one, such as ../configs/slow.yaml",
		"../own/mine.yaml":           "in fit/own:",
		"../initial_program_wide.py": "initial_program_wide.py would not be read",
		"../../tour":                 "a search rewrites one file",
	} {
		site, err := Locate(root, name)
		_, timeout, _ := strings.Cut(site.Benchmark.Run, "--timeout=")
		timeout, _, _ = strings.Cut(timeout, " ")
		if got := fmt.Sprintf("in %s: %ss %v %v", site.Dir, timeout, site.Warnings, err); !strings.Contains(got, want) {
			t.Errorf("%s gives %q", name, got)
		}
	}
}
