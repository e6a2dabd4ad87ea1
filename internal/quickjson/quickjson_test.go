package quickjson

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

type part struct {
	S string `json:"s"`
	I int64
}

type every struct {
	S string          `json:"s,omitempty"`
	I int             `json:"i"`
	F float64         `json:"f"`
	B bool            `json:"b"`
	P *float64        `json:"p"`
	O part            `json:"o"`
	Q *part           `json:"q"`
	L []part          `json:"l"`
	K []string        `json:"k"`
	M map[string]part `json:"m"`
	R json.RawMessage `json:"r"`
	T time.Time       `json:"t"`
	E struct{ part }  `json:"e"`
}

const usual = ` {"s":"a\n\"é\u00e9", "i": -12,"f":1.5e3,"b":true,"p":null,"o":{"I":7,"s":null},"q":{"s":""},"l":[{"s":"x"},{}],
	"k":["a"],"m":{"a":{"I":1}},"r":[1, {"a":false}] ,"t":"2030-01-02T03:04:05.006+02:00","e":{"s":"in"},"other":{"x":[]}} `

func TestUsualFormsAreReadQuickly(t *testing.T) {
	if !For[every]().quickly(usual, new(every)) {
		t.Error("it was left to encoding/json")
	}
}

func FuzzAgreesWithEncodingJSON(f *testing.F) {
	f.Add(usual)
	values := []string{
		"2", "2.0", "02", "-0", "-", "1e2", "1E+", "1.", "1e999", "9223372036854775808", "null", "true", "truefalse", "nul", `"2"`, `"\ud83d"`,
		`"\x"`, `"\u12"`, `"\\u"`, "\"\xff\"", "\"\t\"", `"2030-01-01T00:00:00Z"`, "{}", "[]", "[,]", `[{},]`, `{"s":"a",}`, `{"S":"b"}`, `[{"I":1}]`, `[null]`,
		strings.Repeat("[", 200) + strings.Repeat("]", 200),
	}
	for _, key := range []string{"s", "i", "f", "b", "p", "o", "q", "l", "k", "m", "r", "t", "e", "x", "S", "ſ", `\u0073`} {
		for _, value := range values {
			f.Add(fmt.Sprintf(`{"%s":%s}`, key, value))
			f.Add(fmt.Sprintf(`%s,"%s":%s}`, strings.TrimSuffix(usual, "} "), key, value))
		}
	}
	decoder := For[every]()
	f.Fuzz(func(t *testing.T, text string) {
		got, want := every{S: "stale"}, every{}
		gotErr, wantErr := decoder.Unmarshal(text, &got), json.Unmarshal([]byte(text), &want)
		if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v, %v\nwant %+v, %v", got, gotErr, want, wantErr)
		}
	})
}
