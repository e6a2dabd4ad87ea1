package mdfile

import "strings"

// FrontMatter finds the lines between the two lines of dashes that may open a file. body is the index of the first line
// after them, and 0 if there are none. unclosed says that the first line of dashes has no second.
func FrontMatter(lines []string) (fields []string, body int, unclosed bool) {
	if len(lines) == 0 || strings.TrimSpace(lines[0]) != "---" {
		return nil, 0, false
	}
	for i := 1; i < len(lines); i++ {
		// Dashes that are indented further are part of a value.
		if strings.TrimSpace(lines[i]) == "---" && Indent(lines[i]) <= Indent(lines[0]) {
			return lines[1:i], i + 1, false
		}
	}
	return nil, 0, true
}
