package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"loopgate/internal/fspath"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/state"
)

// A hint says that a command fails because of where it runs. It takes both a symptom in the output and a real difference
// from the checkout, so that an ordinary failing test gets none. Nothing is run in the checkout to find out.

const (
	mostHints = 3
	inConfig  = " in .loops/config.yaml"
)

var (
	// aside matches a line that tells of a fault which the program got over.
	aside     = text.Pattern(`(?i)\bwarn(ing)?\b|skipp(ed|ing)|optional|fall(ing)?[ -]?back|using (the )?default|continuing|^\s*(ok\b|✓|✔|√|--- PASS)`)
	portInUse = text.Pattern(`(?i)EADDRINUSE|address already in use|is already (allocated|used|in use)`)
	port      = text.Pattern(`(?i)(?::|port )(\d{2,5})\b`)
	denied    = text.Pattern(`(?i)permission denied|EACCES|(could not|failed to|cannot) create`)
)

// refusals are tools that say by themselves why they will not work here.
var refusals = []struct {
	says func() *regexp.Regexp
	hint state.Hint
}{
	{text.Pattern(`mise.* not trusted`), state.Hint{
		Text: "mise does not trust the project's config, as it trusts by path", Fix: "set `env: {MISE_TRUSTED_CONFIG_PATHS: \"${PWD}\"}`" + inConfig}},
	{text.Pattern(`direnv: error .* is blocked`), state.Hint{
		Text: "direnv does not trust .envrc, as it trusts by path", Fix: "begin `setup` with `direnv allow`" + inConfig}},
	{text.Pattern(`because process\.env\.CI|in CI environments this setting`), state.Hint{
		Text: "CI=true makes a tool stricter", Fix: "mend what it reports, or set `env: {CI: \"\"}`" + inConfig}},
	{text.Pattern(`^service "[^"]+" is not running`), state.Hint{
		Text: "Compose has a project name of its own, and does not see your containers", Fix: "start them with `setup: docker compose up -d --wait`" + inConfig}},
}

// Hints explains a failed check or setup, if the workspace is the cause.
func (w *Workspace) Hints(ctx context.Context, result state.CheckResult) (hints []state.Hint) {
	lines := slices.DeleteFunc(strings.Split(result.Output, "\n"), aside().MatchString)
	for _, line := range lines {
		for _, refusal := range refusals {
			if refusal.says().MatchString(line) {
				hints = append(hints, refusal.hint)
			}
		}
		hints = slices.Concat(hints, takenPort(line), w.barredFolder(line))
	}
	if !w.InPlace {
		hints = slices.Concat(hints, w.absences(ctx, result.Command, lines), w.unusedEnvironment(result))
	}
	var distinct []state.Hint
	for _, hint := range hints {
		hint = state.Hint{Text: w.Secrets.Mask(text.Line(hint.Text)), Fix: w.Secrets.Mask(text.Line(hint.Fix))}
		if len(distinct) < mostHints && !slices.ContainsFunc(distinct, func(h state.Hint) bool { return h.Fix == hint.Fix }) {
			distinct = append(distinct, hint)
		}
	}
	return distinct
}

// takenPort finds a port that is still in use now that the command has ended, so not by the command itself.
func takenPort(line string) []state.Hint {
	if !portInUse().MatchString(line) {
		return nil
	}
	for _, match := range port().FindAllStringSubmatch(line, -1) {
		if number, _ := strconv.Atoi(match[1]); isBound(syscall.AF_INET, &syscall.SockaddrInet4{Port: number, Addr: [4]byte{127, 0, 0, 1}}) ||
			isBound(syscall.AF_INET6, &syscall.SockaddrInet6{Port: number, Addr: [16]byte{15: 1}}) {
			return []state.Hint{{
				Text: "another program has port " + match[1],
				Fix:  "stop it, or give the workspace a port of its own, as with `env: {PORT: \"410${LOOPGATE_SLOT}\"}`" + inConfig,
			}}
		}
	}
	return nil
}

func isBound(family int, address syscall.Sockaddr) bool {
	syscall.ForkLock.RLock() // no child may inherit the socket
	defer syscall.ForkLock.RUnlock()
	socket, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(socket)
	_ = syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1) // a closed connection does not count
	return errors.Is(syscall.Bind(socket, address), syscall.EADDRINUSE)
}

// barredFolder finds a first folder in the home folder that Landlock did not let a tool make.
func (w *Workspace) barredFolder(line string) []state.Hint {
	home := os.Getenv("HOME")
	_, rest, named := strings.Cut(line, home+"/")
	if w.InPlace || !named || !denied().MatchString(line) || !strings.HasPrefix(w.repo.Root, fspath.Resolve(home)+"/") || proc.Sandbox() != "landlock" {
		return nil
	}
	name, _, _ := strings.Cut(pathWord().FindString(rest), "/")
	if fspath.Exists(filepath.Join(home, name)) {
		return nil
	}
	return []state.Hint{{Text: fmt.Sprintf("Landlock lets nothing make ~/%s", name), Fix: fmt.Sprintf("make ~/%s yourself, or install bubblewrap", name)}}
}
