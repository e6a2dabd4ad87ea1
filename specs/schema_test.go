package specs

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
)

// Between them, these give every key a value that is not its default.
const (
	wholeSpec = `{goal: g, ask: a, rules: [r], inputs: [i], autonomy: L3, humanGate: false, maxRounds: 9, maker: "claude:opus",
  checker: gemini, fallback: codex, agent: cursor, escalate: opencode, land: commit, effort: high, target: 0.9, redFirst: true, knownFailures: [k], prove: false, protect: [p], scope: [s], env: {A: 1},
  breaker: {halfOpen: 4, noProgress: 6, sameError: 7, decline: 20%}, recall: {attempts: 2, tokens: 2k},
  budget: {usd: 5, tokens: 500k, time: 2h, quota: 80%}, timeouts: {phase: 1h30m, idle: 90s, check: 1m},
  checks: [{name: a, run: x, timeout: 5m, required: false, parallel: true, holdout: hidden, score: ruff, weight: 2, report: r, min: 0.5, noWorse: true, halfAt: 3},
    {run: y, score: number, field: f, worst: 9, best: 1}, {run: z, score: number, pattern: "(.*)"}]}`
	wholeConfig = `{checks: [make], setup: s, copy: [.env], env: {A: b}, independent: true, jobs: 4, notify: ping, knownFailures: [k], reflect: false, prove: true, theme: dark,
  agent: codex, maker: claude, checker: gemini, escalate: "claude:opus", land: branch, effort: {maker: max, checker: low}, agents: {mine: {command: [a, b], prompt: file}, any: {command: [c], protocol: acp}}}`
)

func validate(t *testing.T, schema Schema, source string) error {
	t.Helper()
	read := func(data []byte) any {
		doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		return doc
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("schema.json", read(schema.JSON())); err != nil {
		t.Fatal(err)
	}
	var doc any
	if err := yaml.Unmarshal([]byte(source), &doc); err != nil {
		t.Fatal(err)
	}
	asJSON, _ := json.Marshal(doc)
	return compiler.MustCompile("schema.json").Validate(read(asJSON))
}

func loadAs(schema Schema, source string) (err error) {
	if schema == ConfigSchema {
		_, err = ParseConfig("config.yaml", []byte(source))
	} else {
		_, err = Parse("spec.yaml", []byte(source))
	}
	return err
}

func TestSchemaAndLoaderAgree(t *testing.T) {
	for _, c := range []struct {
		schema    Schema
		good, bad []string
	}{
		{SpecSchema, []string{
			wholeSpec, `goal: g`, `{"$schema": "./.spec.schema.json", "goal": "g"}`, `{goal: g, rules: r, checks: make, scope: a}`,
			`{goal: g, checks: []}`, `{goal: g, budget: "$5, 2h"}`, `{goal: g, budget: {usd: $2.50, tokens: 100000, time: 90 min, quota: 0.8}}`,
			`{goal: g, autonomy: L2, target: 90%, breaker: false, recall: false}`, `{goal: g, maxRounds: 1000}`, `{goal: g, checks: [{run: x, weight: 0}]}`,
		}, []string{
			`rules: [r]`, `goal: " "`, `{goal: g, maxRound: 2}`, `{goal: g, maxRounds: 0}`, `{goal: g, maxRounds: 1001}`, `{goal: g, maxRounds: 1.5}`,
			`{goal: g, autonomy: L4}`, `{goal: g, humanGate: maybe}`, `{goal: g, checks: true}`, `{goal: g, checks: [{name: a}]}`,
			`{goal: g, checks: [{run: x, timeout: 10}]}`, `{goal: g, checks: [{run: x, score: jest}]}`, `{goal: g, checks: [{run: x, $schema: y}]}`,
			`{goal: g, budget: {usd: 0}}`, `{goal: g, budget: 5}`, `{goal: g, autonomy: L2, target: 2}`, `{goal: g, timeouts: {idle: soon}}`,
			`{goal: g, autonomy: L2, target: 1, recall: {tokens: 5}}`,
		}},
		{ConfigSchema, []string{
			wholeConfig, `{}`, `{"$schema": "./.config.schema.json"}`, `agents: {a: my-agent -q, b: [my-agent], c: {command: my-agent}}`,
			"# nothing but comments, as init may write\n",
		}, []string{
			`goal: g`, `theme: blue`, `setup: [a, b]`, `agents: [a]`, `agents: {a: {prompt: file}}`, `agents: {a: {command: []}}`, `agents: {a: {command: b, prompt: pipe}}`,
		}},
	} {
		for _, source := range slices.Concat(c.good, c.bad) {
			loadErr := loadAs(c.schema, source)
			schemaErr := validate(t, c.schema, source)
			if good := slices.Contains(c.good, source); good != (loadErr == nil) || good != (schemaErr == nil) {
				t.Errorf("%s\nloader: %v\nschema: %v", source, loadErr, schemaErr)
			}
		}
	}
}

func TestAShownConfigReadsBack(t *testing.T) {
	want, err := ParseConfig("config.yaml", []byte(wholeConfig))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := ParseConfig("config.yaml", ShowConfig(want)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestWhatLoopgateWritesIsValid(t *testing.T) {
	spec, _ := Parse("spec.yaml", []byte(wholeSpec))
	config, _ := ParseConfig("config.yaml", []byte(wholeConfig))
	written := map[string]Schema{
		string(Render(spec)): SpecSchema, string(ShowConfig(config)): ConfigSchema,
		string(RenderConfig(config.Checks, "npm ci")): ConfigSchema, string(RenderConfig(nil, "")): ConfigSchema,
	}
	presets, _ := filepath.Glob("../presets/specs/*.yaml")
	if len(presets) == 0 {
		t.Fatal("no presets")
	}
	for _, path := range presets {
		source, _ := os.ReadFile(path)
		written[string(source)] = SpecSchema
	}
	for source, schema := range written {
		if err := validate(t, schema, string(schema.Link([]byte(source)))); err != nil {
			t.Errorf("%s\n%v", source, err)
		}
	}
}

// The loader lists a mapping's keys when it meets an unknown one, so each object of a schema is compared with that list.
func TestSchemaHasTheLoadersKeys(t *testing.T) {
	var visit func(schema Schema, s shape, before, after string)
	visit = func(schema Schema, s shape, before, after string) {
		for _, option := range s.AnyOf {
			visit(schema, option, before, after)
		}
		if other, named := s.Others.(shape); named {
			visit(schema, other, before+"{mine: ", "}"+after)
		}
		if s.Properties == nil {
			return
		}
		err := loadAs(schema, before+"{qqqqqqqq: 1}"+after)
		if err == nil {
			t.Fatalf("%s takes any key", before)
		}
		_, listed, _ := strings.Cut(err.Error(), "the keys here are ")
		if got, want := slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(strings.SplitSeq(listed, ", ")); !slices.Equal(got, want) {
			t.Errorf("in %s %s, schema.go has %v, and the loader %v", schema, before, got, want)
		}
		for key, property := range s.Properties {
			if property.Description == "" {
				t.Errorf("%s%s has no description", before, key)
			}
			visit(schema, property, before+"{"+key+": ", "}"+after)
		}
	}
	visit(SpecSchema, specShape(), "", "")
	visit(ConfigSchema, configShape(), "", "")
}

func TestValidFilesReachEveryField(t *testing.T) {
	reached := map[string]bool{}
	var visit func(path string, v reflect.Value)
	visit = func(path string, v reflect.Value) {
		reached[path] = reached[path] || !v.IsZero()
		switch v.Kind() {
		case reflect.Struct:
			for field, inner := range v.Fields() {
				visit(path+"."+field.Name, inner)
			}
		case reflect.Slice, reflect.Map:
			for _, item := range v.Seq2() {
				visit(path, item)
			}
		}
	}
	spec, _ := Parse("spec.yaml", []byte(wholeSpec))
	config, _ := ParseConfig("config.yaml", []byte(wholeConfig))
	config.Checks = spec.Checks // read by the same code
	spec.HumanGate = !spec.HumanGate
	visit("Spec", reflect.ValueOf(spec))
	visit("Config", reflect.ValueOf(config))
	for path, set := range reached {
		if !set && !slices.Contains([]string{"Spec.Measured", "Spec.Standalone", "Spec.Warnings"}, path) {
			t.Errorf("nothing sets %s: add its key to schema.go and to this file's whole spec or config", path)
		}
	}
}
