// Package interview asks questions one at a time: text, lists and choices, checked as they are typed.
//
// It knows nothing of what the answers are for. Its owner keeps the Questions, reads their Answers at any moment,
// and may insert more as the interview goes on.
// Layer: screens.
package interview

import "strings"

// Kind is how a question is answered.
type Kind int

// The kinds.
const (
	Text   Kind = iota
	List        // any number of lines
	Choice      // the Value of one Option
	Wait        // no answer: the owner is at work and calls Next, unless the user skips it
)

// Option is one answer to a Choice.
type Option struct{ Value, Label, Help string }

// Question is one step of an interview. Its texts may be untrusted. Every func is optional.
type Question struct {
	ID          string
	Kind        Kind
	Topic       string // a word or two; neighbours that share one count as one step
	Kicker      string // a line above the prompt
	Prompt      string
	Help        string
	Placeholder string
	Options     []Option
	Verb        string // what Enter does, for the footer
	Overtype    bool   // the first key typed replaces the answer shown
	Aside       bool   // not one of the counted steps
	Droppable   bool   // one key empties the answer and moves on

	Default   func() []string              // called on arrival, until the user has changed the answer
	Skip      func() bool                  // leaves the question out for now
	Validate  func(answer string) error    // an error stops the user from going on
	Challenge func(answer string) string   // a challenge stops them once
	Complete  func(prefix string) []string // whole answers that begin with prefix

	Answer  []string // follows each key; a list has no blank items
	Changed bool     // Answer is the user's, and Default no longer applies
	Passed  bool     // the user has gone on from it

	defended *string // the answer that was challenged
}

// Text is the answer to a question that is not a list.
func (q *Question) Text() string { return strings.TrimSpace(strings.Join(q.Answer, "\n")) }

// Set gives the question an answer as if the user had.
func (q *Question) Set(answer ...string) { q.Answer, q.Changed = answer, true }

func (q *Question) skipped() bool { return q.Skip != nil && q.Skip() }

func (q *Question) refresh() {
	if q.Default != nil && !q.Changed {
		q.Answer = q.Default()
	}
}

func (q *Question) invalid() error {
	if q.Validate == nil {
		return nil
	}
	if q.Kind != List {
		return q.Validate(q.Text())
	}
	for _, item := range q.Answer {
		if err := q.Validate(item); err != nil {
			return err
		}
	}
	return nil
}

func (q *Question) challenge(answer string) string {
	if q.Challenge == nil {
		return ""
	}
	return q.Challenge(answer)
}
