// Package frozen holds only tests, and nothing imports it. They keep what 0.1.0 released: each exported name outside an
// internal folder (names_test.go, which testdata/generate wrote from that source), and each command and flag
// (testdata/commands.txt). A failure here is mended in the code. Only a new release changes those two files.
// Layer: plumbing.
package frozen

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"loopgate/cmd"
)

// These compile only for a value or a type that is still what it was.
func is[T any](T)               {}
func canCompare[T comparable]() {}
func stringKind[T ~string]()    {}
func intKind[T ~int]()          {}

type (
	untypedInt    int64
	untypedString string
)

func equal[T comparable](t *testing.T, got, released T) {
	t.Helper()
	if got != released {
		t.Errorf("the constant is %#v, and was released as %#v", got, released)
	}
}

// tagged takes FIELD:TAG for each of a struct's fields that has a JSON tag.
func tagged[T any](t *testing.T, released string) {
	t.Helper()
	for pair := range strings.FieldsSeq(released) {
		name, want, _ := strings.Cut(pair, ":")
		if field, _ := reflect.TypeFor[T]().FieldByName(name); field.Tag.Get("json") != want {
			t.Errorf("%s.%s has the JSON tag %q, and was released with %q", reflect.TypeFor[T](), name, field.Tag.Get("json"), want)
		}
	}
}

// flagTypes has values that a flag of each type takes, and one that it refuses.
var flagTypes = map[string]struct {
	takes   []string
	refuses string
}{
	"":         {[]string{"true", "false"}, "x"},
	"text":     {takes: []string{`any, "text`}},
	"list":     {[]string{"a,b"}, `a"b`},
	"int":      {[]string{"2", "-2"}, "1.5"},
	"count":    {[]string{"2"}, "-2"},
	"score":    {[]string{"1.5", "-2"}, "x"},
	"duration": {[]string{"1h30m", "0"}, "x"},
	"time":     {[]string{"8h", "2999-01-31 18:00", "none"}, "x"},
	"caps":     {[]string{"$5, 2h, 500k tokens, 80%"}, "x"},
	"mode":     {[]string{"apply", "commit", "branch", "pr"}, "x"},
}

// With --help, a command reads its flags and then does nothing else.
func TestReleasedCommandsAndFlags(t *testing.T) {
	listing, err := os.ReadFile(filepath.Join("testdata", "commands.txt"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		command, flags, _ := strings.Cut(line, ":")
		t.Run(command, func(t *testing.T) {
			if output, ok := help(t, command); !ok || !strings.Contains(output, "Usage:\n  "+command) {
				t.Fatalf("the command is gone:\n%s", output)
			}
			for flag := range strings.FieldsSeq(flags + " --json --plain") {
				names, kind, _ := strings.Cut(flag, "=")
				for name := range strings.SplitSeq(names, ",") {
					checkFlag(t, command, name, kind)
				}
			}
		})
	}
}

func checkFlag(t *testing.T, command, name, kind string) {
	values, known := flagTypes[kind]
	if !known {
		t.Fatalf("%s has the unknown type %q", name, kind)
	}
	accepted := map[string]bool{name: kind == ""} // only a switch stands alone
	for _, value := range values.takes {
		accepted[name+"="+value] = true
	}
	if values.refuses != "" {
		accepted[name+"="+values.refuses] = false
	}
	for argument, want := range accepted {
		if output, got := help(t, command, argument); got != want {
			t.Errorf("%s: accepted is %t, and was %t when it was released:\n%s", argument, got, want, output)
		}
	}
}

func help(t *testing.T, command string, flags ...string) (output string, ok bool) {
	out, err := os.CreateTemp("", "help")
	if err != nil {
		t.Fatal(err)
	}
	defer os.Remove(out.Name())
	defer out.Close()
	code := cmd.Main(append(append(strings.Fields(command)[1:], "--help"), flags...), os.Stdin, out, out)
	content, err := os.ReadFile(out.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(content), code == 0
}
