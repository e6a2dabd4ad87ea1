package research

import (
	"os"
	"testing"

	"loopgate/runner/research/problem"
	"loopgate/runner/research/search"
)

func TestExportWritesEachSolutionOnceAndAsItIs(t *testing.T) {
	for _, code := range []string{"", "\ufeffx = 1\n", "x = 1\r\n"} {
		s, dir := &Study{Site: Site{Problem: problem.Default()}}, t.TempDir()
		s.stored.Solutions = []packed{{search.Solution{ID: "a"}, code}}
		s.Search = search.New(&s.Problem, 0)
		s.Search.Admit(&s.stored.Solutions[0].Solution)
		for range 3 {
			written, err := s.Export(dir, 1)
			if err != nil {
				t.Fatalf("%q: %v", code, err)
			}
			content, err := os.ReadFile(written[0].File)
			if files, _ := os.ReadDir(dir); err != nil || string(content) != code || len(files) != 1 {
				t.Fatalf("%q: got %q in one of %d files, %v", code, content, len(files), err)
			}
		}
	}
}
