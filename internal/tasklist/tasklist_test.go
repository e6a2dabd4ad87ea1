package tasklist

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for source, want := range map[string][]string{
		"- a\n* b\n+ c\n":                                        {"a", "b", "c"},
		"# Night\r\n\r\n1. a\r\n2) größer\r\n":                   {"a", "größer"},
		"- [ ] a\n- [x] b\n  of b\n- c\n1. [X] d":                {"a", "x b\nof b", "c", "x d"},
		"Notes:\n- be brief\n\n## To do\n- [ ] a\n":              {"a"},
		"# A comment\nfix #12\n\n--force is ignored\n  see x.go": {"fix #12", "--force is ignored\nsee x.go"},
		"a\n  - of a\nb\n":                                       {"a\n- of a", "b"},
		"To do:\n  - a\n  - b\n":                                 {"a", "b"},
		"[x] a\n[ ] b\n":                                         {"x a", "b"},
		"---\ntags:\n- work\n---\n- a\n<!--\n- b\n-->\n":         {"a"},
		"- [the docs](x.md) are stale\n## Later\nwords\n- b":     {"[the docs](x.md) are stale", "b"},
		"- a\n  one\n\n  - [ ] step\n    deeper\n```\n- code\n```\n- b": {
			"a\none\n\n- [ ] step\n  deeper\n```\n- code\n```", "b",
		},
		"\n# Only a heading\n---\n": nil,
	} {
		list, err := Parse(source)
		var got []string
		for _, item := range list.Items {
			got = append(got, map[bool]string{true: "x "}[item.Ticked]+item.Text())
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v", source, got, err)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for source, want := range map[string]string{"- a\n- [ ]\n": "line 2", "- a\n```\n- b\n": "never closed"} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", source, err)
		}
	}
}

func TestProseIsWhatNoItemHolds(t *testing.T) {
	list, err := Parse("# Night\nStay small.\n\n- a\n  of a\n")
	if prose := list.Prose(); err != nil || !slices.Equal(prose, []Line{{Number: 2, Text: "Stay small."}}) {
		t.Errorf("%v, %v", prose, err)
	}
}
