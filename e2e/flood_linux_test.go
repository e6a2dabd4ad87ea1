//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// flood prints 30 MB of lines with escape codes and invalid UTF-8, then one line of 70 MB.
const flood = `#!/bin/sh
case "$1" in -p | flood) ;; *) exit 0 ;; esac
cat >/dev/null
echo hello world >greeting.txt
yes "$(printf '\033]0;title\007\033[2J\377 some noise, some noise, some noise, some noise, some noise')" | head -c 30000000
printf '\n{"type":"user","message":{"content":[{"type":"tool_result","content":"'
head -c 70000000 /dev/zero | tr '\0' x
printf '"}]}}\n{"type":"result","subtype":"success","result":"Survived."}\n'
`

// A shell script takes the CLI's place here. The test is not parallel: a child's peak memory starts at its
// parent's, so this process must still be small.
func TestFloodOfOutputIsSurvivedInLittleMemory(t *testing.T) {
	for _, agent := range []string{"claude", "custom"} {
		t.Run(agent, func(t *testing.T) {
			w := newWorld(t)
			w.put(w.root+"/bin/claude", flood)
			if err := os.Chmod(w.root+"/bin/claude", 0o755); err != nil {
				t.Fatal(err)
			}
			w.loop("goal: Greet the world\nautonomy: L2\n")
			w.put(".loops/config.yaml", config+"  custom: {command: [claude, flood]}\n")

			cmd := exec.CommandContext(t.Context(), "loopgate", "run", "greet", "--maker", agent, "--checker", "lenient")
			cmd.Dir, cmd.Env = w.repo, append(w.env, "PATH="+w.root+"/bin:"+os.Getenv("PATH"))
			output, err := cmd.CombinedOutput()
			if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != exitAtGate {
				t.Fatalf("%v\n%s", err, output[max(0, len(output)-2000):])
			}
			if bytes.Contains(output, []byte("\x1b")) {
				t.Error("an escape code reached the terminal")
			}
			peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
			if t.Logf("peak RSS %d MiB", peak); peak >= 60 {
				t.Error("want under 60 MiB")
			}
		})
	}
}
