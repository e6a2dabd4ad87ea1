package grill

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner"
	"loopgate/runner/internal/exitcode"
	"loopgate/specs"
)

// Probe is a challenge to an answer that is valid but weak.
type Probe struct {
	Field Field  `json:"field"`
	Text  string `json:"text"`
}

// Probes lists the challenges to a whole set of answers, in the order of the form.
func (f *Form) Probes(a Answers) []Probe {
	probes, filled := []Probe{}, f.Filled(a)
	for _, field := range Fields {
		answers := []string{filled.One(field)}
		if field.IsList() {
			answers = filled.List(field)
		}
		for _, answer := range answers {
			if challenge := f.Challenge(field, answer, a); challenge != "" {
				probes = append(probes, Probe{field, challenge})
			}
		}
	}
	return probes
}

// Challenge says what is weak about one answer, given the others. It is empty when nothing is.
func (f *Form) Challenge(field Field, answer string, a Answers) string {
	switch field {
	case Goal:
		return challengeGoal(answer)
	case Done:
		if answer == "" && len(f.Filled(a).List(Rule)) == 0 {
			return "With no finish line, the checker can only guess when to pass. What would you look at to know that it worked?"
		}
		return ChallengeWish(answer)
	case Rule:
		return ChallengeWish(answer)
	case Input, Scope:
		return f.challengeInput(answer)
	case Check:
		return challengeCheck(answer)
	}
	a = f.Filled(a)
	a[field] = []string{answer}
	s, _ := f.Spec(a)
	return f.challengeSetting(field, s, len(a.List(Check)) > 0)
}

const manyRounds = 10

func (f *Form) challengeSetting(field Field, s specs.Spec, checked bool) string {
	_, isPreset := presets.Source(s.Slug)
	capped := s.Budget != specs.Budget{}
	maker, checker := f.config.Roles(s, "")
	maker, checker = cmp.Or(maker, runner.DefaultAgent), cmp.Or(checker, runner.DefaultAgent)
	others := slices.DeleteFunc(slices.Clone(f.installed), func(name string) bool { return strings.HasPrefix(maker, name) })
	switch {
	case field == Autonomy && s.Autonomy.Edits() && !checked:
		return "This loop edits files and has no check, so nothing but an agent's opinion stands behind a pass. Add a command that fails when the work is wrong."
	case field == Autonomy && !s.Autonomy.Edits() && f.Edit == "" && asksForChange(s.Goal):
		return "The goal asks for a change, but at L1 the maker only describes one. L2 makes the edit and still waits for you."
	case field == Gate && !s.HumanGate && s.Autonomy != specs.L3:
		return fmt.Sprintf("Only L3 can skip the gate; at %s the run still waits for you.", s.Autonomy)
	case field == Budget && !capped && s.Autonomy == specs.L3 && !s.HumanGate:
		return "Nobody watches this loop and nothing caps its bill. What is the most that one run may cost?"
	case field == Budget && !capped && s.MaxRounds > manyRounds:
		return fmt.Sprintf("%d rounds with no budget can get expensive. What is the most that one run may cost?", s.MaxRounds)
	case field == Checker && maker == checker && slices.Contains(f.installed, maker) && len(others) > 0:
		return fmt.Sprintf("%s would judge its own work and share its blind spots. %s is installed too.", maker, others[0])
	case field == Slug && isPreset && f.Edit == "":
		return fmt.Sprintf("%s is the name of a preset, which this spec would replace in this repository.", s.Slug)
	}
	return ""
}

// vague pairs words that cannot be checked with the question that makes them checkable.
var vague = []struct {
	words    func() *regexp.Regexp
	question string
}{
	{wordPattern(`fast(er)?|quick(er)?|speed up|speedy|performant|performance|optimi[sz]ed?|efficient|snappy|scalable`),
		"From what figure to what figure, measured how?"},
	{wordPattern(`clean(er|ly)?(?: ?up)?|tidy(?: up)?|refactor|simpl(?:er|ify)|readable|maintainable|elegant|idiomatic|moderni[sz]e|best practices?`),
		"Which code, and what must be true of it afterwards?"},
	{wordPattern(`robust|reliable|stable|secure|solid|production[- ]ready|bug[- ]free|(?:fix|no) (?:all |the |any |some )*(?:bugs|issues|problems|errors)`),
		"Which failure should stop happening, and how do you trigger it?"},
	{wordPattern(`better|improved?|enhanced?|good|great|nicer?|polish(?:ed)?|awesome|user[- ]friendly|intuitive|high[- ]quality`),
		"What would a stranger see that they cannot see now?"},
	{wordPattern(`(?:it|everything|all) works|work(?:s|ing)? (?:well|fine|again)|properly|correctly|appropriate(?:ly)?|as needed|as expected|stuff|things|somehow|etc`),
		"Which input should give which result?"},
}

func wordPattern(alternatives string) func() *regexp.Regexp {
	return text.Pattern(`(?i)\b(?:` + alternatives + `)\b`)
}

// anchor is what ties a sentence to something that can be looked at: a figure, quoted code or a stated condition.
var anchor = text.Pattern("(?i)(?:^|[\\s<>=$(])\\d|`[^`]+`|\"[^\"]+\"|\\b(?:so that|such that|instead of|when|until|by \\w+ing)\\b")

const detailedSentence = 25 // words; one loose word no longer makes it vague

// ChallengeWish says why a checker could not verify a sentence. It is empty when one could.
func ChallengeWish(sentence string) string {
	if anchor().MatchString(sentence) || len(words(sentence)) >= detailedSentence {
		return ""
	}
	for _, kind := range vague {
		if word := kind.words().FindString(sentence); word != "" {
			return fmt.Sprintf("A checker cannot verify %q. %s", word, kind.question)
		}
	}
	return ""
}

func challengeGoal(goal string) string {
	if challenge := ChallengeWish(goal); challenge != "" || goal == "" {
		return challenge
	}
	// Scripts without spaces say in a few characters what English says in a few words.
	unspaced := strings.ContainsFunc(goal, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	})
	if (unspaced && utf8.RuneCountInString(goal) < 6) || (!unspaced && len(words(goal)) < 3) {
		return "That is little for an agent to go on. What should change, and where?"
	}
	return ""
}

func words(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
}

var (
	// changeVerb opens a sentence or a clause, as in "Please fix…" and "Find the leak and fix it".
	changeVerb = text.Pattern(`(?i)(?:^|[.;:,\n]\s|\b(?:and|then|please|let'?s|(?:want|need|like) to|(?:can|could) you))\W*\b(?:` +
		`accept|add|allow|avoid|build|bump|cache|change|clean|convert|correct|create|cut|delete|deprecate|disable|document|drop|enable|` +
		`ensure|expose|extend|extract|fix|get rid|handle|implement|improve|increase|inline|introduce|let|make|merge|migrate|move|` +
		`optimi[sz]e|port|prevent|reduce|refactor|reject|remove|rename|repair|replace|resolve|return|revert|rewrite|set|simplify|` +
		`speed|split|stop|support|switch|tidy|translate|turn|update|upgrade|use|validate|write)\b`)
	wish        = text.Pattern(`(?i)\b(?:should|must|needs? to)\b`)
	readingVerb = text.Pattern(`(?i)^\W*(?:please )?(?:analy[sz]e|assess|audit|check|compare|describe|explain|find|how|investigate|is|list|` +
		`propose|report|review|should|suggest|summari[sz]e|tell|what|where|which|why|(?:write|make|create) (?:me )?an? (?:report|summary|list|plan|review))\b`)
	thenChange = text.Pattern(`(?i)\b(?:and|then) (?:fix|repair|correct|remove|delete|update|add|implement)\b`)
)

func asksForChange(goal string) bool {
	if readingVerb().MatchString(goal) {
		return thenChange().MatchString(goal)
	}
	return changeVerb().MatchString(goal) || wish().MatchString(goal)
}

var (
	pathLike    = text.Pattern(`^[^\s:]*(?:[/*]|\.\w+$)[^\s:]*$`)
	commandLike = text.Pattern(`^(?:\$\(|(?:git (?:log|show|status|blame)|cat|ls|grep|curl|npm|npx|cargo|go (?:test|list|vet))(?:\s|$))`)
)

func (f *Form) challengeInput(input string) string {
	if commandLike().MatchString(input) {
		return fmt.Sprintf("%s is passed on as a note: git diff is the only command that an input expands.", quoted(input))
	}
	if !pathLike().MatchString(input) || f.matches(input) {
		return ""
	}
	if !filepath.IsLocal(input) || strings.HasPrefix(input, "~") {
		return fmt.Sprintf("%s is outside the repository, so the agents' workspace will not have it.", quoted(input))
	}
	if _, err := os.Lstat(filepath.Join(f.store.Root, input)); err == nil {
		if slices.Contains(f.config.Copy, input) {
			return ""
		}
		return fmt.Sprintf("git does not list %s, so the agents will see it only if config.yaml has it under copy.", quoted(input))
	}
	if near := f.nearestPath(input); near != "" {
		return fmt.Sprintf("Nothing in the repository matches %s. Did you mean %s?", quoted(input), text.Line(near))
	}
	return fmt.Sprintf("Nothing in the repository matches %s.", quoted(input))
}

func challengeCheck(command string) string {
	always, err := exitcode.AlwaysZero(command)
	switch {
	case err != nil:
		return fmt.Sprintf("The shell cannot read %s: %s.", quoted(command), text.Line(err.Error()))
	case !always || strings.TrimSpace(command) == "":
		return ""
	}
	return fmt.Sprintf("%s exits 0 whatever happens, and a check is judged by its exit code. End it with the command that can fail.", quoted(command))
}

func quoted(s string) string { return "`" + text.Head(text.Line(s), 60) + "`" }
