package diffview

import (
	"strings"

	"loopgate/tui/internal/syntax"
)

const (
	lookAhead   = 20     // added lines among which a deleted one looks for its new form
	mostCompare = 10_000 // words of one line times words of the other
)

// pair gives each deleted line the added line that took its place, if there is one.
func pair(lines []*line) {
	for i := 0; i < len(lines); {
		gone, come := change(lines[i:])
		i += max(1, len(gone)+len(come))
		// Lines that look alike are paired first, and those between them in order.
		for g := 0; g < len(gone) && len(gone) != len(come); g++ {
			best, most := -1, 0.5
			for c, l := range come[:min(len(come), lookAhead)] {
				if alike := likeness(gone[g].text, l.text); alike > most {
					best, most = c, alike
				}
			}
			if best >= 0 {
				pairInOrder(gone[:g], come[:best])
				pairInOrder(gone[g:g+1], come[best:])
				gone, come, g = gone[g+1:], come[best+1:], -1
			}
		}
		pairInOrder(gone, come)
	}
}

// change returns the deleted lines that lines start with, and the added lines after those.
func change(lines []*line) (gone, come []*line) {
	split := 0
	for split < len(lines) && lines[split].kind == deleted {
		split++
	}
	end := split
	for end < len(lines) && lines[end].kind == added {
		end++
	}
	return lines[:split], lines[split:end]
}

func pairInOrder(gone, come []*line) {
	for i := range min(len(gone), len(come)) {
		a, b := gone[i], come[i]
		a.partner, b.partner = b, a
		if a.text == b.text && a.raw != b.raw { // tabs became spaces, or spaces tabs
			a.text, b.text = Visible(strings.ReplaceAll(a.raw, "\t", "→   ")), Visible(strings.ReplaceAll(b.raw, "\t", "→   "))
		}
	}
}

// likeness is the share of two lines that their common start and end make up.
func likeness(a, b string) float64 {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	start, end := commonEnds([]byte(a), []byte(b))
	return 2 * float64(start+end) / float64(max(1, len(a)+len(b)))
}

func commonEnds[T comparable](a, b []T) (start, end int) {
	most := min(len(a), len(b))
	for start < most && a[start] == b[start] {
		start++
	}
	for start+end < most && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

// words cuts text into names, numbers and single other characters.
func words(text string) (all []string) {
	for text != "" {
		size := max(1, syntax.WordLength(text))
		all, text = append(all, text[:size]), text[size:]
	}
	return all
}

// changedWords marks each byte of text that is in a word which other lacks. It is nil if the two have little in common.
func changedWords(text, other string) []bool {
	a, b := words(text), words(other)
	start, end := commonEnds(a, b)
	kept := common(a[start:len(a)-end], b[start:len(b)-end])
	changed, shared := make([]bool, 0, len(text)), 0
	for i, word := range a {
		i -= start
		differs := i >= 0 && i < len(kept) && !kept[i]
		// A space between two changed words joins them.
		differs = differs || (word == " " && i > 0 && i < len(kept)-1 && !kept[i-1] && !kept[i+1])
		if !differs && word != " " {
			shared += len(word)
		}
		for range len(word) {
			changed = append(changed, differs)
		}
	}
	if letters := func(s string) int { return len(s) - strings.Count(s, " ") }; 5*shared < letters(text)+letters(other) {
		return nil
	}
	return changed
}

// common marks the words of a that are in a longest sequence which a and b share.
func common(a, b []string) []bool {
	kept := make([]bool, len(a))
	if len(a)*len(b) > mostCompare {
		return kept
	}
	width := len(b) + 1
	longest := make([]uint16, (len(a)+1)*width)
	for i := len(a) - 1; i >= 0; i-- {
		for j := len(b) - 1; j >= 0; j-- {
			if at := i*width + j; a[i] == b[j] {
				longest[at] = longest[at+width+1] + 1
			} else {
				longest[at] = max(longest[at+width], longest[at+1])
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch at := i*width + j; {
		case a[i] == b[j]:
			kept[i] = true
			i, j = i+1, j+1
		case longest[at+width] >= longest[at+1]:
			i++
		default:
			j++
		}
	}
	return kept
}
