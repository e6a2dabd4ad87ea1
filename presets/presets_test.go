package presets

import (
	"errors"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"loopgate/internal/atomicfile"
	"loopgate/specs"
)

func TestPresetSpecs(t *testing.T) {
	type outline struct {
		level          specs.Level
		rounds         int
		redFirst, asks bool
	}
	got := map[string]outline{}
	for _, name := range Names() {
		s, ok := Spec(name)
		if !ok || s.Slug != name || s.Path != "" || !s.HumanGate || len(s.Rules) == 0 || s.Checks != nil {
			t.Errorf("%s: %+v, %v", name, s, ok)
		}
		got[name] = outline{s.Autonomy, s.MaxRounds, s.RedFirst, s.Ask != ""}
	}
	want := map[string]outline{
		"readme-sync": {specs.L1, 4, false, false}, "dep-bump": {specs.L1, 3, false, false}, "pr-review": {specs.L1, 2, false, false},
		"test-first": {specs.L2, 5, true, true}, "bug-hunt": {specs.L2, 6, true, true}, "task": {specs.L2, 4, false, true},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	review, _ := Spec("pr-review")
	if diffs := review.DiffInputs("trunk"); !reflect.DeepEqual(diffs, [][]string{{"trunk...HEAD"}}) {
		t.Errorf("pr-review reads %q", diffs)
	}
}

func TestExamplesInPresetCommentsLoad(t *testing.T) {
	example := regexp.MustCompile(`(?m)^# ([a-z]+:( |$)|  - )`)
	for _, name := range Names() {
		source, _ := Source(name)
		enabled := example.ReplaceAll(source, []byte("$1"))
		if _, err := specs.Parse(name+".yaml", enabled); err != nil || len(enabled) == len(source) {
			t.Errorf("%s has no working example: %v", name, err)
		}
	}
}

func TestResolve(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{"bug-hunt.yaml": "goal: mine", "dep-bump.yaml": "gaol: x", "nightly.json": `{"goal": "n"}`} {
		if err := atomicfile.Write(filepath.Join(specs.Dir(root), name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if s, err := Resolve(root, "bug-hunt"); err != nil || s.Goal != "mine" {
		t.Errorf("the project's file must win: %+v, %v", s, err)
	}
	if s, err := Resolve(root, "pr-review"); err != nil || s.Slug != "pr-review" {
		t.Errorf("got %+v, %v", s, err)
	}
	for _, slug := range []string{"dep-bump", "../specs/pr-review"} {
		if _, err := Resolve(root, slug); !errors.As(err, new(*specs.Error)) {
			t.Errorf("%s must be refused, got %v", slug, err)
		}
	}
	for slug, says := range map[string]string{"nighty": "did you mean nightly?", "review": "did you mean pr-review?", "zzz": ".loops/specs/zzz.yaml"} {
		if _, err := Resolve(root, slug); !errors.Is(err, specs.ErrNotFound) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", slug, err)
		}
	}
}

func TestEveryPromptIsTextThatACLITakes(t *testing.T) {
	prompt, err := Prompt("grill", map[string]string{"grill": "{{.}}"}, "a\x00b\xff")
	if err != nil || prompt != "ab\uFFFD" {
		t.Errorf("got %q, %v", prompt, err)
	}
}
