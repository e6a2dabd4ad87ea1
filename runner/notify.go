package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/state"
)

const notifyTimeout = 30 * time.Second

// notification is what the notify command reads on stdin.
type notification struct {
	Event string `json:"event"` // gate, paused or ended
	state.Report
}

// notify runs after the lock is released, so that the command may itself act on the run.
func (s *session) notify(ctx context.Context) {
	command := s.run.Config.Notify
	if command == "" {
		return
	}
	message := notification{string(s.run.State()), s.Store.Report(s.run)}
	if s.run.Status.Finished() {
		message.Event = "ended"
	}
	input, err := json.Marshal(message)
	if err != nil {
		s.warn(err)
		return
	}
	output := text.NewWindow(longestRemark)
	result, err := proc.Run(ctx, proc.Command{
		Argv: proc.Shell(command), Dir: s.Repo.Root, Env: os.Environ(), Timeout: notifyTimeout,
		Stdin: bytes.NewReader(append(input, '\n')), Stdout: output, Stderr: output,
	})
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("notify (%s) ended with exit %d: %s", command, result.ExitCode, s.secrets.Mask(text.Line(output.String())))
	}
	s.warn(err)
}
