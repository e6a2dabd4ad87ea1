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
	"loopgate/runner/internal/rulefile"
	"loopgate/specs"
	"loopgate/state"
)

const (
	section = "Lessons"
	heading = "## " + section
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
		return t.withBullet(content, line)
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
		lines, encode := splitExact(content)
		rest := encode(rulefile.Withdraw(lines, rulefile.Find(lines, line), section))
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
	lines, _ := splitExact(content)
	return rulefile.Find(lines, line) >= 0
}

func (t target) withBullet(content []byte, line string) ([]byte, error) {
	lines, encode := splitExact(content)
	e, err := rulefile.Insertion(mdfile.Texts(lines), section, []string{"- " + line})
	if err != nil {
		return nil, fmt.Errorf("%s %w", t.path, err)
	}
	if !slices.Contains(e.Added, heading) {
		e.Added = e.Core // no record is kept, so a revert could not tell our blank lines from the user's
	}
	return encode(e.Apply(lines)), nil
}

// splitExact gives a file's lines, and the way to save lines in that file's encoding.
func splitExact(content []byte) ([]mdfile.Line, func([]mdfile.Line) []byte) {
	source, encode := specs.DecodeExact(content)
	return mdfile.Split(source), func(lines []mdfile.Line) []byte { return encode(mdfile.Join(lines)) }
}

func linesOf(content []byte) []string {
	decoded, _ := specs.DecodeText(content)
	return mdfile.Texts(mdfile.Split(decoded))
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
		case len(old) > 0 && each == old[0]:
			old = old[1:]
		case trimmed != "" && trimmed != heading && !rulefile.IsItemOf(each, line):
			return errors.New("it would weaken a gate: it changes more than its own line")
		}
	}
	start, end, found := rulefile.Parse(now).Section(section, len(now))
	switch {
	case len(old) > 0:
		return errors.New("it would weaken a gate: it takes text away")
	case !t.holds(after, line):
		return fmt.Errorf("%s would hide the line in a code block or a comment; close that", t.path)
	case found && len(slices.DeleteFunc(now[start:end], func(l string) bool { return !rulefile.IsItem(l) || mdfile.Indent(l) > 0 })) > mostLines:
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
