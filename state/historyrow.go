package state

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

const longestRow = 1 << 20

// decode reads one line of the history into an empty row, and reports whether it is a sound one.
func (r *Row) decode(line string) bool {
	if len(line) > longestRow || !r.unmarshal(line) {
		return false
	}
	r.Maker, r.Checker = cmp.Or(r.Maker, r.Agent), cmp.Or(r.Checker, r.Agent)
	return r.Slug != "" && r.Rounds >= 0 && (r.Verdict == RowPass || r.Verdict == RowNoPass || r.Verdict == RowAbandoned)
}

// unmarshal is encoding/json, except that a whole number may be written as 2.0 or 2e0, as data tools save it.
func (r *Row) unmarshal(line string) bool {
	data := []byte(line)
	if json.Unmarshal(data, r) == nil {
		return true
	}
	if !json.Valid(data) {
		return false
	}
	var mended []byte
	tokens, copied := json.NewDecoder(strings.NewReader(line)), 0
	tokens.UseNumber()
	for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
		number, _ := token.(json.Number)
		if value, err := number.Float64(); err == nil && value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			end := int(tokens.InputOffset())
			mended, copied = strconv.AppendInt(append(mended, line[copied:end-len(number)]...), int64(value), 10), end
		}
	}
	*r = Row{}
	return json.Unmarshal(append(mended, line[copied:]...), r) == nil
}
