package grill

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/runner/grill"
	"loopgate/specs"
	"loopgate/state/stats"
	"loopgate/tui/interview"
)

// steps are the questions that no field of the spec holds.
type steps struct{ draft, read, think, replace, save *interview.Question }

// The options that make something happen.
const (
	resume     = "resume"
	replace    = "replace"
	saveAndRun = "run"
)

func wording() map[grill.Field]*interview.Question {
	const anyAgent = "--agent or the config decides, else " + runner.DefaultAgent
	return map[grill.Field]*interview.Question{
		grill.Goal: {
			Topic: "Goal", Prompt: "What should this loop achieve?",
			Help: "Say what should change and where. Both agents read it.", Placeholder: "e.g. Accept trailing commas in lists",
		},
		grill.Done: {
			Topic: "Done", Prompt: "What does done look like?",
			Help: "Something that a stranger could confirm. It becomes the first rule.", Placeholder: "e.g. A test shows that [1, 2,] parses",
		},
		grill.Rule: {
			Kind: interview.List, Topic: "Rules", Prompt: "What else must hold?",
			Help: "One rule a line. The checker answers each with evidence.", Placeholder: "add a rule, or enter to go on",
		},
		grill.Input: {
			Kind: interview.List, Topic: "Inputs", Prompt: "Where should the agents look?",
			Help: "Paths, globs, URLs, notes or a git diff range.", Placeholder: "add one, or enter to go on",
		},
		grill.Scope: {
			Kind: interview.List, Topic: "Inputs", Prompt: "Which files may the maker change?",
			Help: "Paths or globs. A change to any other file is flagged.", Placeholder: "add one, or enter to go on",
		},
		grill.Check: {
			Kind: interview.List, Topic: "Checks", Prompt: "Which commands must pass?",
			Help: "loopgate runs them itself after each turn of the maker.", Placeholder: "add a command, or enter to go on",
		},
		grill.Autonomy: {
			Kind: interview.Choice, Topic: "Autonomy", Prompt: "How much may the maker do?",
			Options: []interview.Option{
				{Value: string(specs.L1), Label: "L1  Propose", Help: "It reads and reports. No file changes."},
				{Value: string(specs.L2), Label: "L2  Edit", Help: "It edits a private copy. You approve what lands."},
				{Value: string(specs.L3), Label: "L3  Edit and land", Help: "As L2, and the gate can be turned off."},
			},
		},
		grill.Gate: {
			Kind: interview.Choice, Topic: "Autonomy", Prompt: "Should a pass wait for you at the gate?",
			Options: []interview.Option{
				{Value: "true", Label: "Yes, wait for me", Help: "Nothing lands until you approve it."},
				{Value: "false", Label: "No, land it", Help: "A flagged change, such as a weakened test, still waits."},
			},
		},
		grill.Rounds: {
			Topic: "Rounds", Prompt: "How many rounds at most?", Overtype: true,
			Help: "A round is one turn of the maker and one of the checker.",
		},
		grill.Budget: {
			Topic: "Budget", Prompt: "What may one run spend?", Placeholder: "no cap",
			Help: "Money, time, tokens or subscription quota, such as: $5, 2h, 500k tokens, 80%",
		},
		grill.Maker: {
			Topic: "Agents", Prompt: "Which agent does the work?", Overtype: true, Placeholder: anyAgent,
			Help: "An agent, or agent:model.",
		},
		grill.Checker: {
			Topic: "Agents", Prompt: "Which agent judges it?", Overtype: true, Placeholder: anyAgent,
			Help: "A different one catches what the maker cannot see.",
		},
		grill.Slug: {
			Topic: "Save", Prompt: "What should the spec be called?", Overtype: true,
			Help: "The name of its file, and what you type after loopgate run.",
		},
	}
}

func (s *Screen) build() {
	s.fields = wording()
	for field, q := range s.fields {
		q.ID = string(field)
		q.Default = func() []string { return s.form.Filled(s.typed())[field] }
		q.Validate = func(answer string) error { return s.form.Validate(field, answer) }
		q.Challenge = func(answer string) string { return s.form.Challenge(field, answer, s.answers()) }
	}
	agents := func(prefix string) []string {
		return slices.DeleteFunc(s.form.Agents(), func(name string) bool { return !strings.HasPrefix(name, prefix) })
	}
	s.fields[grill.Maker].Complete, s.fields[grill.Checker].Complete = agents, agents
	s.fields[grill.Input].Complete, s.fields[grill.Scope].Complete = s.form.Complete, s.form.Complete
	s.fields[grill.Scope].Skip = func() bool { return !s.fields[grill.Scope].Changed && len(s.form.Filled(nil)[grill.Scope]) == 0 }
	s.fields[grill.Gate].Skip = func() bool { return s.form.Filled(s.typed()).One(grill.Autonomy) != string(specs.L3) }
	s.fields[grill.Slug].Skip = func() bool { return s.form.Edit != "" }
	if source := s.form.CheckSource(); source != "" {
		s.fields[grill.Check].Help += " These come from " + source + "."
	}
	s.steps = steps{draft: s.draftStep(), replace: s.replaceStep(), save: s.saveStep()}
	s.steps.read, s.steps.think = s.waitSteps()
}

func (s *Screen) questions() []*interview.Question {
	all := []*interview.Question{s.steps.draft}
	for _, field := range grill.Fields {
		if all = append(all, s.fields[field]); field == grill.Rule {
			all = slices.Concat(all, []*interview.Question{s.steps.read}, s.agent.followUps, []*interview.Question{s.steps.think}, s.agent.proposals, s.agent.changes)
		}
	}
	return append(all, s.steps.replace, s.steps.save)
}

func (s *Screen) draftStep() *interview.Question {
	q := &interview.Question{
		ID: "draft", Kind: interview.Choice, Topic: "Draft", Prompt: "Go on with your draft?", Verb: "choose", Aside: true,
		Options: []interview.Option{{Value: resume, Label: "Continue it"}, {Value: "discard", Label: "Discard it and start again"}},
		Skip:    func() bool { return s.draft == nil },
	}
	if s.draft != nil {
		goal := text.Head(text.Line(s.form.Filled(s.draft.Answers).One(grill.Goal)), 160)
		q.Help = fmt.Sprintf("%s\nLast worked on: %s", goal, stats.Ago(s.draft.Saved, time.Now()))
	}
	return q
}

func (s *Screen) replaceStep() *interview.Question {
	return &interview.Question{
		ID: "replace", Kind: interview.Choice, Topic: "Save", Verb: "choose",
		Options: []interview.Option{
			{Value: "rename", Label: "No, choose another name"},
			{Value: replace, Label: "Yes, replace it", Help: "Its settings and comments are lost."},
		},
		Default: func() []string { return nil },
		Skip:    func() bool { return s.to.Force || !s.taken },
	}
}

func (s *Screen) saveStep() *interview.Question {
	q := &interview.Question{
		ID: "save", Kind: interview.Choice, Topic: "Save", Prompt: "Save the spec?", Verb: "save",
		Options: []interview.Option{{Value: "save", Label: "Save"}, {Value: saveAndRun, Label: "Save and run it now"}},
	}
	if s.to.Edit != "" {
		q.Prompt, q.Help = "Save the changes?", "The file's comments and other keys stay as they are."
	}
	if s.to.Run {
		q.Set(saveAndRun)
	}
	return q
}
