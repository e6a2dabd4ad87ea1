package flowtest

import (
	"strings"
	"testing"

	"loopgate/tui/tuitest"
)

func TestTheFormAndTheFlagsWriteTheSameSpec(t *testing.T) {
	w := newWorld(t, map[string]string{"parser/list.go": "", "parser/lexer.go": ""})
	term := w.start("grill", "--offline")
	answer(term, "should this loop achieve", "make it better")
	term.WaitFor(`cannot verify "better"`, "goal: make it better")
	term.Press("ctrl+u")
	answer(term, "e.g.", "Quote the end of a list?")
	answer(term, "done look like", "a.txt says new")
	answer(term, "What else must hold", "No API change")
	answer(term, "• No API change", "")
	term.WaitFor("Where should the agents look")
	term.Type("pa")
	term.Press("tab", "l", "i", "tab", "enter")
	answer(term, "• parser/list.go", "")

	term.WaitFor("Which commands must pass")
	term.Type("cat a.txt; echo x >a.txt; grep new a.txt")
	term.Press("ctrl+t")
	term.WaitFor("failed (exit 1)", "  old")
	term.Press("ctrl+x", "enter")
	term.WaitFor("How much may the maker do")
	term.Press("down", "enter")
	term.WaitFor("This loop edits files")
	term.Press("esc")
	answer(term, "Which commands must pass", "grep new a.txt")
	answer(term, "• grep new a.txt", "")
	answer(term, "› L2", "")

	answer(term, "How many rounds", "0")
	term.WaitFor("is not a number of rounds")
	term.Press("backspace", "2", "enter")
	answer(term, "What may one run spend", "$5, 2h")
	term.WaitFor("does the work", "scripted")
	term.Press("tab", "enter")
	term.Resize(120, 40)
	answer(term, "judges it", "scripted")
	answer(term, "be called", "form")
	answer(term, "Save the spec?", "")
	w.exits(term, 0)
	term.WaitFor("Saved .loops/specs/form.yaml")

	w.sh(`loopgate grill --slug flags --goal 'Quote the end of a list?' --done 'a.txt says new' --rule 'No API change' \
		--input a.txt --input parser/list.go --check 'grep new a.txt' --autonomy L2 --rounds 2 --budget '$5, 2h' --maker scripted --checker scripted`)
	if form, flags := w.read(".loops/specs/form.yaml"), w.read(".loops/specs/flags.yaml"); form != flags || w.read("a.txt") != "old\n" {
		t.Errorf("a.txt is %q, the form wrote:\n%s\nand the flags:\n%s", w.read("a.txt"), form, flags)
	}
}

const griller = `case $prompt in
*"A: only one"*) echo '{"rules": [{"rule": "Errors name the line", "replaces": "Be nice"}, "Two commas fail", "Rewrite it in Rust"]}' ;;
*) echo "{\"questions\": [{\"question\": \"How many\u001b[2J commas?\", \"why\": \"a.txt says $(cat a.txt)\"}], \"rules\": []}"; echo x >a.txt ;;
esac`

func toTheAgent(term *tuitest.Terminal) {
	answer(term, "should this loop achieve", "")
	answer(term, "done look like", "[1,] parses")
	answer(term, "What else must hold", "Be nice")
	answer(term, "• Be nice", "")
}

func TestAnAgentGrillsAndADraftOutlivesCtrlC(t *testing.T) {
	w := newWorld(t, map[string]string{"~/grill.sh": griller})
	term := w.start("grill", "Accept trailing commas", "--agent", "scripted")
	toTheAgent(term)
	term.WaitFor("How many commas?", "a.txt says old")
	answer(term, "The agent asks", "only one")
	answer(term, `in place of "Be nice"`, "")
	term.WaitFor("(2 of 3)")
	term.Type(" loudly")
	term.Press("enter")
	term.WaitFor("(3 of 3)")
	term.Press("ctrl+c")
	w.exits(term, 130)
	term.WaitFor("kept as a draft")

	term = w.start("grill", "--agent", "scripted")
	answer(term, "Go on with your draft?", "")
	term.WaitFor("(3 of 3)", "› Rewrite it in Rust")
	term.Press("ctrl+x", "ctrl+s")
	answer(term, "Save the spec?", "")
	w.exits(term, 0)
	w.has(".loops/specs/accept-trailing-commas.yaml", "parses'\n  - Errors name the line\n  - Two commas fail loudly\n\n", "Q. How many commas? A. only one")
	if calls := strings.Count(w.read("~/grill.prompts"), "Goal: Accept trailing commas"); calls != 2 ||
		w.read("a.txt") != "old\n" || w.read(".loops/state/drafts/new.json") != "" {
		t.Errorf("%d calls, a.txt %q, draft %q", calls, w.read("a.txt"), w.read(".loops/state/drafts/new.json"))
	}
}

func TestAFailedAgentLeavesTheProbesAndCanBeAskedAgain(t *testing.T) {
	w := newWorld(t, map[string]string{"~/grill.sh": "echo out of order >&2; exit 7"})
	term := w.start("grill", "Accept trailing commas", "--agent", "scripted")
	toTheAgent(term)
	term.WaitFor("scripted could not help", "Where should the agents look")
	w.write("~/grill.sh", griller)
	term.Press("esc")
	term.WaitFor(`cannot verify "nice"`, "ctrl+r ask agent")
	term.Press("ctrl+r")
	term.WaitFor("How many commas?")
}

func TestAClosedTerminalEndsTheAgentAndKeepsTheDraft(t *testing.T) {
	w := newWorld(t, map[string]string{"~/grill.sh": `echo $$ >"$HOME/pid"; echo >"$HOME/started"; exec sleep 600`})
	w.mkfifo("~/started")
	term := w.start("grill", "Accept trailing commas", "--agent", "scripted")
	toTheAgent(term)
	term.WaitFor("scripted is reading the repository")
	w.read("~/started")
	term.HangUp()
	term.Wait()
	w.ended("~/pid")
	w.has(".loops/state/drafts/new.json", "Be nice", `"at": "rule"`)
}

func TestANameThatIsTakenIsReplacedOnlyOnRequest(t *testing.T) {
	const name, old = ".loops/specs/describe-the-file.yaml", "goal: old\n"
	w := newWorld(t, map[string]string{name: old})
	term := w.start("grill", "Describe the file", "--offline")
	term.WaitFor("ctrl+s finish")
	term.Press("ctrl+s")
	answer(term, "› No, choose another name", "")
	answer(term, "be called", "")
	term.WaitFor("› No, choose another name")
	term.Press("down", "enter")
	term.WaitFor("Save the spec?")
	if w.read(name) != old {
		t.Fatal("it was replaced before the last step")
	}
	term.Press("enter")
	w.exits(term, 0)
	w.has(name, "goal: Describe the file")
}

func TestEditKeepsCommentsAndThenRuns(t *testing.T) {
	const before = "# ours\ngoal: |\n  Say new\n  in a.txt\nautonomy: L3 # earned\nhumanGate: no\nscope: [a.txt] # only this\nmaker: scripted\nchecker: scripted\n"
	w := newWorld(t, map[string]string{".loops/specs/fix.yaml": before})
	term := w.start("grill", "--edit", "fix", "--offline")
	term.WaitFor("Edit fix", "› Say new")
	term.Type(", twice")
	term.Press("ctrl+s")
	term.WaitFor("Save the changes?")
	term.Press("down", "enter")
	w.exits(term, 0)
	if got := w.read(".loops/specs/fix.yaml"); w.read("a.txt") != "new\n" || !strings.HasPrefix(got, "# ours\n") ||
		!strings.HasSuffix(got, "a.txt, twice\n"+before[strings.Index(before, "autonomy"):]) {
		t.Errorf("a.txt is %q, and the spec:\n%s", w.read("a.txt"), got)
	}
}

func TestAFormThatCannotOpenSaysWhy(t *testing.T) {
	w := newWorld(t, nil)
	term := w.start("grill", "--edit", "pr-reviw")
	w.exits(term, 2)
	term.WaitFor("did you mean pr-review?")
}

func TestTheAgentProposesAFinishLineAGoalACheckAndAScope(t *testing.T) {
	w := newWorld(t, map[string]string{"~/grill.sh": `echo '{"rules": [{"rule": "Done when: a.txt says new"}], "changes": [
		{"field": "goal", "text": "Replace old by new"}, {"field": "check", "text": "false"},
		{"field": "check", "text": "grep new a.txt"}, {"field": "scope", "text": "*.{txt,md}, docs/**"}]}'`})
	term := w.start("grill", "Look at the file", "--agent", "scripted")
	answer(term, "should this loop achieve", "")
	answer(term, "done look like", "it is longer")
	answer(term, "else must hold", "")
	answer(term, "in place of", "")
	answer(term, "Use this as the goal?", "")
	term.WaitFor("3 of 5")
	term.Press("ctrl+x")
	answer(term, "4 of 5", "")
	answer(term, "to these files?", "")
	term.WaitFor("agents look")
	term.Press("ctrl+s")
	answer(term, "Save the spec?", "")
	w.exits(term, 0)
	const spec = ".loops/specs/replace-old-by-new.yaml"
	w.has(spec, "goal: Replace old by new", "Done when: a.txt says new", "grep new a.txt", "*.{txt,md}", "docs/**", "autonomy: L2")
	if saved := w.read(spec); strings.Contains(saved, "longer") || strings.Contains(saved, `"false"`) {
		t.Errorf("a replaced or dropped answer is kept:\n%s", saved)
	}
}
