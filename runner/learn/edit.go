package learn

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"loopgate/runner"
	"loopgate/specs"
	"loopgate/state"
)

const (
	heading = "## Lessons"
	// mostLines keeps a file's lessons few enough to be heeded.
	mostLines = 20
)

// add returns content with the line in it. No file is nil. It is the only edit that a lesson can make.
func (t target) add(content []byte, line string) ([]byte, error) {
	if content == nil {
		content = t.seed()
	}
	if t.holds(content, line) {
		return content, nil
	}
	if t.kind != specKind {
		return editLines(content, func(lines []string, eol string) []string { return withBullet(lines, line, eol) }), nil
	}
	spec, err := specs.Parse(t.path, content)
	if err != nil {
		return nil, err
	}
	return specs.WithRules(t.path, content, append(spec.Rules, line))
}

// remove takes the line out again. If the lesson made the file, and it holds nothing else, the result is nil.
func (t target) remove(content []byte, line string, created bool) ([]byte, error) {
	if !t.holds(content, line) {
		return content, nil
	}
	if t.kind != specKind {
		rest := editLines(content, func(lines []string, _ string) []string { return withoutBullet(lines, line) })
		if created && bytes.Equal(rest, t.seed()) {
			return nil, nil
		}
		return rest, nil
	}
	spec, err := specs.Parse(t.path, content)
	if err != nil {
		return nil, err
	}
	return specs.WithRules(t.path, content, slices.DeleteFunc(spec.Rules, func(rule string) bool { return rule == line }))
}

func (t target) holds(content []byte, line string) bool {
	if t.kind == specKind {
		spec, err := specs.Parse(t.path, content)
		return err == nil && slices.Contains(spec.Rules, line)
	}
	return slices.ContainsFunc(linesOf(content), is("- "+line))
}

func linesOf(content []byte) []string {
	decoded, _ := specs.DecodeText(content)
	return slices.Collect(strings.Lines(decoded))
}

func is(want string) func(string) bool {
	return func(line string) bool { return strings.TrimSpace(line) == want }
}

// editLines leaves the bytes of every other line as they are, and a missing final newline missing.
func editLines(content []byte, edit func(lines []string, eol string) []string) []byte {
	source, encode := string(content), func(s string) []byte { return append([]byte{}, s...) }
	if isUTF16 := bytes.IndexByte(content, 0) >= 0 || bytes.HasPrefix(content, []byte{0xFF, 0xFE}); isUTF16 {
		source, encode = specs.DecodeText(content)
	} else if rest, marked := strings.CutPrefix(source, "\uFEFF"); marked {
		source, encode = rest, func(s string) []byte { return []byte("\uFEFF" + s) }
	}
	eol := "\n"
	if strings.Contains(source, "\r\n") {
		eol = "\r\n"
	} else if strings.Contains(source, "\r") && !strings.Contains(source, "\n") {
		eol = "\r"
	}
	end := eol[len(eol)-1:]
	unended := source != "" && !strings.HasSuffix(source, end)
	if unended {
		source += eol
	}
	lines := strings.SplitAfter(source, end)
	edited := strings.Join(edit(lines[:len(lines)-1], eol), "")
	if unended {
		edited = strings.TrimSuffix(edited, eol)
	}
	return encode(edited)
}

// section finds the lessons' heading, and the end of the last line under it. The start is -1 if there is none.
func section(lines []string) (start, end int) {
	start, fenced := -1, false
	for i, line := range lines {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, "```"):
			fenced = !fenced
		case fenced:
		case start < 0 && trimmed == heading:
			start = i
		case start >= 0 && strings.HasPrefix(trimmed, "#"):
			return start, end
		}
		if start >= 0 && !is("")(line) {
			end = i + 1
		}
	}
	return start, end
}

func withBullet(lines []string, line, eol string) []string {
	bullet := "- " + line + eol
	switch start, end := section(lines); {
	case start >= 0:
		return slices.Insert(lines, end, bullet)
	case len(lines) > 0:
		lines = append(lines, eol)
	}
	return append(lines, heading+eol, eol, bullet)
}

func withoutBullet(lines []string, line string) []string {
	at := slices.IndexFunc(lines, is("- "+line))
	if at < 0 {
		return lines
	}
	if alone := at == len(lines)-1 && at >= 2 && is(heading)(lines[at-2]) && is("")(lines[at-1]); !alone {
		return slices.Delete(lines, at, at+1)
	}
	if lines = lines[:at-2]; len(lines) > 0 && is("")(lines[len(lines)-1]) {
		return lines[:len(lines)-1]
	}
	return lines
}

// vetEdit looks at the result alone, and trusts nothing of how it was made: all that was there must still be there,
// and all that is new must be the line.
func (t target) vetEdit(before, after []byte, line string) error {
	if before == nil {
		before = t.seed()
	}
	if t.kind == specKind {
		return vetSpec(t.path, before, after, line)
	}
	old, now := linesOf(before), linesOf(after)
	for _, each := range now {
		switch trimmed := strings.TrimSpace(each); {
		case len(old) > 0 && strings.TrimSuffix(each, "\n") == strings.TrimSuffix(old[0], "\n"):
			old = old[1:]
		case trimmed != "" && trimmed != heading && trimmed != "- "+line:
			return errors.New("it would weaken a gate: it changes more than its own line")
		}
	}
	start, end := section(now)
	switch {
	case len(old) > 0:
		return errors.New("it would weaken a gate: it takes text away")
	case start >= 0 && len(slices.DeleteFunc(now[start:end], func(l string) bool { return !strings.HasPrefix(l, "- ") })) > mostLines:
		return fmt.Errorf("%s has %d lessons already; merge or remove some by hand", t.path, mostLines)
	case t.kind == contextKind && len(after) > runner.LargestContext:
		return fmt.Errorf("%s would be too large for a run", t.path)
	case t.kind == promptKind:
		source, _ := specs.DecodeText(after)
		return runner.TryPrompts(state.Started{Prompts: map[string]string{t.promptName(): source}})
	}
	return nil
}

func vetSpec(file string, before, after []byte, line string) error {
	want, err := specs.Parse(file, before)
	if err != nil {
		return err
	}
	got, err := specs.Parse(file, after)
	if err != nil {
		return err
	}
	if !slices.Contains(want.Rules, line) {
		want.Rules = append(want.Rules, line)
	}
	if want.Warnings, got.Warnings = nil, nil; !reflect.DeepEqual(want, got) {
		return errors.New("it would weaken a gate: it changes more of the spec than one new rule")
	}
	return nil
}
