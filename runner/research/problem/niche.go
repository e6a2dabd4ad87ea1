package problem

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Other is the label of a solution that fits none of a niche's values.
const Other = "other"

// Niche is one axis of the grid. It has Values or Bins.
type Niche struct {
	Name      string    `json:"name"`
	Values    []string  `json:"values,omitempty"`
	Bins      []float64 `json:"bins,omitempty"` // rising lower edges
	Extractor string    `json:"extractor,omitempty"`
}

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

// Guess is the label for a solution that nothing measured, from its code without comments: its length in lines for
// a binned niche called complexity or lines, and else the first value that it mentions.
func (n Niche) Guess(code string) string {
	if len(n.Bins) > 0 && (n.Name == "complexity" || n.Name == "lines") {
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
