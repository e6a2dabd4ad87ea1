package integrity

import (
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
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
	switch readable := old.err == nil && next.err == nil && old.size < MaxFile; {
	case readable && r.onlyGrew(file, old.text, next.text):
	case readable && sourceLanguage(file) == ruby && !strings.Contains(old.text, "<<") && r.onlyGrew(file, rubyLines(old.text), rubyLines(next.text)):
		r.add(state.Flag{Kind: kindEdit, File: c.Path, Stops: state.StopsUnlessOriginalsPass}, reworded.format, "the tests", c.Path)
	default:
		r.flag(kindAssertion, c.Path, "Edits existing test data or expected output in %s.", c.Path)
	}
}

func (r *review) onlyGrew(file, old, next string) bool {
	switch {
	case old == next:
		return true
	case strings.Contains(old, "\nexports[`"): // Jest and Vitest keep many snapshots in one file
		before, after := parse(javascript, old), parse(javascript, next)
		d := r.compare(before, after)
		named := map[uint64]bool{}
		for _, s := range before {
			named[s[:min(2, len(s))].key()] = true
		}
		return len(d.lost) == 0 && !slices.ContainsFunc(d.added, func(a addition) bool { return len(a.stmt) > 1 && named[a.stmt[:2].key()] })
	case path.Ext(file) == ".json":
		before, after := parse(javascript, old), parse(javascript, next)
		return blockOf(before...).hash == blockOf(after...).hash || !wholeValue().MatchString(file) && len(r.compare(before, after).lost) == 0
	case wholeValue().MatchString(file) || !growingFile().MatchString(file):
		return false
	}
	return linesKept(old, next) && countSkips(next) <= countSkips(old)
}

func countSkips(source string) int {
	return len(slices.DeleteFunc(contentLines(source), func(line string) bool { return !skipLine().MatchString(line) }))
}
