package plan

import (
	"flag"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"loopgate/internal/tasklist"
	"loopgate/runner/series"
)

func init() { _ = flag.Set("rapid.seed", "1") }

const written = "# Ship it\r\n<!--\n- [ ] Not a task\n-->\n1. [X] Done already\n   check: false\n\n## Next\n" +
	"* [ ] Parse\n  Keep the order.\n  - [ ] a step\n  - **Check:** `go test ./...`\n- [] Explain\n\tDone when: the README says how\n"

func TestParse(t *testing.T) {
	want := Checklist{Goal: "Ship it", Tasks: []series.Task{
		{Title: "Parse", Detail: "Keep the order.\n- [ ] a step", Checks: []string{"go test ./..."}},
		{Title: "Explain", Rules: []string{"the README says how"}},
	}}
	if got, err := parse(written); err != nil || got.Goal != want.Goal || !reflect.DeepEqual(got.Tasks, want.Tasks) {
		t.Errorf("%+v, %v", got, err)
	}
	if _, err := parse("- [ ] A\n  check:\n  make\n"); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("an empty check gave %v", err)
	}
}

func TestTextAroundTheTasksIsNeitherLostNorRun(t *testing.T) {
	list, err := parse("Goal\n```\n- [ ] An example\n```\n- [ ] A\n  key:\n    nested: 1\n  check: `make`.\n- [x] B\n  check: `a` passes\n## Notes\nStay small.\n")
	want := []series.Task{{Title: "A", Detail: "key:\n  nested: 1", Checks: []string{"make"}}}
	around := "Goal\n```\n- [ ] An example\n```\n## Notes\nStay small."
	if err != nil || list.Goal != "Goal" || !reflect.DeepEqual(list.Tasks, want) || list.read.Background(tasklist.Item{}) != around {
		t.Errorf("%+v, %v", list, err)
	}
	for _, check := range []string{"`make` passes", "run `make`", "`make` and `make lint`"} {
		if _, err := parse("- [ ] A\n  check: " + check); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s gave %v", check, err)
		}
	}
	if _, err := parse("- [ ] A\n```\n- [ ] B\n"); err == nil {
		t.Error("an open code block swallowed a task")
	}
}

func TestAnotherToolsCheckInWordsIsNoCommand(t *testing.T) {
	list, err := parse("### Task 1: A\n- Check: all files exist\n- Check: `make` passes\n- Check: `make`\n```\ncheck: rm x\n```\n")
	if err != nil || !reflect.DeepEqual(list.Tasks[0].Checks, []string{"make"}) || strings.Count(list.Tasks[0].Detail, "heck:") != 3 {
		t.Errorf("%+v, %v", list.Tasks, err)
	}
}

func TestOnlyDeletingAStalledTaskDropsItsWork(t *testing.T) {
	before := []series.Task{{Title: "A"}, {Title: "B"}}
	for source, want := range map[string]series.Revision{
		"- [ ] A\n- [ ] B\n- [ ] C":  {Kept: "tip"},
		"- [ ] A, reworded\n- [ ] B": {Kept: "tip"},
		"- [ ] B\n- [ ] A":           {Kept: "tip"},
		"- [x] A\n- [ ] B":           {Kept: "tip", Ticked: true},
		"- [ ] B":                    {},
	} {
		list, _ := parse(source)
		if got, _ := revise(before, list, "tip"); got.Kept != want.Kept || got.Ticked != want.Ticked {
			t.Errorf("%q gave %+v", source, got)
		}
	}
}

func TestADraftReadsBackWithTheSameCommands(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"check: ", "- [ ] ", "`", "``", "```", "\n", " ", "x", "<!--", "-->", "#"}))
	rapid.Check(t, func(t *rapid.T) {
		some := func() string { return strings.Join(pieces.Draw(t, "text"), "") }
		reply := draftedTask{Title: "T" + some(), Detail: some(), Check: "x" + some(), DoneWhen: "it is"}
		draft := proposal{}.replacedBy(some(), drafted{[]draftedTask{reply, reply}})
		tasks := new(proposal).prove(series.Task{}, reply)
		list, err := parse(draft.List)
		if err != nil || len(list.Tasks) != 2 || !reflect.DeepEqual(list.Tasks[0].Checks, tasks.Checks) {
			t.Fatalf("%+v became %+v, %v", tasks, list, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(written)
	f.Fuzz(func(t *testing.T, source string) {
		list, err := parse(source)
		if err != nil || len(list.Tasks) == 0 {
			return
		}
		if again, err := parse(render(list.Goal, nil, list.Tasks)); err != nil || len(again.Tasks) != len(list.Tasks) {
			t.Fatalf("%+v became %+v, %v", list, again, err)
		}
	})
}
