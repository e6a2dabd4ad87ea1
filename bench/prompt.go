package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	fiftyRounds = `{"goal":"Rewrite work.txt","rules":["Keep it to one line"],"inputs":["work.txt"],"maxRounds":50,"autonomy":"L2","humanGate":true`
	// It is optional, since a red required check would keep the checker from being called.
	noisyCheck = `,"checks":[{"name":"noise","run":"od -An -N600 -tx1 /dev/urandom; false","required":false}]`
)

func promptGrowth(l *lab) (figures []figure) {
	ours := promptSizes(l.loopgate(l.project(fiftyRounds+noisyCheck+"}"), "run", "job", "--agent", "scripted"), l.path("prompts"))
	peer := promptSizes(l.loopAI(l.project(fiftyRounds+"}"), "run", "job"), l.path("peer-prompts"))
	for _, role := range []string{"maker", "checker"} {
		f := figure{name: "Prompt at round 50, " + role, ours: ours[role][49], floor: ours[role][4], goal: goal{1.5, ofFloor}}
		if f = l.beside(f, quantity{}); peer != nil {
			f.loopAINote = fmt.Sprintf("%s (%sx)", peer[role][49], digits(peer[role][49].value/peer[role][4].value))
		}
		figures = append(figures, f)
	}
	return figures
}

// promptSizes gives what each role was handed in each round.
func promptSizes(cmd *exec.Cmd, report string) map[string][]quantity {
	if cmd == nil {
		return nil
	}
	printed := timed(with(cmd, actVariable+"=argue", reportVariable+"="+report), anyCode).printed
	content, _ := os.ReadFile(report)
	sizes := map[string][]quantity{}
	for line := range strings.Lines(string(content)) {
		var role string
		var size float64
		must(fmt.Sscan(line, &role, &size))
		sizes[role] = append(sizes[role], quantity{size / 1000, "kB"})
	}
	if len(sizes["maker"]) != 50 || len(sizes["checker"]) != 50 {
		check(fmt.Errorf("%s made %d maker and %d checker calls, not 50 of each:\n%s",
			filepath.Base(cmd.Path), len(sizes["maker"]), len(sizes["checker"]), printed[max(0, len(printed)-1000):]))
	}
	return sizes
}
