package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
)

// status reads a number from /proc/PID/status, or zero.
func status(pid int, field string) int64 {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(content), "\n"+field+":")
	var value int64
	_, _ = fmt.Sscan(rest, &value)
	return value
}

func program(pid int) string {
	path, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return path
}

// supervisorsOf lists the descendants of a loopgate process that run the same program.
func supervisorsOf(parent int) (pids []int) {
	for _, entry := range must(os.ReadDir("/proc")) {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && program(pid) == program(parent) && status(pid, "PPid") == int64(parent) {
			pids = append(append(pids, pid), supervisorsOf(pid)...)
		}
	}
	return pids
}

// forgetOwnPeak comes before starting a command whose memory counts: Linux begins a child's peak at its parent's.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}
