package cmd

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/soak"
)

// A scored run that is killed around any of its own steps goes on to the same attempts, prompts and result.
func TestScoredRunResumesExactly(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"repo/speed": "20\n",
		"repo/.loops/specs/fix.yaml": "{goal: Go faster, autonomy: L2, target: 0.9, maxRounds: 3,\n" +
			" checks: [{name: speed, run: cat speed, score: number, best: 100}]}",
		"maker.sh": `found=$(cat speed); set -- 30 -20 -5; shift $((LOOPGATE_ROUND - 1)); echo $((found + $1)) >speed; echo "Found $found."`,
	}
	varying := regexp.MustCompile(`"(run|snapshot)":"[^"]*"`)
	outcome := func(w world) string {
		history, _ := w.run("loopgate", "history", "fix", "--json")
		diff, _ := w.run("loopgate", "diff", "fix")
		return varying.ReplaceAllString(history, "") + diff + w.read("seen/calls") + w.read("seen/maker-3") + w.status().Reason
	}
	whole := newWorld(t, files)
	whole.run("drive-to-die", "1000")
	want := outcome(whole)
	journal, err := os.ReadFile(filepath.Join(whole.status().Dir, "journal.jsonl"))
	if err != nil || !strings.Contains(want, "\n+50\n") || !strings.Contains(want, "the best is attempt 1") {
		t.Fatalf("the run that was left alone: %v\n%s", err, want)
	}
	ownStep, kills := regexp.MustCompile(`"(marked|restore|kept|round_failed|rechecks)"`), 0
	for i, line := range strings.Split(string(journal), "\n") {
		if !ownStep.MatchString(line) {
			continue
		}
		kills++
		if kills%soak.Pick(3, 1) != 0 {
			continue
		}
		t.Run(strconv.Itoa(i+1), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, files)
			_, killed := w.run("drive-to-die", strconv.Itoa(i+1))
			if _, code := w.run("loopgate", "resume", "fix"); killed != -1 || code != int(cli.ExitNoPass) || outcome(w) != want {
				t.Fatalf("exit %d, then %d\n%s\nwant\n%s", killed, code, outcome(w), want)
			}
		})
	}
	if kills < 12 {
		t.Fatalf("only %d steps in\n%s", kills, journal)
	}
}
