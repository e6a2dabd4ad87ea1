// Package quickjson decodes agents' events, which can come by the hundred thousand. It reads the usual forms of
// JSON several times faster than encoding/json, and hands it everything else, errors included.
// Layer: plumbing.
package quickjson

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
)

// Decoder decodes values of one type, which does not contain itself. It is safe for concurrent use.
type Decoder[T any] struct{ read reader }

// reader sets an addressable value from the JSON at the scanner, or gives up.
type reader func(*scanner, reflect.Value) bool

// For returns the decoder of T.
func For[T any]() Decoder[T] { return Decoder[T]{readerOf(reflect.TypeFor[T]())} }

// Unmarshal is json.Unmarshal into a zeroed value. Strings in the value may share the memory of text.
func (d Decoder[T]) Unmarshal(text string, value *T) error {
	if d.quickly(text, value) {
		return nil
	}
	var zero T
	*value = zero
	return json.Unmarshal([]byte(text), value)
}

func (d Decoder[T]) quickly(text string, value *T) bool {
	var zero T
	*value = zero
	s := scanner{text: text}
	s.space()
	return d.read(&s, reflect.ValueOf(value).Elem()) && s.space() == len(text)
}

func readerOf(t reflect.Type) reader {
	switch pointer := reflect.PointerTo(t); {
	case t == reflect.TypeFor[json.RawMessage]():
		return readRaw
	case t == reflect.TypeFor[json.Number](), pointer.Implements(reflect.TypeFor[json.Unmarshaler]()),
		pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return readAny
	}
	switch t.Kind() {
	case reflect.String:
		return readString
	case reflect.Int, reflect.Int64:
		return readInt
	case reflect.Float64:
		return readFloat
	case reflect.Bool:
		return readBool
	case reflect.Pointer:
		return pointerReader(t)
	case reflect.Slice:
		return sliceReader(t)
	case reflect.Struct:
		return structReader(t)
	}
	return readAny
}

func readAny(s *scanner, v reflect.Value) bool {
	raw, ok := s.value()
	return ok && json.Unmarshal([]byte(raw), v.Addr().Interface()) == nil
}

func readRaw(s *scanner, v reflect.Value) bool {
	raw, ok := s.value()
	v.SetBytes([]byte(raw))
	return ok
}

func readString(s *scanner, v reflect.Value) bool {
	if s.peek() != '"' {
		return s.word("null")
	}
	content, plain, ok := s.quoted()
	if ok && !plain {
		content, ok = unescape(content)
	}
	v.SetString(content)
	return ok
}

func readInt(s *scanner, v reflect.Value) bool {
	n, err := strconv.Atoi(s.number())
	v.SetInt(int64(n))
	return err == nil
}

func readFloat(s *scanner, v reflect.Value) bool {
	n, err := strconv.ParseFloat(s.number(), 64)
	v.SetFloat(n)
	return err == nil
}

func readBool(s *scanner, v reflect.Value) bool {
	v.SetBool(s.word("true"))
	return v.Bool() || s.word("false")
}

func pointerReader(t reflect.Type) reader {
	read := readerOf(t.Elem())
	return func(s *scanner, v reflect.Value) bool {
		if s.word("null") {
			v.SetZero()
			return true
		}
		if v.IsNil() {
			v.Set(reflect.New(t.Elem()))
		}
		return read(s, v.Elem())
	}
}

func sliceReader(t reflect.Type) reader {
	if t.Elem().Kind() != reflect.Struct {
		return readAny
	}
	read := readerOf(t.Elem())
	return func(s *scanner, v reflect.Value) bool {
		if !v.IsNil() || !s.take('[') {
			return false
		}
		v.Set(reflect.MakeSlice(t, 0, 1))
		for i := 0; !s.take(']'); i++ {
			v.Grow(1)
			if v.SetLen(i + 1); (i > 0 && !s.take(',')) || !read(s, v.Index(i)) {
				return false
			}
		}
		return true
	}
}

type field struct {
	name, quoted string
	index        int
	read         reader
}

// fieldsOf gives up on a struct for which encoding/json has rules beyond a name for each field.
func fieldsOf(t reflect.Type) (fields []field, simple bool) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous || !f.IsExported() || name == "-" || strings.Contains(options, "string") {
			return nil, false
		}
		if name == "" {
			name = f.Name
		}
		fields = append(fields, field{name, `"` + name + `"`, f.Index[0], readerOf(f.Type)})
	}
	return fields, true
}

func structReader(t reflect.Type) reader {
	fields, simple := fieldsOf(t)
	if !simple {
		return readAny
	}
	return func(s *scanner, v reflect.Value) bool {
		if !s.take('{') {
			return s.word("null")
		}
		for first, next := true, 0; !s.take('}'); first = false {
			if !first && !s.take(',') {
				return false
			}
			at, ok := readKey(s, fields, next)
			if !ok || !s.take(':') {
				return false
			}
			if at < 0 {
				_, ok = s.value()
			} else {
				ok, next = fields[at].read(s, v.Field(fields[at].index)), at+1
			}
			if !ok {
				return false
			}
		}
		return true
	}
}

// readKey gives the field that a key names, or -1. Keys mostly come in the order of the fields, so it tries next first.
func readKey(s *scanner, fields []field, next int) (at int, ok bool) {
	if next < len(fields) && s.word(fields[next].quoted) {
		return next, true
	}
	key, plain, ok := s.quoted()
	for i := range fields {
		// In other letter case, encoding/json matches the key too.
		if name := fields[i].name; len(name) == len(key) && strings.EqualFold(name, key) {
			return i, ok && name == key
		}
	}
	return -1, ok && plain
}
