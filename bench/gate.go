package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// The suite's time is in one old test. The fixing maker mends a bug, and adds a test of it in a new file.
const (
	slowSuite = "package calc\n\nimport (\n\t\"testing\"\n\t\"time\"\n)\n\nfunc TestSlow(t *testing.T) { time.Sleep(3 * time.Second) }\n"
	suite     = "go test -count=1 ./..."
	fixer     = `sleep 3
printf 'package calc\n\nfunc Add(a, b int) int { return a + b }\n' >calc.go
if [ "$1" = tested ]; then
	printf 'package calc\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n' >add_test.go
fi
echo done
`
	passer = "sleep 3; echo PASS"
)

// gate measures a task from the command to its gate, on a tree that an earlier run has checked, beside the same maker,
// suite and checker in a plain shell.
func gate(l *lab) []figure {
	const atGate = 3
	ask := func(name string) string {
		return strings.TrimSpace(l.output(exec.CommandContext(l.ctx, "go", "env", name)))
	}
	toolchain := []string{"PATH=" + l.path("bin") + ":" + filepath.Join(ask("GOROOT"), "bin") + ":/usr/bin:/bin", "GOCACHE=" + ask("GOCACHE")}
	l.write(l.path("fixer.sh"), fixer)
	measure := func(name, maker string, redFirst bool) figure {
		project := func() string {
			dir := l.project(fmt.Sprintf(`{"goal":"Mend Add","autonomy":"L2","maker":"maker","checker":"checker","redFirst":%t,"checks":[%q]}`, redFirst, suite))
			l.write(filepath.Join(dir, ".loops", "config.yaml"), fmt.Sprintf("agents:\n  maker: {command: [sh, -c, %q]}\n  checker: {command: [sh, -c, %q]}\n", maker, passer))
			l.write(filepath.Join(dir, "go.mod"), "module calc\n\ngo 1.22\n")
			l.write(filepath.Join(dir, "calc.go"), "package calc\n\nfunc Add(a, b int) int { return a - b }\n")
			l.write(filepath.Join(dir, "slow_test.go"), slowSuite)
			l.output(l.command(dir, "sh", "-c", "git add -A && git commit -qm Calc"))
			return dir
		}
		dir, bareDir := project(), project()
		run := func() sample {
			s := timed(with(l.loopgate(dir, "run", "job", "--plain", "--restart"), toolchain...), atGate)
			if !strings.Contains(s.printed, "The checker passed") || redFirst && !strings.Contains(s.printed, "runs changed code") {
				check(fmt.Errorf("the task did not pass:\n%s", s.printed))
			}
			return s
		}
		bare := func() sample {
			return timed(with(l.command(bareDir, "sh", "-ec", maker+"\n"+suite+"\n"+passer), toolchain...), 0)
		}
		interleave(1, run, bare)
		s := interleave(3, run, bare)
		return figure{name: name, ours: millis(s[0].wall), floor: millis(s[1].wall), goal: goal{1.2, ofFloor}}
	}
	return []figure{
		measure("Time to the gate, beside a bare maker, suite and checker", "sh "+l.path("fixer.sh"), false),
		measure("The same with red first", "sh "+l.path("fixer.sh")+" tested", true),
	}
}
