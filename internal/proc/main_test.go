package proc

import (
	"context"
	"os"
	"syscall"
	"testing"
	"time"
)

// ownerName makes the test binary stand in for a loopgate that tests can kill.
const ownerName = "proc-test-owner"

func TestMain(m *testing.M) {
	termGrace, lingerGrace = 100*time.Millisecond, 50*time.Millisecond
	if os.Args[0] != ownerName {
		os.Exit(m.Run())
	}
	syscall.CloseOnExec(3)
	c := Command{Argv: Shell(os.Args[2]), Stdout: os.Stdout}
	var err error
	switch os.Args[1] {
	case "run":
		c.Hold = []*os.File{os.NewFile(3, "lock")}
		_, err = Run(context.Background(), c)
	case "quick":
		_, err = Quick(context.Background(), c)
	case "detach":
		_, err = Detach(c.Argv, "", os.Stdout)
	}
	if err != nil {
		panic(err)
	}
}
