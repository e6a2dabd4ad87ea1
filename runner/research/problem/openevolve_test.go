package problem

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnOpenEvolveFolderIsReadByTheConfigThatIsNamed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "tight packing", "13")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"evaluator.py": "", "initial_program.rs": "", "own.yaml": least,
		"config_1.yaml": "\ufeffdatabase:\r\n  feature_dimensions: [score, it's long]\r\nevaluator:\r\n  cascade_evaluation: false\r\nprompt:\r\n",
		"config_2.yml":  "evaluator: {timeout: 9, cascade_thresholds: [1.3]}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for file, want := range map[string]string{"": "--timeout=300 '--feature=score'", "evaluator.py": "--timeout=300 '", "config_2.yml": "--timeout=9 --cascade=1.3", "own.yaml": "benchmark.py"} {
		p, _, err := Open(dir, file)
		if err != nil || !strings.Contains(p.Benchmark.Run, want) || p.Correctness.Run != "" {
			t.Errorf("%q gives %+v, %v", file, p, err)
		}
	}
	p, warnings, _ := Open(dir, "")
	if niches := p.Archive.Niches; p.Name != "tight packing 13" || p.SolutionFile != "initial_program.rs" || len(niches) != 1 || !niches[0].Scales() || len(warnings) != 1 {
		t.Errorf("got %+v, %v", p, warnings)
	}
}
