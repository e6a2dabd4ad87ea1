package curate

import (
	"slices"
	"strings"
	"unicode"

	"loopgate/internal/stem"
	"loopgate/internal/text"
)

// set is a sorted list of words.
type set []string

func setOf(words []string) set {
	slices.Sort(words)
	return slices.Compact(words)
}

func (s set) has(word string) bool {
	_, found := slices.BinarySearch(s, word)
	return found
}

func (s set) shared(other set) (n int) {
	for i, j := 0, 0; i < len(s) && j < len(other); {
		order := strings.Compare(s[i], other[j])
		if order == 0 {
			n++
		}
		if order <= 0 {
			i++
		}
		if order >= 0 {
			j++
		}
	}
	return n
}

func (s set) within(other set) bool { return len(s) <= len(other) && s.shared(other) == len(s) }

// statement is an entry reduced to what can be compared.
type statement struct {
	words   set // all that carry meaning, but for numbers
	denied  set // those that first come after a "not"
	chosen  set // those that follow "use" and its like
	leading set // those ahead of a "before"
	numbers set
	literal set  // commands, paths and names, where one letter matters
	sided   bool // it picks among rivals; known ahead, since every pair of entries is compared
}

// among reports whether word is in a list that is written with spaces.
func among(word, list string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }

const (
	fillers = "a an the this that these those it its is are was were be been being to of in on at by for from as and or so we you our your i my " +
		"they their do does did has have had will would should must can could may always again still also just please make sure remember " +
		"note important here there all any every each when if then than into project repo repository codebase user need needs needed require requires required"
	negators = "not no never don't dont doesn't isn't aren't can't cannot won't shouldn't mustn't avoid without instead rather"
	choosers = "use uses using used prefer prefers run with via"
)

var (
	token = text.Pattern("`[^`]+`|" + `[\p{Han}\p{Hiragana}\p{Katakana}]|-{0,2}[\pL\pN_](?:[\pL\pM\pN_./@:'’+-]*[\pL\pM\pN_+])?|[,;:.!?()—–]`)
	// Dates and ticket numbers say when something was noted, not what.
	occasion = text.Pattern(`\b\d{4}-\d\d-\d\d\b|#\d+\b`)
)

func stated(prose, code string) statement { return statedWith(stem.Of, prose, code) }

func statedWith(reduce func(word string) string, prose, code string) statement {
	var s statement
	var affirmed []string
	denying, choosing, preferring := false, false, false
	note := func(word string) {
		if unicode.IsDigit(rune(strings.TrimLeft(word+"x", "v")[0])) {
			s.numbers = append(s.numbers, strings.TrimLeft(word, "v"))
			return
		}
		word = reduce(word)
		s.words = append(s.words, word)
		if denying && !slices.Contains(affirmed, word) {
			s.denied = append(s.denied, word)
		} else if affirmed = append(affirmed, word); choosing && !denying {
			s.chosen = append(s.chosen, word)
		}
		choosing = false
	}
	prose = strings.ReplaceAll(strings.ToLower(occasion().ReplaceAllString(prose, " ")), "’", "'")
	for _, word := range token().FindAllString(prose, -1) {
		switch {
		case word[0] == '`':
			for part := range strings.FieldsSeq(strings.Trim(word, "`")) {
				note(part)
				s.literal = append(s.literal, reduce(part))
			}
		case strings.Contains(",;:.!?()—–", word), among(word, "but because since unless"):
			denying, choosing = false, false
		case among(word, negators), word == "over" && preferring:
			denying = true
		case word == "forget":
			denying = false
		case among(word, choosers):
			choosing, preferring = true, preferring || strings.HasPrefix(word, "prefer")
		case word == "before":
			s.leading = slices.Clone(s.words)
			note(word)
		case !among(word, fillers):
			if note(word); strings.ContainsAny(word, "/._") || word[0] == '-' {
				s.literal = append(s.literal, reduce(word))
			}
		}
	}
	for part := range strings.FieldsSeq(strings.ToLower(code)) {
		s.words, s.literal = append(s.words, part), append(s.literal, part)
	}
	s.chosen = setOf(s.chosen)
	sided := slices.ContainsFunc(rivals, func(family string) bool { return s.pick(family) != "" })
	return statement{setOf(s.words), setOf(s.denied), s.chosen, setOf(s.leading), setOf(s.numbers), setOf(s.literal), sided}
}

// alike reports whether two statements are about the same thing, whatever they say of it.
func (a statement) alike(b statement) bool {
	fewer, more := min(len(a.words), len(b.words)), max(len(a.words), len(b.words))
	sameChoice := a.chosen.shared(b.chosen) > 0 && a.denied.shared(b.denied) > 0 // "X, not Y", whatever reason follows
	if fewer == 0 || fewer*10 < more*6 && !sameChoice {
		return false
	}
	shared := a.words.shared(b.words)
	if shared == fewer {
		return true
	}
	// A word swapped for another is a weaker likeness than a word added: "the users service", "the orders service".
	return shared*10 >= (fewer+more-shared)*8 && (a.literal.within(b.words) || b.literal.within(a.words))
}

var opposites = [][2]string{{"before", "after"}, {"enable", "disable"}, {"true", "false"}, {"include", "exclude"}}

// opposes reports whether one denies a word that the other affirms, has its opposite, or turns an order round.
func (a statement) opposes(b statement) bool {
	only := func(s, other statement, word string) bool {
		return s.words.has(stem.Of(word)) && !other.words.has(stem.Of(word))
	}
	reversed := len(a.leading) > 0 && len(b.leading) > 0 && !a.leading.within(b.leading) && !b.leading.within(a.leading) && slices.Equal(a.words, b.words)
	for _, pair := range opposites {
		reversed = reversed || only(a, b, pair[0]) && only(b, a, pair[1]) || only(a, b, pair[1]) && only(b, a, pair[0])
	}
	if reversed {
		return true
	}
	return a.denied.shared(b.words) > a.denied.shared(b.denied) || b.denied.shared(a.words) > b.denied.shared(a.denied)
}

// repeats reports whether two statements say the same, in nearly the same words.
func (a statement) repeats(b statement) bool {
	return a.alike(b) && !a.opposes(b) && (a.numbers.within(b.numbers) || b.numbers.within(a.numbers))
}

// covers reports whether a repeats b, and leaves out nothing that b says.
func (a statement) covers(b statement) bool {
	return a.repeats(b) && b.numbers.within(a.numbers) && b.words.within(a.words)
}

func (a statement) differsInNumber(b statement) bool {
	return len(a.words) > 0 && slices.Equal(a.words, b.words) && !a.numbers.within(b.numbers) && !b.numbers.within(a.numbers)
}

// rivals are tools and styles of which a project picks one. They are written as stems.
var rivals = []string{"npm pnpm yarn bun", "tab space", "jest vitest mocha", "pip poetri uv pipenv", "pytest unittest", "eslint biom"}

const (
	opposite    = "One says the opposite of the other"
	rivalChoice = "They choose differently for the same purpose"
)

// contradicts says how two statements cannot both hold, or returns "".
func (a statement) contradicts(b statement) string {
	switch {
	case a.alike(b) && a.opposes(b) && !a.bansLike(b), a.forbids(b), b.forbids(a):
		return opposite
	case !a.sided || !b.sided:
		return ""
	}
	for _, family := range rivals {
		if ours, theirs := a.pick(family), b.pick(family); ours != "" && theirs != "" && ours != theirs {
			restA, restB := a.purpose(family), b.purpose(family)
			if a.denied.has(theirs) && restA.within(restB) || b.denied.has(ours) && restB.within(restA) || slices.Equal(restA, restB) {
				return rivalChoice
			}
		}
	}
	return ""
}

// bansLike reports two bans of which one only has a word or two more.
func (a statement) bansLike(b statement) bool {
	shared := a.denied.shared(b.denied)
	return shared*2 > max(len(a.denied), len(b.denied)) && shared == min(len(a.denied), len(b.denied))
}

// forbids reports whether a is a bare ban, such as "never use moment", on what b chooses.
func (a statement) forbids(b statement) bool {
	return len(a.words) == 1 && len(a.denied) == 1 && b.chosen.has(a.words[0])
}

// pick is the one member of a family that a statement chooses.
func (a statement) pick(family string) string {
	picked := slices.DeleteFunc(slices.Clone(a.chosen), func(word string) bool { return !among(word, family) })
	if len(picked) != 1 {
		return ""
	}
	return picked[0]
}

func (a statement) purpose(family string) set {
	return slices.DeleteFunc(slices.Clone(a.words), func(word string) bool { return among(word, family) })
}
