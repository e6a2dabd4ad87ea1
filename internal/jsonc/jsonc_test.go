package jsonc

import (
	"errors"
	"strings"
	"testing"
)

func TestWhatEditorsSaveIsRead(t *testing.T) {
	for _, source := range []string{
		`{"a": "// x"}`, "\ufeff{\"a\": \"// x\",}\r\n", `{"a": "// x"} // no line end`, "// caf\xe9\n{\"a\": /* , */ \"// x\"}",
	} {
		var got struct{ A string }
		if err := Unmarshal(source, &got); err != nil || got.A != "// x" || len(Plain(source)) != len(source) {
			t.Errorf("%q gave %q, %v", source, got.A, err)
		}
	}
	for source, want := range map[string]bool{"": true, "\ufeff \n": true, "// c": true, "/* c */": true, "/* c": false, "null": false, "{": false} {
		if IsEmpty(source) != want {
			t.Errorf("IsEmpty(%q) is not %v", source, want)
		}
	}
}

func TestAFaultNamesItsLineAndQuotesNoValue(t *testing.T) {
	for source, line := range map[string]int{
		"{\n\"key\": \"secret\n\"}": 2, "{\n\"a\": 1\n\"b\": 2}": 3, "{\n\"a\": 1\n\n": 2, "{,}": 1, "{}\n{}": 2, "{\x00}\x00": 1,
		strings.Repeat("[", 4<<20): 1,
	} {
		_, err := Parse(source)
		if syntax, is := errors.AsType[*SyntaxError](err); !is || syntax.Line != line || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.40q gave %v, want line %d", source, err, line)
		}
	}
}

func TestEditsKeepCommentsInPlace(t *testing.T) {
	d, err := Parse("{\r\n\t\"a\": 1, // one\r\n\t\"b\": 2 // two\r\n}")
	if err != nil {
		t.Fatal(err)
	}
	for got, want := range map[string]string{
		d.Add(d.Root, "c", "3"):               "{\r\n\t\"a\": 1, // one\r\n\t\"b\": 2, // two\r\n\t\"c\": 3\r\n}",
		d.Replace(d.Root.Member("a"), "[0]"):  "{\r\n\t\"a\": [\r\n\t\t0\r\n\t], // one\r\n\t\"b\": 2 // two\r\n}",
		d.Without(d.Root, d.Root.Member("b")): "{\r\n\t\"a\": 1 // one\r\n\t // two\r\n}",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
