package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strconv"
	"time"
)

// oneRound passes and ends with nobody at the gate.
const oneRound = `{"goal":"Say what you did","rules":[],"inputs":[],"maxRounds":1,"autonomy":"L3","humanGate":false}`

func (l *lab) runJob(act string, flags ...string) *exec.Cmd {
	args := append([]string{"run", "job", "--agent", "scripted"}, flags...)
	return with(l.loopgate(l.project(oneRound), args...), actVariable+"="+act)
}

func (l *lab) peerJob(act string) *exec.Cmd {
	return with(l.loopAI(l.project(oneRound), "run", "job"), actVariable+"="+act)
}

// bareJob has no tool between the agent and its terminal.
func (l *lab) bareJob(act, script string) *exec.Cmd {
	return with(l.command(l.dir, "sh", "-c", script), actVariable+"="+act)
}

func latency(l *lab) []figure {
	var plain, screen, peer, floor []time.Duration
	for range 3 {
		plain = append(plain, delays(l.runJob("tick", "--plain"))...)
		screen = append(screen, delays(l.runJob("tick"))...)
		peer = append(peer, delays(l.peerJob("tick"))...)
		floor = append(floor, delays(l.bareJob("tick", "exec scripted </dev/null"))...)
	}
	line := func(name string, ours []time.Duration) figure {
		f := figure{name: name, ours: millis(percentile(ours, 95)), floor: millis(percentile(floor, 95)), goal: goal{limit: 50}}
		return l.beside(f, millis(percentile(peer, 95)))
	}
	return []figure{line("Line to screen, p95, plain", plain), line("Line to screen, p95, TUI", screen)}
}

// delays gives, for each line of the agent's, the time from its stamp to its first arrival at the terminal.
func delays(cmd *exec.Cmd) (all []time.Duration) {
	if cmd == nil {
		return []time.Duration{0}
	}
	stamp, seen, recent := regexp.MustCompile(`sent (\d{16})\.`), map[string]bool{}, ""
	t := onTerminal(cmd, func(piece []byte) {
		now := time.Now()
		recent = recent[max(0, len(recent)-32):] + string(piece)
		for _, match := range stamp.FindAllStringSubmatch(recent, -1) {
			if sent, err := strconv.ParseInt(match[1], 10, 64); err == nil && !seen[match[1]] {
				seen[match[1]], all = true, append(all, now.Sub(time.UnixMicro(sent)))
			}
		}
	})
	defer t.close()
	if t.wait(0); len(all) != timedLines {
		check(fmt.Errorf("%s showed %d of %d lines", cmd, len(all), timedLines))
	}
	return all
}

func flood(l *lab) (figures []figure) {
	if runtime.GOOS != "linux" {
		check(errors.New("it reads /proc, which only Linux has"))
	}
	for _, kind := range []struct{ act, name, maker string }{{"lines", "short lines", "scripted"}, {"stream", "stream-json", "claude"}} {
		s := interleave(3,
			func() sample { return l.poured(l.runJob(kind.act, "--maker", kind.maker, "--plain")) },
			func() sample { return l.poured(l.runJob(kind.act, "--maker", kind.maker)) },
			func() sample { return l.poured(l.bareJob(kind.act, "scripted </dev/null | cat >/dev/null")) }, // the least that a reader can do
		)
		peer := timed(with(l.peerJob(kind.act), reportVariable+"="+l.path("unread")), anyCode)
		for i, mode := range []string{"plain", "TUI"} {
			name := fmt.Sprintf("100 MB of %s, %s: ", kind.name, mode)
			cpu := l.beside(figure{name: name + "CPU", ours: millis(s[i].cpu), floor: millis(s[2].cpu), goal: goal{limit: 5000}}, millis(peer.cpu))
			memory := l.beside(figure{name: name + "memory", ours: mebibytes(s[i].peak), goal: goal{limit: 100}}, mebibytes(peer.peak))
			for _, f := range []figure{cpu, memory} {
				if peer.code != 0 {
					f.loopAI, f.loopAINote = quantity{}, "crashes"
				}
				figures = append(figures, f)
			}
		}
	}
	return figures
}

// poured gives a command's CPU time less the agent's, and its peak memory plus its supervisors'.
func (l *lab) poured(cmd *exec.Cmd) sample {
	report := l.path("poured")
	forgetOwnPeak()
	t := onTerminal(with(cmd, reportVariable+"="+report), nil)
	defer t.close()
	var agent time.Duration
	t.until("the end of the agent's output", func() bool {
		content, _ := os.ReadFile(report)
		_, err := fmt.Sscanln(string(content), &agent)
		return err == nil
	})
	var supervisors int64
	for _, pid := range supervisorsOf(cmd.Process.Pid) {
		supervisors += status(pid, "VmHWM") << 10
	}
	check(os.Remove(report))
	s := t.wait(0)
	s.cpu, s.peak = s.cpu-agent, s.peak+supervisors
	return s
}
