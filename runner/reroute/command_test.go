package reroute

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopgate/internal/fspath"
)

// sample makes a checkout and a workspace whose lib/which says where it is.
func sample(t *testing.T, name string) (m *Map, checkout string) {
	t.Helper()
	home := fspath.Resolve(t.TempDir())
	t.Setenv("HOME", home)
	checkout, workspace := filepath.Join(home, name), filepath.Join(home, "cache", name)
	for dir, content := range map[string]string{checkout: "checkout", workspace: "workspace", checkout + "2": "neighbour"} {
		if err := put(filepath.Join(dir, "lib", "which"), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return New(checkout, workspace, func(string) bool { return true }), checkout
}

func TestAShellReadsTheWorkspaceHoweverTheCheckoutIsWritten(t *testing.T) {
	for _, name := range []string{"plain", "with space", "a(b)=c,é"} {
		m, checkout := sample(t, name)
		commands := map[string]string{
			`cat "` + checkout + `/lib/which"`:                          "workspace",
			`cat '` + checkout + `'/lib/wh*`:                            "workspace",
			`cd "` + checkout + `/" && cat lib/which`:                   "workspace",
			`cat "$HOME/` + name + `/lib/which"`:                        "workspace",
			`u="file://` + checkout + `/lib/which"; cat "${u#file://}"`: "workspace",
			`f=which; cat "${HOME}/` + name + `/lib/$f"`:                "workspace",
			`x="/:` + checkout + `/lib"; cat "${x#*:}/"wh*`:             "workspace",
			`cat "` + checkout + `2/lib/which"`:                         "neighbour",
		}
		if !strings.Contains(name, "(") {
			commands[`cat ~/`+strings.ReplaceAll(name, " ", `\ `)+`/lib/which`] = "workspace"
			commands[`cat "$HOME"/`+strings.ReplaceAll(name, " ", `\ `)+`/lib/wh*`] = "workspace"
		}
		for command, want := range commands {
			route, err := m.Route(command, false)
			if err != nil {
				t.Fatal(err)
			}
			if got, _ := exec.Command("sh", "-c", route.Command).CombinedOutput(); string(got) != want {
				t.Errorf("%s\nbecame %s\nand read %q, want %q", command, route.Command, got, want)
			}
		}
	}
}

func TestTextThatDoesNotNameTheCheckoutStaysAsItIs(t *testing.T) {
	m, _ := sample(t, "project")
	pieces := []string{" ", "\n", "'", `"`, "`", `\`, "/", "~/", "$HOME/", "$HOME", "//", "-I/", "=", ":", "é", "\xff", "lib", "bin", "./...", "&&", "$("}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var command strings.Builder
		for range random.IntN(12) {
			command.WriteString(pieces[random.IntN(len(pieces))])
		}
		if got, err := (&Route{m: m}).rewrite(command.String(), false); err != nil || got != command.String() {
			t.Fatalf("%q became %q: %v", command.String(), got, err)
		}
	}
}

func TestALinkInThePrivateFolderIsNotWrittenThrough(t *testing.T) {
	m, checkout := sample(t, "project")
	if err := os.Symlink(checkout, m.private()); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Route("true", false); err != nil {
		t.Fatal(err)
	}
	if entries := within(checkout, "*"); len(entries) != 1 {
		t.Errorf("the checkout now holds %v", entries)
	}
}

func TestAProgramThatACrashLeftEmptyIsWrittenAgain(t *testing.T) {
	m, checkout := sample(t, "project")
	prefix := filepath.Join(checkout, ".venv")
	for name, content := range map[string]string{"pyvenv.cfg": "", "lib/python3/site-packages/x.py": "", "bin/python": "", "bin/pytest": "exit 1\n"} {
		if err := put(filepath.Join(prefix, name), content, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	python, err := m.standInFor(prefix)
	if err != nil {
		t.Fatal(err)
	}
	pytest := filepath.Join(python.standIn, "bin", "pytest")
	if err := errors.Join(os.Truncate(pytest, 0), m.build(python)); err != nil {
		t.Fatal(err)
	}
	if got := read(pytest); got != "exit 1\n" {
		t.Errorf("the stand-in's pytest is %q", got)
	}
}
