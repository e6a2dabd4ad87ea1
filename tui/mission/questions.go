package mission

import (
	"errors"

	"loopgate/runner/grill"
	"loopgate/runner/mission"
	"loopgate/specs"
	"loopgate/tui/interview"
)

// The values of the choices.
const (
	finite   = "mission"
	standing = "purpose"

	saveOnly      = "save"
	saveAndLaunch = "launch"
	replaceIt     = "replace"
)

type questions struct {
	goal, kind, background, requirements, constraints, references, deadline, name, save *interview.Question
}

func (s *Screen) build(draft mission.Answers) []*interview.Question {
	q := &s.asks
	q.goal = &interview.Question{
		Topic: "Mission", Prompt: "What should be true when you come back?",
		Help:        "The worker starts every round from this anchor alone, so write it for a stranger.",
		Placeholder: "Move the API from Flask to FastAPI", Answer: []string{draft.Goal},
		Validate: func(answer string) error {
			if answer == "" {
				return errors.New("say what the mission is for")
			}
			return nil
		},
	}
	q.kind = &interview.Question{
		Kind: interview.Choice, Topic: "Mission", Prompt: "Does it have a finish line?",
		Answer: []string{map[bool]string{false: finite, true: standing}[draft.Standing]},
		Options: []interview.Option{
			{Value: finite, Label: "Yes: a mission", Help: "It ends when the advisor certifies every requirement."},
			{Value: standing, Label: "No: a standing purpose", Help: "The worker picks its own tasks until the deadline or the rounds run out."},
		},
	}
	q.background = &interview.Question{
		Topic: "Background", Prompt: "Why now, and what would the code not tell a newcomer?",
		Help: "Optional. Leave out what .loops/CONTEXT.md says already.", Answer: []string{draft.Background},
	}
	q.requirements = &interview.Question{
		Kind: interview.List, Topic: "Requirements", Prompt: "What must the advisor see before it certifies the work?",
		Help:        "One on each line. Every audit gives each a status, with evidence. With none, the mission itself is the only one.",
		Placeholder: "`pytest` passes with Flask uninstalled", Answer: draft.Requirements, Challenge: grill.ChallengeWish,
	}
	q.constraints = &interview.Question{
		Kind: interview.List, Topic: "Constraints", Prompt: "What must not happen on the way?",
		Help:        "Nobody will ask you: whatever is left open, the worker decides and lists as an assumption. These are audited too.",
		Placeholder: "No URL or response body changes", Answer: draft.Constraints, Challenge: grill.ChallengeWish,
	}
	q.references = &interview.Question{
		Kind: interview.List, Topic: "References", Prompt: "What should the worker read?",
		Help: "Optional: paths or URLs. Detail belongs there, since every round repeats the anchor.", Answer: draft.References,
	}
	q.deadline = &interview.Question{
		Topic: "Deadline", Prompt: "Is there a deadline?", Placeholder: "none", Answer: []string{draft.Deadline},
		Help: "A length of time such as 8h, or a time such as " + s.now().AddDate(0, 0, 1).Format("2006-01-02") +
			" 09:00. Once it has passed, the round under way is audited and is the last.",
		Validate: func(answer string) error {
			_, err := mission.ParseDeadline(answer, s.now())
			return err
		},
	}
	q.name = &interview.Question{
		Topic: "Save", Prompt: "What should it be called?", Overtype: true, Validate: specs.ValidSlug,
		Default: func() []string { return []string{specs.Slugify(q.goal.Text())} },
	}
	if draft.Name != "" {
		q.name.Set(draft.Name)
	}
	q.save = &interview.Question{
		Kind: interview.Choice, Topic: "Save", Prompt: "Save the anchor?", Verb: "save",
		Options: []interview.Option{
			{Value: saveOnly, Label: "Save", Help: "Read it over, then launch it with a budget of your choice."},
			{Value: saveAndLaunch, Label: "Save and launch", Help: "With " + mission.Defaults() + ", and no cap on cost."},
		},
	}
	return []*interview.Question{q.goal, q.kind, q.background, q.requirements, q.constraints, q.references, q.deadline, q.name, q.save}
}

func (s *Screen) answers() mission.Answers {
	q := s.asks
	answers := mission.Answers{
		Goal: q.goal.Text(), Standing: q.kind.Text() == standing, Background: q.background.Text(), Deadline: q.deadline.Text(),
		Requirements: q.requirements.Answer, Constraints: q.constraints.Answer, References: q.references.Answer,
	}
	if q.name.Changed {
		answers.Name = q.name.Text()
	}
	return answers
}
