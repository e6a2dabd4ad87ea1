package problem

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Other is the label of a solution that fits none of a niche's values.
const Other = "other"

// Niche is one axis of the grid. It has Values or Bins or, if it scales itself, neither.
type Niche struct {
	Name      string    `json:"name"`
	Values    []string  `json:"values,omitempty"`
	Bins      []float64 `json:"bins,omitempty"` // rising lower edges
	Extractor string    `json:"extractor,omitempty"`
}

// Scales reports a numeric axis whose bins follow the values that the search finds.
func (n Niche) Scales() bool { return len(n.Values)+len(n.Bins) == 0 }

// Labels names the places along the axis.
func (n Niche) Labels() []string {
	labels := slices.Clone(n.Values)
	for i, edge := range n.Bins {
		if i+1 < len(n.Bins) {
			labels = append(labels, Figure(edge)+".."+Figure(n.Bins[i+1]))
		} else {
			labels = append(labels, Figure(edge)+"+")
		}
	}
	return labels
}

// Place is the label for a value that an extractor or the benchmark gave. A number below the first bin is in that bin.
func (n Niche) Place(value string) string {
	value = strings.TrimSpace(value)
	if i := slices.IndexFunc(n.Values, func(v string) bool { return strings.EqualFold(v, value) }); i >= 0 {
		return n.Values[i]
	}
	number, err := strconv.ParseFloat(value, 64)
	if len(n.Bins) == 0 || err != nil || math.IsNaN(number) {
		return Other
	}
	bin, onEdge := slices.BinarySearch(n.Bins, number)
	if !onEdge {
		bin = max(0, bin-1)
	}
	return n.Labels()[bin]
}

// Stated is the value that a message last gives the niche, as in "**Method:** hill-climbing". It is empty if none does.
func (n Niche) Stated(message string) (stated string) {
	lead := " " + plain(n.Name) + " : "
	for line := range strings.Lines(message) {
		for _, rest := range strings.Split(" "+plain(line)+" ", lead)[1:] {
			longest := ""
			for _, value := range n.Values {
				if strings.HasPrefix(rest, plain(value)+" ") && len(value) > len(longest) {
					longest = value
				}
			}
			stated = cmp.Or(longest, stated)
		}
	}
	return stated
}

// plain is the words of a text in lower case, without Markdown or punctuation. A colon is a word.
func plain(s string) string {
	s = strings.NewReplacer(":", " : ", "=", " : ").Replace(strings.ToLower(s))
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*`\"'_-.,;!()[]{}", r) }), " ")
}

// CountsLines reports a numeric niche that is the length of the code, unless something measures it.
func (n Niche) CountsLines() bool {
	return len(n.Values) == 0 && (n.Name == "complexity" || n.Name == "lines")
}

// Guess is the label for a solution that nothing measured, from its code without comments: its length in lines for
// a binned niche called complexity or lines, and else the first value that it mentions.
func (n Niche) Guess(code string) string {
	if n.CountsLines() {
		return n.Place(strconv.Itoa(strings.Count(code, "\n")))
	}
	code = strings.ToLower(code)
	for _, value := range n.Values {
		if strings.Contains(code, strings.ToLower(value)) {
			return value
		}
	}
	return Other
}
