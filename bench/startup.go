package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func startup(l *lab) []figure {
	dir := l.project(oneRound)
	lock := filepath.Join(dir, ".loops", ".phase-lock.json")
	l.write(lock, fmt.Sprintf(`{"version":1,"slug":"job","phase":"maker","autonomy":"L2","run":"bench","pid":%d}`, os.Getpid()))
	hook := func(command string, code int) sample {
		cmd := with(l.loopgate(dir, "hook", "--agent", "claude"), "LOOPGATE_RUN=bench", "LOOPGATE_LOCK="+lock)
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`, dir, command))
		return timed(cmd, code)
	}
	hook("git status --short && git push --force origin main", 2) // or the timing would be of a hook that looks at nothing
	s := interleave(60,
		func() sample { return timed(l.loopgate(dir, "--help"), 0) },
		func() sample { return hook("git status --short && go test ./... 2>&1 | tee test.log", 0) },
		func() sample { return timed(l.loopAI(dir, "--help"), 0) },
		func() sample { return timed(l.command(dir, "true"), 0) },
	)
	line := func(name string, ours sample) figure {
		return l.beside(figure{name: name, ours: millis(ours.wall), floor: millis(s[3].wall), goal: goal{0.25, ofLoopAI}}, millis(s[2].wall))
	}
	return []figure{line("`--help`", s[0]), line("One hook decision", s[1])}
}
