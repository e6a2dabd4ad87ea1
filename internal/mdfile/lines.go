// Package mdfile reads and edits Markdown a line at a time, and leaves the bytes of every other line as they are.
// Layer: plumbing.
package mdfile

import (
	"slices"
	"strings"
)

// Line is one line of a file, and its own ending.
type Line struct{ Text, End string }

// Split knows every kind of line end, and a file may mix them.
func Split(content string) []Line {
	var lines []Line
	for content != "" {
		cut := strings.IndexAny(content, "\r\n")
		if cut < 0 {
			return append(lines, Line{Text: content})
		}
		end := content[cut : cut+1]
		for _, longer := range []string{"\r\n", "\r\r\n"} {
			if strings.HasPrefix(content[cut:], longer) {
				end = longer
			}
		}
		lines, content = append(lines, Line{content[:cut], end}), content[cut+len(end):]
	}
	return lines
}

// Join undoes Split.
func Join(lines []Line) string {
	var content strings.Builder
	for _, l := range lines {
		content.WriteString(l.Text)
		content.WriteString(l.End)
	}
	return content.String()
}

// Texts gives the lines without their ends.
func Texts(lines []Line) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.Text
	}
	return texts
}

// Splice replaces count lines from index at. New lines end as the first does, and a missing final newline stays so.
func Splice(lines []Line, at, count int, added []string) []Line {
	end, open := "\n", len(lines) > 0 && lines[len(lines)-1].End == ""
	if len(lines) > 0 && lines[0].End != "" {
		end = lines[0].End
	}
	result := slices.Clone(lines)
	if open {
		result[len(result)-1].End = end
	}
	fresh := make([]Line, len(added))
	for i, text := range added {
		fresh[i] = Line{text, end}
	}
	if result = slices.Replace(result, at, at+count, fresh...); open && len(result) > 0 {
		result[len(result)-1].End = ""
	}
	return result
}

// Indent is the number of columns before a line's text. A tab counts as four.
func Indent(line string) int {
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(margin) + 3*strings.Count(margin, "\t")
}
