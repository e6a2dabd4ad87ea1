package cmd

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loopgate/cmd/internal/cli"
)

func eachBelow(command *cobra.Command, visit func(name string, command *cobra.Command)) {
	for _, below := range command.Commands() {
		visit(strings.TrimPrefix(below.CommandPath(), "loopgate "), below)
		eachBelow(below, visit)
	}
}

func TestFlagsAreAlikeAcrossCommands(t *testing.T) {
	both, maker, checker := []string{"maker", "checker"}, []string{"maker"}, []string{"checker"}
	callers := map[string][]string{
		"run": both, "resume": both, "grill": both, "cron": both, "plan": both, "refine": both, "mission launch": both, "research init": both,
		"research run": maker, "baton": maker, "harvest": maker, "docent": checker, "tx close": checker, "chat start": checker, "doctor": nil,
		"memory extract": nil, "memory promote": nil, "memory review": nil, "memory triage": nil,
		"memory reflect": nil, "memory verify": checker, "memory improve": checker,
	}
	// A command with the one flag has the other too.
	implies := map[string]string{"maker": "agent", "checker": "agent", "slug": "name", "print": "dry-run", "last": "count"}
	first := map[string]*pflag.Flag{}
	eachBelow(newRoot(new(cli.App)), func(name string, command *cobra.Command) {
		has := func(flag string) bool { return command.Flag(flag) != nil }
		if roles, calls := callers[name]; calls {
			for _, flag := range append(roles, "agent") {
				if !has(flag) {
					t.Errorf("%s calls an agent, and lacks --%s", name, flag)
				}
			}
			delete(callers, name)
		}
		if !has("json") || !has("plain") {
			t.Errorf("%s lacks --json or --plain", name)
		}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if other, wanted := implies[flag.Name]; wanted && !has(other) {
				t.Errorf("%s has --%s and lacks --%s", name, flag.Name, other)
			}
			if first[flag.Name] == nil {
				first[flag.Name] = flag
			}
			if isAlias := strings.HasPrefix(flag.Usage, "the same as"); !isAlias && flag.Name != "count" && flag.Shorthand != first[flag.Name].Shorthand {
				t.Errorf("%s: --%s has the short form %q, and elsewhere %q", name, flag.Name, flag.Shorthand, first[flag.Name].Shorthand)
			}
		})
	})
	for name := range callers {
		t.Errorf("there is no command %s", name)
	}
}

func TestAnotherSpellingSetsTheSameFlag(t *testing.T) {
	for _, spelling := range spellings {
		command, _, err := newRoot(new(cli.App)).Find(strings.Fields(spelling.command))
		if err != nil {
			t.Fatal(err)
		}
		given, to := "--"+spelling.name, command.Flag(spelling.sameAs)
		if to.NoOptDefVal == "" {
			given += "=7"
		}
		if err := command.ParseFlags([]string{given}); err != nil || !to.Changed {
			t.Errorf("%s %s did not set --%s: %v", spelling.command, given, to.Name, err)
		}
	}
}

// Each command is run bare, beside a run at its gate. It must answer in JSON, or refuse on stderr alone.
func TestEveryCommandAnswersInJSONOrRefuses(t *testing.T) {
	// These print a file in a format of its own, or speak another program's protocol.
	ownFormat := []string{"completion", "man", "hook", "help"}
	work := t.TempDir()
	env, err := buildWorld(work, os.Getenv("PATH"))
	if err != nil {
		t.Fatal(err)
	}
	loopgate := func(args ...string) (stdout, stderr string, code int) {
		var out, errOut bytes.Buffer
		command := exec.Command("loopgate", args...)
		command.Dir, command.Env, command.Stdout, command.Stderr = filepath.Join(work, "repo"), append(env, "TMPDIR="+t.TempDir()), &out, &errOut
		_ = command.Run() // the exit code tells
		return out.String(), errOut.String(), command.ProcessState.ExitCode()
	}
	if stdout, stderr, code := loopgate("run", "fix"); code != int(cli.ExitGate) {
		t.Fatalf("run exits %d:\n%s%s", code, stdout, stderr)
	}
	oddKey := regexp.MustCompile(`[{,]"([A-Z]\w*|\w+_\w+)":`)
	eachBelow(newRoot(new(cli.App)), func(name string, command *cobra.Command) {
		if command.HasSubCommands() || slices.Contains(ownFormat, strings.Fields(name)[0]) {
			return
		}
		stdout, stderr, code := loopgate(append(strings.Fields(name), "--json")...)
		if stdout == "" && (code == 0 || !regexp.MustCompile(`(?m)^loopgate: `).MatchString(stderr)) {
			t.Errorf("%s exits %d with no result and no refusal:\n%s", name, code, stderr)
		}
		for decoder := json.NewDecoder(strings.NewReader(stdout)); decoder.More(); {
			if err := decoder.Decode(new(json.RawMessage)); err != nil {
				t.Errorf("%s prints what is no JSON:\n%s", name, stdout)
				break
			}
		}
		if key := oddKey.FindString(stdout); key != "" && !strings.Contains(key, "on_edge") { // a problem names its own metrics
			t.Errorf("%s has the key %s, which is not in lower camel case", name, key[1:])
		}
	})
}
