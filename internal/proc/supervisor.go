package proc

import (
	"encoding/gob"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Run puts two copies of this binary between loopgate and a command:
//
//	loopgate -> backstop -> supervisor -> command
//
// The supervisor starts the command and ends its tree. The backstop inherits
// that tree, and ends it, if the command kills its parent. Neither name holds
// "loopgate", so that killing loopgate by name leaves them to clean up.
const (
	backstopName   = "lg-backstop"
	supervisorName = "lg-supervisor"
)

// The descriptors that both inherit. Command.Hold follows them.
const (
	fdLifeline = 3 + iota
	fdReport
	fdStdin
	fdStdout
	fdStderr
)

// job is what Run sends down the lifeline.
type job struct {
	Program              program
	Timeout, Idle, Grace time.Duration
	MayBeBusy            bool // Command.Busy is set
	Landlock             *Confinement
	Temp                 string // a private TMPDIR, removed at the end
	Serve                bool   // see Command.Service
	Cleanup              *program

	takeBack func() // see offerToolFolders
}

// report is the supervisor's answer. Cancelled means that the lifeline closed.
type report struct {
	ExitCode int
	Ending   Ending
	Failure  string // why the command did not start
	Serving  []int  // the processes that are kept after the command's success; a second report follows their end
}

// Dispatching here makes every binary that can call Run, tests included, its
// own supervisor.
func init() {
	if len(os.Args) != 3 || os.Args[0] != backstopName && os.Args[0] != supervisorName {
		return
	}
	inherited, _ := strconv.Atoi(os.Args[1])
	for i := range inherited {
		syscall.CloseOnExec(fdLifeline + i)
	}
	if os.Args[0] == backstopName {
		grace, _ := time.ParseDuration(os.Args[2])
		backstop(inherited, grace)
	} else {
		send(supervise())
	}
	syscall.Exit(0) // os.Exit would pause for a second under the race detector
}

// reportFile is made once, since the collector would close it with the first of two.
var reportFile = sync.OnceValue(func() *os.File { return os.NewFile(fdReport, "report") })

func send(r report) {
	// Nobody listens if loopgate was killed.
	_ = gob.NewEncoder(reportFile()).Encode(r)
}

func backstop(inherited int, grace time.Duration) {
	t := newTree()
	t.keepRunning = true
	fds := make([]uintptr, fdLifeline+inherited)
	for i := range fds {
		fds[i] = uintptr(i)
	}
	self, err := executable()
	if err == nil {
		argv := append([]string{supervisorName}, os.Args[1:]...)
		t.child, err = spawn(program{Path: self, Argv: argv, Env: os.Environ()}, fds)
	}
	if err != nil {
		send(report{Failure: "no supervisor: " + err.Error()})
		return
	}
	t.wait(nil)
	t.end(grace)
	// The time on the held files tells the next process which changes were made after the command had ended.
	for fd := fdStderr + 1; fd < len(fds); fd++ {
		_ = unix.Futimes(fd, nil)
	}
}

func supervise() report {
	t := newTree()
	lifeline := os.NewFile(fdLifeline, "lifeline")
	var j job
	if err := gob.NewDecoder(lifeline).Decode(&j); err != nil {
		return report{Failure: "the supervisor got no job: " + err.Error()}
	}
	defer j.tidy()

	err := restricted(j.Landlock, func() (err error) {
		t.child, err = spawn(j.Program, []uintptr{fdStdin, fdStdout, fdStderr})
		return err
	})
	if err != nil {
		return report{Failure: err.Error()}
	}

	reasons := listen(lifeline, j, t.child)
	ending := t.wait(reasons)
	if j.Serve && ending == Exited && t.exitCode == 0 {
		t.serve(j, reasons)
	}
	t.end(j.Grace)
	if j.Cleanup != nil {
		cleanUp(*j.Cleanup, j.Grace)
	}
	return report{ExitCode: t.exitCode, Ending: ending}
}

// spawn starts p in a new session: out of reach of the user's terminal, and
// with no process group in common with anything outside its tree.
func spawn(p program, fds []uintptr) (pid int, err error) {
	return syscall.ForkExec(p.Path, p.Argv, &syscall.ProcAttr{
		Dir: p.Dir, Env: p.Env, Files: fds,
		Sys: &syscall.SysProcAttr{Setsid: true},
	})
}
