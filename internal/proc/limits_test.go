package proc

import (
	"bytes"
	"errors"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func TestBusyCommandIsBoundedOnlyByItsTimeout(t *testing.T) {
	var lifeline bytes.Buffer
	c := Command{Idle: time.Millisecond, Timeout: 50 * time.Millisecond, Busy: func() bool { return true }}
	if got := watch(t.Context(), c, &streams{}, nil, &lifeline); got != TimedOut {
		t.Errorf("got %s", got)
	}
	var supervisor silence
	_, _ = supervisor.Write([]byte{heardOutput, heardBusy})
	during := supervisor.busy.Load()
	_, _ = supervisor.Write([]byte{heardBusy, heardOutput})
	if !during || supervisor.busy.Load() || bytes.IndexByte(lifeline.Bytes(), heardOutput) >= 0 {
		t.Errorf("the supervisor was told %v; it holds busy %t, and then %t", lifeline.Bytes(), during, supervisor.busy.Load())
	}
}

func TestDetachedDescendantIsASignOfWork(t *testing.T) {
	child := exec.Command("cat")
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := child.StdinPipe()
	if err = errors.Join(err, child.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = errors.Join(input.Close(), child.Wait()) }()
	if alone, beside := hasDetached(child.Process.Pid), hasDetached(syscall.Getpgrp()); alone || !beside {
		t.Errorf("in the command's own group: %t; in another: %t", alone, beside)
	}
}
