package problem

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loopgate/internal/text"
)

// The ways to read a benchmark's output.
const (
	parseJSON       = "json"
	parseGrep       = "grep"
	parseLastLine   = "last_line"
	parseLastNumber = "last_number"
)

// Reading is what a benchmark printed.
type Reading struct {
	Score  float64
	Fields map[string]string // the other plain values of a JSON result, those under "metrics" and "details" included
}

// Read finds the one finite score in a benchmark's standard output. Two that differ are an error, since one may be
// the solution's own.
func (b Benchmark) Read(stdout string) (Reading, error) {
	stdout = strings.TrimSpace(text.Clean(strings.TrimPrefix(stdout, "\ufeff")))
	var found []string
	switch b.Parser {
	case parseJSON:
		return readJSON(stdout)
	case parseGrep:
		pattern, err := regexp.Compile("(?m)" + b.Pattern)
		if err != nil {
			return Reading{}, err
		}
		for _, match := range pattern.FindAllStringSubmatch(stdout, -1) {
			found = append(found, match[min(1, len(match)-1)])
		}
	case parseLastLine:
		found = []string{stdout[strings.LastIndexByte(stdout, '\n')+1:]}
	default:
		found = regexp.MustCompile(`(?i)[-+]?(\d+(,\d+)*\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?\b(nan|inf|infinity)\b`).FindAllString(stdout, -1)
		found = found[max(0, len(found)-1):]
	}
	switch found = slices.Compact(found); len(found) {
	case 0:
		return Reading{}, errors.New("the benchmark printed no score")
	case 1:
		score, err := ParseScore(found[0])
		return Reading{Score: score}, err
	}
	return Reading{}, errSeveral
}

var errSeveral = errors.New("the output holds more than one score; only the benchmark may print one, and only once")

// ParseScore reads a finite number.
func ParseScore(written string) (float64, error) {
	score, err := strconv.ParseFloat(strings.TrimSpace(written), 64)
	if err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
		return 0, fmt.Errorf("the score %q is not a finite number", text.Head(written, 40))
	}
	return score, nil
}

type object = map[string]json.RawMessage

func readJSON(stdout string) (Reading, error) {
	// Python writes these bare, which is not JSON.
	stdout = regexp.MustCompile(`([:,\[]\s*)(NaN|-?Infinity)\b`).ReplaceAllString(stdout, "${1}null")
	key := "score"
	results, err := scored(stdout, key)
	if err == nil && len(results) == 0 {
		key = "combined_score"
		results, err = scored(stdout, key)
	}
	switch {
	case err != nil:
		return Reading{}, err
	case len(results) == 0:
		return Reading{}, errors.New(`the benchmark printed no JSON object with a "score"`)
	case len(results) > 1:
		return Reading{}, errSeveral
	}
	result, reading := results[0], Reading{Fields: map[string]string{}}
	var details, metrics object
	_, _ = json.Unmarshal(result["details"], &details), json.Unmarshal(result["metrics"], &metrics) // free-form
	for _, fields := range []object{details, metrics, result} {
		for name, raw := range fields {
			value := string(raw)
			if _ = json.Unmarshal(raw, &value); raw[0] != '{' && raw[0] != '[' {
				reading.Fields[name] = value
			}
		}
	}
	// A benchmark that gives up often prints a score of 0, which would be the best when minimising.
	if complaint := string(result["error"]); !slices.Contains([]string{"", `""`, "null", "false"}, complaint) && !isNumber(complaint) {
		return Reading{}, fmt.Errorf("the benchmark reported an error: %s", text.Head(text.Line(complaint), 200))
	}
	if string(result["correct"]) == "false" {
		return Reading{}, errors.New("the benchmark reported that the solution is not correct")
	}
	if string(result[key]) == "null" {
		return Reading{}, errors.New("the score is NaN, infinite or null")
	}
	reading.Score, err = ParseScore(string(result[key]))
	return reading, err
}

func isNumber(written string) bool {
	_, err := ParseScore(written)
	return err == nil
}

// scored finds the outermost JSON objects that have this key, among whatever else was printed.
func scored(output, key string) (found []object, err error) {
	effort := 64 << 20 // bytes; unclosed objects would otherwise each be read to the end
	for {
		start := strings.IndexByte(output, '{')
		if start < 0 {
			return found, nil
		}
		source := strings.NewReader(output[start:])
		decoder := json.NewDecoder(source)
		var fields object
		length := 1
		if decoder.Decode(&fields) == nil {
			length = int(decoder.InputOffset())
			if _, has := fields[key]; has {
				found = append(found, fields)
			}
		}
		if effort -= int(source.Size()) - source.Len(); effort < 0 {
			return nil, errors.New("the output holds too much broken JSON to read")
		}
		output = output[start+length:]
	}
}
