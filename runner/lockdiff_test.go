package runner

import (
	"slices"
	"strings"
	"testing"

	"loopgate/internal/git"
)

func TestOnlyLongDiffsOfLockFilesAreShortened(t *testing.T) {
	section := func(file string, lines int) string {
		return "diff --git a/" + file + " b/" + file + "\n@@ -0,0 +1 @@\n" + strings.Repeat("+diff --git a/yarn.lock b/yarn.lock\n", lines)
	}
	whole := section("go.sum", 10) + section("my-yarn.lock", 2000) + section("z.js", 2000)
	patch := shortenLocks(git.Patch{Text: section("web/package-lock.json", 2000) + section("yarn.lock", 2000) + whole, Cut: []string{"yarn.lock"}})
	locks, intact := strings.CutSuffix(patch.Text, whole)
	if !intact || len(locks) > 2*largestLockDiff+100 || strings.Count(locks, "diff is cut]\n") != 2 {
		t.Errorf("%d bytes of lock files are left; the rest is intact: %t", len(locks), intact)
	}
	if !slices.Equal(patch.Cut, []string{"yarn.lock", "web/package-lock.json"}) {
		t.Errorf("cut: %q", patch.Cut)
	}
}
