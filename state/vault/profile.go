package vault

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
)

//go:embed questions/*.md
var questionFiles embed.FS

// Profile is what an interview is about.
type Profile string

// Makers get the voice, and checkers the taste.
const (
	Voice Profile = "voice"
	Taste Profile = "taste"
)

const (
	longestAnswer = 8 << 10
	thinLabel     = "Thin so far: "
	questionStart = "**Q: "
)

// Question is one step of an interview, with the answer that the profile holds.
type Question struct {
	ID       string `json:"id"`
	Category string `json:"category"`
	Text     string `json:"text"`
	Answer   string `json:"answer"`
	Quick    bool   `json:"quick"` // part of the short interview
}

// questions reads lines such as "- id: text" under category headings. A star for the hyphen marks a quick one.
func (p Profile) questions() (questions []Question) {
	source, _ := questionFiles.ReadFile("questions/" + string(p) + ".md") // embedded, so it is there
	n := parseNote(string(source))
	for _, l := range n.lines {
		if item, is := l.bullet(); is {
			id, question, _ := strings.Cut(item, ": ")
			questions = append(questions, Question{ID: id, Category: n.under(l), Text: question, Quick: l.raw[0] == '*'})
		}
	}
	return questions
}

// files are the profile's name, and the shorter one that an adopted vault may have.
func (p Profile) files() []string {
	return []string{profilesDir + "/" + string(p) + "-profile.md", profilesDir + "/" + string(p) + ".md"}
}

// ProfileFile names the note that an interview writes.
func (v *Vault) ProfileFile(p Profile) string {
	names := p.files()
	if !fspath.Exists(v.path(names[0])) && fspath.Exists(v.path(names[1])) {
		return names[1]
	}
	return names[0]
}

// Questions lists a profile's questions in order, with their answers so far.
func (v *Vault) Questions(p Profile) ([]Question, error) {
	content, err := v.Read(v.ProfileFile(p))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	n, questions := parseNote(content), p.questions()
	for i, q := range questions {
		if from, to, found := n.answerTo(q.Text); found {
			questions[i].Answer = strings.TrimSpace(text.Clean(note{lines: n.lines[from:to]}.splice(0, 0)))
		}
	}
	return questions, nil
}

func (n note) answerTo(question string) (from, to int, found bool) {
	from = 1 + slices.IndexFunc(n.lines, func(l line) bool { return strings.TrimSpace(l.raw) == questionStart+question+"**" })
	if from == 0 {
		return 0, 0, false
	}
	to = from
	for i, l := range n.lines[from:] {
		if l.level > 0 || strings.HasPrefix(l.raw, questionStart) {
			break
		} else if strings.TrimSpace(l.raw) != "" {
			to = from + i + 1
		}
	}
	return from, to, true
}

// VetAnswer refuses what a profile cannot hold.
func VetAnswer(answer string) error {
	if len(answer) > longestAnswer {
		return refuse("an answer may have %d bytes at most", longestAnswer)
	}
	return RefuseSecret(answer)
}

// Probe asks for more if an answer is too vague to act on, and is otherwise "".
func Probe(answer string) string {
	vague := []string{"good", "nice", "clean", "clear", "simple", "professional", "normal", "modern", "fine", "it depends", "not sure", "dunno"}
	if slices.Contains(vague, itemKey(answer)) {
		return "An agent could not act on that. What would it look like, in an example?"
	}
	return ""
}

// Answer merges answers into a profile, unedited. All else in the note stays. An empty answer changes nothing.
func (v *Vault) Answer(ctx context.Context, p Profile, answered []Question) error {
	answered = slices.DeleteFunc(slices.Clone(answered), func(q Question) bool { return strings.TrimSpace(q.Answer) == "" })
	for _, q := range answered {
		if err := VetAnswer(q.Answer); err != nil {
			return err
		}
	}
	if len(answered) == 0 {
		return nil
	}
	_, err := v.Update(ctx, "Add to the "+string(p)+" profile", func(c *Change) error {
		return c.rewrite(v.ProfileFile(p), func(content string) string {
			content = cmp.Or(content, "# "+strings.ToUpper(string(p[:1]))+string(p[1:])+" profile\n")
			for _, q := range answered {
				content = withAnswer(content, q)
			}
			return p.withThinAreas(content)
		})
	})
	return err
}

func withAnswer(content string, q Question) string {
	lines := strings.Split(unmarked(strings.TrimSpace(text.Clean(q.Answer))), "\n")
	for i, line := range lines { // a sample of writing must not pass for the note's own structure
		if slices.ContainsFunc([]string{"#", questionStart, "```", "~~~", thinLabel}, func(start string) bool { return strings.HasPrefix(line, start) }) {
			lines[i] = `\` + line
		}
	}
	n := parseNote(content)
	if from, to, found := n.answerTo(q.Text); found {
		return n.splice(from, to, lines...)
	}
	n, _, end := withSection(content, q.Category)
	return n.splice(end, end, append([]string{"", questionStart + q.Text + "**"}, lines...)...)
}

// withThinAreas names, beneath the title, the categories that have nothing in them yet.
func (p Profile) withThinAreas(content string) string {
	n := parseNote(content)
	var thin, lines []string
	for _, q := range p.questions() {
		if start, end, _ := n.span(q.Category); end-start < 2 && !slices.Contains(thin, q.Category) {
			thin = append(thin, q.Category)
		}
	}
	if len(thin) > 0 {
		lines = []string{thinLabel + strings.Join(thin, ", ") + "."}
	}
	if at := slices.IndexFunc(n.lines, func(l line) bool { return strings.HasPrefix(l.raw, thinLabel) }); at >= 0 {
		return n.splice(at, at+1, lines...)
	}
	at := max(0, slices.IndexFunc(n.lines, func(l line) bool { return l.level > 1 }))
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	return n.splice(at, at, lines...)
}

// profilePart puts the condensed sections first, since a long profile is cut from its end.
func (v *Vault) profilePart(p Profile, project Project, noted func(error)) *part {
	profile := &part{title: "The user's " + string(p), where: v.ProfileFile(p)}
	for _, name := range p.files() {
		content, err := v.Read(name)
		noted(err)
		n, _ := parseFilled(content)
		for _, heading := range []string{"Core Identity", "Quick Reference Card"} {
			if start, end, found := n.span(heading); found {
				profile.lines = append(profile.lines, visible(n.lines[start:end], project)...)
				n.lines = slices.Delete(n.lines, start, end)
			}
		}
		profile.lines = append(profile.lines, visible(n.lines, project)...)
	}
	profile.lines = slices.DeleteFunc(profile.lines, func(line string) bool { return strings.HasPrefix(line, thinLabel) })
	return profile
}
