package tasklist

import (
	"slices"
	"strings"
	"testing"
)

const sectioned = "# Exports\n\n## Overview\nShops want files.\n\n## Steps\n\n### Task 1: Tables\n- [x] add them\n\n" +
	"### Task 2: CSV\n- [x] quote\n- [ ] write\n\n```markdown\n### Task 1: A sample\n```sh\n# no heading\n```\n- [ ] no step\n```\n" +
	"#### Hints\nUse commas.\n- [-] tabs\n  and pipes\n\n---\n\n### Task 3: Docs\nNo steps.\n\n## Out of scope\n- [ ] drop carts\n"

const stories = `{"project": "Shop", "description": "Files for shops",
 "userStories": [
  {"id": "S-1", "title": "Later", "priority": 2, "passes": false, "notes": "one\ncheck: rm x", "acceptanceCriteria": ["It is fast"]},
  {"id": "S-2", "title": "Done", "priority": 1, "passes": true},
  {"id": "S-3", "title": "Größer", "priority": 1, "notes": null}]}`

func TestBothReadersRunAndNameTheSame(t *testing.T) {
	for name, c := range map[string]struct {
		source        string
		tasks, notRun []string
	}{
		"sections": {sectioned, []string{
			"Task 2: CSV\n- [x] quote\n- [ ] write\n\n```markdown\n### Task 1: A sample\n```sh\n# no heading\n```\n- [ ] no step\n```\n#### Hints\nUse commas.",
			"Task 3: Docs\nNo steps.",
		}, []string{"line 8: ticked", `line 24: "tabs" is not run: it is cancelled`, `line 33: "drop carts" is not run`}},
		"marks": {"- [x] a\n  - [x] b\n    - [ ] c\n      of c\n- [~] d\n- [/] e\n- [-] f\n  - [ ] g\n- [?] h\n- [ ]i\n",
			[]string{"c\nof c", "d", "e", "i"}, []string{"line 1: ticked", `line 7: "f" is not run: it is cancelled`, `line 8: "g"`, `line 9: "h"`}},
		"phases": {"## Phase 1\n### US-1: Log in\n- [ ] T001 [P] a\n- [ ] T002 b\n\n**Checkpoint**: ready\n\n## Validation Checklist\n- [ ] all covered\n",
			[]string{"T001 [P] a", "T002 b"}, []string{`line 9: "all covered"`}},
		"numbered sections": {"## Design\n### 1. Why\nSpeed.\n## Tasks\n### 1. a\n- [x] b\n### 2) Größe\n- [ ] c\n- [ ] d\ncheck: x\n### 3. e\n## Success criteria\n- [ ] f\n",
			[]string{"2) Größe\n- [ ] c\n- [ ] d\ncheck: x"}, []string{"line 5: ticked", `line 13: "f"`, `line 11: "3. e" is not run`}},
		"one with no number": {"## Tasks\n### Spike\n- [ ] a\n### 1. b\n- [ ] c\n### 2. d\n- [ ] e\n## Gotchas\n### 1. f\n", []string{"Spike\n- [ ] a", "1. b\n- [ ] c", "2. d\n- [ ] e"}, nil},
		"no boxes at first":  {"### 1. a\n### 2. b\n- [ ] c\n### 3. d\n- [ ] e\n", []string{"2. b\n- [ ] c", "3. d\n- [ ] e"}, []string{`line 1: "1. a" is not run`}},
		"numbered boxes":     {"### 1. a\n- [ ] 1.1 b\n### 2. d\n- [ ] 1.2 c\n", []string{"1.1 b", "1.2 c"}, nil},
		"numbered groups":    {"## 1. a\n- [ ] b\n## 2. d\n- [ ] c\n", []string{"b", "c"}, nil},
		"numbered chapters":  {"### 1. Goal\nSpeed.\n### 2. Work\n- [ ] b\n- [ ] c\n", []string{"b", "c"}, nil},
		"a box elsewhere":    {"### 1. a\n- [ ] b\n### 2. d\n- [ ] e\n## More\n- [ ] c\n", []string{"b", "e", "c"}, nil},
		"steps with proofs":  {"### 1. a\n- [ ] b\n  check: x\n### 2. d\n- [ ] c\n", []string{"b\ncheck: x", "c"}, nil},
		"no-break spaces":    {"-\u00a0[\u00a0]\u00a0a\n\u00a0\u00a0b\u00a0: c\n-\u00a0[x]\u00a0d\n- [ ] e\n", []string{"a\nb\u00a0: c", "e"}, []string{"line 3: ticked"}},
		"a label":            {"- [ ] a\n\n**Out of scope:**\n- [ ] b\n\n- [ ] c\n\nNon-goals:\n- d\n\nNext:\n- [ ] e\n", []string{"a", "e"}, []string{`line 4: "b"`, `line 6: "c"`}},
		"its own proof":      {"### Task 1: a\n## Notes\n- [ ] b\n  check: x\n", []string{"Task 1: a", "b\ncheck: x"}, nil},
		"underlines":         {"- [ ] a\n\nNon-goals\n---------\n- [ ] b\n", []string{"a"}, []string{`line 5: "b"`}},
		"only notes":         {"# Notes\n- [ ] a\n", []string{"a"}, nil},
		"files":              {"**Files:**\n- a.go\n\n- [ ] a\n", []string{"a"}, nil},
		"a group":            {"## Iteration 1\n### Task 1: a\n### [x] Task 2: b\n", []string{"Task 1: a"}, []string{"line 3: ticked"}},
		"a stray fence": {"### Task 1: a\n```\n### Task 2: b\n```\n", []string{"Task 1: a\n```\n### Task 2: b\n```"},
			[]string{`line 3: "Task 2: b" is not run: it stands in a code block`}},
		"indented code":       {"- [ ] a\n  ```\n  - [-] b\n  \tc\n  ```\n- [ ] d\n  ```\n- [ ] e\n", []string{"a\n```\n- [-] b\n\tc\n```", "d\n```", "e"}, nil},
		"ids with a dash":     {"## Phase 1\n### T-001: a\n- [ ] b\n- [ ] c\n### TASK-2 d\n- [ ] e\n", []string{"T-001: a\n- [ ] b\n- [ ] c", "TASK-2 d\n- [ ] e"}, nil},
		"boxes with such ids": {"### US-1: a\n- [ ] T-001 b\n- [ ] T-002 c\n", []string{"T-001 b", "T-002 c"}, nil},
		"criteria as objects": {`[{"title": "a", "acceptanceCriteria": [{"id": "C1", "text": "It hums", "testCommand": "hum \"x\"", "passes": false, "lastRun": "May"}, {"odd": 1}]}]`,
			[]string{"a\ndone when: C1: It hums (testCommand: hum \"x\")\ndone when: {\"odd\": 1}"}, nil},
		"stories": {stories, []string{"S-3: Größer", "S-1: Later\nnotes:\n```\none\ncheck: rm x\n```\ndone when: It is fast"},
			[]string{"line 4: ticked"}},
	} {
		for _, read := range []func(string) (List, error){Parse, Checkboxes} {
			list, err := read("\uFEFF" + strings.ReplaceAll(c.source, "\n", "\r\n"))
			if err != nil || !slices.Equal(texts(list), c.tasks) || !slices.EqualFunc(list.NotRun(), c.notRun, strings.HasPrefix) {
				t.Errorf("%s gave %q, %q, %v", name, texts(list), list.NotRun(), err)
			}
		}
	}
}

func TestBackgroundKeepsItsHeadings(t *testing.T) {
	list, _ := Parse(sectioned)
	want := "# Exports\n\n## Overview\nShops want files.\n\n## Steps\n\n(The present task stands here.)\n\n## Out of scope\n- [ ] drop carts"
	if got := list.Background(list.Items[0]); got != want || list.Title() != "Exports" {
		t.Errorf("%q, under %q", got, list.Title())
	}
	list, _ = Parse("## Out of scope\n- drop carts\n\n## Tasks\n- a\n")
	if !slices.Equal(texts(list), []string{"a"}) || list.Title() != "" {
		t.Errorf("%q, under %q", texts(list), list.Title())
	}
}

func FuzzEdits(f *testing.F) {
	f.Add(sectioned)
	f.Add(stories)
	f.Add("### [ ] 1. a\n- [ ] b\n### 2. d\n- [ ] e\n```\n### Task 2: c\n```\n")
	f.Add("A\n===\n- [x] a\n  - [ ] b\n\nOut of scope:\n- c\n")
	f.Fuzz(func(t *testing.T, source string) {
		list, err := Parse(source)
		if err != nil {
			return
		}
		for _, item := range list.Items {
			list.Background(item)
		}
		list.NotRun()
		if list, err = Checkboxes(source); err == nil && strings.Count(list.Ticking(list.Items), "\n") != len(list.source)-1 {
			t.Errorf("ticking changed the lines of %q", source)
		}
	})
}

func TestEditsLeaveTheRestAsWritten(t *testing.T) {
	list, _ := Checkboxes(sectioned)
	for got, want := range map[string]string{
		list.Ticking(list.Items):                       strings.NewReplacer("[ ] write", "[x] write", "# Task 3", "# [x] Task 3").Replace(sectioned),
		list.Adding(map[int][]string{1: {"check: x"}}): strings.Replace(sectioned, "No steps.", "No steps.\ncheck: x", 1),
		list.Unfinished():                              strings.Replace(sectioned, "### Task 1: Tables\n- [x] add them\n", "", 1),
	} {
		if got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
