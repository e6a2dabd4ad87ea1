package novelty

import (
	"embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Algorithm is a known algorithm, and the signs to know it by.
type Algorithm struct {
	Name        string            `json:"name"`
	Description string            `json:"description,omitempty"`
	Penalty     float64           `json:"penalty"`
	Keywords    []string          `json:"keywords,omitempty"`
	Patterns    []string          `json:"patterns,omitempty"`
	Metrics     map[string]string `json:"metrics,omitempty"` // what the benchmark reports for it
	Shape       Shape             `json:"shape,omitempty"`   // of a reference implementation
}

// Match is a known algorithm found in a solution.
type Match struct {
	Name       string  `json:"name"`
	Confidence float64 `json:"confidence"`
	Penalty    float64 `json:"penalty"`
}

//go:embed known/*.py
var references embed.FS

// BuiltIn finds a sorting or matrix algorithm by name. It is known by that name, or by its structure in Python.
func BuiltIn(name string) (Algorithm, bool) {
	joined := strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
	source, err := references.ReadFile("known/" + joined + ".py")
	if err != nil {
		return Algorithm{}, false
	}
	return Algorithm{
		Name: name, Patterns: []string{strings.Replace(joined, "sort", "_?sort", 1)}, Shape: Parse(".py", string(source)).Shape(),
	}, true
}

// Recognise returns the surest match, if any. From the threshold on, the penalty is the algorithm's own times the
// confidence; from 0.6 of the threshold, half of that.
func Recognise(algorithms []Algorithm, threshold float64, code Code, metrics map[string]string) (match Match) {
	if len(algorithms) == 0 {
		return match
	}
	bare, shape := strings.ToLower(strings.ReplaceAll(code.Bare(), "\n", " ")), code.Shape()
	for _, algorithm := range algorithms {
		if sure := algorithm.confidence(bare, shape, metrics); sure > match.Confidence && sure >= 0.6*threshold {
			if match = (Match{algorithm.Name, sure, algorithm.Penalty * sure}); sure < threshold {
				match.Penalty /= 2
			}
		}
	}
	return match
}

func (a Algorithm) confidence(bare string, shape Shape, metrics map[string]string) float64 {
	// What was measured outranks how the code reads.
	if len(a.Metrics) > 0 {
		for name, want := range a.Metrics {
			if !sameValue(metrics[name], want) {
				return 0
			}
		}
		return 1
	}
	var signs []float64
	if len(a.Keywords) > 0 {
		signs = append(signs, shareOf(a.Keywords, 0.3, func(keyword string) bool { return strings.Contains(bare, strings.ToLower(keyword)) }))
	}
	if len(a.Patterns) > 0 {
		signs = append(signs, shareOf(a.Patterns, 0.4, func(pattern string) bool {
			// A pattern is written for spaced code, and the bare code keeps few spaces.
			matched, _ := regexp.MatchString("(?i)"+optionalSpaces(pattern), bare)
			return matched
		}))
	}
	if len(a.Shape) > 0 {
		// Unrelated programs have up to half of their features in common.
		signs = append(signs, max(0, 1-2*shape.Distance(a.Shape)))
	}
	var sum float64
	for _, sign := range signs {
		sum += sign
	}
	return max(sum/float64(max(1, len(signs))), 0.9*slices.Max(append(signs, 0)))
}

func optionalSpaces(pattern string) string {
	return regexp.MustCompile(`\\s[*+?]?|\[(?:\\.|[^\]])*\]|\\[^ ]|\\? +[*+?]?`).ReplaceAllStringFunc(pattern, func(piece string) string {
		if strings.HasPrefix(piece, `\s`) || strings.HasPrefix(strings.TrimPrefix(piece, `\`), " ") {
			return `\s*`
		}
		return piece
	})
}

func shareOf(signs []string, floor float64, present func(string) bool) float64 {
	found := 0.0
	for _, sign := range signs {
		if present(sign) {
			found++
		}
	}
	if share := found / float64(len(signs)); share >= floor {
		return share
	}
	return 0
}

func sameValue(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return a == b || (errA == nil && errB == nil && x == y)
}
