package agents

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"loopgate/agents/internal/transport"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/specs"
)

// command is a custom agent: any program that takes a prompt and prints its reply on stdout.
type command struct {
	argv   []string
	prompt specs.PromptMode
}

func (c command) prepare(model string, req Request) (invocation, error) {
	argv, stdin, err := c.deliver(req)
	// Its stdout is a terminal that nobody types at, so a pager would wait for ever.
	inv := invocation{
		argv: argv, stdin: transport.OneWay(stdin), decoder: c.decoder,
		env: []string{"PAGER=cat", "GIT_PAGER=cat"}, unset: []string{"LOOPGATE_MODEL", "LOOPGATE_EFFORT"},
	}
	if model != "" {
		inv.env = append(inv.env, "LOOPGATE_MODEL="+model)
	}
	return inv, err
}

// largestArgument is Linux's limit, less room for a flag's name.
const largestArgument = 128<<10 - 256

// deliver returns the arguments and the stdin that give the command its prompt.
func (c command) deliver(req Request) (argv []string, stdin string, err error) {
	var value string
	switch c.prompt {
	case specs.PromptArgument:
		value = strings.ReplaceAll(req.Prompt, "\x00", "\ufffd")
		if len(value) > largestArgument {
			return nil, "", fmt.Errorf("its prompt is %d KiB and an argument holds under 128; set prompt: file or stdin for this agent", len(value)>>10)
		}
		if strings.HasPrefix(value, "-") { // or it would be read as a flag
			value = "\n" + value
		}
	case specs.PromptFile:
		value = filepath.Join(req.Scratch, "prompt.md")
		err = writePrivate(value, []byte(req.Prompt))
	default:
		return c.argv, req.Prompt, nil
	}
	return specs.PlacePrompt(c.argv, value), "", err
}

func (c command) preflight(_ context.Context, dir string) (Readiness, *Failure) {
	program := c.argv[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) && dir != "" {
		program = dir + "/" + program
	}
	if _, err := exec.LookPath(program); err != nil {
		return Readiness{}, failf(Missing, "its command %q is not found or not executable", c.argv[0])
	}
	return Readiness{Billing: "unknown (custom command)"}, nil
}

func (c command) fix(kind FailureKind) string {
	switch kind {
	case Missing:
		return "install it, or correct its command under agents: in config.yaml"
	case Login, Billing, Setup:
		return "run " + c.argv[0] + " by hand to see what it needs"
	}
	return ""
}

func (command) decoder(t *transcript) transport.Decoder {
	return &plainText{t: t, reply: newReply()}
}

type plainText struct {
	t     *transcript
	reply *text.Window
	held  []byte
}

func (d *plainText) Write(p []byte) (int, error) {
	d.held = append(d.held, p...)
	n := settled(d.held)
	d.take(d.held[:n])
	d.held = d.held[:copy(d.held, d.held[n:])]
	return len(p), nil
}

func (d *plainText) take(p []byte) {
	_, _ = d.reply.Write(p)
	if d.t.shown <= maxShown {
		d.t.say(string(p))
	}
}

// settled is the length of the start of p that can be cleaned without seeing what follows: it does not end
// inside a character or an escape sequence.
func settled(p []byte) int {
	const longestSequence = 256
	if i := bytes.LastIndexByte(p, '\x1b'); i >= 0 && len(p)-i < longestSequence && !bytes.Contains(p[i:], []byte("\n")) {
		if rest := p[i:]; text.Clean(string(rest)) == "" || bytes.HasPrefix(rest, []byte("\x1b]")) && !bytes.Contains(rest, []byte("\a")) {
			return i
		}
	}
	for i := len(p) - 1; i >= max(0, len(p)-utf8.UTFMax); i-- {
		if utf8.RuneStart(p[i]) && !utf8.FullRune(p[i:]) {
			return i
		}
	}
	return len(p)
}

func (d *plainText) End(result proc.Result) string {
	d.take(d.held)
	reply := d.reply.String()
	if result.Ending == proc.Exited && result.ExitCode == 0 {
		d.t.succeed(reply, nil)
		return ""
	}
	// Some CLIs print their error on stdout. More than one short line is a reply, which is never searched.
	if line := strings.TrimSpace(text.Clean(reply)); len(line) <= maxSummary && !strings.Contains(line, "\n") {
		return line
	}
	return ""
}
