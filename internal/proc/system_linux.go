package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// executable stays valid when the binary is replaced or deleted during a run.
func executable() (string, error) { return "/proc/self/exe", nil }

func adoptOrphans() bool {
	return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == nil
}

func diesWithParent(tidies bool) *syscall.SysProcAttr {
	if tidies {
		return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
	}
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

// readNow reads a non-blocking file. It keeps its thread: the runtime would hand
// the work to another for each of a terminal's short waits inside the kernel.
func readNow(fd uintptr, buf []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(syscall.SYS_READ, fd, uintptr(unsafe.Pointer(&buf[0])), uintptr(len(buf)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// peekStreams is what the supervisor can tell without reading: how many bytes wait in the output pipes, and whether the
// command has written to its terminal since the last call or may be waiting for loopgate.
func peekStreams() (unread [2]int, busy bool) {
	var input unix.Stat_t
	if unix.Fstat(fdStdin, &input) == nil && input.Mode&unix.S_IFMT == unix.S_IFIFO {
		busy = !polls(fdStdin, unix.POLLHUP) // more input is to come
	}
	for i, fd := range []int{fdStdout, fdStderr} {
		busy = busy || !polls(fd, unix.POLLOUT) // it is full
		unread[i], _ = unix.IoctlGetInt(fd, unix.TIOCINQ)
	}
	// A terminal has no such count, but a write sets its time, if that is over eight seconds old.
	var output unix.Stat_t
	if unix.Fstat(fdStdout, &output) == nil && output.Mode&unix.S_IFMT == unix.S_IFCHR && output.Mtim.Sec != 0 {
		busy = true
		_ = unix.Futimes(fdStdout, make([]unix.Timeval, 2))
	}
	return unread, busy
}

func polls(fd int, event int16) bool {
	asked := []unix.PollFd{{Fd: int32(fd), Events: event}}
	_, err := unix.Poll(asked, 0)
	return err == nil && asked[0].Revents&event != 0
}

func listProcesses() []process {
	entries, _ := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, err := readProcess(pid); err == nil {
				all = append(all, p)
			}
		}
	}
	return all
}

func readProcess(pid int) (process, error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return process{}, err
	}
	// The name before these fields is the process's own choice, ")" included.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 20 {
		return process{}, fmt.Errorf("process %d has a short stat file", pid)
	}
	p := process{zombie: fields[0] == "Z" || fields[0] == "X", stopped: fields[0] == "T"}
	p.pid = pid
	p.parent, _ = strconv.Atoi(fields[1])
	p.group, _ = strconv.Atoi(fields[2])
	p.started, _ = strconv.ParseInt(fields[19], 10, 64)
	return p, nil
}
