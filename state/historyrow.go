package state

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"loopgate/internal/quickjson"
)

// decode reads one line of the history into the row, and reports whether it is a sound one.
func (r *Row) decode(line string) bool {
	if !r.decodePlain(line) && !r.decodeAny(line) {
		return false
	}
	r.Maker, r.Checker = cmp.Or(r.Maker, r.Agent), cmp.Or(r.Checker, r.Agent)
	return r.Slug != "" && r.Rounds >= 0 && (r.Verdict == RowPass || r.Verdict == RowNoPass || r.Verdict == RowAbandoned)
}

// decodeAny is encoding/json, except that a whole number may be written as 2.0 or 2e0, as data tools save it.
func (r *Row) decodeAny(line string) bool {
	*r = Row{}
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

// decodePlain reads a flat object of known keys and unescaped strings, which is nearly every row, several times
// faster than encoding/json. It gives up on anything else. FuzzDecodePlain holds it to decodeAny's result.
func (r *Row) decodePlain(line string) bool {
	*r = Row{}
	s := rowScanner{line: line}
	if !s.word("{") {
		return false
	}
	for before := 0; s.at > before && !s.closed && !s.failed; {
		before = s.at
		r.decodeFields(&s)
	}
	return s.closed && !s.failed
}

// decodeFields takes the keys that come in the order in which rows are written: for most rows, all of them.
func (r *Row) decodeFields(s *rowScanner) {
	if s.word(`"slug":`) {
		r.Slug = s.text()
	}
	if s.word(`"maker":`) {
		r.Maker = s.text()
	}
	if s.word(`"checker":`) {
		r.Checker = s.text()
	}
	if s.word(`"agent":`) {
		r.Agent = s.text()
	}
	if s.word(`"verdict":`) {
		r.Verdict = s.text()
	}
	if s.word(`"rounds":`) {
		r.Rounds = s.whole()
	}
	if s.word(`"autonomy":`) {
		r.Autonomy = s.text()
	}
	if s.word(`"date":`) {
		r.Date = s.date()
	}
	if s.word(`"version":`) {
		r.Version = s.whole()
	}
	if s.word(`"run":`) {
		r.Run = s.text()
	}
	if s.word(`"seconds":`) {
		r.Seconds = s.number()
	}
	if s.word(`"tokens":`) {
		if r.Tokens = nil; !s.null() {
			r.Tokens = new(int64(s.whole()))
		}
	}
	if s.word(`"costUsd":`) {
		if r.CostUSD = nil; !s.null() {
			r.CostUSD = new(s.number())
		}
	}
	if s.word(`"costPartial":`) {
		r.CostPartial = s.boolean()
	}
	if s.word(`"passes":`) {
		r.Passes = s.whole()
	}
	if s.word(`"overturned":`) {
		r.Overturned = s.whole()
	}
	if s.word(`"blockers":`) {
		r.Blockers = s.whole()
	}
	if s.word(`"waived":`) {
		r.Waived = s.whole()
	}
	if s.word(`"flagged":`) {
		r.Flagged = s.boolean()
	}
	if s.word(`"scripted":`) {
		r.Scripted = s.boolean()
	}
}

// rowScanner reads the plainest form of each JSON value, with the comma or brace after it. What it leaves of a longer
// form, such as the exponent of a number, is neither, so it fails.
type rowScanner struct {
	line           string
	at             int
	closed, failed bool
}

func (s *rowScanner) word(word string) bool {
	found := strings.HasPrefix(s.line[s.at:], word)
	if found {
		s.at += len(word)
	}
	return found
}

// endValue follows each value, and is told whether that was sound.
func (s *rowScanner) endValue(sound bool) {
	if s.word(",") {
		s.word(" ")
	} else {
		s.closed = s.word("}") && s.at == len(s.line)
		sound = sound && s.closed
	}
	s.failed = s.failed || !sound
}

func (s *rowScanner) null() bool {
	found := s.word("null") || s.word(" null")
	if found {
		s.endValue(true)
	}
	return found
}

func (s *rowScanner) boolean() bool {
	s.word(" ")
	value := s.word("true")
	s.endValue(value || s.word("false"))
	return value
}

func (s *rowScanner) text() string {
	s.word(" ")
	opened := s.word(`"`)
	rest := s.line[s.at:]
	end, ascii := quickjson.Ordinary(rest), true
	for ; end < len(rest) && rest[end] >= utf8.RuneSelf; ascii = false {
		end += 1 + quickjson.Ordinary(rest[end+1:])
	}
	s.at += end
	s.endValue(opened && s.word(`"`) && (ascii || utf8.ValidString(rest[:end])))
	return rest[:end]
}

func (s *rowScanner) date() (date time.Time) {
	if date.UnmarshalText([]byte(s.text())) != nil {
		s.failed = true
	}
	return date
}

// digits adds the digits that it passes to the end of value.
func (s *rowScanner) digits(value uint64) (_ uint64, count int) {
	rest := s.line[s.at:]
	for ; count < len(rest) && rest[count]-'0' <= 9; count++ {
		value = value*10 + uint64(rest[count]-'0')
	}
	s.at += count
	return value, count
}

// integer reads the part of a number before its point.
func (s *rowScanner) integer() (value uint64, count int) {
	s.word(" ")
	if value, count = s.digits(0); count == 0 || (count > 1 && s.line[s.at-count] == '0') {
		s.failed = true
	}
	return value, count
}

func (s *rowScanner) whole() int {
	const mostDigits = 9 // fit any int
	value, count := s.integer()
	s.word(".0")
	s.endValue(count <= mostDigits)
	return int(value)
}

func (s *rowScanner) number() float64 {
	digits, before := s.integer()
	start, after := s.at-before, 0
	pointed := s.word(".")
	if pointed {
		digits, after = s.digits(digits)
	}
	written := s.line[start:s.at]
	s.endValue(!pointed || after > 0)
	if before+after < 20 && digits < 1<<53 { // both are exact as floats, so one division rounds correctly
		return float64(digits) / math.Pow10(after)
	}
	value, err := strconv.ParseFloat(written, 64)
	s.failed = s.failed || err != nil
	return value
}
