package cmd

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"loopgate/internal/soak"
)

// The project of this test has one check: each file under needs/ names another file, with its checksum and whether it
// runs. So any two edits can disagree without a conflict, and a byte or a mode that changes on the way turns it red.
const (
	needsCheck = `for need in needs/*; do
	read -r file sum <"$need"
	[ "$(cksum <"$file") $([ -x "$file" ] && echo runs)" = "$sum" ] || [ "$(cksum <"$file")" = "$sum" -a ! -x "$file" ] || exit 1
done
`
	needsTools = `need() { [ ! -f "$1" ] || echo "$1 $(cksum <"$1") $([ -x "$1" ] && echo runs)" >"needs/$2"; }
place() { rm -rf "$1"; mkdir -p "$(dirname "$1")"; }
`
	// exactState prints every byte and mode outside git's and loopgate's folders, the index and the user's branches.
	exactState = `find . -name .git -prune -o -name .loops -prune -o -exec sh -c 'for f; do
	echo "$f $(ls -ld "$f" | cut -c-10) $(readlink "$f" || [ -d "$f" ] || cksum <"$f")"; done' sh {} + | sort
git ls-files -s; git for-each-ref refs/heads/main; git stash list`
)

var (
	needsPaths      = []string{"a.txt", "data.csv", "run.bat", "nb.ipynb", "lib/x.txt", "lib/y.csv", "new/z.txt", "out.log"}
	needsAttributes = []string{"* text=auto", "*.csv text eol=lf", "*.bat text eol=crlf", "*.ipynb filter=strip", "*.txt ident", "a.txt merge=ours"}
)

func randomFileEdits(random *rand.Rand, who string, most int, needs bool) string {
	actions := []string{
		`place $f; echo $who >$f`, `place $f; echo $who >$f; chmod 744 $f`, `place $f; printf '%s\r\n' $who >$f`,
		`place $f; printf '%s\noutput\n' $who >$f`, `place $f; printf '\0%s $Id$' $who >$f`, `place $f; ln -s check.sh $f`,
		`rm -f $f`, `[ ! -f $f ] || [ -L $f ] || chmod 600 $f`, `mkdir -p -m 750 new`, `:`,
		`[ ! -f $f ] || [ -L $f ] || { mkdir -p node_modules; mv $f node_modules/$who; f=node_modules/$who; }`,
	}
	var script strings.Builder
	for i := range random.IntN(most + 1) {
		fmt.Fprintf(&script, "who=%s%d f=%s; %s\n", who, i, needsPaths[random.IntN(len(needsPaths))], actions[random.IntN(len(actions))])
		if needs && random.IntN(2) == 0 {
			script.WriteString("need $f $who\n")
		}
	}
	return needsTools + script.String()
}

func TestWhatLandsPassesOnAFreshCheckoutAndUndoIsExact(t *testing.T) {
	t.Parallel()
	var landed atomic.Int32
	seeds := soak.Pick(9, 60)
	t.Cleanup(func() {
		if int(landed.Load()) < seeds/4 {
			t.Errorf("only %d of %d runs landed, which proves little", landed.Load(), seeds)
		}
	})
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			if landsAndUndoes(t, rand.New(rand.NewPCG(uint64(seed), 14)), []string{"apply", "commit", "branch"}[seed%3]) {
				landed.Add(1)
			}
		})
	}
}

func landsAndUndoes(t *testing.T, random *rand.Rand, mode string) (landed bool) {
	var attributes string
	for _, rule := range needsAttributes {
		if random.IntN(2) == 0 {
			attributes += rule + "\n"
		}
	}
	w := newWorld(t, map[string]string{
		"repo/check.sh": needsCheck, "repo/needs/first": "lib/x.txt 2192966820 2\n", "repo/lib/x.txt": "x\n", "repo/lib/y.csv": "y\n", "repo/nb.ipynb": "code\n",
		"repo/.gitattributes": attributes, "repo/.gitignore": "*.log\nnode_modules/\n",
		"repo/.loops/specs/fix.yaml": "{goal: Edit, autonomy: L2, maker: maker, checker: checker, maxRounds: 1, checks: [sh check.sh]}",
		"maker.sh":                   randomFileEdits(random, "maker", 4, true) + "echo made >made; echo done",
	})
	sh := func(script string) string {
		t.Helper()
		output, err := w.command("sh", "-ec", script).CombinedOutput()
		if err != nil {
			t.Fatalf("%s\n%v: %s", script, err, output)
		}
		return string(output)
	}
	user := func(when string) {
		script := randomFileEdits(random, when, 3, random.IntN(2) == 0) + []string{":", "git add -A", "git add -A; git commit -qm Edit --allow-empty"}[random.IntN(3)]
		t.Logf("%s:\n%s", when, script)
		sh(script)
	}
	sh(`git config --global filter.strip.clean 'sed /^output/d'; git config --global filter.strip.smudge cat; git config merge.ours.driver true`)
	t.Logf("attributes:\n%s\nmaker:\n%s", attributes, w.read("maker.sh"))
	user("before")
	if output, code := w.run("loopgate", "run", "fix", "--land", mode); code != 3 {
		t.Logf("exit %d:\n%s", code, output)
		return false
	}
	user("meanwhile")
	before := sh(exactState)
	output, code := w.run("loopgate", "approve", "fix")
	t.Logf("exit %d:\n%s", code, output)
	if code == 0 {
		commit := map[bool]string{true: w.status().Branch, false: "HEAD"}[strings.Contains(output, "landed on branch")]
		if strings.Contains(output, "landed in your working tree") { // as the user would commit it, heeding the note
			commit = sh(`cp .git/index ../index; export GIT_INDEX_FILE="$WORK/index"; git add -A
				[ -z "$(ls node_modules/maker* 2>/dev/null)" ] || git add -f node_modules/maker*; git commit-tree -m All $(git write-tree)`)
		}
		sh(`commit=$(git rev-parse ` + strings.TrimSpace(commit) + `); git clone -qsn . ../ci; cd ../ci; git checkout -q $commit; test -f made; sh check.sh`)
		sh("loopgate undo")
	}
	if after := sh(exactState); after != before {
		t.Fatalf("before:\n%s\nafter:\n%s", before, after)
	}
	return code == 0
}
