package learn

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"loopgate/internal/mdfile"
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
		return editLines(content, line, withBullet), nil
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
		rest := editLines(content, line, withoutBullet)
		if created && (len(rest) == 0 || bytes.Equal(rest, t.seed())) {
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
	return slices.Contains(prose(linesOf(content)), "- "+line)
}

func linesOf(content []byte) []string {
	decoded, _ := specs.DecodeText(content)
	return slices.Collect(strings.Lines(decoded))
}

// prose trims the lines, and puts a bare fence for each one of a code block, where a lesson would be only an example.
func prose(lines []string) []string {
	var fence mdfile.Fence
	return mapped(lines, func(line string) string {
		if fence.Step(line) {
			return "```"
		}
		return strings.Trim(line, " \t\n\u00a0\x1a")
	})
}

// editLines shows edit the file as prose, and has count lines from at give way to added. All else keeps its bytes.
func editLines(content []byte, line string, edit func(lines []string, bullet string) (at, count int, added []string)) []byte {
	source, encode := specs.DecodeExact(content)
	lines := mdfile.Split(source)
	at, count, added := edit(prose(mdfile.Texts(lines)), "- "+line)
	return encode(mdfile.Join(mdfile.Splice(lines, at, count, added)))
}

// section finds the lessons' heading in prose, and the end of the last line under it. The start is -1 if there is none.
func section(lines []string) (start, end int) {
	start = slices.Index(lines, heading)
	end = start + 1
	for i := end; start >= 0 && i < len(lines) && !strings.HasPrefix(lines[i], "#"); i++ {
		if lines[i] != "" {
			end = i + 1
		}
	}
	return start, end
}

func withBullet(lines []string, bullet string) (at, count int, added []string) {
	switch start, end := section(lines); {
	case start >= 0:
		return end, 0, []string{bullet}
	case len(lines) > 0:
		added = []string{""}
	}
	return len(lines), 0, append(added, heading, "", bullet)
}

// withoutBullet takes the heading too, where withBullet made it. The bullet must be there.
func withoutBullet(lines []string, bullet string) (at, count int, added []string) {
	at = slices.Index(lines, bullet)
	if at < 2 || !slices.Equal(lines[at-2:], []string{heading, "", bullet}) {
		return at, 1, nil
	}
	if at -= 2; at > 0 && lines[at-1] == "" {
		at--
	}
	return at, len(lines) - at, nil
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
	start, end := section(prose(now))
	switch {
	case len(old) > 0:
		return errors.New("it would weaken a gate: it takes text away")
	case !t.holds(after, line):
		return fmt.Errorf("%s ends inside a code block, which would swallow the line; close it", t.path)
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
