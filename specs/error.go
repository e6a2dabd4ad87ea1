package specs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"loopgate/internal/text"
)

// ErrNotFound matches the error for a slug that has no spec.
var ErrNotFound = errors.New("no such spec")

// Error is a fault in a file that the user wrote. Line is 0 when it concerns the file as a whole.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return text.Line(e.File + ": " + e.Message)
	}
	return text.Line(fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message))
}

// Nearest returns the option that word is most likely a slip for, or "" when none is close.
func Nearest(word string, options []string) string {
	word = fold(word)
	if word == "" || len(word) > 200 {
		return ""
	}
	limit := max(1, min(3, (len(word)+2)/3))
	best, least := "", 2*limit+2
	for _, option := range options {
		folded := fold(option)
		cost := 2 * levenshtein.ComputeDistance(word, folded)
		if len(word) == len(folded) && cost == 4 && sorted(word) == sorted(folded) {
			cost = 2 // two letters swapped are one slip
		}
		// "rounds" for "maxRounds" counts, but after any plain typo.
		if min(len(word), len(folded)) >= 3 && (strings.Contains(folded, word) || strings.Contains(word, folded)) {
			cost = min(cost, 2*limit+1)
		}
		if cost < least {
			best, least = option, cost
		}
	}
	return best
}

func sorted(word string) string { return string(slices.Sorted(slices.Values([]byte(word)))) }

// fold drops what people vary when they spell one name: case and word separators.
func fold(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool {
		return r == '_' || r == '-' || r == ' '
	}), ""))
}

// quote shows a piece of the user's text in a message, at a bounded length.
func quote(s string) string { return fmt.Sprintf("%q", text.Head(s, 60)) }
