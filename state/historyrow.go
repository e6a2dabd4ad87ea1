package state

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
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
	for more := s.take('{'); more; more = s.take(',') {
		key, ok := s.quoted()
		if !ok || !s.take(':') || !r.decodeField(key, &s) {
			return false
		}
		if s.take('}') {
			return s.at == len(line)
		}
	}
	return false
}

func (r *Row) decodeField(key string, s *rowScanner) (ok bool) {
	switch key {
	case "slug":
		r.Slug, ok = s.quoted()
	case "maker":
		r.Maker, ok = s.quoted()
	case "checker":
		r.Checker, ok = s.quoted()
	case "agent":
		r.Agent, ok = s.quoted()
	case "verdict":
		r.Verdict, ok = s.quoted()
	case "rounds":
		r.Rounds, ok = s.whole()
	case "autonomy":
		r.Autonomy, ok = s.quoted()
	case "date":
		date, ok := s.quoted()
		return ok && r.Date.UnmarshalText([]byte(date)) == nil
	case "version":
		r.Version, ok = s.whole()
	case "run":
		r.Run, ok = s.quoted()
	case "seconds":
		r.Seconds, ok = s.number()
	case "tokens":
		if r.Tokens, ok = nil, s.word("null"); !ok {
			tokens, ok := s.whole()
			r.Tokens = new(int64(tokens))
			return ok
		}
	case "costUsd":
		if r.CostUSD, ok = nil, s.word("null"); !ok {
			r.CostUSD = new(float64)
			*r.CostUSD, ok = s.number()
		}
	case "costPartial":
		r.CostPartial, ok = s.boolean()
	case "passes":
		r.Passes, ok = s.whole()
	case "overturned":
		r.Overturned, ok = s.whole()
	case "blockers":
		r.Blockers, ok = s.whole()
	case "waived":
		r.Waived, ok = s.whole()
	case "flagged":
		r.Flagged, ok = s.boolean()
	case "scripted":
		r.Scripted, ok = s.boolean()
	}
	return ok
}

// rowScanner reads the plainest form of each JSON value. What it leaves of a longer form, such as the exponent of a
// number, is neither a comma nor a brace, so decodePlain gives up.
type rowScanner struct {
	line string
	at   int
}

// take also skips the space that may follow.
func (s *rowScanner) take(c byte) bool {
	if s.at == len(s.line) || s.line[s.at] != c {
		return false
	}
	if s.at++; s.at < len(s.line) && s.line[s.at] == ' ' {
		s.at++
	}
	return true
}

func (s *rowScanner) word(word string) bool {
	found := strings.HasPrefix(s.line[s.at:], word)
	if found {
		s.at += len(word)
	}
	return found
}

func (s *rowScanner) boolean() (value, ok bool) {
	value = s.word("true")
	return value, value || s.word("false")
}

func (s *rowScanner) quoted() (string, bool) {
	rest := s.line[s.at:]
	if rest == "" || rest[0] != '"' {
		return "", false
	}
	var bits byte
	for i := 1; i < len(rest); i++ {
		c := rest[i]
		if c == '"' {
			s.at += i + 1
			return rest[1:i], bits < utf8.RuneSelf || utf8.ValidString(rest[1:i])
		}
		if c < ' ' || c == '\\' {
			break
		}
		bits |= c
	}
	return "", false
}

func (s *rowScanner) digits() string {
	start := s.at
	for s.at < len(s.line) && s.line[s.at]-'0' <= 9 {
		s.at++
	}
	return s.line[start:s.at]
}

// integer reads the part of a number before its point.
func (s *rowScanner) integer() (digits string, ok bool) {
	digits = s.digits()
	return digits, len(digits) == 1 || (len(digits) > 1 && digits[0] != '0')
}

func (s *rowScanner) whole() (value int, ok bool) {
	const mostDigits = 9 // fit any int
	digits, ok := s.integer()
	for i := range len(digits) {
		value = value*10 + int(digits[i]-'0')
	}
	s.word(".0")
	return value, ok && len(digits) <= mostDigits
}

func (s *rowScanner) number() (float64, bool) {
	start := s.at
	if _, ok := s.integer(); !ok || (s.word(".") && s.digits() == "") {
		return 0, false
	}
	value, err := strconv.ParseFloat(s.line[start:s.at], 64)
	return value, err == nil
}
