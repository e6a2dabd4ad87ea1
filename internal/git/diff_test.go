package git

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestChangesAndWholeDiff(t *testing.T) {
	f := begun(t, "")
	result := f.agent(`mv a.txt 'z z'; echo 21 >>'z z'; rm b.txt; ln -s x b.txt; printf '\0' >bin; rm -r src; echo x >>.gitignore`)
	equal(t, "changes", must(f.Changes(t.Context(), f.base.Commit, result.Commit)), []Change{
		{Path: ".gitignore", Status: 'M', Added: 1},
		{Path: "b.txt", Status: 'T', Added: 1, Deleted: 1},
		{Path: "bin", Status: 'A', Binary: true},
		{Path: "src/c.txt", Status: 'D', Deleted: 1},
		{Path: "z z", OldPath: "a.txt", Status: 'R', Added: 1},
	})
	var patch bytes.Buffer
	ok(t, f.WriteDiff(t.Context(), f.base.Commit, result.Commit, &patch))
	ok(t, os.WriteFile(filepath.Join(f.Root, "../patch"), patch.Bytes(), 0o644))
	f.user("git apply ../patch")
	equal(t, "the patched checkout", contents(f.Root), contents(f.ws.Dir))
}

func TestDiffIgnoresAttributesAndConfig(t *testing.T) {
	t.Parallel()
	f := newFixture(t, project+`git config diff.external false; git config diff.noprefix true; git config color.ui always
		git config diff.x.textconv true`).startInPlace()
	result := f.agent(`printf 'a.txt -diff\nb.txt diff=x\n' >.gitattributes; git add .gitattributes; line 1 one; echo two >b.txt`)
	text := must(f.Diff(t.Context(), f.base.Commit, result.Commit, 0)).Text
	for _, want := range []string{"\n+one\n", "\n+two\n", "\n+++ b/a.txt\n"} {
		mentions(t, text, want)
	}
}

func TestDiffIsCutFairly(t *testing.T) {
	f := begun(t, "")
	result := f.agent(`seq 50000 >0big; head -c 200000 /dev/zero | tr '\0' x >1line; rm b.txt; ln -s x b.txt; seq 9000 >y; echo small >z`)
	patch := must(f.Diff(t.Context(), f.base.Commit, result.Commit, 4000))
	equal(t, "cut", patch.Cut, []string{"0big", "1line", "y"})
	equal(t, "notices", strings.Count(patch.Text, cutNotice), 3)
	mentions(t, patch.Text, "\n+small\n")
	for _, limit := range []int{1, 500, 4000} {
		equal(t, "within the limit", len(must(f.Diff(t.Context(), f.base.Commit, result.Commit, limit)).Text) <= limit, true)
	}
}

func TestRangeDiff(t *testing.T) {
	t.Parallel()
	f := newFixture(t, project+`git switch -qc feature; line 1 feature; git commit -qam x
		git switch -q main; line 9 main; git commit -qam y; git switch -q feature
		echo staged >b.txt; git add b.txt; echo unstaged >src/c.txt; echo untracked >u`)
	before := f.everything()
	for args, want := range map[string]string{
		"main...HEAD": "feature", "main...": "feature", "HEAD^!": "feature", "main..HEAD": "feature 9", "HEAD main": "1 main",
		"--cached": "staged", "--staged HEAD^": "feature staged", "": "unstaged untracked",
		"HEAD": "staged unstaged untracked", "HEAD -- *.txt :!b.txt": "unstaged", "HEAD src": "unstaged",
	} {
		var added []string
		for line := range strings.Lines(must(f.RangeDiff(t.Context(), strings.Fields(args), 0)).Text) {
			if line[0] == '+' && line[1] != '+' {
				added = append(added, strings.TrimSpace(line[1:]))
			}
		}
		equal(t, "git diff "+args, strings.Join(added, " "), want)
	}
	for args, want := range map[string]string{
		"--output=x": "not allowed", "nope...HEAD": `"nope" is not a branch`, "HEAD..--output=x": "is not a branch", "HEAD HEAD HEAD": "too many",
	} {
		_, err := f.RangeDiff(t.Context(), strings.Fields(args), 0)
		mentions(t, err, want)
	}
	equal(t, "the checkout", f.everything(), before)
}

func FuzzSections(f *testing.F) {
	f.Add("diff --git a/a b/a\n+diff --git x\ndiff --git a/b b/b\n+unfinished", uint8(3), uint16(60))
	f.Fuzz(func(t *testing.T, diff string, step uint8, limit uint16) {
		var files []string
		s := sections{emit: func(file int, piece []byte) {
			if file == len(files) {
				files = append(files, "")
			}
			files[file] += string(piece)
		}}
		for rest := diff; rest != ""; {
			n := must(s.Write([]byte(rest[:min(len(rest), int(step)+1)])))
			rest = rest[n:]
		}
		s.flush()
		equal(t, "rejoined", strings.Join(files, ""), diff)
		var sizes []int
		for _, file := range files {
			sizes = append(sizes, len(file))
		}
		total := 0
		for i, n := range share(sizes, int(limit)) {
			total += max(n, len(shorten(files[i][:n])))
		}
		equal(t, "within the limit", total <= int(limit), true)
	})
}
