package grill

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"

	"loopgate/internal/text"
	"loopgate/state"
)

// scripted is an agent with one reply.
type scripted struct{ reply, prompt string }

func (s *scripted) Consult(_ context.Context, _, _, prompt string, _ []byte, _ func(state.Output)) (string, error) {
	s.prompt = prompt
	return s.reply, nil
}

func TestAnAgentCanOnlyPropose(t *testing.T) {
	f := formIn(t, "", map[string]string{".loops/CONTEXT.md": "We use tabs."})
	a := Answers{Goal: {"Accept commas"}, Rule: {"Be nice"}}
	agent := &scripted{reply: `An example is {"rules": ["early"]}. Mine {really}:` + "\n```json\n" + `{
		"questions": [{"question": "Objects\u001b[2J\ntoo?", "answer": "yes"}, "Tuples?", ""],
		"rules": [{"rule": "Errors name the line", "replaces": "Be nice", "accepted": "rm -rf"}, "Be nice", {"rule": "B", "replaces": "unheard of"}, "B"]
	}` + "\n```"}
	advice := must(f.Consult(t.Context(), agent, "x", a, nil, nil))
	want := Advice{
		Questions: []FollowUp{{Question: "Objects too?"}, {Question: "Tuples?"}},
		Rules:     []Proposal{{Rule: "Errors name the line", Replaces: "Be nice"}, {Rule: "B"}},
	}
	if !reflect.DeepEqual(advice, want) || !slices.Equal(f.With(a, advice)[Rule], a[Rule]) {
		t.Fatalf("%+v", advice)
	}
	advice.Questions[0].Answer, advice.Rules[0].Accepted = "no", "Errors name the column"
	if got := f.With(a, advice); got.One(Rule) != "Errors name the column" || got.One(Input) != "Q. Objects too? A. no" {
		t.Errorf("%q", got)
	}
	if again := must(f.Consult(t.Context(), agent, "x", a, advice.Questions, nil)); len(again.Questions) > 0 {
		t.Errorf("it asked again: %+v", again)
	}
	for _, part := range []string{"Goal: Accept commas", "- Be nice", "We use tabs.", "Q: Objects too?\nA: no", "A: (skipped)"} {
		if !strings.Contains(agent.prompt, part) {
			t.Errorf("no %q in:\n%s", part, agent.prompt)
		}
	}
	// An agent that only echoes its prompt has said nothing.
	for _, reply := range []string{"", "PASS", `{"verdict": "pass"}`, `{"rules": 3}`, agent.prompt} {
		if _, err := f.Consult(t.Context(), &scripted{reply: reply}, "x", a, nil, nil); err == nil {
			t.Errorf("%.40q was taken for advice", reply)
		}
	}
}

func FuzzAdvice(f *testing.F) {
	f.Add(`{"questions": [null, "a\u202e"], "rules": [{"rule": "` + strings.Repeat("語", 500) + `"}]}`)
	f.Add(strings.Repeat(`{"rules":[`, 2000))
	f.Fuzz(func(t *testing.T, reply string) {
		advice, _ := readAdvice(reply)
		advice = advice.bounded(Answers{})
		var texts []string
		for _, q := range advice.Questions {
			texts = append(texts, q.Question, q.Why, q.Answer)
		}
		for _, p := range advice.Rules {
			texts = append(texts, p.Rule, p.Why, p.Replaces, p.Accepted)
		}
		for _, s := range texts {
			if s != text.Line(s) || len(s) > 410 || len(texts) > 44 {
				t.Fatalf("%q among %d", s, len(texts))
			}
		}
	})
}
