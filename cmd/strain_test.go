package cmd

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/soak"
	"loopgate/internal/text"
	"loopgate/tui/tuitest"
)

func TestAFloodOfOutputStaysUnder60MiB(t *testing.T) {
	if !soak.On() {
		t.Skip("`make soak` runs it")
	}
	if runtime.GOOS != "linux" {
		t.Skip("peak memory is read the Linux way")
	}
	t.Parallel()
	binary, err := tuitest.Build(t.TempDir()) // without the race detector, whose own memory would count
	must(err)
	flood := `yes "$(printf 'a line \033[31m\377 of output')" | head -c 30000000; head -c 70000000 /dev/zero | tr '\0' x; echo`
	w := newWorld(t, map[string]string{
		"maker.sh": "echo new >a.txt; " + flood, "checker.sh": flood + "; echo PASS", "flood.sh": flood,
		"repo/.loops/specs/fix.yaml": "{goal: x, autonomy: L2, maker: maker, checker: checker, checks: [sh $WORK/flood.sh]}",
	})
	// A child starts with its parent's peak on record, so a small program stands between this process and loopgate.
	const peak = `import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)`
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is needed to read the peak")
	}
	var code, mib int
	output, _ := w.run("python3", "-c", peak, binary, "run", "fix")
	if _, err := fmt.Sscan(output, &code, &mib); err != nil || code != int(cli.ExitGate) || mib >= 60 {
		t.Fatalf("exit code and peak MiB: %q", output)
	}
	t.Logf("peak: %d MiB", mib)
}

// fillDisk fills the file system that holds .loops/state while the maker runs, and frees it before resuming.
const fillDisk = `
mkdir .loops/state && mount -t tmpfs -o size=1m tmpfs .loops/state || exit 77
loopgate run fix 2>&1; echo "run exited $?"
rm .loops/state/ballast
loopgate resume fix; loopgate approve fix
`

func TestAFullDiskPausesAndLosesNothing(t *testing.T) {
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		t.Skip("a private mount cannot be made here")
	}
	t.Parallel()
	w := newWorld(t, map[string]string{"maker.sh": `
if [ ! -f b.txt ]; then
	echo early >b.txt
	cat /dev/zero >"$WORK/repo/.loops/state/ballast"
	seq 5000
fi
echo new >a.txt; echo done`})
	output, code := w.run("env", "LOOPGATE_SANDBOX=off", "unshare", "-rm", "sh", "-c", fillDisk)
	if code == 77 {
		t.Skip("tmpfs cannot be mounted here")
	}
	if !strings.Contains(output, "no space left") || !strings.Contains(output, "run exited 4") || code != 0 || w.read("repo/b.txt") != "early\n" {
		t.Fatalf("exit %d:\n%s", code, text.Ends(output, 3000))
	}
}
