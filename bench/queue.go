package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// queue measures a list of tasks from the command to the last gate. The agents and the check only sleep, so in the ideal
// time every job is asleep throughout.
func queue(l *lab) []figure {
	const tasks, jobs, atGate = 16, 4, 3
	const maker, tests, checker = 3, 1, 1 // seconds
	dir := l.project(fmt.Sprintf(`{"goal":"Do the task","autonomy":"L2","maker":"maker","checker":"checker","checks":[{"name":"check","run":"sleep %d"}]}`, tests))
	l.write(filepath.Join(dir, ".loops", "config.yaml"), fmt.Sprintf("independent: true\nagents:\n  maker: {command: [sh, -c, %q]}\n  checker: {command: [sh, -c, %q]}\n",
		fmt.Sprintf("sleep %d; %s", maker, makerScript), fmt.Sprintf("sleep %d; echo PASS", checker)))
	var list strings.Builder
	for i := range tasks {
		fmt.Fprintf(&list, "- Task %d\n", i+1)
	}
	l.write(l.path("tasks.md"), list.String())
	s := timed(l.loopgate(dir, "run", "job", "--each", l.path("tasks.md"), "--jobs", fmt.Sprint(jobs), "--plain"), atGate)
	var runs []struct{ Gate, Workspace string }
	check(json.Unmarshal([]byte(l.output(l.loopgate(dir, "status", "--all", "--json"))), &runs))
	var workspaces []string
	for _, run := range runs {
		if run.Gate != "review" || len(runs) != tasks {
			check(fmt.Errorf("not every task passed:\n%s", s.printed))
		} else if run.Workspace != "" {
			workspaces = must(filepath.Glob(filepath.Join(run.Workspace, "..", "..", "[^.]*")))
		}
	}
	ideal := (tests + tasks/jobs*(maker+tests+checker)) * time.Second // one baseline serves all
	return []figure{
		{name: "16 tasks with four jobs, beside the ideal time", ours: millis(s.wall), floor: millis(ideal), goal: goal{1.25, ofFloor}},
		{name: "Their workspaces, beside the jobs", ours: quantity{float64(len(workspaces)), "folders"}, floor: quantity{jobs, "folders"}, goal: goal{1, ofFloor}},
	}
}
