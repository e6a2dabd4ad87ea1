package main

import (
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const (
	settling   = 3 * time.Second
	idleWindow = 16 * time.Second // takes in the journal's heartbeat
)

func idle(l *lab) []figure {
	needLinux()
	var waiting []*terminal
	defer func() {
		for _, t := range waiting {
			t.close()
		}
	}()
	start := func(cmd *exec.Cmd) *terminal {
		waiting = append(waiting, onTerminal(cmd, nil))
		return waiting[len(waiting)-1]
	}
	onSilentAgent := func(cmd *exec.Cmd) {
		report := l.path(fmt.Sprint("silent-", len(waiting)))
		start(with(cmd, reportVariable+"="+report)).until("the agent", func() bool { return exists(report) })
	}
	gated := strings.Replace(oneRound, `"humanGate":false`, `"humanGate":true`, 1)
	left := l.project(gated)
	timed(l.loopgate(left, "run", "job", "--agent", "scripted", "--plain"), 3)
	start(l.loopgate(l.project(gated), "run", "job", "--agent", "scripted")).untilShown("approve")
	onSilentAgent(l.runJob("silent", "--plain"))
	onSilentAgent(l.runJob("silent"))
	if l.peer != nil {
		onSilentAgent(l.peerJob("silent"))
	}

	time.Sleep(settling)
	pids := [][]int{linkedTo("cwd", left)} // a plain run exits at the gate, and should leave none
	for _, t := range waiting {
		pids = append(pids, copiesOf(t.cmd.Process.Pid))
	}
	var before []time.Duration
	for _, group := range pids {
		before = append(before, cpuSoFar(group))
	}
	time.Sleep(idleWindow)
	for _, t := range waiting {
		if t.ended() {
			check(fmt.Errorf("%s did not wait:\n%s", t.cmd, t.text()))
		}
	}
	shares := make([]quantity, 5)
	for i, group := range pids {
		shares[i] = quantity{100 * (cpuSoFar(group) - before[i]).Seconds() / idleWindow.Seconds(), "%"}
	}
	line := func(name string, share quantity) figure { return figure{name: name, ours: share, goal: goal{limit: 1}} }
	return []figure{
		line("CPU at a gate, plain (it exits)", shares[0]), line("CPU at a gate, TUI", shares[1]),
		l.beside(line("CPU on a silent agent, plain", shares[2]), shares[4]), l.beside(line("CPU on a silent agent, TUI", shares[3]), shares[4]),
	}
}
