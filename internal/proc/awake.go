package proc

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
)

// KeepAwake asks the system not to sleep until stop is called or this process dies. failed hears of a refusal, but not
// of a system that has nobody to ask.
func KeepAwake(why string, failed func(error)) (stop func()) {
	argv := []string{"systemd-inhibit", "--what=sleep:idle", "--who=loopgate", "--why=" + why, "sleep", "2147483647"}
	if runtime.GOOS == "darwin" {
		argv = []string{"caffeinate", "-i"}
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		var said strings.Builder
		result, err := Run(ctx, Command{Argv: argv, Dir: "/", Stderr: &said})
		if err == nil && result.Ending == Exited && result.ExitCode != 0 {
			line, _, _ := strings.Cut(said.String(), "\n")
			err = fmt.Errorf("%s ended with exit %d: %s", argv[0], result.ExitCode, line)
		}
		if err != nil && !errors.Is(err, exec.ErrNotFound) {
			failed(err)
		}
	}()
	return func() { cancel(); <-ended }
}
