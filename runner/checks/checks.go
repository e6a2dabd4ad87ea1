// Package checks runs a project's own commands, reports how they ended, and scores what they measured.
// Layer: engine parts.
package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner/reroute"
	"loopgate/specs"
	"loopgate/state"
)

const outputLimit = 12 << 10

// Place is where and how commands run.
type Place struct {
	Dir      string
	Env      []string // added to the inherited environment
	Timeout  time.Duration
	Confine  *proc.Confinement
	Hold     []*os.File
	Secrets  *text.Masker
	Standard []state.CheckResult // what scores are held against; nil when these results will be the standard
	Stdout   io.Writer           // also gets the standard output, whole and raw
	Memory   int64               // the most bytes of data for each process, where the system enforces that; zero is no limit
	Service  *proc.Service       // keeps what the command leaves running

	Route func(specs.Check) (*reroute.Route, error) // leads a check away from the checkout; nil runs it as written
	// Script gives a check's command with the text of the scripts that it calls. Without one, no tests are read.
	Script func(specs.Check) string
}

// Keeping returns the place for a command that may start a service.
func (p Place) Keeping(service *proc.Service) Place {
	p.Service = service
	return p
}

// Run runs one check in a shell. A check that fails is a result; the error is for one that was cancelled or could not
// be started.
func Run(ctx context.Context, place Place, check specs.Check) (state.CheckResult, error) {
	output := text.NewWindow(outputLimit)
	timeout := cmp.Or(check.Timeout, place.Timeout)
	route := &reroute.Route{Command: check.Run}
	if place.Route != nil {
		var err error
		if route, err = place.Route(check); err != nil {
			return state.CheckResult{}, fmt.Errorf("prepare the check %s: %w", check.Name, err)
		}
	}
	command := proc.Command{
		Argv: proc.Shell(route.Command), Dir: place.Dir, Env: slices.Concat(os.Environ(), route.Env, place.Env),
		Stdout: output, Stderr: output, Timeout: timeout, Confine: place.Confine, Hold: place.Hold, Service: place.Service,
	}
	tests, err := watchTests(place, check, &command)
	if err != nil {
		return state.CheckResult{}, fmt.Errorf("prepare the check %s: %w", check.Name, err)
	}
	defer tests.close()
	if place.Stdout != nil {
		command.Stdout = io.MultiWriter(command.Stdout, place.Stdout)
	}
	if place.Memory > 0 {
		// A limit on address space would stop Go, Java and Node, which reserve far more than they use.
		command.Argv = proc.Shell(fmt.Sprintf("ulimit -d %d 2>/dev/null; %s", place.Memory>>10, route.Command))
	}
	var report *capture
	if _, reads := readers[check.Score.Reader]; reads {
		if report, err = newCapture(&command, check.Score.Report); err != nil {
			return state.CheckResult{}, fmt.Errorf("prepare the check %s: %w", check.Name, err)
		}
		defer report.close()
	}
	ended, err := proc.Run(ctx, command)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return state.CheckResult{}, fmt.Errorf("run the check %s: %w", check.Name, err)
	}
	result := state.CheckResult{
		Name: check.Name, Command: check.Run, Optional: check.Optional,
		Passed:   ended.Ending == proc.Exited && ended.ExitCode == 0,
		ExitCode: ended.ExitCode, TimedOut: ended.Ending == proc.TimedOut, Duration: ended.Duration,
		Output: output.String(),
	}
	for _, doubt := range route.Doubts() {
		result.Doubts = append(result.Doubts, place.Secrets.Mask(text.Line(doubt)))
	}
	var found evidence
	if report != nil {
		found = report.collect()
	}
	tests.settle(&result, found)
	if report != nil {
		score(&result, check.Score, found, place.Standard)
		relative := strings.NewReplacer(place.Dir+"/", "").Replace // some tools give whole paths
		tidy := func(s string) string { return text.Head(place.Secrets.Mask(text.Line(relative(s))), longestItem) }
		result.Output, result.Score.Summary = relative(result.Output), tidy(result.Score.Summary)
		for i, item := range result.Score.Items {
			result.Score.Items[i] = tidy(item)
		}
	}
	if result.Passed && result.FailsSilently() && !readsTests(check.Score.Reader) {
		result.Passed = false
	}
	result.Output = place.Secrets.Mask(text.Clean(result.Output))
	if result.TimedOut {
		result.Output += fmt.Sprintf("\n[stopped after its timeout of %s]", timeout)
	}
	if !result.Passed && result.Digest == "" {
		result.Digest = digestOf([]string{result.Outcome(), varying().ReplaceAllString(result.Output, "")})
	}
	return result, nil
}

// Batches groups checks in their order: neighbours marked parallel share a batch, and any other, or one
// that is held out, is alone in one.
func Batches(list []specs.Check) (batches [][]specs.Check) {
	for i, check := range list {
		if i == 0 || !check.Parallel || !list[i-1].Parallel || check.Holdout+list[i-1].Holdout != "" {
			batches = append(batches, nil)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], check)
	}
	return batches
}

// Together runs a batch at once, and returns its results in order when all of it has ended.
func Together(ctx context.Context, place Place, batch []specs.Check) ([]state.CheckResult, error) {
	results, errs := make([]state.CheckResult, len(batch)), make([]error, len(batch))
	var running sync.WaitGroup
	for i, check := range batch {
		running.Go(func() { results[i], errs[i] = Run(ctx, place, check) })
	}
	running.Wait()
	return results, errors.Join(errs...)
}
