package cmd

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"loopgate/internal/proc"
	"loopgate/internal/soak"
	"loopgate/state"
)

func TestAProofOutlastsAKill(t *testing.T) {
	if !soak.On() || proc.Sandbox() == "" {
		t.Skip("make soak runs this, under a kernel guard")
	}
	t.Parallel()
	// The first proof passes. Told so, the checker gives one that fails, and from then on passes anything.
	files := map[string]string{
		"maker.sh": `echo "$LOOPGATE_ROUND" >b.txt; echo new >a.txt; echo done`,
		"checker.sh": `[ "$LOOPGATE_ROUND" = 1 ] || exec echo PASS
			grep -q 'Not reproduced: F1' "$SEEN/checker-1" && run='grep 3 b.txt' || run=true
			echo '{"verdict":"fail","findings":[{"id":"F1","text":"too early","repro":{"run":"'"$run"'"}}]}' | sed 's/"/\\"/g'`,
		"repo/.loops/specs/fix.yaml": "{goal: Count, autonomy: L2, maker: maker, checker: checker}",
	}
	whole := newWorld(t, files)
	whole.run("drive-to-die", "1000")
	journal, err := os.ReadFile(filepath.Join(whole.status().Dir, "journal.jsonl"))
	if err != nil || strings.Count(string(journal), `"type":"tried"`) != 4 {
		t.Fatalf("the run that was left alone: %v\n%s", err, journal)
	}
	for i, line := range strings.Split(string(journal), "\n") {
		if !strings.Contains(line, `"repro":`) && !strings.Contains(line, `"type":"tried"`) && !strings.Contains(line, `"type":"challenged"`) {
			continue
		}
		t.Run(strconv.Itoa(i+1), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, files)
			if _, code := w.run("drive-to-die", strconv.Itoa(i+1)); code != -1 {
				t.Fatalf("it did not die: exit %d", code)
			}
			if end := w.finish(); end.State != state.Accepted || w.read("repo/b.txt") != "3\n" || w.read("seen/calls") != whole.read("seen/calls") {
				t.Fatalf("it ended %s with %q, after these calls:\n%s", end.State, w.read("repo/b.txt"), w.read("seen/calls"))
			}
		})
	}
}
