package gate

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
	"loopgate/tui/internal/diffview"
	"loopgate/tui/internal/syntax"
	"loopgate/tui/theme"
)

// proofLines is how much of a proof's output stands beside the code. The findings page has more.
const proofLines = 3

// addUnchanged ends the diff with the other files that open findings are about, such as a caller that was missed.
func (m *Model) addUnchanged() {
	for _, entry := range slices.Concat(m.found(), m.run.Ledger.In(state.Open)) {
		if file := path.Clean(entry.File); entry.Line > 0 && file != "." && filepath.IsLocal(file) && m.whole.named(file) == nil {
			m.whole.Files = append(m.whole.Files, &diffview.File{Path: file, Status: diffview.Unchanged, ID: "unchanged"})
		}
	}
}

// annotate puts the flags, the findings and the comments beside their lines.
func (m *Model) annotate(d *diff) {
	t := m.theme
	for _, f := range d.Files {
		f.Notes = nil
	}
	add := func(file string, note diffview.Note) {
		// The old side of the recent diff is not the one that such lines were counted in.
		if note.Old && d == &m.recent {
			note.Place = diffview.Place{}
		}
		if f := d.named(file); f != nil {
			f.Notes = append(f.Notes, note)
		}
	}
	for _, flag := range m.result().Flags() {
		if f := m.whole.named(flag.File); f != nil { // a flag is about the whole change
			if _, known := m.whole.flagPlaces[flag]; !known {
				m.whole.flagPlaces[flag] = placeOf(flag, f)
			}
			note := diffview.Note{Place: m.whole.flagPlaces[flag], Style: t.Warning, Title: theme.Warn + " flag", Text: flag.Text}
			if flag.Stops == state.StopsNever {
				note.Style, note.Title = t.Muted, "flag that stops nothing"
			}
			add(f.Path, note)
		}
	}
	for _, entry := range slices.Concat(m.found(), m.run.Ledger) {
		if entry.State != state.Fixed {
			add(path.Clean(entry.File), m.findingNote(entry))
		}
	}
	for _, c := range m.marks.Comments {
		title := "your comment"
		if c.EndLine > c.Line {
			title += fmt.Sprintf(" on lines %d-%d", c.Line, c.EndLine)
		}
		place := diffview.Place{Line: c.Line, EndLine: c.EndLine, Old: c.Old}
		add(c.File, diffview.Note{Place: place, Style: t.Accent, Title: join(title, "not sent"), Text: c.Text, Owner: c})
	}
	d.Refresh()
}

func (m *Model) findingNote(entry state.Entry) diffview.Note {
	note := diffview.Note{Place: diffview.Place{Line: entry.Line}, Style: m.theme.Warning, Text: entry.Text, Owner: entry.Finding}
	mark, status, line := theme.Pending, "", ""
	switch {
	case entry.State != state.Open:
		mark, status, note.Style = "–", entry.State, m.theme.Muted
	case entry.Severity == state.Blocker:
		mark, note.Style = theme.Fail, m.theme.Bad
	}
	if entry.Line > 0 {
		line = fmt.Sprint("line ", entry.Line)
	}
	if c := entry.Comment; c != nil {
		note.Place = diffview.Place{Line: c.Line, EndLine: c.EndLine, Old: c.Old}
	}
	note.Title = mark + " " + join(entry.ID, entry.Severity, line, status, entry.Proof.Label())
	if proof := entry.Latest(); proof != nil {
		note.Text += "\n$ " + proof.Run + "\n" + proof.Why
		if output := strings.Split(strings.TrimSpace(bareFail().ReplaceAllString(unpadded(proof.Output), "")), "\n"); proof.Is(state.Proven) {
			note.Text += text.Head(strings.Join(output[max(0, len(output)-proofLines):], "\n"), 400)
		}
	}
	return note
}

// bareFail matches the lines that end the output of go test, and say nothing of the cause.
var bareFail = text.Pattern(`(?m)^FAIL(?:\t.*)?$`)

var (
	flagAdds  = text.Pattern(`^Adds (?:a case for )?(.+?)(?: and | to |, )`)
	flagWords = text.Pattern(`"[^"]+"|[^\s,]+`)
)

// placeOf finds the change that a flag is about. A flag has no line, but its text names the test or the code.
func placeOf(flag state.Flag, f *diffview.File) diffview.Place {
	if adds := flagAdds().FindStringSubmatch(flag.Text); adds != nil {
		bare := strings.NewReplacer(" ", "", "\t", "", "…", "").Replace
		if place, found := f.Find(func(line string) bool { return strings.Contains(bare(line), bare(adds[1])) }); found {
			return place
		}
	}
	for _, word := range flagWords().FindAllString(strings.ReplaceAll(flag.Text, flag.File, ""), -1) {
		word = strings.TrimSuffix(word, ".")
		if len(word) < 3 || strings.Trim(word[1:], "abcdefghijklmnopqrstuvwxyz") == "" { // prose
			continue
		}
		word = strings.Trim(word, `"…`)
		names := []string{word}
		if i := strings.LastIndexAny(word, ".:/"); i >= 0 && i < len(word)-1 { // a method comes with its class
			names = append(names, word[i+1:])
		}
		for _, name := range names {
			if place, found := f.Find(func(line string) bool {
				_, after, holds := strings.Cut(line, name)
				return holds && syntax.WordLength(after) == 0
			}); found {
				return place
			}
		}
	}
	return diffview.Place{}
}
