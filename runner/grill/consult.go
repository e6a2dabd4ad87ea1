package grill

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/state"
)

// role is the agent's LOOPGATE_ROLE, and the name of its prompt.
const role = "grill"

//go:embed advice.schema.json
var adviceSchema []byte

// Consultant makes one read-only agent call. A runner.Project is one.
type Consultant interface {
	Consult(ctx context.Context, agent, role, prompt string, schema []byte, emit func(state.Output)) (string, error)
}

// Advice is what an agent made of the answers. Its text is cleaned and bounded, and still only a proposal.
type Advice struct {
	Questions []FollowUp `json:"questions"`
	Rules     []Proposal `json:"rules"`
	Changes   []Change   `json:"changes,omitempty"`
}

// Change is a better goal, a check or a scope that an agent suggests.
type Change struct {
	Field    Field  `json:"field"`
	Text     string `json:"text"` // a scope's patterns have commas between them
	Why      string `json:"why,omitempty"`
	Replaces string `json:"replaces,omitempty"` // the user's check that it takes the place of
}

// FollowUp is an agent's question, and the user's answer.
type FollowUp struct {
	Question string `json:"question"`
	Why      string `json:"why,omitempty"`
	Answer   string `json:"answer,omitempty"`
}

// Proposal is a rule that an agent suggests.
type Proposal struct {
	Rule     string `json:"rule"`
	Why      string `json:"why,omitempty"`
	Replaces string `json:"replaces,omitempty"` // the user's rule that it sharpens
	Accepted string `json:"accepted,omitempty"` // the wording that the user accepted, if they did
	Dropped  bool   `json:"dropped,omitempty"`
}

// Griller picks the agent that asks the follow-ups: the one wanted, else the config's, else runner.DefaultAgent or
// another installed CLI, else "".
func (f *Form) Griller(wanted string) (string, error) {
	if wanted = cmp.Or(wanted, f.config.Maker, f.config.Agent); wanted != "" {
		agent, err := agents.Resolve(wanted, f.config.Agents)
		return agent.String(), err
	}
	if slices.Contains(f.Agents(), runner.DefaultAgent) {
		return runner.DefaultAgent, nil
	} else if len(f.installed) == 0 {
		return "", nil
	}
	return f.installed[0], nil
}

// Consult has an agent read the repository and respond to the answers. Once the user has answered its follow-ups,
// pass them in: it then asks nothing more.
func (f *Form) Consult(ctx context.Context, via Consultant, agent string, a Answers, followUps []FollowUp, emit func(state.Output)) (Advice, error) {
	overrides, err := presets.PromptOverrides(f.store.Root)
	if err != nil {
		return Advice{}, err
	}
	about, err := runner.ReadContext(f.store.Root)
	if err != nil {
		return Advice{}, err
	}
	a = f.Filled(a)
	prompt, err := presets.Prompt(role, overrides, struct {
		Goal, Done, Context          string
		Rules, Inputs, Scope, Checks []string
		FollowUps                    []FollowUp
	}{a.One(Goal), a.One(Done), about, a.List(Rule), a.List(Input), a.List(Scope), a.List(Check), followUps})
	if err != nil {
		return Advice{}, err
	}
	reply, err := via.Consult(ctx, agent, role, prompt, adviceSchema, emit)
	if err != nil {
		return Advice{}, err
	}
	advice, err := readAdvice(reply)
	if len(followUps) > 0 {
		advice.Questions = nil
	}
	changes := f.usefulChanges(advice.Changes, a)
	advice = advice.bounded(a)
	advice.Changes = changes
	return advice, err
}

// Why words a failed call or trial to go inside a sentence.
func Why(err error) string {
	if errors.As(err, new(*runner.Untrusted)) {
		return "this branch changed the commands in .loops/, and `loopgate run SLUG --trust` has not yet allowed them"
	}
	return strings.TrimRight(text.Head(text.Line(err.Error()), 300), ".")
}

// readAdvice takes the last object in a reply that has the shape of advice: a custom agent may wrap it in prose.
func readAdvice(reply string) (Advice, error) {
	advice, found := text.LastObject(reply, func(a Advice) bool { return a.Questions != nil || a.Rules != nil || a.Changes != nil })
	if !found {
		return advice, errors.New("its reply held no questions or rules")
	}
	return advice, nil
}

// UnmarshalJSON also takes a bare string, which agents without a schema tend to write.
func (q *FollowUp) UnmarshalJSON(data []byte) error {
	type object FollowUp
	return stringOrObject(data, &q.Question, (*object)(q))
}

// UnmarshalJSON also takes a bare string.
func (p *Proposal) UnmarshalJSON(data []byte) error {
	type object Proposal
	return stringOrObject(data, &p.Rule, (*object)(p))
}

func stringOrObject(data []byte, short *string, object any) error {
	if data[0] == '"' {
		return json.Unmarshal(data, short)
	}
	return json.Unmarshal(data, object)
}

// bounded returns the advice safe to show and short enough to read, less any rule that the user already has. It
// clears the fields that are the user's to fill.
func (advice Advice) bounded(a Answers) Advice {
	const mostQuestions, mostRules = 4, 8
	have, done := a.List(Rule), a.One(Done)
	if done != "" {
		have = append(have, donePrefix+done)
	}
	bounded := Advice{Questions: []FollowUp{}, Rules: []Proposal{}}
	for _, q := range advice.Questions {
		if q = (FollowUp{Question: line(q.Question), Why: line(q.Why)}); q.Question != "" && len(bounded.Questions) < mostQuestions {
			bounded.Questions = append(bounded.Questions, q)
		}
	}
	seen := append(slices.Clone(have), done)
	for _, p := range advice.Rules {
		if p.Replaces = ruleMeant(have, p.Replaces); p.Replaces == "" && done != "" && doneLabel().MatchString(p.Rule) {
			p.Replaces = donePrefix + done // a spec has one finish line
		}
		if p = (Proposal{Rule: line(p.Rule), Why: line(p.Why), Replaces: p.Replaces}); p.Rule != "" && !slices.Contains(seen, p.Rule) && len(bounded.Rules) < mostRules {
			bounded.Rules, seen = append(bounded.Rules, p), append(seen, p.Rule)
		}
	}
	return bounded
}

const longestAdvice = 400

func line(s string) string { return text.Head(text.Line(s), longestAdvice) }

var doneLabel = text.Pattern(`(?i)^\s*done when:\s*`)

// ruleMeant finds the rule that an agent copied, perhaps without its label, its line breaks or its full stop.
func ruleMeant(rules []string, copied string) string {
	bare := func(rule string) string {
		return strings.TrimRight(text.Line(doneLabel().ReplaceAllString(rule, "")), ".")
	}
	if at := slices.IndexFunc(rules, func(rule string) bool { return strings.EqualFold(bare(rule), bare(copied)) }); at >= 0 {
		return rules[at]
	}
	return ""
}

// usefulChanges keeps the changes that a spec can hold and that change something. A long one is dropped, since a
// command or a goal that is cut short means something else.
func (f *Form) usefulChanges(changes []Change, a Answers) (useful []Change) {
	most := map[Field]int{Goal: 1, Scope: 1, Check: 3}
	for _, c := range changes {
		c.Text, c.Why = strings.TrimSpace(text.Clean(c.Text)), line(c.Why)
		if c.Field != Check || !slices.Contains(a.List(Check), c.Replaces) {
			c.Replaces = ""
		}
		after := f.Apply(a, c)[c.Field]
		invalid := slices.ContainsFunc(after, func(answer string) bool { return f.Validate(c.Field, answer) != nil })
		if most[c.Field] > 0 && len(c.Text) <= 2*longestAdvice && !invalid && !slices.Equal(after, a[c.Field]) {
			most[c.Field]--
			useful = append(useful, c)
		}
	}
	return useful
}

var scopePattern = text.Pattern(`(?:\{[^}]*\}|[^,\n])+`)

// Apply returns the answers with a change made.
func (f *Form) Apply(a Answers, c Change) Answers {
	a = f.Filled(a)
	switch checks := a.List(Check); {
	case c.Text == "":
	case c.Field == Goal:
		a[Goal] = []string{c.Text}
	case c.Field == Scope:
		a[Scope] = Answers{Scope: scopePattern().FindAllString(c.Text, -1)}.List(Scope)
	case c.Field != Check || slices.Contains(checks, c.Text):
	case slices.Contains(checks, c.Replaces):
		checks[slices.Index(checks, c.Replaces)] = c.Text
		a[Check] = checks
	default:
		a[Check] = append(checks, c.Text)
	}
	return a
}

// With returns the answers with what the user took from the advice: accepted proposals as rules, and answered
// follow-ups as notes among the inputs, so that the maker and the checker learn them too.
func (f *Form) With(a Answers, advice Advice) Answers {
	a = f.Filled(a)
	rules, inputs := a.List(Rule), a.List(Input)
	for _, p := range advice.Rules {
		switch at := slices.Index(rules, p.Replaces); {
		case p.Accepted == "" || slices.Contains(rules, p.Accepted):
		case p.Replaces == donePrefix+a.One(Done), doneLabel().MatchString(p.Accepted):
			a[Done] = []string{doneLabel().ReplaceAllString(p.Accepted, "")}
			rules = slices.DeleteFunc(rules, func(rule string) bool { return rule == p.Replaces })
		case at >= 0:
			rules[at] = p.Accepted
		default:
			rules = append(rules, p.Accepted)
		}
	}
	for _, q := range advice.Questions {
		if q.Answer != "" {
			inputs = append(inputs, "Q. "+q.Question+" A. "+text.Line(q.Answer))
		}
	}
	a[Rule], a[Input] = rules, inputs
	return a
}
