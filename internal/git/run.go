// Package git is the one place that calls git. It snapshots the user's checkout, keeps the private workspaces that
// agents work in, and lands a result. Paths are slash-separated from the repository root.
// Layer: plumbing.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"loopgate/internal/proc"
	"loopgate/internal/text"
)

// patience bounds one call. It allows for the first checkout of a very large repository.
const patience = 30 * time.Minute

// steadyConfig overrides the settings that would run a hook, write beside a private index, or let git skip a file
// that has changed.
var steadyConfig = []string{
	"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "core.untrackedCache=false", "core.splitIndex=false",
	"core.sparseCheckout=false", "index.sparse=false", "core.ignoreStat=false", "core.trustctime=true",
	"core.checkStat=default", "core.safecrlf=false", "core.quotePath=false", "submodule.recurse=false",
	"gc.auto=0", "maintenance.auto=false", "i18n.commitEncoding=UTF-8", "lfs.skipDownloadErrors=true",
}

// misleadingEnv holds what a calling hook or script may have set for its own repository, and what changes how
// arguments and output read.
var misleadingEnv = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_CONFIG", "GIT_ATTR_SOURCE", "GIT_DIFF_OPTS", "GIT_EXTERNAL_DIFF",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

var ownIdentity = []string{
	"GIT_AUTHOR_NAME=loopgate", "GIT_AUTHOR_EMAIL=loopgate@localhost",
	"GIT_COMMITTER_NAME=loopgate", "GIT_COMMITTER_EMAIL=loopgate@localhost",
}

// call says where git runs. With gitDir set, git never looks at a .git inside dir.
type call struct {
	dir, gitDir, index string
	env, config        []string
	stdin              string
	timeout            time.Duration
}

func (c call) input(stdin string) call {
	c.stdin = stdin
	return c
}

func (c call) with(env ...string) call {
	c.env = slices.Concat(c.env, env)
	return c
}

// failure is a git call that ran and did not succeed.
type failure struct {
	command, stderr string
	code            int
}

func (f *failure) Error() string {
	if f.stderr == "" {
		return fmt.Sprintf("git %s: exit status %d", f.command, f.code)
	}
	return fmt.Sprintf("git %s: %s%s", f.command, f.stderr, sshHint(f.stderr))
}

// sshHint explains a failure that the user does not get in a terminal, where ssh can ask them.
func sshHint(stderr string) string {
	switch {
	case strings.Contains(stderr, "Permission denied (") && strings.Contains(stderr, "publickey"):
		return "\nssh cannot ask for a passphrase here; if your key has one, put the key in ssh-agent with `ssh-add`"
	case strings.Contains(stderr, "Host key verification failed"):
		return "\nssh cannot ask about a host's key here; run `git fetch` once yourself"
	}
	return ""
}

// saidNo reports exit status 1, with which many git commands answer a question.
func saidNo(err error) bool {
	var f *failure
	return errors.As(err, &f) && f.code == 1
}

func (c call) environment() []string {
	env := slices.Concat(slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(misleadingEnv, name)
	}), []string{"GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"}, c.env)
	if c.gitDir != "" {
		env = append(env, "GIT_DIR="+c.gitDir, "GIT_WORK_TREE="+c.dir)
	}
	if c.index != "" {
		env = append(env, "GIT_INDEX_FILE="+c.index)
	}
	// The last value of a name wins.
	seen := map[string]bool{}
	slices.Reverse(env)
	return slices.DeleteFunc(env, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

func (c call) stream(ctx context.Context, out io.Writer, args ...string) error {
	argv := []string{"git"}
	for _, setting := range slices.Concat(steadyConfig, c.config) {
		argv = append(argv, "-c", setting)
	}
	stderr := text.NewWindow(4 << 10)
	command := proc.Command{
		Argv: append(argv, args...), Dir: c.dir, Env: c.environment(), Stdout: out, Stderr: stderr, Timeout: patience,
	}
	// Git spins for ever if TERM arrives while it installs its handler, so only the user's locks are worth that risk.
	// Ours are cleared by the next call.
	command.Tidies = c.index == "" && !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, ownRefs) })
	if c.timeout > 0 {
		command.Timeout = c.timeout
	}
	if c.stdin != "" {
		command.Stdin = strings.NewReader(c.stdin)
	}
	result, err := proc.Quick(ctx, command)
	switch {
	case err == nil && result.Ending == proc.Exited && result.ExitCode == 0:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("git %s: %w", args[0], ctx.Err())
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("git is not on PATH: install git 2.38 or later: %w", err)
	case err != nil:
		return fmt.Errorf("git %s: %w", args[0], err)
	case result.Ending == proc.TimedOut:
		return fmt.Errorf("git %s did not finish in %s", args[0], command.Timeout)
	}
	return &failure{args[0], strings.TrimSpace(text.Clean(stderr.String())), result.ExitCode}
}

func (c call) run(ctx context.Context, args ...string) error { return c.stream(ctx, nil, args...) }

// text returns the output without its last newline, on failure too.
func (c call) text(ctx context.Context, args ...string) (string, error) {
	var out bytes.Buffer
	err := c.stream(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// optional is text for a question whose answer may be "there is none".
func (c call) optional(ctx context.Context, args ...string) (string, error) {
	out, err := c.text(ctx, args...)
	if saidNo(err) {
		return "", nil
	}
	return out, err
}

func (c call) lines(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.text(ctx, args...)
	return split(out, "\n"), err
}

// records returns the output of a command given -z.
func (c call) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.text(ctx, args...)
	return split(out, "\x00"), err
}

func split(s, terminator string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(s, terminator), terminator)
}

func terminated(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return strings.Join(paths, "\x00") + "\x00"
}

func literal(path string) string { return ":(literal)" + path }
