package evidence

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf16"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/runner/integrity"
)

const largestTrace = 256 << 20

// function is the lines of one that was called, counted from 1.
type function struct {
	file        string
	first, last int
}

// trace is what a probe's tests ran of the project's own code.
type trace struct {
	called map[function]bool
	// watched are the files that were loaded, and of which no call can have been missed.
	watched map[string]bool
}

func isSource(file string) bool {
	return !integrity.IsTest(file) && !strings.Contains(file, "node_modules/") && !strings.Contains(file, "-packages/")
}

// read takes what the run left. What is missing or torn was not seen.
func (p Probe) read() trace {
	t := trace{called: map[function]bool{}, watched: map[string]bool{}}
	log, _ := fspath.Read(p.log(), largestTrace)
	for line := range strings.Lines(string(log)) {
		var f function
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		if _, err := fmt.Sscan(line, &f.first, &f.last); err == nil && len(fields) == 3 && isSource(fields[2]) {
			if f.file = fields[2]; f.first > 0 {
				t.called[f] = true
			}
			t.watched[f.file] = true
		}
	}
	entries, _ := os.ReadDir(p.Dir)
	for _, entry := range entries {
		var coverage struct{ Result []script }
		if content, err := fspath.Read(filepath.Join(p.Dir, entry.Name()), largestTrace); err == nil && json.Unmarshal(content, &coverage) == nil {
			for _, s := range coverage.Result {
				p.readScript(s, t)
			}
		}
	}
	return t
}

// script is V8's coverage of one file. The first range of a function is all of it, and the first function is the file.
type script struct {
	URL       string
	Functions []struct {
		FunctionName string
		Ranges       []struct{ StartOffset, EndOffset, Count int }
	}
}

func (p Probe) readScript(s script, t trace) {
	name := s.URL
	if address, err := url.Parse(name); err == nil && address.Scheme == "file" {
		name = address.Path
	}
	file, inside := strings.CutPrefix(name, p.Root+"/")
	if !inside || !isSource(file) || len(s.Functions) == 0 || len(s.Functions[0].Ranges) == 0 {
		return
	}
	source := p.After(file)
	units := utf16.Encode([]rune(source))
	lineAt := func(offset int) int {
		return 1 + strings.Count(string(utf16.Decode(units[:max(0, min(offset, len(units)))])), "\n")
	}
	// Jest, Vitest and TypeScript run other text than the file's, and there only a function's name leads back to it.
	asWritten := s.Functions[0].Ranges[0].EndOffset == len(units)
	t.watched[file] = t.watched[file] || asWritten
	for _, f := range s.Functions[1:] {
		switch {
		case len(f.Ranges) == 0 || f.Ranges[0].Count == 0 || strings.HasPrefix(f.FunctionName, "<"):
		case asWritten:
			t.called[function{file, lineAt(f.Ranges[0].StartOffset), lineAt(f.Ranges[0].EndOffset)}] = true
		default:
			for _, line := range declaring(source, f.FunctionName) {
				t.called[function{file, line, line}] = true
			}
		}
	}
}

var lastName = text.Pattern(`[\w$#]+$`)

// declaring finds the lines that begin a JavaScript function or method of this name.
func declaring(source, name string) (lines []int) {
	if name = regexp.QuoteMeta(lastName().FindString(name)); name == "" {
		return nil
	}
	head := `\bfunction[ *]+N\b|(^|[^\w$])N\s*(:[^=]*)?[=:]\s*(async\b\s*)?(function\b|[(<].*(=>|[({]$)|\($|[\w$]+\s*=>)|^\s*(\w+ +)*\*?N\s*(<.*>)?\((.*\)(:.*)? *\{.*)?$`
	if strings.Contains(name, "default") {
		head = `^export default (async |function|\()`
	} else if regexp.MustCompile(`\bclass ` + name + `\b`).MatchString(source) {
		head = `^\s*(\w+ +)?constructor\(`
	}
	pattern := regexp.MustCompile(strings.ReplaceAll(head, "N", name))
	for i, line := range strings.Split(source, "\n") {
		if pattern.MatchString(strings.TrimSpace(line)) {
			lines = append(lines, i+1)
		}
	}
	return lines
}
