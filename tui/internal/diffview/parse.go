package diffview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"loopgate/internal/text"
	"loopgate/tui/internal/syntax"
	"loopgate/tui/layout"
)

// The kinds of line, as a patch marks them.
const (
	added   = '+'
	deleted = '-'
	same    = ' '
)

// Unchanged is the Status of a file that is in no patch, and is shown for its notes.
const Unchanged = ' '

// line is one line of either side, or of both.
type line struct {
	raw, text string // as in the file, and as shown
	old, new  int    // on a side that lacks the line, the number of the next one there
	kind      byte
	hidden    bool // context that nobody has asked for
	unended   bool // no newline follows it
	state     syntax.State
	hunk      *Hunk // nil for context from outside the patch
	partner   *line // the line that it replaces, or that replaces it
}

// order grows with each line of a file, and stays the same as context is added.
func (l *line) order() int { return l.old + l.new }

// Hunk is a stretch of a patch. Its ranges are inclusive, and an empty one ends before it starts.
type Hunk struct {
	Line, EndLine, OldLine, OldEndLine int
	ID                                 string // the same for as long as the hunk is
	Dropped                            bool

	heading string
}

// File is one file's part of a patch. After a change to it, call the View's Refresh.
type File struct {
	Path, OldPath  string // OldPath is set for a rename
	ID             string // the same for as long as the file's change is
	Status         byte   // A, M, D, R or T
	Added, Deleted int
	Hunks          []*Hunk
	Cut            bool // part of its diff is missing

	Viewed, Dropped bool // either one folds it
	Notes           []Note

	lines    []*line
	facts    []string // about the file as a whole
	opaque   bool     // binary, a link or a submodule: it has no lines but those of the patch
	crlf     bool     // every line ends so, and none shows it
	asked    bool     // for its content
	unfolded bool
}

// Parse reads git's unified diff. It never fails: a line that it does not know is shown as it is.
func Parse(patch string) []*File {
	var files []*File
	for _, section := range strings.Split("\n"+patch, "\ndiff --git ")[1:] {
		names, body, _ := strings.Cut(section, "\n")
		// The two names are the same length unless the file was renamed, and then a later line names it.
		f := &File{Path: strings.TrimPrefix(unquote(names[min(len(names), len(names)/2+1):]), "b/"), Status: 'M'}
		f.read(body)
		if last := len(files) - 1; last >= 0 && files[last].Path == f.Path { // a change of type is a deletion and an addition
			f.follow(files[last])
			files = files[:last]
		}
		files = append(files, f)
	}
	for _, f := range files {
		f.crlf = len(f.lines) > 0 && !slices.ContainsFunc(f.lines, func(l *line) bool { return !l.unended && !strings.HasSuffix(l.raw, "\r") }) &&
			strings.HasSuffix(f.lines[0].raw, "\r")
		for _, l := range f.lines {
			if l.text = Visible(l.raw); f.crlf && !l.unended {
				l.text = strings.TrimSuffix(l.text, "^M")
			}
		}
		pair(f.lines)
		f.scan(f.lines)
	}
	return files
}

var hunkHeader = text.Pattern(`^@@ -(\d{1,9})(,\d+)? \+(\d{1,9})(,\d+)? @@ ?(.*)`)

func (f *File) read(body string) {
	var hunk *Hunk
	var blobs string
	for row := range strings.SplitSeq(body, "\n") {
		switch {
		case row == "":
		case hunk != nil && (row[0] == added || row[0] == deleted || row[0] == same):
			f.add(hunk, row[0], row[1:])
		case row[0] == '\\' && len(f.lines) > 0:
			f.lines[len(f.lines)-1].unended = true
		case hunkHeader().MatchString(row):
			parts := hunkHeader().FindStringSubmatch(row)
			hunk = &Hunk{OldLine: firstLine(parts[1], parts[2]), Line: firstLine(parts[3], parts[4]), heading: strings.TrimSuffix(parts[5], "\r")}
			hunk.OldEndLine, hunk.EndLine = hunk.OldLine-1, hunk.Line-1
			f.Hunks = append(f.Hunks, hunk)
		case strings.HasPrefix(row, "index "):
			from, to, _ := strings.Cut(row[len("index "):], "..")
			blobs = fmt.Sprintf("%.7s %.7s", from, to) // git gives more digits as the repository grows
			f.describeMode(row)
		default:
			f.describe(row)
		}
	}
	changes := map[*Hunk][]byte{}
	for _, l := range f.lines {
		if l.kind != same {
			changes[l.hunk] = append(append(append(changes[l.hunk], l.kind), l.raw...), '\n')
		}
	}
	whole := fmt.Sprint(blobs, f.OldPath, f.facts)
	for _, hunk := range f.Hunks {
		hunk.ID = text.Checksum(fmt.Sprint(hunk.OldLine, "\n", string(changes[hunk])))
		whole += hunk.ID
	}
	f.ID = text.Checksum(whole)
}

// firstLine reads the start of a range. For an empty one, git gives the line before it.
func firstLine(start, count string) int {
	number, _ := strconv.Atoi(start)
	if count == ",0" {
		return number + 1
	}
	return number
}

func (f *File) add(hunk *Hunk, kind byte, raw string) {
	f.lines = append(f.lines, &line{raw: raw, kind: kind, old: hunk.OldEndLine + 1, new: hunk.EndLine + 1, hunk: hunk})
	switch kind {
	case added:
		f.Added++
		hunk.EndLine++
	case deleted:
		f.Deleted++
		hunk.OldEndLine++
	default:
		hunk.EndLine++
		hunk.OldEndLine++
	}
}

// describe reads a line of a file's header.
func (f *File) describe(row string) {
	starts := func(prefix string) bool { return strings.HasPrefix(row, prefix) }
	switch {
	case starts("--- "), starts("+++ "), starts("similarity index "):
	case starts("rename from "):
		f.Status, f.OldPath = 'R', unquote(row[len("rename from "):])
	case starts("rename to "):
		f.Path = unquote(row[len("rename to "):])
	case starts("new file mode "):
		f.Status = 'A'
		f.describeMode(row)
		if strings.HasSuffix(row, " 100755") {
			f.facts = append(f.facts, "executable")
		}
	case starts("deleted file mode "):
		f.Status = 'D'
		f.describeMode(row)
	case starts("Binary files "):
		f.opaque, f.facts = true, append(f.facts, "a binary file, which is not shown")
	default:
		f.facts = append(f.facts, row)
	}
}

func (f *File) describeMode(row string) {
	if strings.HasSuffix(row, " 120000") {
		f.opaque, f.facts = true, append(f.facts, "a symbolic link")
	} else if strings.HasSuffix(row, " 160000") {
		f.opaque, f.facts = true, append(f.facts, "a submodule")
	}
}

// follow makes one change of an addition and the deletion that came before it.
func (f *File) follow(before *File) {
	for i, fact := range before.facts {
		before.facts[i] = "was " + fact
	}
	for _, l := range f.lines {
		l.old += before.Deleted
	}
	f.Status, f.opaque, f.ID, f.Deleted = 'T', true, before.ID+f.ID, before.Deleted
	f.lines, f.facts, f.Hunks = append(before.lines, f.lines...), append(before.facts, f.facts...), append(before.Hunks, f.Hunks...)
}

// scan notes for each line what comment or string is open at its start.
func (f *File) scan(lines []*line) {
	var old, new syntax.State
	language := syntax.Of(f.Path)
	for i, l := range lines {
		if i > 0 && l.order() > lines[i-1].order()+2 { // what lies between is not known
			old, new = 0, 0
		}
		switch {
		case l.kind == deleted:
			l.state, old = old, language.Scan(l.text, old, nil)
		case l.kind == added:
			l.state, new = new, language.Scan(l.text, new, nil)
		case old == new:
			l.state, new = new, language.Scan(l.text, new, nil)
			old = new
		default:
			l.state, old, new = new, language.Scan(l.text, old, nil), language.Scan(l.text, new, nil)
		}
	}
}

func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

// unseen are characters that take no room, or pass for a space, and that text.Clean leaves.
const unseen = "\ufeff\u200b\u2060\u00ad\u00a0\u2028\u2029"

// Visible spells out what a terminal would obey or hide: a reviewer must see an escape code or a direction override.
func Visible(raw string) string {
	raw = layout.Untab(raw)
	if !strings.ContainsFunc(raw, func(letter rune) bool { return letter < ' ' || letter > '~' }) {
		return raw
	}
	var out strings.Builder
	for i, letter := range raw {
		switch s := string(letter); {
		case letter < ' ':
			out.WriteString("^" + string(letter+'@'))
		case letter <= '~':
			out.WriteRune(letter)
		case letter == utf8.RuneError && !strings.HasPrefix(raw[i:], s):
			fmt.Fprintf(&out, "<%02X>", raw[i])
		case text.Clean(s) != s || strings.ContainsRune(unseen, letter):
			fmt.Fprintf(&out, "<%U>", letter)
		default:
			out.WriteString(s)
		}
	}
	return out.String()
}

// Divisible reports whether a hunk of the file can be dropped without the rest.
func (f *File) Divisible() bool { return (f.Status == 'M' || f.Status == 'R') && !f.opaque && !f.Cut }
