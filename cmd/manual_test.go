package cmd

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/syntax"
)

// offline are the programs that an example may run. A command with any other is only parsed.
var offline = strings.Fields("loopgate git cd echo printf cat export eval mkdir grep head tail")

// example is a shell block, and what its note says of it.
type example struct {
	commands []string
	given    []string
	exits    []string // for each command; "-" is one that is only parsed
	output   []string // of a console block
}

// TestManualExamples runs each shell block of the manual in a sample project of its own, with scripted agents and no
// terminal. Each command must exit 0, unless a comment on the line above the block says otherwise:
//
//	<!-- test: given branch remote; exits 3 0 - -->   given names functions in testdata/manual/given.sh; "-" is not run
//	<!-- test: parsed only, since it needs GitHub -->
//
// Whatever is not run is still parsed against the real commands, flags and make targets. -v says which is which.
func TestManualExamples(t *testing.T) {
	for _, p := range manualPages(t) {
		for _, b := range p.blocks {
			if !slices.Contains([]string{"sh", "bash", "shell", "console"}, b.language) {
				continue
			}
			if p.path == commandReference {
				b.note = "parsed only, since its lines are about different runs"
			}
			e := readExample(t, b)
			t.Run(b.place, func(t *testing.T) {
				for i, command := range e.commands {
					t.Log(map[bool]string{true: "parsed only: ", false: "run, for exit " + e.exits[i] + ": "}[e.exits[i] == "-"] + command)
				}
				if slices.ContainsFunc(e.exits, func(code string) bool { return code != "-" }) {
					t.Parallel()
					e.run(t)
				}
			})
		}
	}
}

func readExample(t *testing.T, b block) (e example) {
	source := b.code
	if b.language == "console" {
		source = ""
		for line := range strings.Lines(b.code) {
			if command, typed := strings.CutPrefix(line, "$ "); typed {
				source += command
			} else {
				e.output = append(e.output, line)
			}
		}
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(source), b.place)
	if err != nil {
		t.Fatal(err)
	}
	var stated []string
	parsedOnly := strings.HasPrefix(b.note, "parsed only, ")
	for part := range strings.SplitSeq(b.note, ";") {
		switch words := strings.Fields(part); {
		case len(words) == 0 || parsedOnly:
		case words[0] == "given":
			e.given = words[1:]
		case words[0] == "exits" && len(words) == len(script.Stmts)+1:
			stated = words[1:]
		default:
			t.Errorf("%s: cannot follow %q for %d commands", b.place, part, len(script.Stmts))
		}
	}
	for i, statement := range script.Stmts {
		exit := "0"
		if stated != nil {
			exit = stated[i]
		}
		for _, call := range callsIn(statement) {
			if err := parseCall(call); err != nil {
				t.Errorf("%s: %q: %v", b.place, call, err)
			}
			if parsedOnly || !slices.Contains(offline, call[0]) {
				exit = "-"
			}
		}
		var command strings.Builder
		_ = syntax.NewPrinter().Print(&command, statement)
		e.commands, e.exits = append(e.commands, strings.TrimSpace(command.String())), append(e.exits, exit)
	}
	return e
}

func parseCall(call []string) (err error) {
	switch filepath.Base(call[0]) {
	case "loopgate":
		_, err = parseLine(call[1:])
	case "sudo":
		err = parseCall(call[1:])
	case "make":
		makefile, _ := os.ReadFile("../Makefile")
		for _, word := range call[1:] {
			if !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") && !strings.Contains(string(makefile), "\n"+word+":") {
				err = fmt.Errorf("the Makefile has no target %s", word)
			}
		}
	}
	return err
}

func (e example) run(t *testing.T) {
	work := t.TempDir()
	sample, err := txtar.ParseFile("testdata/manual/sample.txtar")
	if err == nil {
		err = txtar.Write(sample, work)
	}
	if err != nil {
		t.Fatal(err)
	}
	env, err := buildWorld(work, os.Getenv("PATH"))
	given, readErr := os.ReadFile("testdata/manual/given.sh")
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	script := fmt.Sprintf("%s\nset -e\n{ :\n%s\n} >&2\nset +e\nwrong=0\n", given, strings.Join(e.given, "\n"))
	for i, command := range e.commands {
		if e.exits[i] != "-" {
			script += fmt.Sprintf("%s\ngot=$?; [ $got = %s ] || { wrong=1; echo \"^ command %d exited $got, not %[2]s\"; }\n", command, e.exits[i], i+1)
		}
	}
	if strings.Contains(script, "--detach") {
		script += "loopgate watch\n" // until the run rests
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // only turns a hang into a failure
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "--norc", "-c", script+"exit $wrong")
	shell.Dir, shell.Env, shell.WaitDelay = filepath.Join(work, "repo"), append(env, "TMPDIR="+work), time.Minute
	output, err := shell.CombinedOutput()
	if shell.ProcessState.ExitCode() == 77 {
		t.Skipf("a program is missing for: %v", e.given)
	} else if err != nil {
		t.Fatalf("%v; TestManualExamples says how to state what an example needs\n%s", err, output)
	}
	for _, line := range e.output {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")), "…", ".*")
		if !regexp.MustCompile(`(?m)^ *` + strings.ReplaceAll(pattern, " ", " +") + `$`).Match(output) {
			t.Errorf("the output lacks the line %q:\n%s", line, output)
		}
	}
}
