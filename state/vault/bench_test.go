package vault

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// crowded is a vault of 10,000 notes of about 150 words in five projects, and ten years of daily notes.
func crowded(b *testing.B) (*Vault, Project) {
	v, random := scratch(b), rand.New(rand.NewPCG(1, 2))
	here := ProjectOf(v.Root)
	rank := rand.NewZipf(random, 1.1, 2, 20000)
	sentence := func() (s string) {
		for range 12 {
			s += fmt.Sprintf("word%d ", rank.Uint64())
		}
		return s
	}
	marks := []string{here.mark(), generalMark, projectMark + "a", projectMark + "b", projectMark + "c"}
	for i := range 10000 {
		note := fmt.Sprintf("# Topic %d\n%s\n\n", i, marks[i%len(marks)])
		for range 12 {
			note += "- " + sentence() + "\n"
		}
		put(b, v, fmt.Sprintf("Knowledge/topic-%d.md", i), note)
	}
	for i := range 3650 {
		day := someDay.AddDate(0, 0, -i).Format("2006-01-02")
		note := "# " + day + "\n\n## Sessions\n"
		for j := range 2 {
			note += fmt.Sprintf("\n### 09:00 — Work %s\n- Goal: %s\n- Did: %s\n- Outcome: done\n- Open: %s\n", marks[(i+j)%len(marks)], sentence(), sentence(), sentence())
		}
		put(b, v, "Daily/"+day+".md", note)
	}
	_, err := v.Reindex(b.Context())
	must(b, err)
	return v, here
}

func BenchmarkTenThousandNotes(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "loopgate")
	if out, err := exec.Command("go", "build", "-o", binary, "loopgate/cmd/loopgate").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	v, here := crowded(b)
	process := func(want string, args ...string) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				command := exec.Command(binary, args...)
				command.Dir, command.Stdin = v.Root, strings.NewReader("{}")
				if out, err := command.Output(); err != nil || !strings.Contains(string(out), want) {
					b.Fatalf("%v: %s", err, out)
				}
			}
		}
	}
	b.Run("injection", func(b *testing.B) {
		for b.Loop() {
			if !strings.Contains(recalled(b, v, here, ""), "Open items") {
				b.Fatal("no open items")
			}
		}
	})
	b.Run("hook-process", process("Open items", "hook", "--session-start"))
	b.Run("search-process", process("Knowledge/", "memory", "search", "word3", "word70", "word900"))
	b.Run("search-all-process", process("Knowledge/", "memory", "search", "--all", "word3", "word70", "word900"))
	b.Run("with-goal-process", process("bear on the goal", "memory", "show", "word3", "word70", "word900"))
}
