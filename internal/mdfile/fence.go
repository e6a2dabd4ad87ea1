package mdfile

import (
	"strings"
)

// Fence is the marks that opened a code block, or "" outside one.
type Fence string

// FenceOf returns the marks with which a line opens a code block, if it does.
func FenceOf(line string) Fence {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return Fence(line[:len(line)-len(info)])
}

// ClosedBy reports whether a line ends the block: it must have the same marks, as many or more, and nothing else.
func (f Fence) ClosedBy(line string) bool {
	line = strings.TrimSpace(line)
	return f != "" && strings.HasPrefix(line, string(f)) && strings.Trim(line, string(f[:1])) == ""
}

// Step moves past a line, and reports whether that was part of a code block, its fences included.
func (f *Fence) Step(line string) (code bool) {
	if *f == "" {
		*f = FenceOf(line)
		return *f != ""
	}
	if f.ClosedBy(line) {
		*f = ""
	}
	return true
}

// Backticks gives a run of at least this many that content does not hold, and so cannot close.
func Backticks(content string, least int) string {
	run := 0
	for i := range len(content) {
		if run++; content[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
