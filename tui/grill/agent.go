package grill

import (
	"context"
	"fmt"
	"slices"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/text"
	"loopgate/runner/grill"
	"loopgate/state"
	"loopgate/tui/interview"
)

// exchange is the conversation with the agent: one call for its questions, and one more if any was answered.
type exchange struct {
	name      string // empty when only the built-in probes ask
	stage     grill.Stage
	wanted    bool // asked for by key
	advice    grill.Advice
	followUps []*interview.Question // one for each of advice.Questions
	proposals []*interview.Question // one for each of advice.Rules
	changes   []*interview.Question // one for each of advice.Changes; once answered, it is part of its field
	activity  *activity
	notice    string
	noticeAt  *interview.Question // the one that came after the call
}

type advised struct {
	job    int
	advice grill.Advice
	err    error
}

// taken is the advice with the user's answers to it. A proposal counts once it is accepted, or while it is trying.
func (e *exchange) taken(trying *interview.Question) grill.Advice {
	advice := grill.Advice{Questions: slices.Clone(e.advice.Questions), Rules: slices.Clone(e.advice.Rules)}
	for i, q := range e.followUps {
		advice.Questions[i].Answer = q.Text()
	}
	for i, q := range e.proposals {
		if advice.Rules[i].Accepted = ""; q.Passed || q == trying {
			advice.Rules[i].Accepted = q.Text()
		}
		advice.Rules[i].Dropped = q.Passed && q.Text() == ""
	}
	for i, q := range e.changes {
		if !q.Passed {
			advice.Changes = append(advice.Changes, e.advice.Changes[i])
		}
	}
	return advice
}

// change is what a question proposes for another field, in the user's wording.
func (e *exchange) change(q *interview.Question) (change grill.Change, is bool) {
	at := slices.Index(e.changes, q)
	if at >= 0 {
		change = e.advice.Changes[at]
		change.Text = q.Text()
	}
	return change, at >= 0
}

func (s *Screen) waitSteps() (read, think *interview.Question) {
	wait := func(id, prompt string, skip func() bool) *interview.Question {
		return &interview.Question{
			ID: id, Kind: interview.Wait, Topic: "Rules", Prompt: s.agent.name + prompt, Skip: skip,
			Help: "It works read-only, on a private copy.",
		}
	}
	read = wait("read", " is reading the repository", func() bool {
		// An edit of the limits alone is not worth a call.
		idle := s.to.Edit != "" && s.to.Agent == "" && !s.agent.wanted &&
			!s.fields[grill.Goal].Changed && !s.fields[grill.Done].Changed && !s.fields[grill.Rule].Changed
		return s.agent.name == "" || s.agent.stage != grill.Unasked || idle
	})
	think = wait("think", " is turning your answers into rules", func() bool {
		answered := func(q *interview.Question) bool { return q.Text() != "" }
		return s.agent.name == "" || s.agent.stage != grill.Asking || !slices.ContainsFunc(s.agent.followUps, answered)
	})
	return read, think
}

func (s *Screen) consult() tea.Cmd {
	answers, name, seen := s.form.With(s.typed(), grill.Advice{Rules: s.agent.taken(nil).Rules}), s.agent.name, &activity{}
	var followUps []grill.FollowUp
	if s.interview.Current() == s.steps.think {
		followUps = s.agent.taken(nil).Questions
	}
	s.agent.activity, s.agent.notice = seen, ""
	return s.workers.start(s.ctx, func(ctx context.Context, job int) tea.Msg {
		advice, err := s.form.Consult(ctx, s.project, name, answers, followUps, seen.add)
		return advised{job, advice, err}
	})
}

func (s *Screen) takeAdvice(msg advised) tea.Cmd {
	if !s.workers.finish(msg.job) {
		return nil
	}
	first := s.agent.stage == grill.Unasked
	s.agent.stage = grill.Over
	switch {
	case msg.err != nil:
		s.agent.notice = fmt.Sprintf("%s could not help: %s. The built-in probes go on.", s.agent.name, grill.Why(msg.err))
	case first && len(msg.advice.Questions)+len(msg.advice.Rules)+len(msg.advice.Changes) == 0:
		s.agent.notice = s.agent.name + " has no questions and no rules to add."
	case first:
		s.agent.stage = grill.Asking
		s.setAdvice(msg.advice)
	default:
		s.absorb(grill.Advice{Rules: s.agent.taken(nil).Rules})
		s.setAdvice(grill.Advice{Questions: s.agent.taken(nil).Questions, Rules: msg.advice.Rules, Changes: msg.advice.Changes})
	}
	s.interview.Next()
	s.agent.noticeAt = s.interview.Current()
	return s.arrived()
}

// absorb makes what the user took from the advice their own, before other advice takes its place.
func (s *Screen) absorb(advice grill.Advice) {
	answers := s.form.With(s.typed(), advice)
	for _, field := range []grill.Field{grill.Done, grill.Rule, grill.Input} {
		if !slices.Equal(answers.List(field), s.form.Filled(s.typed()).List(field)) {
			s.fields[field].Set(answers[field]...)
		}
	}
}

func (s *Screen) askAgain() tea.Cmd {
	s.absorb(s.agent.taken(nil))
	s.agent.stage, s.agent.wanted = grill.Unasked, true
	s.setAdvice(grill.Advice{})
	s.interview.Next()
	return s.arrived()
}

func (s *Screen) setAdvice(advice grill.Advice) {
	s.agent.advice, s.agent.followUps, s.agent.proposals, s.agent.changes = advice, nil, nil, nil
	for i, followUp := range advice.Questions {
		s.agent.followUps = append(s.agent.followUps, &interview.Question{
			ID: fmt.Sprint("follow-up-", i), Topic: "Rules", Kicker: fmt.Sprintf("The agent asks (%d of %d)", i+1, len(advice.Questions)),
			Prompt: followUp.Question, Help: followUp.Why, Placeholder: "answer, or enter to skip", Answer: []string{followUp.Answer},
		})
	}
	propose := func(prompt, answer, why, replaces string) *interview.Question {
		if replaces != "" {
			prompt = fmt.Sprintf("Use this in place of %q?", text.Head(text.Line(replaces), 120))
		}
		i, all := len(s.agent.proposals)+len(s.agent.changes), len(advice.Rules)+len(advice.Changes)
		return &interview.Question{
			ID: fmt.Sprint("proposal-", i), Topic: "Rules", Kicker: fmt.Sprintf("The agent proposes (%d of %d)", i+1, all),
			Prompt: prompt, Help: why, Placeholder: "dropped", Verb: "accept", Droppable: true, Answer: []string{answer},
		}
	}
	for _, proposal := range advice.Rules {
		q := propose("Add this rule? Edit it as you like.", proposal.Rule, proposal.Why, proposal.Replaces)
		if proposal.Accepted != "" || proposal.Dropped {
			q.Answer, q.Passed = []string{proposal.Accepted}, true
		}
		s.agent.proposals = append(s.agent.proposals, q)
	}
	for _, change := range advice.Changes {
		q := propose(changePrompts[change.Field], change.Text, change.Why, change.Replaces)
		q.ID, q.Skip = "change-"+change.Text, func() bool { return q.Passed } // a draft keeps only the open ones, so no number names them
		s.agent.changes = append(s.agent.changes, q)
	}
	s.interview.Replace(s.questions()...)
}

var changePrompts = map[grill.Field]string{
	grill.Goal:  "Use this as the goal?",
	grill.Check: "Add this check? It runs on your machine every round.",
	grill.Scope: "Keep the maker's changes to these files?",
}

// activity is the last few things that the agent did. The call writes it while the screen reads.
type activity struct {
	mu    sync.Mutex
	lines []string
}

func (a *activity) add(output state.Output) {
	const most = 6
	if output.Kind != state.ToolCall && output.Kind != state.Warning {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lines = append(a.lines[max(0, len(a.lines)+1-most):], text.Line(text.Head(output.Tool+" "+output.Text, 300)))
}

func (a *activity) recent() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.lines)
}
