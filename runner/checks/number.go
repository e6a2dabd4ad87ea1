package checks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

// number is a figure that a command printed.
type number float64

func (n number) grade(how specs.Score, ran state.CheckResult, standard *state.Score) (graded, error) {
	if !ran.Passed {
		return graded{}, crashed(ran)
	}
	raw := float64(n)
	g := graded{clean: true, Score: state.Score{Raw: raw, Summary: "measured " + strconv.FormatFloat(raw, 'g', 10, 64)}}
	g.Value = max(0, min(1, along(raw, how)))
	if how.Unscaled && raw > 1+slack { // perhaps milliseconds, which would score 1 however slow
		g.Value, g.Summary = 0, g.Summary+", which is over 1 and so no score; give the check worst and best"
	}
	g.worse = standard != nil && cmp.Compare(raw, standard.Raw) == cmp.Compare(how.Worst, how.Best)
	return g, nil
}

func along(raw float64, how specs.Score) float64 { return (raw - how.Worst) / (how.Best - how.Worst) }

// Deficit says how far numbers lie beyond their worst, where all score 0 alike. It orders work of equal reward, the
// smaller first. A number that was not measured lies furthest.
func Deficit(list []specs.Check, results []state.CheckResult) (sum float64) {
	for _, check := range list {
		switch result, _ := state.Named(results, check.Name); {
		case check.Score.Reader != specs.Number:
		case result.Score == nil || result.Score.Broken:
			sum += check.Score.Weight
		default:
			sum += check.Score.Weight * (1 - 1/(1-min(0, along(result.Score.Raw, check.Score))))
		}
	}
	return sum
}

// readNumber takes the last figure of its kind: by pattern, by JSON field, or else the last line.
func readNumber(report []byte, how specs.Score) (reading, error) {
	output := strings.TrimSpace(text.Clean(string(report)))
	figure := output[strings.LastIndexByte(output, '\n')+1:]
	var err error
	switch {
	case how.Pattern != "":
		figure, err = byPattern(output, how.Pattern)
	case how.Field != "":
		figure, err = byField([]byte(output), how.Field)
	}
	if err != nil {
		return nil, err
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(figure), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return nil, fmt.Errorf("%q is not a finite number", text.Head(figure, 40))
	}
	return number(n), nil
}

func byPattern(output, source string) (string, error) {
	pattern, err := regexp.Compile("(?m)" + source)
	if err != nil {
		return "", err
	}
	all := pattern.FindAllStringSubmatch(output, -1)
	if len(all) == 0 {
		return "", fmt.Errorf("nothing matches %s", source)
	}
	last := all[len(all)-1]
	return last[len(last)-1], nil
}

// byField reads the JSON that starts the last line to open one. An earlier value may be a stale step of the work.
func byField(output []byte, field string) (string, error) {
	start := max(bytes.LastIndex(output, []byte("\n{")), bytes.LastIndex(output, []byte("\n[{"))) + 1
	if json.Valid(output) {
		start = 0
	}
	var value json.RawMessage
	if json.NewDecoder(bytes.NewReader(output[start:])).Decode(&value) != nil {
		return "", errors.New("it did not end with valid JSON, in which NaN and Infinity are not allowed")
	}
	for key := range strings.SplitSeq(field, ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if index, err := strconv.Atoi(key); err == nil && json.Unmarshal(value, &list) == nil && index >= 0 && index < len(list) {
			value = list[index]
		} else if json.Unmarshal(value, &object) == nil && object[key] != nil {
			value = object[key]
		} else {
			return "", fmt.Errorf("its JSON has no field %s", field)
		}
	}
	return strings.Trim(string(value), `"`), nil
}
