package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

func needLinux() {
	if runtime.GOOS != "linux" {
		check(errors.New("it reads /proc, which only Linux has"))
	}
}

// status reads a number from /proc/PID/status, or zero.
func status(pid int, field string) int64 {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(content), "\n"+field+":")
	var value int64
	_, _ = fmt.Sscan(rest, &value)
	return value
}

func link(pid int, name string) string {
	target, _ := os.Readlink(fmt.Sprintf("/proc/%d/%s", pid, name))
	return target
}

// linkedTo lists the processes whose link of this name in /proc has this target.
func linkedTo(name, target string) (pids []int) {
	for _, entry := range must(os.ReadDir("/proc")) {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && target != "" && link(pid, name) == target {
			pids = append(pids, pid)
		}
	}
	return pids
}

// copiesOf lists a process and those of its descendants that run the same program: loopgate and its supervisors.
func copiesOf(root int) []int {
	found, parents := []int{root}, map[int]int{}
	for _, pid := range linkedTo("exe", link(root, "exe")) {
		parents[pid] = int(status(pid, "PPid"))
	}
	for grown := true; grown; {
		grown = false
		for pid, parent := range parents {
			if slices.Contains(found, parent) && !slices.Contains(found, pid) {
				found, grown = append(found, pid), true
			}
		}
	}
	return found
}

// forgetOwnPeak comes before starting a command whose memory counts: Linux begins a child's peak at its parent's.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}
