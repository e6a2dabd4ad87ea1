// Package doctor finds what would stop or weaken a run, and says how to fix each thing.
// Layer: policies and tools.
package doctor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/specs"
)

// Status is how one thing stands.
type Status string

// The statuses. An Info is not scored.
const (
	OK   Status = "ok"
	Warn Status = "warn" // a run works, but is weaker for it
	Fail Status = "fail" // some run cannot work
	Info Status = "info"
)

// Finding is one line of the examination. Every Warn and Fail has a Fix.
type Finding struct {
	Area   string `json:"area"`
	Status Status `json:"status"`
	Text   string `json:"text"`
	Output string `json:"output,omitempty"` // the end of what a command printed
	Fix    string `json:"fix,omitempty"`
}

// Report is the output of `loopgate doctor --json`.
type Report struct {
	Score    int       `json:"score"` // 0 to 100
	Ready    bool      `json:"ready"` // nothing failed
	Failures int       `json:"failures"`
	Warnings int       `json:"warnings"`
	Findings []Finding `json:"findings"`
}

// Problem is a fault in the commands installed for agent chats.
type Problem struct{ Text, Fix string }

// Options say how far to look.
type Options struct {
	Agent string // plays the roles that specs leave open
	Probe bool   // call each agent in use once, which spends tokens
	Quick bool   // do not run the checks

	Installs func(root string) []Problem // the caller's, as agents/install is beside this package and not below it
	Found    func(Finding)               // hears of each finding as it is made
	Busy     func(what string)           // hears of each slow step before it starts
}

type exam struct {
	Options
	project *runner.Project
	root    string
	config  specs.Config
	specs   []specs.Spec // those that load
	secrets *text.Masker
	agents  []readyAgent

	openMaker, openChecker string // for roles that no spec or flag fills

	configBroken bool
	area         string
	findings     []Finding
}

// Examine looks at the project that dir lies in. It changes none of the user's files. Its only error is ctx's.
func Examine(ctx context.Context, dir string, o Options) (Report, error) {
	e := &exam{Options: o, area: "set-up"}
	var err error
	if e.project, err = runner.Open(ctx, dir); errors.Is(err, git.ErrNotRepo) {
		e.miss(Fail, "this folder is not in a git repository", "change to your project's folder, or run `git init` here")
		return e.scored(), ctx.Err()
	} else if err != nil {
		e.miss(Fail, err.Error(), "make `git status` work here, with HOME set")
		return e.scored(), ctx.Err()
	}
	e.root = e.project.Repo.Root
	if info, err := os.Stat(filepath.Join(e.root, ".loops")); err == nil && !info.IsDir() { // all else would fail for it
		e.miss(Fail, ".loops is a file, where loopgate needs a folder", "move it away, then run `loopgate init`")
		return e.scored(), ctx.Err()
	}
	for _, part := range []struct {
		area string
		look func(context.Context)
	}{
		{"set-up", e.setUp}, {"specs", e.readSpecs}, {"agents", e.findAgents}, {"agents", e.agentSettings}, {"checks", e.tryChecks},
		{"workspace", e.workspace}, {"guards", e.guards}, {"chats", e.chats}, {"upkeep", e.upkeep},
	} {
		if e.area = part.area; ctx.Err() == nil {
			part.look(ctx)
		}
	}
	return e.scored(), ctx.Err()
}

func (e *exam) add(f Finding) {
	tidy := func(s string) string {
		if e.root != "" {
			s = strings.ReplaceAll(s, e.root+"/", "")
		}
		return e.secrets.Mask(text.Clean(s))
	}
	f.Area, f.Text, f.Fix, f.Output = e.area, text.Line(tidy(f.Text)), text.Line(tidy(f.Fix)), tidy(f.Output)
	if e.findings = append(e.findings, f); e.Found != nil {
		e.Found(f)
	}
}

func (e *exam) ok(what string)   { e.add(Finding{Status: OK, Text: what}) }
func (e *exam) info(what string) { e.add(Finding{Status: Info, Text: what}) }
func (e *exam) miss(status Status, what, fix string) {
	e.add(Finding{Status: status, Text: what, Fix: fix})
}

func (e *exam) busy(what string) {
	if e.Busy != nil {
		e.Busy(text.Line(e.secrets.Mask(what)))
	}
}

// scored weighs a failure as three findings, so that a long list of good specs cannot hide a missing agent.
func (e *exam) scored() Report {
	count := map[Status]int{}
	for _, f := range e.findings {
		count[f.Status]++
	}
	score := 100 * (2*count[OK] + count[Warn]) / max(1, 2*(count[OK]+count[Warn]+3*count[Fail]))
	return Report{Score: score, Ready: count[Fail] == 0, Failures: count[Fail], Warnings: count[Warn], Findings: e.findings}
}
