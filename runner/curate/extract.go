package curate

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"loopgate/internal/fspath"
	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/runner/internal/rulefile"
)

const mostExtracted = 12

// Extraction asks for notes to become a skill. The notes stay.
type Extraction struct {
	Entries []string // each LINE, FILE:LINE or words; words may fit several
	Name    string
	When    string // it is of use
	Output  string // the folder that gets the skill's folder; by default the project's .claude/skills
	Adviser *Adviser
}

// Extract works out a standalone skill.
func (m *Memory) Extract(ctx context.Context, x Extraction) (*Plan, error) {
	entries, err := m.toExtract(x.Entries)
	if err != nil {
		return nil, err
	}
	output, err := filepath.Abs(m.place.expand(cmp.Or(x.Output, m.place.in(".claude/skills"))))
	if err != nil {
		return nil, err
	}
	vacant := func(name string) error {
		if err := checkSkillName(name); err != nil {
			return refuse("%w", err)
		} else if dir := filepath.Join(output, name); fspath.Exists(dir) {
			return refuse("%s exists, and is left as it is; choose another --name", m.place.short(dir))
		}
		return nil
	}
	if err := vacant(x.Name); x.Name != "" && err != nil { // before an agent is paid
		return nil, err
	}
	inv := m.place.inventory(ctx)
	s, notes, errors := m.draft(entries, inv)
	check := func(s *skill) error {
		s.Name, s.UseWhen = cmp.Or(x.Name, s.Name), cmp.Or(x.When, s.UseWhen)
		return m.checkSkill(s.Name, s.page(), inv)
	}
	var warnings []string
	author := ""
	if x.Adviser != nil {
		better, err := consult(ctx, x.Adviser, "curate-skill", struct{ Notes, Errors string }{notes, errors}, func(s skill) bool {
			return s.Summary != "" && s.UseWhen != "" && len(s.Solutions) > 0
		})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err = cmp.Or(err, check(&better)); err == nil {
			s, author = better, x.Adviser.Agent
		} else {
			warnings = append(warnings, m.hidden.Scrub(fmt.Sprintf("the skill has the notes' own words, since %s gave no valid one: %v", x.Adviser.Agent, err)))
		}
	}
	if err := check(&s); err != nil {
		return nil, refuse("no valid skill comes of this: %w", err)
	} else if err := vacant(s.Name); err != nil {
		return nil, err
	}
	var edits []edit
	for _, made := range [][2]string{{"SKILL.md", s.page()}, {"README.md", s.readme()}} {
		f, err := readFile(filepath.Join(output, s.Name, made[0]))
		if err != nil {
			return nil, refuse("%w", err)
		}
		edits = append(edits, edit{Edit: rulefile.Edit{Added: mdfile.Texts(mdfile.Split(made[1]))}, file: f, whole: true})
	}
	plan := m.plan("Extract the skill "+m.place.short(filepath.Join(output, s.Name)), warnings, edits...)
	plan.Agent = author
	return plan, nil
}

func (m *Memory) toExtract(wanted []string) (entries []*entry, err error) {
	for _, each := range wanted {
		found, err := m.matching(each)
		if err != nil {
			return nil, err
		}
		for _, e := range m.followed(found) {
			original := strings.Join(e.texts(), "\n")
			if kind := m.hidden.Find(original); kind != "" {
				return nil, refuse("%s seems to hold %s, and skills get shared; take it out first", m.spot(e), kind)
			} else if !utf8.ValidString(original) {
				return nil, refuse("%s is not UTF-8; save the file as UTF-8", m.spot(e))
			} else if !slices.ContainsFunc(entries, func(old *entry) bool { return old.prose == e.prose && old.code == e.code }) {
				entries = append(entries, e)
			}
		}
	}
	if len(entries) > mostExtracted {
		return nil, m.tooMany(strings.Join(wanted, " "), entries)
	}
	return entries, nil
}

var (
	condition   = text.Pattern(`(?i)\b(?:when|whenever|if|before|after) ((?:[^,;.:]|[.:]\S)+)`)
	sentenceEnd = text.Pattern(`[.:;] |:$`)
)

// draft makes a skill of the notes' own words, and of the errors that were recorded for their commands.
func (m *Memory) draft(entries []*entry, inv *inventory) (s skill, notes, errors string) {
	const longestTitle = 160
	failures, _ := m.place.Failures() // a skill can do without
	for _, e := range entries {
		steps := m.portable(strings.Join(asParagraph(e.texts()), "\n"), inv)
		title := sentenceEnd().Split(m.portable(cmp.Or(e.gist(), e.code), inv), 2)[0]
		s.Solutions = append(s.Solutions, solution{Title: text.Head(title, longestTitle), Steps: steps})
		notes += steps + "\n\n"
		if i := slices.IndexFunc(failures, e.explains); i >= 0 {
			errors += m.portable("$ "+text.Line(failures[i].Command)+"\n"+failures[i].Reason+"\n", inv)
			failures = slices.Delete(failures, i, i+1)
		}
	}
	first := m.portable(entries[0].gist(), inv)
	words := keywords(strings.ReplaceAll(first, "<path to", "")+" "+entries[0].Heading, 3)
	s.Summary, s.UseWhen = s.Solutions[0].Title, "working on "+strings.Join(words, " ")
	if parts := condition().FindStringSubmatch(first); parts != nil {
		s.UseWhen = text.Head(parts[1], longestTitle)
	}
	if s.Name = strings.Join(words, "-"); len(words) == 1 {
		s.Name += "-notes"
	}
	if errors != "" {
		s.Problem = "This is how it has failed:\n\n    " + strings.ReplaceAll(strings.TrimSpace(errors), "\n", "\n    ")
	}
	return s, text.Head(notes, largestSkill), errors
}

// asParagraph writes a block with no list marker before it.
func asParagraph(lines []string) []string {
	item := rulefile.AsItem(lines)
	if !rulefile.IsItem(item[0]) {
		return item
	}
	for i, text := range item {
		item[i] = text[min(2, len(text)):]
	}
	return item
}
