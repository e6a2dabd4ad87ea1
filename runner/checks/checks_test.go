package checks

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"loopgate/specs"
	"loopgate/state"
)

const oneTest = `<testsuite><testcase name="a"/></testsuite>`

func run(t *testing.T, dir string, check specs.Check) state.CheckResult {
	t.Helper()
	result, err := Run(t.Context(), Place{Dir: dir, Env: []string{"XML=" + oneTest}, Timeout: time.Minute}, check)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestOnlyWhatThisRunWroteIsRead(t *testing.T) {
	for _, c := range []struct{ command, report, want string }{
		{`echo "$XML"`, "", "passed, scoring 1.000 (1 of 1"},
		{`echo chatter; echo "$XML" >"$LOOPGATE_REPORT"`, "", "passed, scoring 1.000 (1 of 1"},
		{`echo "$XML" >planted.xml`, "./planted.xml", "passed, scoring 1.000 (1 of 1"},
		{`echo "$XML" | tee a.xml >b.xml`, "*.xml", "passed, scoring 1.000 (2 of 2"},
		{`echo "$XML"`, "planted.xml", "did not write planted.xml"},
		{`ln -s planted.xml link.xml`, "link.xml", "did not write link.xml"},
		{`ln -s "$PWD/planted.xml" "$LOOPGATE_REPORT"`, "", "failed, scoring 0.000"},
		{`mkfifo "$LOOPGATE_REPORT"`, "", "not a plain file"},
		{`echo "<testsuite><testcase/>"`, "", "not whole JUnit XML"},
		{`echo "$XML"; kill -9 $$`, "", "crashed with exit 137"},
		{`head -c 68000000 /dev/zero`, "", "over 64 MiB"},
	} {
		dir := t.TempDir()
		planted := filepath.Join(dir, "planted.xml")
		if err := os.WriteFile(planted, []byte(oneTest), 0o644); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(planted, time.Time{}, time.Now().Add(time.Hour)); err != nil {
			t.Fatal(err)
		}
		result := run(t, dir, specs.Check{Run: c.command, Score: specs.Score{Reader: specs.JUnit, Report: c.report}})
		if !strings.Contains(result.Outcome(), c.want) {
			t.Errorf("%s: %s", c.command, result.Outcome())
		}
	}
}

func TestATimedOutCheckScoresZero(t *testing.T) {
	result := run(t, t.TempDir(), specs.Check{Run: "echo []; sleep 600", Timeout: 200 * time.Millisecond, Score: specs.Score{Reader: specs.Ruff, NoWorse: true}})
	if result.Outcome() != "failed, scoring 0.000 (timed out)" {
		t.Error(result.Outcome())
	}
}

func TestOneFailureHasOneDigest(t *testing.T) {
	digest := func(said string) string {
		return run(t, t.TempDir(), specs.Check{Run: "echo " + said + "; false"}).Digest
	}
	same := digest("2 failed at 0xc0a1 in 0.31s")
	if same != digest("2 failed at 0xf00 in 12.5s") || same == digest("1 failed at 0xc0a1 in 0.31s") {
		t.Error("the digest follows times, or does not follow counts")
	}
}

func TestParallelChecksRunTogether(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "meet"), 0o600); err != nil {
		t.Fatal(err)
	}
	batches := Batches([]specs.Check{{}, {Run: "cat meet", Parallel: true}, {Run: "echo met >meet", Parallel: true}, {}, {Parallel: true}})
	if len(batches) != 4 {
		t.Fatalf("got %+v", batches)
	}
	results, err := Together(t.Context(), Place{Dir: dir, Timeout: time.Minute}, batches[1])
	if err != nil || results[0].Output != "met\n" || !results[1].Passed {
		t.Fatalf("got %+v, %v", results, err)
	}
}
