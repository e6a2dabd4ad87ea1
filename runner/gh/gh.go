// Package gh is the one place that calls GitHub's command line.
// Layer: engine parts.
package gh

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"loopgate/internal/proc"
	"loopgate/internal/text"
)

const patience = 2 * time.Minute

// Call is one use of gh.
type Call struct {
	Args  []string
	Dir   string
	Env   []string // added to the inherited environment
	Stdin string
}

// Failure is a gh that ran, and did not succeed.
type Failure struct {
	Said      string // on stderr, as one line
	TimedOut  bool
	LoggedOut bool
}

func (f *Failure) Error() string { return f.Said }

// Run returns gh's output, on failure too. The error is a *Failure, the context's, or why gh could not start.
func (c Call) Run(ctx context.Context) ([]byte, error) {
	const loggedOut = 4 // see `gh help exit-codes`
	var out bytes.Buffer
	stderr := text.NewWindow(2 << 10)
	plain := []string{"GH_PROMPT_DISABLED=1", "GH_FORCE_TTY=", "CLICOLOR_FORCE="} // or its JSON would be coloured
	result, err := proc.Quick(ctx, proc.Command{
		Argv: append([]string{"gh"}, c.Args...), Dir: c.Dir, Env: slices.Concat(os.Environ(), plain, c.Env),
		Stdin: strings.NewReader(c.Stdin), Stdout: &out, Stderr: stderr, Timeout: patience,
	})
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case err != nil:
	case result.Ending == proc.TimedOut:
		err = &Failure{Said: fmt.Sprintf("no answer in %s", patience), TimedOut: true}
	case result.Ending != proc.Exited || result.ExitCode != 0:
		err = &Failure{Said: text.Line(stderr.String()), LoggedOut: result.ExitCode == loggedOut}
	}
	return out.Bytes(), err
}
