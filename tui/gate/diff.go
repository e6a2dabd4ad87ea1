package gate

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/layout"
	"loopgate/tui/theme"
)

const (
	diffLimit = 512 << 10
	noChange  = "no change"
	gutter    = 6        // cells for a line number and a space
	continued = "    ~ " // in the gutter of a wrapped line
)

// Differ compares snapshots.
type Differ interface {
	Changes(ctx context.Context, from, to string) ([]git.Change, error)
	Diff(ctx context.Context, from, to string, limit int) (git.Patch, error)
}

// The kinds of row. A laid-out row starts with one, and is given its colour only when it is in view.
const (
	fileRow    = 'F'
	noteRow    = 'n'
	warningRow = 'w'
	addedRow   = '+'
	deletedRow = '-'
	sameRow    = ' '
)

type diffLine struct {
	kind   byte
	number int32
	text   string
}

type diffFile struct {
	path  string
	lines []diffLine
}

type diff struct {
	ready   bool
	err     error
	changes []git.Change
	files   []diffFile
	cut     []string
	run     string
}

type loaded struct {
	model *Model
	since bool
	diff  diff
}

func (m *Model) hasSince() bool { return m.lastLooked != "" && m.run.Spec.Autonomy.Edits() }

func (m *Model) diff() *diff {
	if m.since {
		return &m.recent
	}
	return &m.whole
}

func (m *Model) load(since bool) tea.Cmd {
	ctx, repo, from, to, id := m.ctx, m.repo, m.run.Base, m.snapshot, m.run.ID
	if since {
		from = m.lastLooked
	}
	return func() tea.Msg {
		d := diff{ready: true, run: id}
		var patch git.Patch
		if d.changes, d.err = repo.Changes(ctx, from, to); d.err == nil {
			patch, d.err = repo.Diff(ctx, from, to, diffLimit)
		}
		d.files, d.cut = parse(patch.Text), patch.Cut
		return loaded{m, since, d}
	}
}

func (m *Model) take(msg loaded) {
	if msg.since {
		m.recent = msg.diff
	} else {
		m.whole = msg.diff
	}
	m.Refresh()
}

var hunkHeader = text.Pattern(`^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@`)

// parse never fails: a line that it does not know is shown as a note.
func parse(patch string) []diffFile {
	var files []diffFile
	var before, after int32
	inHunk := false
	for line := range strings.Lines(patch) {
		line = strings.TrimSuffix(line, "\n")
		if names, starts := strings.CutPrefix(line, "diff --git "); starts {
			files, inHunk = append(files, diffFile{path: pathOf(names)}), false
			continue
		}
		if len(files) == 0 || line == "" {
			continue
		}
		file := &files[len(files)-1]
		add := func(kind byte, number int32, text string) {
			file.lines = append(file.lines, diffLine{kind, number, visible(text)})
		}
		switch hunk := hunkHeader().FindStringSubmatch(line); {
		case hunk != nil:
			from, _ := strconv.ParseInt(hunk[1], 10, 32)
			to, _ := strconv.ParseInt(hunk[2], 10, 32)
			before, after, inHunk = int32(from), int32(to), true
			add(noteRow, 0, line)
		case inHunk && line[0] == deletedRow:
			add(deletedRow, before, line[1:])
			before++
		case inHunk && line[0] == addedRow:
			add(addedRow, after, line[1:])
			after++
		case inHunk && line[0] == sameRow:
			add(sameRow, after, line[1:])
			before, after = before+1, after+1
		case strings.HasPrefix(line, "index "), strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "):
		case strings.HasPrefix(line, "rename to "):
			file.path = unquote(strings.TrimPrefix(line, "rename to "))
		default:
			add(noteRow, 0, line)
		}
	}
	return files
}

// pathOf reads "a/x b/x". The two are the same length unless the file was renamed, and then a later line names it.
func pathOf(names string) string {
	return strings.TrimPrefix(unquote(names[min(len(names), len(names)/2+1):]), "b/")
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// visible spells out what text.Clean would drop: a reviewer must see an escape code or a direction override in code.
func visible(line string) string {
	line = layout.Untab(line)
	if !strings.ContainsAny(line, "\r\n") && text.Clean(line) == line {
		return line
	}
	var out strings.Builder
	for _, letter := range line {
		switch s := string(letter); {
		case letter < ' ':
			out.WriteString("^" + string(letter+'@'))
		case text.Clean(s) != s:
			fmt.Fprintf(&out, "<%U>", letter)
		default:
			out.WriteString(s)
		}
	}
	return out.String()
}

func (d *diff) layOut(width int) (rows []string, starts []int) {
	say := func(kind byte, words string) {
		for _, row := range layout.Wrap(words, width) {
			rows = append(rows, string(kind)+row)
		}
	}
	switch {
	case !d.ready:
		say(noteRow, "Reading the diff…")
	case d.err != nil:
		say(warningRow, theme.Fail+" The diff could not be read: "+text.Line(d.err.Error()))
	case len(d.changes) == 0:
		say(warningRow, noChange)
	case len(d.cut) > 0:
		say(warningRow, fmt.Sprintf("%s This diff is cut to fit: %s shortened or left out. `loopgate diff %s` prints all of it.",
			theme.Warn, state.Plural(len(d.cut), "file"), text.Line(d.run)))
	}
	for _, file := range d.files {
		if len(rows) > 0 {
			say(noteRow, "")
		}
		starts = append(starts, len(rows))
		say(fileRow, visible(file.path))
		if slices.Contains(d.cut, file.path) {
			say(warningRow, theme.Warn+" only the start of this file's diff is shown")
		}
		for _, line := range file.lines {
			if line.kind == noteRow {
				say(noteRow, line.text)
				continue
			}
			// A long line is wrapped, so that no part of a change is out of sight.
			number := fmt.Sprintf("%*d ", gutter-1, line.number%100000)
			for start, end := range layout.Breaks(line.text, width-gutter-2, false) {
				rows = append(rows, string(line.kind)+number+line.text[start:end])
				number = continued
			}
		}
	}
	return rows, starts
}

func (m *Model) paintDiff(rows []string) []string {
	t, painted := m.theme, make([]string, len(rows))
	for i, row := range rows {
		switch kind, rest := row[0], row[1:]; kind {
		case fileRow:
			painted[i] = t.Title.Render(rest)
		case noteRow:
			painted[i] = t.Muted.Render(rest)
		case warningRow:
			painted[i] = t.Warning.Render(rest)
		case addedRow:
			painted[i] = t.Muted.Render(rest[:gutter]) + t.Good.Render("+ "+rest[gutter:])
		case deletedRow:
			painted[i] = t.Muted.Render(rest[:gutter]) + t.Bad.Render("- "+rest[gutter:])
		default:
			painted[i] = t.Muted.Render(rest[:gutter]) + "  " + rest[gutter:]
		}
	}
	return painted
}

// fileInView is the index of the file at the top of the diff, or -1.
func (m *Model) fileInView() int {
	top := m.view(diffPage).Top()
	starts := m.pages[diffPage].starts
	next, _ := slices.BinarySearch(starts, top+1)
	return min(max(0, next-1), len(starts)-1)
}

func (m *Model) fileLabel(width int) string {
	i, files := m.fileInView(), m.diff().files
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("%s %d/%d", layout.Cut(visible(files[i].path), width), i+1, len(files))
}

func (m *Model) stepFile(forward bool) {
	i, view := m.fileInView(), m.view(diffPage)
	switch starts := m.pages[diffPage].starts; {
	case i < 0:
	case forward:
		view.Go(starts[min(i+1, len(starts)-1)])
	case view.Top() > starts[i]:
		view.Go(starts[i])
	case i > 0:
		view.Go(starts[i-1])
	default:
		view.Go(0)
	}
}
