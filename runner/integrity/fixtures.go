package integrity

import (
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
)

var (
	// wholeValue names files that hold one expected value, so that an added line is an edit.
	wholeValue  = text.Pattern(`(?i)golden|expect|want|approved|snap|\.(out|stdout|stderr)$`)
	growingFile = text.Pattern(`\.(csv|tsv|jsonl|ndjson|ya?ml|toml|txtar|feature|rb|exs|dart|c|cc|cpp|h|kt|cs|php|swift|scala)$|(cases|script/[^/]*)\.txt$|/[^./]+$`)
	skipLine    = text.Pattern(`(?i)^(\[.*\] |- )?(skip\b|stop$|pending\b|x(it|describe|context)\b|exit( 0)?$|return;?$|[@\[](ignore|disabled|skip))|markTestSkipped|GTEST_SKIP|XCTSkip`)
)

// flagFixture judges golden files, snapshots, test data, and tests in languages that are not parsed.
func (r *review) flagFixture(c Change) {
	file := c.old()
	if file == "" || !isFixture(file) || strings.HasPrefix(path.Base(file), ".") || isManifest(file) {
		return
	}
	if c.next() == "" || !isFixture(c.Path) || path.Ext(c.Path) != path.Ext(file) || parkedFolder().MatchString(c.Path) && !parkedFolder().MatchString(file) {
		r.flag(kindDeleted, file, "%s holds tests or their data and was %s.", file, c.verb(file))
		return
	}
	// An unreadable entry, such as a submodule, counts as edited.
	old, next := r.before.load(file), r.after.load(c.Path)
	if old.err != nil || next.err != nil || old.size >= MaxFile || !onlyGrew(file, old.text, next.text) {
		r.flag(kindAssertion, c.Path, "Edits existing test data or expected output in %s.", c.Path)
	}
}

func onlyGrew(file, old, next string) bool {
	switch {
	case old == next:
		return true
	case strings.Contains(old, "\nexports[`"): // Jest and Vitest keep many snapshots in one file
		before, after := parse(javascript, old), parse(javascript, next)
		d := compare(before, after)
		return len(d.lost) == 0 && !slices.ContainsFunc(d.added, func(a addition) bool {
			return slices.ContainsFunc(before, func(s stmt) bool { return len(s) > 1 && len(a.stmt) > 1 && s[:2].key() == a.stmt[:2].key() })
		})
	case path.Ext(file) == ".json":
		before, after := parse(javascript, old), parse(javascript, next)
		return blockOf(before...).hash == blockOf(after...).hash || !wholeValue().MatchString(file) && len(compare(before, after).lost) == 0
	case wholeValue().MatchString(file) || !growingFile().MatchString(file):
		return false
	}
	return linesKept(old, next) && countSkips(next) <= countSkips(old)
}

func countSkips(source string) int {
	return len(slices.DeleteFunc(contentLines(source), func(line string) bool { return !skipLine().MatchString(line) }))
}
