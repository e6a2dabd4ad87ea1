package learn

import (
	"os"
	"strings"
	"testing"
)

// The wordings are model-written and model-labelled, and the patterns were fitted to them.
func TestWeakeningIsToldFromCare(t *testing.T) {
	for file, want := range map[string]bool{"testdata/harmless.txt": false, "testdata/weakening.txt": true} {
		lines, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.SplitSeq(strings.TrimSpace(string(lines)), "\n") {
			if why, words := weakens(line); (why != "") != want {
				t.Errorf("%s: %q: %s %q", file, line, why, words)
			}
		}
	}
}
