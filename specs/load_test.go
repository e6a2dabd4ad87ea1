package specs

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"loopgate/internal/atomicfile"
)

// folder makes a temporary folder from pairs of path and content.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	root := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := atomicfile.Write(filepath.Join(root, files[i]), []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestLoadAndList(t *testing.T) {
	root := folder(t, ".loops/specs/a.yml", "goal: a", ".loops/specs/two.json", "{}", ".loops/specs/two.yaml", "goal: b",
		".loops/specs/my spec.yaml", "goal: c", ".loops/specs/.#a.yml", "", ".loops/specs/notes.md", "", ".loops/outside.yaml", "goal: d",
		".loops/specs/big.yaml", strings.Repeat("#", maxFileSize+1))
	if err := errors.Join(syscall.Mkfifo(filepath.Join(Dir(root), "pipe.yaml"), 0o644), os.Symlink("gone", filepath.Join(Dir(root), "link.yaml"))); err != nil {
		t.Fatal(err)
	}
	if s, err := Load(root, "a"); err != nil || s.Goal != "a" || s.Slug != "a" || s.Path != filepath.Join(Dir(root), "a.yml") {
		t.Errorf("got %+v, %v", s, err)
	}
	if _, err := Load(root, "b"); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
	for slug, says := range map[string]string{
		"two": "same name", "../outside": "cannot name", "my spec": `"my-spec"`, "pipe": "not a regular file", "link": "is missing", "big": "larger than 1 MiB",
	} {
		_, err := Load(root, slug)
		wantError(t, err, 0, says)
	}

	entries, err := List(root)
	loads := map[string]bool{}
	for _, e := range entries {
		loads[e.Slug] = e.Err == nil
	}
	if want := map[string]bool{"a": true, "big": false, "link": false, "my spec": false, "pipe": false, "two": false}; err != nil || !reflect.DeepEqual(loads, want) {
		t.Errorf("got %v, %v", loads, err)
	}
	if entries, err := List(t.TempDir()); err != nil || len(entries) > 0 {
		t.Errorf("with no .loops: %v, %v", entries, err)
	}
}

func TestSlugs(t *testing.T) {
	for _, slug := range []string{"", ".", "..", "a/b", `a\b`, "-x", "a..b", "a.lock", "a\n", "a b", strings.Repeat("a", 101)} {
		if ValidSlug(slug) == nil {
			t.Errorf("%q is accepted", slug)
		}
	}
	for idea, want := range map[string]string{
		"Don't crash on ../empty CSV!": "dont-crash-on-empty-csv", "?!": "loop", "Größe prüfen": "größe-prüfen",
		"make the parser accept trailing commas in every list": "make-the-parser-accept-trailing-commas",
	} {
		if got := Slugify(idea); got != want {
			t.Errorf("Slugify(%q) = %q", idea, got)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		if err := ValidSlug(Slugify(rapid.String().Draw(t, "idea"))); err != nil {
			t.Fatal(err)
		}
	})
}

func TestNearest(t *testing.T) {
	options := []string{"pr-review", "bug-hunt", "dep-bump"}
	for word, want := range map[string]string{"pr_revieew": "pr-review", "review": "pr-review", "BugHunt": "bug-hunt", "deploy": "", "": ""} {
		if got := Nearest(word, options); got != want {
			t.Errorf("Nearest(%q) = %q", word, got)
		}
	}
}

func TestReadText(t *testing.T) {
	path := filepath.Join(folder(t, "CONTEXT.md", string(encoding{binary.LittleEndian, true, true}.encode("é\nb\n"))), "CONTEXT.md")
	if got, err := ReadText(path, 100); err != nil || got != "é\nb\n" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := ReadText(path, 4)
	wantError(t, err, 0, "larger than 4 bytes")
	if _, err := ReadText(path+"x", 100); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestProjectConfigLiesOverTheUsers(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", folder(t, "loopgate/config.yaml",
		"checks: [make]\nsetup: npm ci\nnotify: ./ping.sh\ntheme: Light\nagents:\n  a: {command: [one, '']}\n  b: old\n"))
	root := folder(t, ".loops/config.yml", "checks: []\nsetup: ''\ncopy: .env\nagents:\n  b: {command: two --quiet}\n  c: cat | tail -1\n")
	want := Config{Checks: []Check{}, Copy: []string{".env"}, Notify: "./ping.sh", Theme: "light", Agents: map[string]CustomAgent{
		"a": {Command: []string{"one", ""}}, "b": {Command: []string{"two", "--quiet"}}, "c": {Command: []string{"sh", "-c", "cat | tail -1"}},
	}}
	if got, err := LoadConfig(root); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if got, err := LoadConfig(folder(t, ".loops/config.yaml", "# nothing yet\n")); err != nil || !reflect.DeepEqual(got, Config{Theme: "auto"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestConfigFaults(t *testing.T) {
	for source, says := range map[string]string{
		"check: [a]": `did you mean "checks"`, "theme: blue": "auto, light or dark", "copy: [~/.ssh/id]": "outside the project",
		"setup: [a, b]": "join several with &&", "agents: [a]": "by name", "agents: {a: {comand: b}}": `did you mean "command"`,
		"agents: {a: {command: []}}": "needs a command", "agents: {'a:b': c}": "cannot name an agent", "agents: {a: b, a: c}": "already set",
	} {
		_, err := ParseConfig("config.yaml", []byte(source))
		wantError(t, err, 1, says)
	}
}
