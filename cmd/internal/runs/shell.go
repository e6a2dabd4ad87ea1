package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"

	"loopgate/cmd/internal/cli"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/state"
)

func (a *app) shellCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "shell [RUN]",
		Short: "Open your shell in the workspace of a run that is not running",
		Long: `Run $SHELL in a run's workspace, and exit as it does. What you change there becomes a part of
the run, and both agents are told that you did it.`,
		Example: `  loopgate shell bug-hunt
  echo 'make test' | loopgate shell bug-hunt`,
		Args: cobra.MaximumNArgs(1),
		RunE: cli.With(a.Find, a.shell),
	}
}

func (a *app) shell(ctx context.Context, project *runner.Project, id string) error {
	if a.JSON {
		return cli.Usage(errors.New("a shell prints what it prints, so it takes no --json; `loopgate status --json` names the workspace"))
	}
	run, err := project.Store.Load(id)
	if err != nil {
		return cli.Usage(err)
	}
	handle := project.Store.Handle(run)
	if run.State() == state.Running {
		return cli.Usage(fmt.Errorf("%s is running, so its files are not yours to change; first `loopgate stop %[1]s`, which keeps its work", handle))
	}
	stay, err := project.Enter(ctx, id)
	if err != nil {
		return err
	}
	if !stay.Keeps {
		a.Warn(handle + " takes no edits, so what you change here is not kept")
	}
	if a.Interactive() {
		a.Warn(fmt.Sprintf("this is the workspace of %s, %s; `exit` leaves it", handle, stay.Dir))
	}
	exit := a.runShell(ctx, stay)
	edited, err := stay.End(context.WithoutCancel(ctx))
	if err != nil {
		return fmt.Errorf("your edits are still in %s, but could not be saved: %w", stay.Dir, err)
	}
	if len(edited) > 0 {
		a.Warn(fmt.Sprintf("kept your edits to %s\n%s", text.Few(edited), afterEdits(run, handle)))
	}
	return exit
}

func (a *app) runShell(ctx context.Context, stay *runner.Stay) error {
	name := cmp.Or(os.Getenv("SHELL"), "sh")
	shell := proc.Foreground([]string{name}, stay.Dir)
	shell.Env, shell.Stdin, shell.Stdout, shell.Stderr = append(stay.Env, "PWD="+stay.Dir), a.In, a.Out, a.ErrOut
	if err := shell.Start(); err != nil {
		return cli.Usage(fmt.Errorf("the shell %q did not start (%w); set $SHELL to one that works", name, err))
	}
	// An interactive shell ignores TERM.
	defer context.AfterFunc(ctx, func() { _ = shell.Process.Signal(syscall.SIGHUP) })()
	err := shell.Wait()
	failed, is := errors.AsType[*exec.ExitError](err)
	if !is {
		return err
	}
	if status, _ := failed.Sys().(syscall.WaitStatus); status.Signaled() {
		return cli.ExitSignal + cli.ExitCode(status.Signal())
	}
	return cli.ExitCode(failed.ExitCode())
}

func afterEdits(run *state.Run, handle string) string {
	switch {
	case !runner.CanSkipMaker(run) && run.Gate != nil:
		return "They are checked before anything lands."
	case !runner.CanSkipMaker(run):
		return fmt.Sprintf("`loopgate resume %s` goes on from them.", handle)
	case run.State() == state.OnPause:
		return fmt.Sprintf("`loopgate resume %s` goes on from them; add --check to go straight to the checks.", handle)
	}
	return fmt.Sprintf("`loopgate resume %s --check` has them checked.", handle)
}
