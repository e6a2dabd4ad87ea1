package curate

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/specs"
)

const (
	largestListing = 96 << 10
	mostOpinions   = 40
	shortestQuote  = 8
)

//go:embed *.schema.json
var schemas embed.FS

// Adviser is an agent that is asked for judgement. It reads a copy of the project, and code checks what it says.
type Adviser struct {
	Project *runner.Project
	Agent   string
	Asking  func()
}

// NewAdviser refuses an agent that is not known.
func NewAdviser(project *runner.Project, agent string, asking func()) (*Adviser, error) {
	config, err := specs.LoadConfig(project.Repo.Root)
	if err == nil {
		_, err = agents.Resolve(agent, config.Agents)
	}
	if err != nil {
		return nil, refuse("%w", err)
	}
	return &Adviser{project, agent, asking}, nil
}

// consult asks the question of the prompt with this name.
func consult[T any](ctx context.Context, a *Adviser, name string, data any, usable func(T) bool) (answer T, err error) {
	overrides, err := presets.PromptOverrides(a.Project.Repo.Root)
	if err != nil {
		return answer, err
	}
	prompt, err := presets.Prompt(name, overrides, data)
	if err != nil {
		return answer, err
	}
	schema, err := schemas.ReadFile(name + ".schema.json")
	if err != nil {
		return answer, err
	}
	if a.Asking != nil {
		a.Asking()
	}
	reply, err := a.Project.Consult(ctx, a.Agent, name, prompt, schema, nil)
	if err != nil {
		return answer, err
	}
	answer, found := text.LastObject(reply, usable)
	if !found {
		err = fmt.Errorf("the reply of %s was not in the form asked for", a.Agent)
	}
	return answer, err
}

type citation struct {
	File, Quote string
	Line        int
}

type opinion struct {
	Kind, Why string
	Entries   []citation
}

// Judge adds an agent's findings to a review. One whose file, line or quotation is not there is dropped.
func (m *Memory) Judge(ctx context.Context, r *Review, a *Adviser) error {
	var listing strings.Builder
	shown := 0
	for _, e := range m.entries {
		if listing.Len() < largestListing {
			fmt.Fprintf(&listing, "%s  %s\n", m.spot(e), m.cited(e))
			shown++
		}
	}
	if shown == 0 {
		return nil
	} else if shown < len(m.entries) {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s saw the first %d of %d entries", a.Agent, shown, len(m.entries)))
	}
	type reply struct{ Findings []opinion }
	answer, err := consult(ctx, a, "curate-review", struct{ Entries string }{listing.String()}, func(r reply) bool { return r.Findings != nil })
	if err != nil {
		return err
	}
	dropped := max(0, len(answer.Findings)-mostOpinions)
	for _, o := range answer.Findings[:len(answer.Findings)-dropped] {
		if !m.admit(r, o, a.Agent) {
			dropped++
		}
	}
	if dropped > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("dropped %d of the findings of %s, which the files do not bear out", dropped, a.Agent))
	}
	r.Health.count(r)
	r.plan()
	return nil
}

func (m *Memory) cited(e *entry) string {
	return text.Head(text.Line(m.hidden.Scrub(e.prose+"\n"+e.code)), longestEntry)
}

func (m *Memory) admit(r *Review, o opinion, agent string) bool {
	var entries []*entry
	for _, c := range o.Entries {
		e, err := m.entryAt(c.File, c.Line)
		if err != nil {
			return false
		}
		if quote, said := text.Line(c.Quote), m.cited(e); len(quote) < min(shortestQuote, len(said)) || !strings.Contains(said, quote) {
			return false
		} else if !slices.Contains(entries, e) {
			entries = append(entries, e)
		}
	}
	f := m.finding(text.Head(text.Line(m.hidden.Scrub(o.Why)), longestShown), entries...)
	f.Agent = agent
	add := func(list *[]Finding, fewest int) bool {
		known := slices.ContainsFunc(*list, func(old Finding) bool {
			return !slices.ContainsFunc(f.Entries, func(s Spot) bool { return !slices.Contains(old.Entries, s) })
		})
		if len(entries) >= fewest && !known {
			*list = append(*list, f)
		}
		return len(entries) >= fewest
	}
	switch o.Kind {
	case "stale":
		return add(&r.Stale, 1)
	case "duplicate":
		return add(&r.Duplicates, 2)
	case "conflict":
		return add(&r.Conflicts, 2)
	case "candidate":
		if len(entries) == 0 || slices.ContainsFunc(entries, isRule) || m.hidden.Find(strings.Join(entries[0].texts(), "\n")) != "" {
			return false
		}
		c := m.candidate(entries[0])
		c.Sightings, c.Why, c.Agent = len(entries), f.Why, agent
		c.Ready = c.Sightings >= enoughSightings && c.Score() >= promoteScore
		if i := slices.IndexFunc(r.Candidates, func(old Candidate) bool { return old.Spot == c.Spot }); i < 0 {
			r.Candidates = append(r.Candidates, c)
		} else if !r.Candidates[i].Ready {
			r.Candidates[i] = c
		}
		sortCandidates(r.Candidates)
		return true
	}
	return false
}

// reworded has an agent write a note as one instruction. It may leave out commands, and may invent none.
func (m *Memory) reworded(ctx context.Context, e *entry, a *Adviser) ([]string, error) {
	type reply struct{ Rule string }
	answer, err := consult(ctx, a, "curate-rule", struct{ Note string }{m.cited(e)}, func(r reply) bool { return r.Rule != "" })
	if err != nil {
		return nil, fmt.Errorf("%w; without --agent the entry moves as it is", err)
	}
	for _, span := range codeSpan().FindAllStringSubmatch(text.Line(answer.Rule), -1) {
		if !strings.Contains(m.cited(e), span[1]) {
			return nil, fmt.Errorf("%s wrote %s, which the note does not say; give the words yourself with --as", a.Agent, m.hidden.Scrub(span[0]))
		}
	}
	return m.newItem(answer.Rule)
}
