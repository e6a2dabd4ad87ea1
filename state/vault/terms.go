package vault

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/stem"
)

const (
	mostTerms = 64
	stopWords = " a about add after all also an and any are as at be been before but by can do does each fix for from get has have " +
		"how i if in into is it its make me more must my no not of on only or our should so some than that the their them then " +
		"there these they this to up us use was we were what when where which who why will with would you your "
)

// words yields the words in lower-case text. Scripts that are written without spaces yield each character.
func words(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i, r := range s {
			alone := r >= 0x2E80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
			if !alone && isWordRune(r) {
				continue
			}
			_, size := utf8.DecodeRuneInString(s[i:])
			if start < i && !yield(s[start:i]) || alone && !yield(s[i:i+size]) {
				return
			}
			start = i + size
		}
		if start < len(s) {
			yield(s[start:])
		}
	}
}

func isStopWord(word string) bool { return strings.Contains(stopWords, " "+word+" ") }

// Terms gives the distinct stems of the words that say what a text is about.
func Terms(s string) (terms []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool { return !isWordRune(r) }) {
		if isStopWord(word) || len(word) == 1 && word[0] > '9' {
			continue
		}
		for part := range words(word) {
			if term := stem.Of(part); len(terms) == mostTerms {
				return terms
			} else if !slices.Contains(terms, term) {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

func shared(a, b []string) (n int) {
	for _, term := range a {
		if slices.Contains(b, term) {
			n++
		}
	}
	return n
}
