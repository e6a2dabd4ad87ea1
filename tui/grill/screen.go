// Package grill is the form that writes a spec, one question at a time, beside a preview of the file.
// Layer: screens.
package grill

import (
	"context"
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/runner/grill"
	"loopgate/specs"
	"loopgate/tui/interview"
	"loopgate/tui/keys"
	"loopgate/tui/route"
	"loopgate/tui/theme"
)

// Route opens the form from the command line, which needs to hear how it ended.
type Route struct {
	route.Grill
	Force   bool // replace a spec of the same name without asking
	Run     bool // offer "save and run" first
	Outcome *Outcome
}

// Outcome is how the form ended.
type Outcome struct {
	Saved   *specs.Spec
	Run     bool // the user asked to run it
	Drafted bool
	Err     error // the form could not open
}

// Screen is the form.
type Screen struct {
	ctx           context.Context
	project       *runner.Project
	theme         *theme.Theme
	to            Route
	run           func(slug string) tea.Cmd
	width, height int

	form      *grill.Form // nil until it has opened
	early     []tea.KeyMsg
	interview *interview.Model
	fields    map[grill.Field]*interview.Question
	steps     steps
	draft     *grill.Draft // on offer
	probes    []grill.Probe
	taken     bool // another spec has the chosen name
	closing   bool

	agent   exchange
	trial   trial
	workers workers
}

type (
	opened struct {
		form  *grill.Form
		agent string
		draft *grill.Draft
		err   error
	}
	saved struct {
		spec specs.Spec
		run  bool
		err  error
	}
)

// New returns the form. run starts a spec after the form has closed; it is nil when the Outcome's reader will.
func New(ctx context.Context, project *runner.Project, t *theme.Theme, to Route, run func(slug string) tea.Cmd) *Screen {
	if to.Outcome == nil {
		to.Outcome = &Outcome{}
	}
	return &Screen{ctx: ctx, project: project, theme: t, to: to, run: run}
}

// Resize implements route.Screen.
func (s *Screen) Resize(width, height int) { s.width, s.height = width, height }

// Typing implements route.Screen.
func (s *Screen) Typing() bool { return s.form == nil || s.interview.Typing() }

// Init reads the repository.
func (s *Screen) Init() tea.Cmd {
	return func() tea.Msg {
		var msg opened
		if msg.form, msg.err = grill.Open(s.ctx, s.project, s.to.Edit); msg.err != nil {
			return msg
		}
		if !s.to.Offline {
			msg.agent, msg.err = msg.form.Griller(s.to.Agent)
		}
		if draft, found := msg.form.Draft(); found {
			msg.draft = &draft
		}
		return msg
	}
}

// Update implements route.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case opened:
		return s.open(msg)
	case tea.KeyMsg:
		return s.press(msg)
	case saved:
		return s.finish(msg)
	case advised:
		return s.takeAdvice(msg)
	case tried:
		s.takeTrial(msg)
	case tick:
		return s.workers.tick(msg)
	}
	return nil
}

func (s *Screen) open(msg opened) tea.Cmd {
	if msg.err != nil {
		s.to.Outcome.Err = msg.err
		return tea.Sequence(route.Fail(msg.err), route.Back())
	}
	s.form, s.agent.name, s.draft = msg.form, msg.agent, msg.draft
	s.build()
	if s.to.Idea != "" {
		s.fields[grill.Goal].Set(s.to.Idea)
	}
	s.interview = interview.New(s.theme, s.questions()...)
	var cmds []tea.Cmd
	for _, key := range s.early {
		if s.draft == nil { // they were meant for the first question, and must not answer for the draft
			cmds = append(cmds, s.press(key))
		}
	}
	return tea.Batch(cmds...)
}

func (s *Screen) press(key tea.KeyMsg) tea.Cmd {
	if s.form == nil {
		s.early = append(s.early, key)
		return nil
	}
	q := s.interview.Current()
	switch {
	case s.closing:
		return nil
	case !s.Typing() && keys.Back.Matches(key):
		return s.leave()
	case s.canTry() && tryCheck.Matches(key):
		return s.try()
	case s.canAsk() && askAgent.Matches(key):
		return s.askAgain()
	case s.canSkip() && toEnd.Matches(key):
		s.lookUpName()
		s.interview.Go(s.steps.replace.ID)
		return s.arrived()
	}
	switch s.interview.Update(key) {
	case interview.Left:
		return s.leave()
	case interview.WentBack:
		return s.arrived()
	case interview.Answered:
		return s.answered(q)
	}
	return nil
}

func (s *Screen) answered(q *interview.Question) tea.Cmd {
	var err error
	switch {
	case q == s.steps.draft && q.Text() == resume:
		s.resume()
		return s.arrived()
	case q == s.steps.draft:
		s.draft, err = nil, s.form.Discard()
	case q == s.steps.replace && q.Text() != replace:
		s.interview.Go(string(grill.Slug))
		return s.arrived()
	case q == s.steps.save:
		return s.save(q.Text() == saveAndRun)
	case q == s.fields[grill.Slug]:
		s.lookUpName()
	case q.Kind == interview.Wait:
		s.agent.stage = grill.Over
	}
	if change, is := s.agent.change(q); is && change.Text != "" {
		s.fields[change.Field].Set(s.form.Apply(s.typed(), change)[change.Field]...)
	}
	s.interview.Next()
	return tea.Batch(route.Fail(err), s.arrived())
}

// arrived stops what the last question was doing, and starts what this one needs.
func (s *Screen) arrived() tea.Cmd {
	s.workers.stop()
	s.trial = trial{}
	switch q := s.interview.Current(); {
	case q.Kind == interview.Wait:
		return s.consult()
	case q == s.steps.save:
		s.probes = s.form.Probes(s.answers())
	}
	return nil
}

// lookUpName readies the question whether to replace a spec. Consent to replace one is not consent for the next.
func (s *Screen) lookUpName() {
	q, path := s.steps.replace, s.form.Taken(s.answers().One(grill.Slug))
	s.taken, q.Prompt, q.Changed, q.Passed = path != "", path+" exists. Replace it?", false, false
}

// typed are the answers that the user has changed, without what came from the agent.
func (s *Screen) typed() grill.Answers {
	answers := grill.Answers{}
	for field, q := range s.fields {
		if q.Changed {
			answers[field] = q.Answer
		}
	}
	return answers
}

func (s *Screen) answers() grill.Answers { return s.form.With(s.typed(), s.agent.taken(nil)) }

func (s *Screen) resume() {
	draft := s.draft
	s.draft, s.fields[grill.Goal].Changed = nil, false
	for field, answer := range draft.Answers {
		if q := s.fields[field]; q != nil {
			q.Set(answer...)
		}
	}
	s.agent.stage = draft.Stage
	s.setAdvice(draft.Advice)
	s.lookUpName()
	s.interview.Next()
	s.interview.Go(draft.At)
}

func (s *Screen) save(run bool) tea.Cmd {
	s.closing = true
	answers, force := s.answers(), s.to.Force || (s.steps.replace.Passed && s.steps.replace.Text() == replace)
	return func() tea.Msg {
		spec, err := s.form.Save(answers, force)
		return saved{spec, run, err}
	}
}

func (s *Screen) finish(msg saved) tea.Cmd {
	s.closing = false
	if _, taken := errors.AsType[*grill.ExistsError](msg.err); taken {
		s.lookUpName()
		s.interview.Go(s.steps.replace.ID)
		return s.arrived()
	} else if msg.err != nil {
		return route.Fail(msg.err)
	}
	s.closing, s.to.Outcome.Saved, s.to.Outcome.Run = true, &msg.spec, msg.run
	cmds := []tea.Cmd{route.Status("Saved " + msg.spec.Path), route.Back()}
	if msg.run && s.run != nil {
		cmds = append(cmds, s.run(msg.spec.Slug))
	}
	return tea.Sequence(cmds...)
}

func (s *Screen) leave() tea.Cmd {
	s.closing = true // a second key must not close the screen below as well
	if s.worthKeeping() {
		return tea.Sequence(route.Status("Kept as a draft; the form offers it next time"), route.Back())
	}
	return route.Back()
}

func (s *Screen) worthKeeping() bool {
	return s.form != nil && s.draft == nil && s.form.Differs(s.answers())
}

// Close waits for any agent or check to end, and keeps the answers as a draft unless they were saved.
func (s *Screen) Close() error {
	var err error
	if s.to.Outcome.Saved != nil {
		err = s.form.Discard()
	} else if s.worthKeeping() {
		at := s.interview.Current()
		if at.Kind == interview.Wait { // opening a draft should not start a paid call
			at = s.fields[grill.Rule]
		}
		err = s.form.Keep(grill.Draft{
			Saved: time.Now(), At: at.ID, Answers: s.typed(), Stage: s.agent.stage, Advice: s.agent.taken(nil),
		})
		if s.to.Outcome.Drafted = err == nil; err != nil {
			err = fmt.Errorf("keep the draft: %w", err)
		}
	}
	s.workers.stop()
	s.workers.wait()
	return err
}
