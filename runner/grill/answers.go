package grill

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/specs"
)

// AnswerError is an answer that no spec can hold.
type AnswerError struct {
	Field Field
	Err   error
}

func (e *AnswerError) Error() string { return fmt.Sprintf("%s: %v", e.Field, e.Err) }
func (e *AnswerError) Unwrap() error { return e.Err }

// Validate reports why a field cannot take an answer.
func (f *Form) Validate(field Field, answer string) error {
	if field == Scope {
		_, err := asInFile("scope", answer)
		return err
	}
	scratch := specs.Spec{Budget: f.base.Budget}
	return f.set(&scratch, field, strings.TrimSpace(answer))
}

// Spec lays the answers over the spec being edited, or over the defaults. With an *AnswerError for the first bad
// answer, it still returns what the others add up to.
func (f *Form) Spec(a Answers) (specs.Spec, error) {
	s := f.base
	a = f.Filled(a)
	s.Rules, s.Inputs, s.Scope, s.Checks = a.List(Rule), a.List(Input), a.List(Scope), f.checks(a.List(Check))
	var first error
	for _, pattern := range s.Scope {
		if err := f.Validate(Scope, pattern); err != nil {
			first = &AnswerError{Scope, err}
		}
	}
	for _, field := range Fields {
		if err := f.set(&s, field, a.One(field)); err != nil && first == nil {
			first = &AnswerError{field, err}
		}
	}
	return s, first
}

func (f *Form) set(s *specs.Spec, field Field, answer string) error {
	switch field {
	case Goal:
		if s.Goal = answer; answer == "" {
			return errors.New("say what the loop should achieve")
		}
	case Done:
		if answer != "" {
			s.Rules = slices.Insert(s.Rules, 0, donePrefix+answer)
		}
	case Autonomy:
		return store(&s.Autonomy, answer, specs.ParseLevel)
	case Gate:
		return store(&s.HumanGate, answer, func(answer string) (bool, error) {
			read, err := asInFile("humanGate", answer)
			return read.HumanGate, err
		})
	case Rounds:
		return store(&s.MaxRounds, answer, func(answer string) (int, error) {
			read, err := asInFile("maxRounds", answer)
			return read.MaxRounds, err
		})
	case Budget:
		if answer == budgetText(s.Budget) {
			return nil
		} else if answer == "" || strings.EqualFold(answer, "none") {
			s.Budget = specs.Budget{}
			return nil
		}
		return store(&s.Budget, answer, specs.ParseBudget)
	case Maker:
		return store(&s.Maker, answer, f.agent)
	case Checker:
		return store(&s.Checker, answer, f.agent)
	case Slug:
		return store(&s.Slug, answer, func(slug string) (string, error) { return slug, specs.ValidSlug(slug) })
	}
	return nil
}

func store[T any](into *T, answer string, parse func(string) (T, error)) error {
	value, err := parse(answer)
	if err == nil {
		*into = value
	}
	return err
}

// asInFile reads an answer as the value of a spec's key, so that the form and the file take the same spellings.
func asInFile(key, answer string) (specs.Spec, error) {
	if answer == "" {
		return specs.Spec{}, errors.New("this needs an answer")
	}
	s, err := specs.Parse("form.yaml", fmt.Appendf(nil, "goal: x\n%s: %q\n", key, text.Line(answer)))
	if bad, ok := errors.AsType[*specs.Error](err); ok {
		err = errors.New(strings.TrimPrefix(bad.Message, key+": "))
	}
	return s, err
}

func (f *Form) agent(ref string) (string, error) {
	// The spec may name an agent that only a teammate's own config defines.
	if ref == "" || ref == f.base.Maker || ref == f.base.Checker {
		return ref, nil
	}
	agent, err := agents.Resolve(ref, f.config.Agents)
	return agent.String(), err
}

// checks returns nil while the spec should go on following the project's checks.
func (f *Form) checks(answers []string) []specs.Check {
	offered := f.offeredChecks()
	if slices.Equal(answers, commands(offered)) && (f.Edit != "" || f.config.Checks != nil || len(answers) == 0) {
		return f.base.Checks
	}
	checks, unused := make([]specs.Check, len(answers)), slices.Clone(offered)
	for i, run := range answers {
		if at := slices.IndexFunc(unused, func(c specs.Check) bool { return c.Run == run }); at >= 0 {
			checks[i], unused[at] = unused[at], specs.Check{}
		}
	}
	for i, run := range answers {
		// A reworded check keeps the name and timeout of the one whose place it took.
		if checks[i].Run == "" && i < len(unused) && unused[i].Run != "" && program(unused[i].Run) == program(run) {
			checks[i] = unused[i]
		}
		checks[i].Run = run
	}
	for i := range checks {
		taken := func(name string) bool {
			return slices.ContainsFunc(checks, func(c specs.Check) bool { return c.Name == name })
		}
		for n, stem := 1, checkName(checks[i].Run); checks[i].Name == ""; n++ {
			if name := strings.TrimSuffix(fmt.Sprintf("%s-%d", stem, n), "-1"); !taken(name) {
				checks[i].Name = name
			}
		}
	}
	return checks
}

// CheckFor is the check that a command would become in the spec.
func (f *Form) CheckFor(command string) specs.Check {
	offered := f.offeredChecks()
	if at := slices.IndexFunc(offered, func(c specs.Check) bool { return c.Run == command }); at >= 0 {
		return offered[at]
	}
	return specs.Check{Name: checkName(command), Run: command}
}

func program(command string) string {
	for word := range strings.FieldsSeq(command) {
		if !strings.Contains(word, "=") {
			return path.Base(word)
		}
	}
	return "check"
}

func checkName(command string) string {
	for _, kind := range []string{"lint", "vet", "typecheck", "clippy", "build", "bench", "fmt"} {
		if slices.Contains(words(command), kind) {
			return kind
		}
	}
	if strings.Contains(command, "test") && program(command) != "test" {
		return "tests"
	}
	return specs.Slugify(program(command))
}

// budgetText is the form of a budget that specs.ParseBudget reads.
func budgetText(b specs.Budget) string {
	var caps []string
	if b.USD != 0 {
		caps = append(caps, "$"+strconv.FormatFloat(b.USD, 'f', -1, 64))
	}
	if b.Time != 0 {
		caps = append(caps, strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(b.Time.String()))
	}
	if b.Tokens != 0 {
		caps = append(caps, fmt.Sprintf("%d tokens", b.Tokens))
	}
	if b.Quota != 0 {
		caps = append(caps, strconv.FormatFloat(b.Quota*100, 'g', 12, 64)+"%")
	}
	return strings.Join(caps, ", ")
}
