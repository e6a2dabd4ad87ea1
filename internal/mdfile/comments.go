package mdfile

import "strings"

// WithoutComments drops HTML comments, and the lines that hold nothing else. One that is shown as code, or is never
// closed, stays.
func WithoutComments(content string) string {
	var out strings.Builder
	var fence Fence
	for content != "" {
		line := firstLine(content)
		if fence.Step(line) {
			out.WriteString(line)
			content = content[len(line):]
			continue
		}
		kept, cut := "", false
		for at := commentStart(line); at >= 0; at = commentStart(line) {
			_, after, closed := strings.Cut(content[at+len("<!"):], "-->")
			if !closed {
				break
			}
			kept, cut, content = kept+line[:at], true, after
			line = firstLine(content)
		}
		if !cut || strings.TrimSpace(kept+line) != "" {
			out.WriteString(kept + line)
		}
		content = content[len(line):]
	}
	return out.String()
}

// firstLine includes the line's end.
func firstLine(content string) string {
	for line := range strings.Lines(content) {
		return line
	}
	return ""
}

// commentStart finds the first comment that opens outside a code span, or gives -1.
func commentStart(line string) int {
	for i := 0; i < len(line); i++ {
		if strings.HasPrefix(line[i:], "<!--") {
			return i
		}
		if after := strings.TrimLeft(line[i:], "`"); len(after) < len(line[i:]) {
			marks := line[i : len(line)-len(after)]
			if _, rest, closed := strings.Cut(after, marks); closed {
				after = rest
			}
			i = len(line) - len(after) - 1
		}
	}
	return -1
}
