package curate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"loopgate/internal/text"
	"loopgate/state/vault"
)

const (
	hookPatience   = 4 * time.Second
	largestEvent   = 16 << 20
	largestScanned = 32 << 10
	longestOutput  = 1500
	longestCommand = 500
	longestReason  = 200
	mostFailures   = 200
	mostSessions   = 10
	// enoughSightings is the one bar for calling anything a pattern.
	enoughSightings = 2
	interruptCode   = 130
)

// Failure is a command that failed in a chat, with all its repeats.
type Failure struct {
	ID       string    `json:"id"`
	Command  string    `json:"command"`
	ExitCode int       `json:"exitCode"` // 0 if it did not end by itself
	Category string    `json:"category"`
	Reason   string    `json:"reason"` // the line of the output that says most
	Output   string    `json:"output"` // of the latest time, cut
	Count    int       `json:"count"`
	Sessions []string  `json:"sessions"` // digests of the latest chats that saw it
	First    time.Time `json:"first"`
	Last     time.Time `json:"last"`
	Call     string    `json:"call,omitempty"` // a digest of the latest tool call
}

// failureEvent is what Claude gives a PostToolUseFailure hook.
type failureEvent struct {
	Name        string                   `json:"hook_event_name"`
	Session     string                   `json:"session_id"`
	Call        string                   `json:"tool_use_id"`
	Dir         string                   `json:"cwd"`
	Input       struct{ Command string } `json:"tool_input"`
	Error       string                   `json:"error"`
	Interrupted bool                     `json:"is_interrupt"`
}

// Capture records the failed command of the hook event on in. Any other event is passed over.
func Capture(ctx context.Context, in io.Reader) error {
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	var event failureEvent
	read := make(chan error, 1)
	go func() { read <- json.NewDecoder(io.LimitReader(in, largestEvent)).Decode(&event) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-read:
		if err != nil || vault.RefuseInRun() != nil || !event.isFailure() {
			return err
		}
	}
	p, err := Locate(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), event.Dir))
	if err != nil {
		return err
	}
	failure := event.failure(p.secrets(), time.Now().UTC().Truncate(time.Second))
	return locked(ctx, p.records(), func() error {
		failures, err := p.Failures()
		if err != nil && !errors.Is(err, errDamaged) {
			return err
		}
		return save(p.failuresPath(), withFailure(failures, failure))
	})
}

func (e failureEvent) isFailure() bool {
	code, output := e.outcome()
	stopped := e.Interrupted || code == interruptCode || strings.Contains(output, "[Request interrupted by user")
	return cmp.Or(e.Name, "PostToolUseFailure") == "PostToolUseFailure" && e.Error != "" && strings.TrimSpace(e.Input.Command) != "" && !stopped
}

func (e failureEvent) outcome() (code int, output string) {
	first, rest, _ := strings.Cut(e.Error, "\n")
	number, isCode := strings.CutPrefix(first, "Exit code ")
	if code, err := strconv.Atoi(strings.TrimSpace(number)); isCode && err == nil {
		return code, rest
	}
	return 0, e.Error
}

func (e failureEvent) failure(hidden *text.Masker, now time.Time) Failure {
	code, output := e.outcome()
	// Masking comes before the last cut, which could otherwise leave half a secret that no longer looks like one.
	output = strings.TrimSpace(hidden.Scrub(text.Ends(output, largestScanned)))
	command := strings.TrimSpace(hidden.Scrub(text.Ends(e.Input.Command, largestScanned)))
	category, reason := categorise(code, output)
	f := Failure{
		ID: "E" + digest(text.Line(command), category, steady(reason))[:6], Command: text.Head(command, longestCommand),
		ExitCode: code, Category: category, Reason: text.Head(text.Line(reason), longestReason), Output: text.Ends(output, longestOutput),
		Count: 1, Sessions: []string{digest(e.Session)}, First: now, Last: now,
	}
	if e.Call != "" {
		f.Call = digest(e.Session, e.Call)
	}
	return f
}

// withFailure puts a failure first, as a repeat if it is one. When the list is full, the oldest one-off makes room.
func withFailure(failures []Failure, f Failure) []Failure {
	if i := slices.IndexFunc(failures, func(old Failure) bool { return old.ID == f.ID }); i >= 0 {
		old := failures[i]
		if f.Call != "" && old.Call == f.Call { // the hook is installed twice
			return failures
		}
		others := slices.DeleteFunc(old.Sessions, func(session string) bool { return session == f.Sessions[0] })
		f.Count, f.First, f.Sessions = old.Count+1, old.First, append(f.Sessions, others[:min(len(others), mostSessions-1)]...)
		failures = slices.Delete(failures, i, i+1)
	}
	if len(failures) >= mostFailures {
		drop := len(failures) - 1
		for i := drop; i >= mostFailures/2; i-- { // the newer half must get the chance to recur
			if failures[i].Count == 1 {
				drop = i
				break
			}
		}
		failures = slices.Delete(failures, drop, drop+1)
	}
	return slices.Insert(failures, 0, f)
}

// Recurs reports whether enough chats saw the failure for it to be a pattern. Retries within one chat are not.
func (f Failure) Recurs() bool { return len(f.Sessions) >= enoughSightings }

func (p *Place) failuresPath() string { return filepath.Join(p.records(), "errors.json") }

// Failures lists the project's failed commands, the latest first.
func (p *Place) Failures() ([]Failure, error) {
	failures, err := load[[]Failure](p.failuresPath())
	return append([]Failure{}, failures...), err
}

// ClearFailures forgets them all.
func (p *Place) ClearFailures(ctx context.Context) error {
	return locked(ctx, p.records(), func() error {
		if err := os.Remove(p.failuresPath()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// categories are tried in order, causes before the symptoms that follow from them. The exit code has already said
// that the command failed: the words only sort it.
var categories = []struct{ name, signs string }{
	{"timeout", "command timed out|test timed out"},
	{"missing-command", "command not found|: not found|executable file not found|missing script|no rule to make target"},
	{"dependency", "modulenotfounderror|importerror|cannot find module|module not found|no required module provides|missing go.sum|eresolve|no matching distribution|unresolved import|could not resolve dependenc"},
	{"permission", "permission denied|eacces|operation not permitted|read-only file system"},
	{"network", "econnrefused|etimedout|enotfound|eaddrinuse|connection refused|could not resolve host|address already in use|network is unreachable|no such host|cannot connect to"},
	{"build", "syntaxerror|syntax error|: undefined|error ts|error[e|undefined reference|compilation failed|build failed|could not compile"},
	{"crash", "panic:|segmentation fault|core dumped|out of memory"},
	{"test", "--- fail|fail:|failed test|assertionerror|test failed|tests failed|test result: failed|fail "},
	{"missing-file", "no such file or directory|enoent|filenotfounderror"},
	{"runtime", "typeerror|referenceerror|valueerror|keyerror|attributeerror|nameerror|exception"},
	{"git", "fatal:|conflict ("},
	{"other", "error|err!|failed"},
}

// categorise names the kind of a failure, and picks the line of its output that shows it.
func categorise(code int, output string) (category, reason string) {
	lines, lower := strings.Split(output, "\n"), strings.Split(strings.ToLower(output), "\n")
	for _, c := range categories {
		signs := strings.Split(c.signs, "|")
		for i, line := range lower {
			if slices.ContainsFunc(signs, func(sign string) bool { return startsWord(line, sign) }) {
				return c.name, lines[i]
			}
		}
	}
	reason = lines[len(lines)-1]
	switch code {
	case 124:
		return "timeout", reason
	case 126:
		return "permission", reason
	case 127:
		return "missing-command", reason
	}
	return "other", reason
}

// startsWord is Contains, except that a sign in the middle of a word is none: FileNotFoundError holds ENOTFOUND.
func startsWord(line, sign string) bool {
	i := strings.Index(line, sign)
	return i == 0 || i > 0 && (sign[0] == ':' || !unicode.IsLetter(rune(line[i-1])))
}

// steady drops what differs between two sightings of one failure: times, line numbers, addresses, temporary names.
func steady(reason string) string {
	return strings.Join(slices.DeleteFunc(strings.FieldsFunc(reason, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }), " ")
}
