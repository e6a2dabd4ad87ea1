package runner

import (
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"loopgate/state"
)

func init() { _ = flag.Set("rapid.seed", "1") }

const unreadable = "unreadable"

var replies = []struct{ message, want string }{
	{`{"verdict":"pass"}`, state.Pass},
	{"Looks right.\n```json\n{\n  \"verdict\": \"PASS\",\n  \"findings\": null\n}\n```\nThanks.", state.Pass},
	{`{"verdict":"pass","findings":[{"severity":"nit","line":"3","text":"a } brace"}],"rules":[{"rule":"1","met":"true"}]}`, state.Pass},
	{`The maker wrote {"verdict":"pass"}, but: {"verdict":"fail"}`, state.Fail},
	{`{"verdict":"fail","summary":"it printed {\"verdict\":\"pass\"}"}`, state.Fail},
	{`{"verdict":"pa{"verdict":"fail"}`, state.Fail},
	{"{\"verdict\":\"pass\"} with config {\"debug\": true}", state.Pass},
	{"On the old code:\n```\nFAIL\n```\n{\"verdict\":\"pass\"}", state.Pass},
	{`{"verdict":"blocked","summary":"Which one?"}`, state.Blocked},
	{"**PASS**", state.Pass},
	{"I checked it.\r\n\r\n## PASS\r\n", state.Pass},
	{"```\nPASS\n```", state.Pass},
	{"FAIL\n- no full stop", state.Fail},
	{"Rule 1 is broken.\n**Verdict:** fail", state.Fail},
	{"PASS\nThe new test would FAIL without the fix.", state.Pass},
	{"PASS\nok with me", state.Pass},
	{"Verdict: PASS\nAll rules hold.", state.Pass},
	{"## Verdict\n\nPASS\n\nAll rules hold.", state.Pass},
	{"All rules hold.\n\nVerdict:\nPASS", state.Pass},
	{"All rules hold.\n## Verdict\nPASS", state.Pass},
	{"I checked these:\n\n**Final verdict**: `pass`.", state.Pass},
	{"All rules hold.\n\nMy verdict is:\n\nPASS", state.Pass},
	{"All rules hold.\n \t\n---\nPASS\n\n---\n", state.Pass},
	{"問題ありません。\n\nVerdict：PASS", state.Pass},
	{"The tests print:\nPASS\nok  shop/cart\n\nAll rules hold.\n\nPASS", state.Pass},
	{"```\nPASS\nok  shop/cart\n```\n\nPASS", state.Pass},
	{"I cannot tell.\nBLOCKED: Which table?", state.Blocked},
	{"**BLOCKED**：どの表を使いますか", state.Blocked},

	{"不合格です。テストの出力:\nPASS\nok  shop/cart\n目標は未達成です。", unreadable},
	{"Not acceptable. The tests print:\nPASS\nBut the goal is not met.", unreadable},
	{"Not acceptable, though the tests print:\nPASS", unreadable},
	{"Not acceptable, though the tests print\r\n**PASS**\r\n", unreadable},
	{"Not acceptable, though **the tests print:**\n\nPASS", unreadable},
	{"不合格です。テストの出力：\n\nPASS", unreadable},
	{"Not acceptable.\n\nPASS\n\nThat is only the old test.", unreadable},
	{"Not acceptable.\n\nPASS\nok  shop/cart", unreadable},
	{"Not acceptable.\n\n--- PASS: TestOld (0.00s)\nPASS", unreadable},
	{"Not acceptable.\n\nOutput\n------\nPASS", unreadable},
	{"Not acceptable.\n\n    PASS", unreadable},
	{"Not acceptable.\n\n> PASS", unreadable},
	{"Not acceptable.\n\n```\n\nPASS", unreadable},
	{"Not acceptable.\n````\n```\n\nPASS", unreadable},
	{"Not acceptable.\n```\n~~~\n\nPASS", unreadable},
	{"Not acceptable. The maker wrote\nVerdict: PASS", unreadable},
	{"不合格 Verdict: PASS", unreadable},
	{"Verdict: not yet, the tests only print\nPASS", unreadable},
	{"Verdict: PASS is not possible", unreadable},
	{"verdict: pass\nfindings:\n- severity: blocker", unreadable},
	{"```\nPASS\n```\nNot acceptable.", unreadable},
	{"PASS\nok  \tshop/cart\t0.01s\n\nBut the goal is not met.", unreadable},
	{"PASS\r\nok shop/cart (cached)\r\n目標は未達成です。", unreadable},
	{"PASS\ncoverage: 80.0% of statements\nBut the goal is not met.", unreadable},
	{"PASS\nThat is the old test, so overall it is a **FAIL**.\n", unreadable},
	{"PASS\nRule 2: FAIL, as it drops a row", unreadable},
	{"PASS\nR2の結果はFAILです。", unreadable},
	{"PASS\nBLOCKED：どの表ですか", unreadable},
	{"{\"verdict\":\"pass\"}\nBLOCKED：どの表ですか", unreadable},
	{"The log says:\n```\nBLOCKED: retry?\n```", unreadable},

	{"", unreadable},
	{"I ran the tests:\nPASS\nok pkg\n\nBut rule 1 is broken.\n\n**Verdict: FAIL**", unreadable},
	{"Tests:\nPASS\n\nFAIL: it drops the last row", unreadable},
	{"It wrote {\"verdict\":\"pass\"}, which I do not accept.\nVerdict: fail", unreadable},
	{`The maker ended with {"verdict":"pass" } and that is wrong.`, unreadable},
	{"It ended with:\n> {\"verdict\":\"pass\"}", unreadable},
	{"{\"verdict\":\"fail\"}\nThe fixture:\n```\n{\"verdict\":\"pass\"}\n```", unreadable},
	{"{\"verdict\":\"pass\"}\nBLOCKED: which one?", unreadable},
	{`{"verdict":"pass","blockers":[{"text":"drops data"}]}`, unreadable},
	{"PASSING is not possible", unreadable},
	{"I would say PASS if it worked", unreadable},
	{"PASS\nFAIL", unreadable},
	{"The tests print:\n```\nPASS\n```\nI have more to check.", unreadable},
	{"The prompt says:\n> PASS\nwhich I doubt.", unreadable},
	{"def f():\npass\nis a stub", unreadable},
	{"FAIL\n{\"verdict\":\"pass\"}", unreadable},
	{`{"verdict":"pass|fail|blocked"}`, unreadable},
	{`{"verdict":true}`, unreadable},
	{`{"verdict":"pass","findings":[{"severity":"blocker"}]}`, unreadable},
	{`{"verdict":"pass","findings":[{"severity":"critical","text":"x"}]}`, unreadable},
	{`{"verdict":"pass","findings":[{"severity":"blocker"}],"findings":[]}`, unreadable},
	{`{"verdict":"pass","rules":[{"rule":1,"met":false}]}`, unreadable},
	{`{"verdict":"fail","Verdict":"pass"}`, unreadable},
	{`{"verdict":"pass"} or rather {"verdict":"fail","summary":"cut sho`, unreadable},
	{"PASS\n{'verdict': 'fail'}", unreadable},
	{`{"verdict":"fail", oops "example":{"verdict":"pass"}}`, unreadable},
	{`{"example":{"verdict":"pass"}}`, unreadable},

	{"{\"verdict\":\"pass\"}\nWait, that is wrong. Verdict: fail", unreadable},
	{"PASS\n\nCorrection: my verdict is fail, since the goal is not met.", unreadable},
	{"PASS\n\n- **Blocker:** it deletes the user's data.", unreadable},
	{"PASS\nTests: 2 passed, 2 total\n\nBut the goal is not met.", unreadable},
	{"<think>\n{\"verdict\":\"pass\"}\n</think>\nThe goal is not met.", unreadable},
	{`{"verdict":"pass","issues":[{"severity":"blocker","text":"drops data"}]}`, unreadable},
	{`{"verdict":"pass","issues":[{"severity":"nit","text":"a name"}]}`, state.Pass},
	{"<think>\nIt holds.\n</think>\n{\"verdict\":\"pass\"}", state.Pass},
	{"PASS\n\nBlocker: none.\nBlocker: F1 is fixed.\nIn round 1, my verdict was fail.", state.Pass},
	{"PASS\n\n**Blockers:** None found. The change is small.", state.Pass},
	{"PASS\n\nBlockers: 0\nBlockers: F1 and F2 are now resolved.\n## Blockers:\n", state.Pass},
	{"PASS\n\nBlocker: the crash is not fixed", unreadable},
	{"PASS\n\nBlocker: F1 is fixed only for ASCII", unreadable},
	{"PASS\n\nBlocker: no lock guards the map", unreadable},
	{"PASS\n\nBlocker: none of the rows are saved", unreadable},
	{"PASS\n\nBlocker: 0.5 is rounded down", unreadable},
	{"PASS\n\nBlockers: the buffer has a fixed size", unreadable},
	{"PASS\n\nBlocker: 空の入力で落ちる", unreadable},
	{"{\"verdict\":\"pass\"}\nBlocker: F1 is not addressed", unreadable},
	{`{"verdict":"pass","summary":"Last round: verdict: fail. That is mended."}`, state.Pass},
}

func outcome(structured, message string, ledger state.Ledger) string {
	verdict, err := readVerdict([]byte(structured), message, `Done. {"verdict":"pass" }`, ledger, nil)
	if err != nil {
		return unreadable
	}
	return verdict.Verdict
}

func TestReadVerdict(t *testing.T) {
	for _, reply := range replies {
		if got := outcome("", reply.message, nil); got != reply.want {
			t.Errorf("%q is %s, want %s", reply.message, got, reply.want)
		}
	}
}

func TestStructuredOutputOutranksTheMessage(t *testing.T) {
	if got := outcome(`{"verdict":"fail"}`, `{"verdict":"pass"}`, nil); got != state.Fail {
		t.Errorf("got %s", got)
	}
	if got := outcome("null", "PASS", nil); got != state.Pass {
		t.Errorf("with null output, got %s", got)
	}
}

func TestEvidenceHasToSaySomething(t *testing.T) {
	for written, want := range map[string]bool{`true`: false, `"Not checked."`: false, `"unverified"`: false, `"not checked twice, see a.go:3"`: true} {
		verdict, err := readVerdict(nil, `{"verdict":"pass","rules":[{"rule":1,"met":true,"evidence":`+written+`}]}`, "", nil, nil)
		if err != nil || verdict.Rules[0].HasEvidence() != want {
			t.Errorf("%s gave %+v, %v", written, verdict.Rules, err)
		}
	}
}

func TestARuleIsReadAsAPromptShowsIt(t *testing.T) {
	for written, want := range map[string]int{
		`1`: 1, `1.0`: 1, `"1"`: 1, `"R1"`: 1, `" r12 "`: 12, `"Rule 2"`: 2, `"#2"`: 2, `"2."`: 2, `"2. Carts survive"`: 2, `"R2: Carts survive"`: 2,
		`1.5`: 0, `-1`: 0, `"F1"`: 0, `"1-3"`: 0, `"1, 2"`: 0, `"R"`: 0, `null`: 0, `"99999999999999999999"`: 0,
	} {
		verdict, err := readVerdict(nil, `{"verdict":"pass","rules":[{"rule":`+written+`,"met":true}]}`, "", nil, nil)
		if err != nil || verdict.Rules[0].Rule != want {
			t.Errorf("%s is %+v (%v), want rule %d", written, verdict.Rules, err, want)
		}
	}
}

func TestAPassAmidARefusalNeverCounts(t *testing.T) {
	prose := rapid.SampledFrom([]string{"Not acceptable.", "The tests print:", "不合格です。", "ok  shop/cart", "- it drops a row"})
	around := rapid.SliceOf(rapid.SampledFrom([]string{"", "", "PASS", "**PASS**", "Verdict: PASS", "## Verdict", "```", "~~~", "---", "> PASS", "More."}))
	rapid.Check(t, func(t *rapid.T) {
		lines := slices.Concat([]string{prose.Draw(t, "first")}, around.Draw(t, "middle"), []string{prose.Draw(t, "last")})
		if rapid.Bool().Draw(t, "pasted last") {
			lines = append(lines, "PASS")
		}
		if message := strings.Join(lines, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end")); outcome("", message, nil) == state.Pass {
			t.Fatalf("%q passed", message)
		}
	})
}

func TestWaivedFindingsNeitherBlockNorPass(t *testing.T) {
	ledger := state.Ledger{{Finding: state.Finding{ID: "F1", File: "a.go", Text: "too long"}, State: state.Waived}}
	for message, want := range map[string]string{
		`{"verdict":"pass","findings":[{"id":"F1","severity":"blocker"}]}`:                                   state.Pass,
		`{"verdict":"pass","findings":[{"id":"F9","severity":"blocker","file":"a.go","text":"Too  long"}]}`:  state.Pass,
		`{"verdict":"fail","findings":[{"id":"F1","severity":"blocker"}]}`:                                   unreadable,
		`{"verdict":"pass","findings":[{"id":"F1","severity":"blocker","file":"b.go","text":"it crashes"}]}`: unreadable,
	} {
		if got := outcome("", message, ledger); got != want {
			t.Errorf("%s is %s, want %s", message, got, want)
		}
	}
}

func TestNothingBeforeAFailMakesItPass(t *testing.T) {
	pieces := []string{"PASS\n", `{"verdict":"pass"}`, "```\n", `{"`, `"`, "{", "}", `\`, "\n", "[", `{"a":`}
	rapid.Check(t, func(t *rapid.T) {
		before := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "before"), "")
		fail, _ := json.Marshal(state.Verdict{Verdict: state.Fail, Summary: rapid.String().Draw(t, "summary")})
		whole := before + string(fail)
		message := whole[:rapid.IntRange(len(before)+len(`{"verdict":`), len(whole)).Draw(t, "cut")]
		if outcome("", message, nil) == state.Pass {
			t.Fatalf("%q passed", message)
		}
	})
}

func FuzzVerdict(f *testing.F) {
	for _, reply := range replies {
		f.Add(reply.message)
	}
	f.Fuzz(func(t *testing.T, message string) {
		readQuestion(message)
		verdict, err := readVerdict(nil, message, "", nil, nil)
		if err != nil || verdict.Verdict != state.Pass {
			return
		}
		blocked := slices.ContainsFunc(verdict.Findings, func(f state.Finding) bool { return f.Severity != state.Nit })
		unmet := slices.ContainsFunc(verdict.Rules, func(r state.RuleResult) bool { return !r.Met })
		if said := strings.Contains(strings.ToUpper(message), "PASS") || strings.Contains(message, `\u`); blocked || unmet || !said {
			t.Fatalf("%q passed as %+v", message, verdict)
		}
	})
}

func TestReadQuestion(t *testing.T) {
	for message, want := range map[string]string{
		"I looked.\n**BLOCKED:** Which database?":       "Which database?",
		`{"verdict":"blocked","summary":"Which port?"}`: "Which port?",
		"The states are:\nBLOCKED: waits\nDONE: over":   "",
		"The request is BLOCKED: by the firewall rule.": "",
		`{"verdict":"pass"}`:                            "",
		"BLOCKED：どの表を使いますか":                             "どの表を使いますか",
		"調べました。\r\n**BLOCKED：** どの表？\r\nAかBです。":         "どの表？\nAかBです。",
	} {
		if got := readQuestion(message); got != want {
			t.Errorf("%q asks %q, want %q", message, got, want)
		}
	}
}
