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
		"- [ ] a\n- [x] b\n  of b\n- c\n1. [X] d":                {"a", "c"},
		"Notes:\n- be brief\n\n## To do\n- [ ] a\n":              {"a"},
		"# A comment\nfix #12\n\n--force is ignored\n  see x.go": {"fix #12", "--force is ignored\nsee x.go"},
		"a\n  - of a\nb\n":                                       {"a\n- of a", "b"},
		"To do:\n  - a\n  - b\n":                                 {"a", "b"},
		"[x] a\n[ ] b\n":                                         {"b"},
		"---\ntags:\n- work\n---\n- a\n<!--\n- b\n-->\n":         {"a"},
		"- [the docs](x.md) are stale\n## Later\nwords\n- b":     {"[the docs](x.md) are stale", "b"},
		"- a\n  one\n\n  - [ ] step\n    deeper\n```\n- code\n```\n- b": {
			"a\none\n\n- [ ] step\n  deeper\n```\n- code\n```", "b",
		},
		"- [ ] a\n- [  ] b\n- [ x] c\n- [x ] d":                           {"a", "b"},
		`[{"name": "a", "complete": true}, {"name": "b", "done": false}]`: {"b"},
		"\n# Only a heading\n---\n":                                       nil,
	} {
		list, err := Parse(source)
		if got := texts(list); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v", source, got, err)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for source, want := range map[string]string{"- a\n- [ ]\n": "line 2", "- a\n```\n- b\n": "never closed",
		"{\"a\": 1,\n]": "line 2", `{"name": "x"}`: "userStories"} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", source, err)
		}
	}
}

func TestACrossedOutTaskIsNamedAndNotRun(t *testing.T) {
	for _, source := range []string{
		"- [ ] ~~drop it~~\n- [ ] keep\n",
		"- ~~drop it~~ (not needed)\n- keep\n",
		"- [ ] T001 ~~drop it~~\n- [ ] keep\n",
		"### ~~Task 1: drop it~~\n- [ ] a step\n### Task 2: keep\n- [ ] a step\n",
		"### Task 1: ~~drop it~~\n- [ ] a step\n### Task 2: keep\n- [ ] a step\n",
		"- [ ] ~~drop it~~\n- [ ] ~~remove~~ keep\n",
	} {
		list, err := Parse(source)
		named := strings.Join(list.NotRun(), "\n")
		if err != nil || len(list.Items) != 1 || !strings.HasSuffix(list.Items[0].Title, "keep") || !strings.Contains(named, "line 1: ") || !strings.Contains(named, "cancelled") {
			t.Errorf("%q runs %q, and names %q, %v", source, texts(list), named, err)
		}
	}
}

func TestAQuotedBoxIsNamed(t *testing.T) {
	list, err := Checkboxes("> [!todo]\n> - [ ] a\n> - [x] b\n\n- [ ] c\n")
	if want := []string{`line 2: "a" is not run: it stands in a quotation`}; err != nil || !slices.Equal(list.NotRun(), want) {
		t.Errorf("%q, %v", list.NotRun(), err)
	}
}

func texts(list List) (all []string) {
	for _, item := range list.Items {
		all = append(all, item.Text())
	}
	return all
}

func TestItemsTakenForNotesAreNamed(t *testing.T) {
	for source, want := range map[string]string{
		"1. a\n2. b\n   - of b\n\n## Later\n- [ ] c\n": "lines 1-2",
		"## Done\n- [x] a\n\n## To do\n- b\n":          "line 5",
		"## Notes\n- be brief\n\n## To do\n- [ ] a\n":  "",
		"- [ ] a\n- b\n":         "",
		"- a\n\n## Later\n- b\n": "",
	} {
		list, err := Parse(source)
		if got, _, _ := strings.Cut(list.Unboxed(), ":"); err != nil || got != want {
			t.Errorf("%q: %q, %v; want %q", source, got, err, want)
		}
	}
}
