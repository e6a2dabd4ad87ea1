package curate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"loopgate/specs"
)

// line is one line of a file, and its own ending.
type line struct{ text, end string }

// file is a text file as it was when read. One that does not exist has no lines.
type file struct {
	path     string
	lines    []line
	exists   bool
	mode     fs.FileMode
	modified time.Time
	encode   func(string) []byte
}

func readFile(path string) (*file, error) {
	f := &file{path: path, mode: 0o644}
	content, encode, err := specs.ReadExact(path, largestFile)
	if f.encode = encode; errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return nil, err
	} else if strings.Contains(content, "\x00") {
		return nil, fmt.Errorf("%s is not text; save it as UTF-8", path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f.lines, f.exists, f.mode, f.modified = splitLines(content), true, info.Mode().Perm(), info.ModTime()
	return f, nil
}

func splitLines(content string) []line {
	var lines []line
	for content != "" {
		cut := strings.IndexAny(content, "\r\n")
		if cut < 0 {
			return append(lines, line{text: content})
		}
		end := content[cut : cut+1]
		for _, longer := range []string{"\r\n", "\r\r\n"} {
			if strings.HasPrefix(content[cut:], longer) {
				end = longer
			}
		}
		lines, content = append(lines, line{content[:cut], end}), content[cut+len(end):]
	}
	return lines
}

func joinLines(lines []line) string {
	var content strings.Builder
	for _, l := range lines {
		content.WriteString(l.text)
		content.WriteString(l.end)
	}
	return content.String()
}

func textsOf(lines []line) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text
	}
	return texts
}

func (f *file) content() string { return joinLines(f.lines) }

// spliced replaces count lines from index at. New lines end as the first does, and a missing final newline stays so.
func spliced(lines []line, at, count int, added []string) []line {
	end, open := "\n", len(lines) > 0 && lines[len(lines)-1].end == ""
	if len(lines) > 0 && lines[0].end != "" {
		end = lines[0].end
	}
	result := slices.Clone(lines)
	if open {
		result[len(result)-1].end = end
	}
	fresh := make([]line, len(added))
	for i, text := range added {
		fresh[i] = line{text, end}
	}
	if result = slices.Replace(result, at, at+count, fresh...); open && len(result) > 0 {
		result[len(result)-1].end = ""
	}
	return result
}

func isBlank(text string) bool { return strings.Trim(text, " \t\u00a0\x1a") == "" }
