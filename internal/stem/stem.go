// Package stem joins the forms of an English word, so that texts can be compared.
// Layer: plumbing.
package stem

import (
	"strings"
	"sync"

	"github.com/kljensen/snowball/english"
)

// known holds the stems found so far. A search meets the same words in thousands of notes, and Snowball is slow.
var known sync.Map

// Of gives the same stem for "retries", "retried" and "retry". A word with anything but the letters a to z in it, such
// as a path or a version, stays as it is.
func Of(word string) string {
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	if stem, found := known.Load(word); found {
		return stem.(string)
	}
	word = strings.Clone(word) // a piece of a text would keep all of it in memory
	stem := english.Stem(word, true)
	known.Store(word, stem)
	return stem
}
