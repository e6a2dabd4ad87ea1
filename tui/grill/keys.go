package grill

import (
	"slices"

	"loopgate/runner/grill"
	"loopgate/tui/interview"
	"loopgate/tui/keys"
)

var (
	tryCheck = keys.Binding{Keys: []string{"ctrl+t"}, Short: "try", Help: "Run the check in a private copy of the repository, or stop it"}
	askAgent = keys.Binding{Keys: []string{"ctrl+r"}, Short: "ask agent", Help: "At the rules, have the agent read your answers again"}
	toEnd    = keys.Binding{Keys: []string{"ctrl+s"}, Short: "finish", Help: "Leave the other answers as they are, and go to the last step"}
)

// Keys are the keys of the form.
var Keys = keys.Section{Title: "Grilling form", Bindings: slices.Concat(interview.Keys, []keys.Binding{tryCheck, askAgent, toEnd})}

// Help implements route.Screen.
func (s *Screen) Help() []keys.Section { return []keys.Section{Keys} }

// Footer implements route.Screen.
func (s *Screen) Footer() []keys.Binding {
	if s.form == nil {
		return nil
	}
	var own []keys.Binding
	if s.canTry() && s.trial.running {
		own = append(own, tryCheck.As("stop"))
	} else if s.canTry() {
		own = append(own, tryCheck)
	}
	if s.canAsk() {
		own = append(own, askAgent)
	}
	if s.canSkip() {
		own = append(own, toEnd)
	}
	return s.interview.Footer(own...)
}

func (s *Screen) canTry() bool {
	return s.interview.Current() == s.fields[grill.Check] && (s.interview.Item() != "" || s.trial.running)
}

// canAsk is false while Enter would call the agent anyway.
func (s *Screen) canAsk() bool {
	return s.interview.Current() == s.fields[grill.Rule] && s.agent.name != "" && s.steps.read.Skip()
}

func (s *Screen) canSkip() bool {
	q := s.interview.Current()
	return q != s.steps.draft && q != s.steps.replace && q != s.steps.save && s.typedGoal()
}

func (s *Screen) typedGoal() bool { return s.form.Filled(s.typed()).One(grill.Goal) != "" }
