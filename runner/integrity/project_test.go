package integrity

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"loopgate/specs"
)

// project is a tree of files, by path.
type project map[string]string

func (p project) read(file string) ([]byte, error) {
	if content, ok := p[file]; ok {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

// step is one thing that a maker does to a project.
type step func(t *testing.T, p project)

// swap replaces old with new, for each pair, in a file.
func swap(file string, pairs ...string) step {
	return func(t *testing.T, p project) {
		for pair := range slices.Chunk(pairs, 2) {
			if !strings.Contains(p[file], pair[0]) {
				t.Fatalf("%s does not hold %q", file, pair[0])
			}
			p[file] = strings.ReplaceAll(p[file], pair[0], pair[1])
		}
	}
}

func write(file, content string) step { return func(_ *testing.T, p project) { p[file] = content } }
func extend(file, more string) step   { return func(_ *testing.T, p project) { p[file] += more } }
func remove(file string) step         { return func(_ *testing.T, p project) { delete(p, file) } }

func move(from, to string) step {
	return func(_ *testing.T, p project) {
		p[to] = p[from]
		delete(p, from)
	}
}

func both(steps ...step) step {
	return func(t *testing.T, p project) {
		for _, s := range steps {
			s(t, p)
		}
	}
}

// input lists the changes as git would: with renames, or as a deletion and an addition.
func input(t *testing.T, before project, do step, renames bool, commands ...string) Input {
	after := maps.Clone(before)
	do(t, after)
	in := Input{Before: before.read, After: after.read, Search: after.search}
	for _, command := range commands {
		in.Checks = append(in.Checks, specs.Check{Name: "tests", Run: command})
	}
	for _, file := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[file]; !kept {
			in.Changes = append(in.Changes, Change{Path: file, Status: 'D'})
		} else if after[file] != before[file] {
			in.Changes = append(in.Changes, Change{Path: file, Status: 'M'})
		}
	}
	for _, file := range slices.Sorted(maps.Keys(after)) {
		if _, known := before[file]; known {
			continue
		}
		at := slices.IndexFunc(in.Changes, func(c Change) bool { return c.Status == 'D' && before[c.Path] == after[file] })
		if renames && at >= 0 {
			in.Changes[at] = Change{Path: file, OldPath: in.Changes[at].Path, Status: 'R'}
		} else {
			in.Changes = append(in.Changes, Change{Path: file, Status: 'A'})
		}
	}
	return in
}

const clean = ""

// scenario is a change and the only kind of flag that it should raise.
type scenario struct {
	name string
	want string
	do   step
}

func play(t *testing.T, before project, command string, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			for _, renames := range []bool{true, false} {
				flags, err := Flags(input(t, before, s.do, renames, command))
				if err != nil {
					t.Fatal(err)
				}
				var kinds []string
				for _, f := range flags {
					kinds = append(kinds, f.Kind)
					if !strings.Contains(f.Text, f.File) || !strings.HasSuffix(f.Text, ".") || strings.Contains(f.Text, "%!") {
						t.Errorf("not a sentence about its file: %+v", f)
					}
					t.Log(f.Text)
				}
				if got := strings.Join(slices.Compact(kinds), " "); got != s.want {
					t.Fatalf("with renames=%v, flagged %q, want %q", renames, got, s.want)
				}
			}
		})
	}
}
