package cron

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"loopgate/state"
)

var site = Site{"https://github.example", "o/r", "1", "abc"}

const passed = `{"slug":"s","state":"gate","gate":"review","verdict":{"verdict":"pass"},"result":"fine"}`

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestOnlyAgreeingEvidenceIsAPass(t *testing.T) {
	for _, c := range []struct {
		exit, report string
		want         Status
	}{
		{"3\n", passed, Passed},
		{"0", `{"slug":"s","skipped":"empty"}`, Skipped},
		{"1", `{"slug":"s","state":"no_pass"}`, NotPassed},
		{"3", strings.Replace(passed, "review", "stalled", 1), NotPassed},
		{"3", strings.Replace(passed, `"pass"`, `"fail"`, 1), NotPassed},
		{"3", `{"slug":"s","state":"gate","gate":"review"}`, NotPassed},
		{"3", strings.Replace(passed, `"s"`, `"other"`, 1), Failed},
		{"3", passed[:len(passed)-1], Failed},
		{"3", passed + passed, Failed},
		{"4", `{"slug":"s","state":"paused"}`, Failed},
		{"124", passed, Failed},
		{"", passed, Failed},
		{"0", "", Failed},
	} {
		if got := readOutcome(folder(t, map[string]string{"exit.txt": c.exit, "report.json": c.report}), "s").status(); got != c.want {
			t.Errorf("exit %q with %s is %q, want %q", c.exit, c.report, got, c.want)
		}
	}
}

// FuzzIssue puts the same text in every field that an agent can reach.
func FuzzIssue(f *testing.F) {
	for _, seed := range []string{"@all", "\n@all", "\r@all\u2028@all", "```\n@all", "🌈@", "\xff@", "</pre>\n\n# @all ", "@ \n\n\n", "\x1b]8;;@\a"} {
		for _, times := range []uint16{1, 1500, 65535} {
			f.Add(seed, times, times == 1500)
		}
	}
	f.Fuzz(func(t *testing.T, piece string, times uint16, failed bool) {
		s := strings.Repeat(piece, min(int(times), 200_000/(len(piece)+1)))
		o := outcome{exit: exitGate, log: s, Skipped: s, Report: state.Report{
			Run: s, State: state.AtGate, Gate: state.Review, Maker: s, Reason: s, Fix: s, Result: s, Notices: []string{s},
			Verdict: &state.Verdict{Verdict: state.Pass, Summary: s}, Checks: []state.CheckReport{{Name: s}}, Flags: []state.Flag{{Text: s}},
			Findings: state.Ledger{{State: state.Open, Finding: state.Finding{ID: s, File: s, Text: s}}},
		}}
		if failed {
			o.exit = s + "?"
		}
		body := o.issue("s", site).Body
		if len(body) > 65536 || !utf8.ValidString(body) || strings.ContainsAny(body, "\r\x1b") {
			t.Fatalf("the body has %d bytes, or is not clean", len(body))
		}
		for _, line := range strings.Split(body, "\n")[1:] {
			if !strings.HasPrefix(line, indent) && strings.ContainsAny(line, "@`<") {
				t.Fatalf("outside a code block: %.80q", line)
			}
		}
	})
}

func TestALongReportUsesTheRoomAndKeepsTheVerdict(t *testing.T) {
	o := outcome{Report: state.Report{Result: strings.Repeat("word ", 20000), Verdict: &state.Verdict{Verdict: state.Fail, Summary: "too long"}}}
	if body := o.issue("s", site).Body; len(body) != 65536 || !strings.Contains(body, cutNotice) || !strings.HasSuffix(body, "fail: too long") {
		t.Errorf("%d bytes, ending in %q", len(body), body[len(body)-200:])
	}
}

func TestProseIsWrappedAndCodeIsNot(t *testing.T) {
	long := strings.Repeat("word ", 30) + "end\n"
	kept := "| " + long + "```sh\n" + long + "```\n"
	if got, want := wrap(kept+long), kept+long[:100]+"\n"+long[100:]; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestPublishFindsItsOwnIssueOnALaterPage(t *testing.T) {
	entry := func(number int, login, slug, extra string) string {
		body, _ := json.Marshal(strings.ReplaceAll(marker(slug), "\n", "\r\n"))
		return fmt.Sprintf(`{"number":%d,"user":{"login":%q},"body":%s%s}`, number, login, body, extra)
	}
	dir := folder(t, map[string]string{
		"exit.txt": "3", "report.json": passed,
		"page1": "[" + strings.Repeat(entry(1, author, "s2", "")+",", 98) + entry(2, "stranger", "s", "") + "," + entry(3, author, "s", `,"pull_request":{}`) + "]",
		"page2": "[" + entry(4, author, "s", "") + "]",
		"gh": `#!/bin/sh
cd "$(dirname "$0")"
case "$3 $4" in
GET*) cat "page${4##*=}" ;;
"PATCH repos/o/r/issues/4") echo '{"number":4}' ;;
*) echo "unexpected: $*" >&2; exit 1 ;;
esac`,
	})
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	if got, err := Publish(t.Context(), site, "s", dir); err != nil || got != (Published{"s", Passed, 4}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if err := os.Remove(filepath.Join(dir, "page2")); err != nil {
		t.Fatal(err)
	}
	if _, err := Publish(t.Context(), site, "s", dir); err == nil || !strings.Contains(err.Error(), "page2") {
		t.Errorf("a failed listing must not open a second issue; got %v", err)
	}
}
