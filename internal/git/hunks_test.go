package git

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// Each line of a file is kept, changed, deleted or has one put before it. Reverting some of those edits must give the
// file that the others alone would.
func TestRevertGivesTheOtherEditsAlone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, project)
	ctx, start := t.Context(), must(f.Head(t.Context())).Commit
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		ending, tail := []string{"\n", "\r\n"}[seed%2], []string{"", "no newline"}[seed/2%2]
		var before, after, want []string
		reverts := map[bool]map[int]bool{true: {}, false: {}}
		for i := range 40 {
			line, fresh := fmt.Sprintf("@@ -%d +%d%s", i, i, ending), fmt.Sprintf("-new %d%s", i, ending)
			edited := []string{line}
			if i%3 == 0 {
				edited = [][]string{{line}, {line}, {fresh}, {}, {fresh, line}}[random.IntN(5)]
			}
			if random.IntN(2) == 0 {
				reverts[true][i+1], reverts[false][len(after)+1] = true, len(edited) > 0
				want = append(want, line)
			} else {
				want = append(want, edited...)
			}
			before, after = append(before, line), append(after, edited...)
		}
		from := must(f.With(ctx, start, "f", strings.Join(before, "")+tail))
		to := must(f.With(ctx, start, "f", strings.Join(after, "")+tail))
		got, _, err := f.Revert(ctx, from, to, Change{Path: "f"}, func(old bool, line int) bool { return reverts[old][line] })
		ok(t, err)
		equal(t, fmt.Sprint("seed ", seed), string(must(f.Read(ctx, got, "f", 0))), strings.Join(want, "")+tail)
	}
}
