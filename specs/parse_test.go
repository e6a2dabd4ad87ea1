package specs

import (
	"encoding/binary"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"
)

func mustParse(t *testing.T, file, source string) Spec {
	t.Helper()
	s, err := Parse(file, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantError(t *testing.T, err error, line int, says string) {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Line != line || !strings.Contains(e.Message, says) {
		t.Errorf("got %v, want an Error on line %d that says %q", err, line, says)
	}
}

const fullSpec = `goal: Make the parser accept trailing commas — «all» of them 🎉
rules: [No public API changes]
inputs: [parser/, git diff main...HEAD]
autonomy: L2
humanGate: false
maxRounds: 6
maker: claude:opus
checker: gemini
fallback: codex
checks:
  - {name: tests, run: go test ./..., timeout: 5m}
  - {name: lint, run: make lint, required: false}
protect: [Makefile]
scope: [parser/**]
redFirst: true
ask: Which commas?
budget: {usd: 5, time: 2h, tokens: 500000, quota: 80%}
timeouts: {phase: 30m, idle: 1m}
`

func TestParseEveryKeyInEveryEncoding(t *testing.T) {
	want := Spec{
		Slug: "commas", Path: "specs/commas.yaml", Goal: "Make the parser accept trailing commas — «all» of them 🎉",
		Rules: []string{"No public API changes"}, Inputs: []string{"parser/", "git diff main...HEAD"},
		Autonomy: L2, MaxRounds: 6, Maker: "claude:opus", Checker: "gemini", Fallback: "codex",
		Checks:  []Check{{Name: "tests", Run: "go test ./...", Timeout: 5 * time.Minute}, {Name: "lint", Run: "make lint", Optional: true}},
		Protect: []string{"Makefile"}, Scope: []string{"parser/**"}, RedFirst: true, Ask: "Which commas?",
		Budget:   Budget{USD: 5, Tokens: 500_000, Time: 2 * time.Hour, Quota: 0.8},
		Timeouts: Timeouts{Phase: 30 * time.Minute, Idle: time.Minute, Check: 10 * time.Minute},
	}
	for _, enc := range []encoding{{}, {bom: true}, {crlf: true}, {binary.LittleEndian, true, true}, {binary.BigEndian, true, false}, {utf16: binary.LittleEndian}} {
		if got := mustParse(t, want.Path, string(enc.encode(fullSpec))); !reflect.DeepEqual(got, want) {
			t.Errorf("saved as %+v:\n got %+v\nwant %+v", enc, got, want)
		}
	}
}

func TestDefaults(t *testing.T) {
	want := Spec{Slug: "a", Path: "a.yml", Goal: "g", Autonomy: L1, HumanGate: true, MaxRounds: 4,
		Timeouts: Timeouts{45 * time.Minute, 10 * time.Minute, 10 * time.Minute}}
	if got := mustParse(t, "a.yml", "goal: g\nchecks:\nhumanGate: null"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := mustParse(t, "a.yml", "goal: g\nchecks: []").Checks; got == nil || len(got) > 0 {
		t.Errorf("an empty list must mean no checks, got %#v", got)
	}
}

func TestLoopAISpec(t *testing.T) {
	got := mustParse(t, "demo.json", `{"goal": "Keep the greeting correct", "rules": ["sh test/t.sh passes", "No test may be deleted"], `+
		`"inputs": ["src/"], "maxRounds": 3, "autonomy": "L2", "humanGate": true, "maker": "claude", "checker": "gemini"}`)
	want := Default()
	want.Slug, want.Path, want.Goal, want.Inputs = "demo", "demo.json", "Keep the greeting correct", []string{"src/"}
	want.Rules = []string{"sh test/t.sh passes", "No test may be deleted"}
	want.MaxRounds, want.Autonomy, want.Maker, want.Checker = 3, L2, "claude", "gemini"
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestLooseSpellingsLoadAsTheCleanOne(t *testing.T) {
	for loose, clean := range map[string]string{
		"autonomy: l3":                       "autonomy: L3",
		"Autonomy: 2":                        "autonomy: L2",
		`max_rounds: "7"`:                    "maxRounds: 7",
		"Max-Rounds: 010":                    "maxRounds: 10",
		"humangate: No":                      "humanGate: false",
		"red first: yes":                     "redFirst: true",
		"rules: Keep it, whole":              `rules: ["Keep it, whole"]`,
		"rules:\n- Note: keep it\n- Why:\n-": `rules: ["Note: keep it", "Why:"]`,
		"rules:\n- Close #12 too # soon":     `rules: ["Close #12 too"]`,
		"rules: [1.10, no]":                  `rules: ["1.10", "no"]`,
		"protect: Makefile, go.mod":          "protect: [Makefile, go.mod]",
		"checks: make test":                  "checks: [{name: make test, run: make test}]",
		"checks: {run: a, name: b}":          "checks: [{name: b, run: a}]",
		"checks: [a, a]":                     "checks: [{name: a, run: a}, {name: a (2), run: a}]",
		"budget: $5, 90 min":                 "budget: {usd: 5, time: 1h30m}",
		"budget: {USD: $2.50, tokens: 1.5M}": "budget: {usd: 2.5, tokens: 1500000}",
		"budget: {quota: 80}":                "budget: {quota: 0.8}",
		"protect: &p [a]\nscope: *p":         "protect: [a]\nscope: [a]",
		"maker: x\n---\n# nothing more":      "maker: x",
	} {
		if got, want := mustParse(t, "a.yaml", "goal: g\n"+loose), mustParse(t, "a.yaml", "goal: g\n"+clean); !reflect.DeepEqual(got, want) {
			t.Errorf("%s\n got %+v\nwant %+v", loose, got, want)
		}
	}
}

func TestJSONThatIsNotYAML(t *testing.T) {
	for _, file := range []string{"a.json", "a.yaml"} {
		got := mustParse(t, file, "// mine\n{\n\t\"goal\":\"a\\/b \\ud83c\\udf89 //c\", /* why */\n\t\"rules\": [\"x,]\",],\n\t\"maker\": null,\n}")
		if got.Goal != "a/b 🎉 //c" || !reflect.DeepEqual(got.Rules, []string{"x,]"}) || got.Maker != "" {
			t.Errorf("%s: got %+v", file, got)
		}
	}
}

func TestFaultsNameTheLineAndTheFix(t *testing.T) {
	for _, tc := range []struct {
		source string // follows a first line, "goal: g"
		line   int
		says   string
	}{
		{"maxRound: 3", 2, `did you mean "maxRounds"`},
		{"rounds: 3", 2, `did you mean "maxRounds"`},
		{"gaol: 3", 2, `did you mean "goal"`},
		{"zzzzzz: 3", 2, "the keys here are goal, rules"},
		{"budget:\n  usd: 1\n  tokns: 5", 4, `did you mean "tokens"`},
		{"budget: {usd:5}", 2, "space after the colon"},
		{"checks:\n- name: a\n  command: b", 4, `did you mean "run"`},
		{"timeouts: {idel: 1m}", 2, `did you mean "idle"`},
		{"maxRounds: 1\nmax_rounds: 2", 3, "already set on line 2"},
		{"budget:\n  usd: 1\n  usd: 9", 4, "already set on line 3"},
		{"checks:\n- {name: a, run: x}\n- {name: a, run: y}", 4, "already used on line 3"},
		{"maxRounds: 0", 2, "from 1 to"}, {"maxRounds: 2.5", 2, "whole number"}, {"maxRounds: 1e99", 2, "whole number"},
		{"autonomy: L4", 2, "use L1"}, {"humanGate: maybe", 2, "neither true nor false"},
		{"budget: {usd: 0}", 2, "above zero"}, {"budget: {usd: -1}", 2, "above zero"}, {"budget: {usd: .nan}", 2, "above zero"},
		{"budget: {usd: Inf}", 2, "above zero"}, {"budget: {usd: '5,50'}", 2, "US dollars"}, {"budget:\n  usd:", 3, "has no value"},
		{"budget: {tokens: 500.000}", 2, "500k"}, {"budget: {quota: 1}", 2, "1% or 100%"}, {"budget: {quota: 120%}", 2, "up to 100%"},
		{"budget: 5", 2, "its unit"}, {"timeouts: {phase: 45}", 2, "write 45s, 45m or 45h"}, {"timeouts: {idle: 0s}", 2, "above zero"},
		{"timeouts: 5m", 2, "{phase: 45m"},
		{"scope: ['src/[a']", 2, "not a valid glob"}, {"scope: [../x]", 2, "outside the project"}, {`protect: src\db`, 2, "with /"},
		{"scope: ['!x']", 2, "negation"}, {"maker: x\nscope:\n  - *.go", 4, "in quotes"}, {"maker: x\nscope: [*go]", 3, "in quotes"},
		{"checks: true", 2, "write []"}, {"checks: [{name: a}]", 2, "needs a command"},
		{"checks:\n- run: ! grep TODO x", 3, "leading !"}, {"checks:\n- run: [ -f x ]", 3, "quote one that starts with ["},
		{"rules:\n- Style:\n  - a", 3, "in quotes"}, {"ask: Why: this", 2, `holds ": " in quotes`},
		{"rules:\n\t- a", 3, "not tabs"}, {"rules:\n  - a\n  - b\n - c", 5, "indentation"},
		{"ask:\u00a0a\nmaker: b", 2, "non-breaking"}, {"checks: [npm\u00a0test]", 2, "non-breaking"}, {"```", 2, "Markdown fence"},
		{"---\ngoal: h", 2, "second YAML document"}, {"ask: caf\xe9", 2, "save the file as UTF-8"},
	} {
		t.Run(tc.source, func(t *testing.T) {
			_, err := Parse("a.yaml", []byte("goal: g\n"+tc.source))
			wantError(t, err, tc.line, tc.says)
		})
	}
	for _, tc := range []struct {
		source string
		line   int
		says   string
	}{
		{"", 1, "no goal"}, {"{\n\"goal\": \" \"}", 2, "no goal"}, {"[1]", 1, "expected keys"},
		{"{\"goal\": \"g\"\n\"maker\": 1}", 2, "not valid JSON"}, {"{\"goal\": \"g\"}\n{}", 2, "not valid JSON"},
		{"{\"goal\": \"g\",\n\n\"goal\": \"h\"}", 3, "already set on line 1"}, {"{\"goal\": \"g\",\n\"rules\": [{\"a\": 1}]}", 2, "one piece of text"},
	} {
		_, err := Parse("a.json", []byte(tc.source))
		wantError(t, err, tc.line, tc.says)
	}
}

func TestHostileSizesAreRefused(t *testing.T) {
	bomb := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name <= 'z'; name++ {
		bomb += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+",", 9) + "]\n"
	}
	for source, says := range map[string]string{
		bomb:            "too many values",
		"goal: &a [*a]": "nests too deeply",
		"goal: &a " + strings.Repeat("x", 500_000) + "\nrules: [*a, *a, *a, *a, *a]": "too many values",
		`{"goal":` + strings.Repeat("[", 99) + strings.Repeat("]", 99) + "}":         "nests too deeply",
		"goal: " + strings.Repeat("x", 1<<20):                                        "larger than 1 MiB",
	} {
		if _, err := Parse("a.yaml", []byte(source)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%.30q: got %v", source, err)
		}
	}
}

func TestParseBudget(t *testing.T) {
	for source, want := range map[string]Budget{
		"$5, 2h, 500k tokens, 80%":   {5, 500_000, 2 * time.Hour, 0.8},
		"$1,000.50 1h 30m":           {USD: 1000.5, Time: 90 * time.Minute},
		"5 USD and 1,500,000 tokens": {USD: 5, Tokens: 1_500_000},
		"$5,2h":                      {USD: 5, Time: 2 * time.Hour},
		"2 days; 2M tokens":          {Time: 48 * time.Hour, Tokens: 2_000_000},
		"5m":                         {Time: 5 * time.Minute},
	} {
		if got, err := ParseBudget(source); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", source, got, err)
		}
	}
	for _, source := range []string{"", "5", "$5,50", "$0", "-$5", "$5 $6", "2M", "1h 2M", "lots", "€5", "5 euros", "$5k", "999999999h", "0%"} {
		if got, err := ParseBudget(source); err == nil {
			t.Errorf("%q: got %+v", source, got)
		}
	}
}

func TestDiffInputs(t *testing.T) {
	s := Spec{Inputs: []string{"src/", "git diff {base}...HEAD", "`git diff`", `git  diff --cached -- "my docs" $(id)`, "git difftool", "see git diff"}}
	want := [][]string{{"origin/a b...HEAD"}, {}, {"--cached", "--", "my docs", "$(id)"}}
	if got := s.DiffInputs("origin/a b"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

// FuzzParse holds that any input is an Error or a spec that survives being written out.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{fullSpec, commented, `{"goal": "a", /* b */ "rules": ["c",]}`, "goal: &a x\nrules: [*a]\nbudget: $5 2h", "agents: {a: b c}\ncopy: .env"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, configErr := ParseConfig("config.yaml", data)
		s, err := Parse("a.yaml", data)
		for _, err := range []error{configErr, err} {
			if _, ok := errors.AsType[*Error](err); err != nil && !ok {
				t.Fatalf("not an Error: %v", err)
			}
		}
		if err != nil {
			return
		}
		if again, err := Parse("a.yaml", Render(s)); err != nil || !reflect.DeepEqual(again, s) {
			t.Fatalf("%#v came back as %#v, %v", s, again, err)
		}
	})
}
