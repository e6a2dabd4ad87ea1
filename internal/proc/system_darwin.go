package proc

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func executable() (string, error) { return os.Executable() }

// macOS has no subreaper, no parent-death signal and no Landlock.

func adoptOrphans() bool { return false }

func diesWithParent(bool) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func landlockWorks() bool { return false }

func restricted(_ *Confinement, start func() error) error { return start() }

func readNow(fd uintptr, buf []byte) (int, error) { return syscall.Read(int(fd), buf) }

// peekStreams cannot see into a terminal here, so only loopgate itself finds a command idle.
func peekStreams() (unread [2]int, busy bool) { return unread, true }

func listProcesses() []process {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	all := make([]process, len(table))
	for i := range table {
		all[i] = fromKinfo(&table[i])
	}
	return all
}

func readProcess(pid int) (process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, err
	}
	return fromKinfo(info), nil
}

func fromKinfo(info *unix.KinfoProc) process {
	const stopped, zombie = 4, 5 // SSTOP, SZOMB
	return process{
		identity: identity{pid: int(info.Proc.P_pid), started: info.Proc.P_starttime.Nano()},
		parent:   int(info.Eproc.Ppid),
		group:    int(info.Eproc.Pgid),
		zombie:   info.Proc.P_stat == zombie,
		stopped:  info.Proc.P_stat == stopped,
	}
}
