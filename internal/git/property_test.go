package git

import (
	"math/rand/v2"
	"strings"
	"testing"

	"loopgate/internal/soak"
)

// randomEdits is a script that turns a few colliding paths into files, links, folders or nothing.
func randomEdits(random *rand.Rand, who string) string {
	paths := []string{"p", "p/q", "p/q/r", "s", "s/x.log", "b.txt", "src", "src/c.txt"}
	actions := []string{":", "echo " + who + " >$f", "echo same >$f", "echo " + who + " >$f; chmod +x $f", "ln -s a.txt $f"}
	var script strings.Builder
	for range random.IntN(4) {
		path := paths[random.IntN(len(paths))]
		for folder := range folders(path) {
			script.WriteString("[ -d " + folder + " ] || { rm -f " + folder + "; mkdir " + folder + "; }\n")
		}
		script.WriteString("f=" + path + "; rm -rf $f; " + actions[random.IntN(len(actions))] + "\n")
	}
	return script.String() + ":\n"
}

func TestAnyLandingIsTakenBackExactly(t *testing.T) {
	for seed := range uint64(soak.Pick(6, 18)) {
		t.Run("", func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			before, change, meanwhile := randomEdits(random, "staged"), randomEdits(random, "agent"), randomEdits(random, "user")
			t.Logf("before:\n%s\nagent:\n%s\nmeanwhile:\n%s", before, change, meanwhile)
			f := begun(t, before+"git add -A")
			result := f.agent(change + "line 1 agent")
			f.user(meanwhile)
			look := func() []any {
				return []any{contents(f.Root), f.user("git ls-files -s; git log --branches --format=%H")}
			}
			want := look()
			l := f.land([]LandMode{LandApply, LandCommit, LandBranch}[seed%3], result)
			equal(t, "the change is in the checkout", f.user("head -n 1 a.txt") == "agent", l.Mode != LandBranch)
			if l.Commit != "" {
				equal(t, "the change is in the commit", f.user("git show "+l.Commit+":a.txt | head -n 1"), "agent")
			}
			f.undo(l)
			equal(t, "after Undo", look(), want)
		})
	}
}
