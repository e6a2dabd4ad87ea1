package vault

import "strings"

// Marks are Obsidian tags that say whose a line, a section or a note is.
const (
	GeneralMark = "#general"
	projectMark = "#project/"
)

// Mark is the tag that keeps text to this project.
func (p Project) Mark() string { return projectMark + p.ID }

// Unmarked disarms the marks in outside text, which must not choose its own audience.
func Unmarked(s string) string {
	for strings.Contains(s, GeneralMark) || strings.Contains(s, projectMark) {
		s = strings.ReplaceAll(strings.ReplaceAll(s, GeneralMark, "＃general"), projectMark, "＃project/")
	}
	return s
}
