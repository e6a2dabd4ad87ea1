// Package checks runs a project's own commands and reports how they ended.
package checks

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

const outputLimit = 12 << 10

// Place is where and how commands run.
type Place struct {
	Dir     string
	Env     []string // added to the inherited environment
	Timeout time.Duration
	Confine *proc.Confinement
	Hold    []*os.File
	Secrets *text.Masker
}

// Run runs one check in a shell. A check that fails is a result; the error is for one that was cancelled or could not
// be started.
func Run(ctx context.Context, place Place, check specs.Check) (state.CheckResult, error) {
	output := text.NewWindow(outputLimit)
	timeout := cmp.Or(check.Timeout, place.Timeout)
	ended, err := proc.Run(ctx, proc.Command{
		Argv: proc.Shell(check.Run), Dir: place.Dir, Env: append(os.Environ(), place.Env...),
		Stdout: output, Stderr: output, Timeout: timeout, Confine: place.Confine, Hold: place.Hold,
	})
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return state.CheckResult{}, fmt.Errorf("run the check %s: %w", check.Name, err)
	}
	result := state.CheckResult{
		Name: check.Name, Command: check.Run, Optional: check.Optional,
		Passed:   ended.Ending == proc.Exited && ended.ExitCode == 0,
		ExitCode: ended.ExitCode, TimedOut: ended.Ending == proc.TimedOut, Duration: ended.Duration,
		Output: place.Secrets.Mask(text.Clean(output.String())),
	}
	if result.TimedOut {
		result.Output += fmt.Sprintf("\n[stopped after its timeout of %s]", timeout)
	}
	return result, nil
}
