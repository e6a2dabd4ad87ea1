package runner

import (
	"strings"
	"testing"

	"loopgate/agents"
	"loopgate/internal/text"
)

func TestVerdictAcrossTheAnswersOfOneCall(t *testing.T) {
	const pass, fail = `{"verdict":"pass","summary":"fine"}`, `{"verdict":"fail","summary":"It erases carts."}`
	tests := []struct {
		turns, refused   []string
		structured, want string // a verdict, or a part of why there is none
	}{
		{turns: []string{pass, "My verdict is above."}, want: "pass"},
		{turns: []string{"PASS", ""}, want: "pass"},
		{turns: []string{fail, "My verdict is above."}, want: "fail"},
		{turns: []string{"BLOCKED: which table?", "Nothing to add.", "Nor now."}, want: "blocked"},
		{turns: []string{pass, fail}, want: "fail"},
		{turns: []string{"It looks right.", pass}, structured: pass, want: "pass"},
		{turns: []string{"Hm.", "Well."}, want: "no verdict"},
		{turns: []string{fail, pass}, structured: pass, want: "in the same call"},
		{turns: []string{"FAIL", "PASS"}, want: "in the same call"},
		{turns: []string{pass, "FAIL: on second thought"}, want: "in the same call"},
		{turns: []string{pass, `{"verdict":"fail","summ`}, want: "broken"},
		{refused: []string{fail}, structured: pass, want: "It erases carts."},
		{refused: []string{`{"input":"{\"verdict\": \"FAIL\"}"}`}, structured: pass, want: "said pass after"},
		{refused: []string{`{"findings":[{"severity":"blocker"}]}`}, structured: pass, want: "said pass after"},
		{refused: []string{fail}, turns: []string{"PASS"}, want: "said pass after"},
		{refused: []string{fail}, turns: []string{"I give up."}, want: "It erases carts."},
		{refused: []string{fail}, structured: fail, want: "fail"},
		{refused: []string{`{"verdict":"pass"}`}, structured: pass, want: "pass"},
	}
	for _, test := range tests {
		reply := agents.Reply{Turns: test.turns, Refused: test.refused, Structured: []byte(test.structured)}
		verdict, err := verdictOf(reply, "", nil, &text.Masker{})
		if (err == nil && verdict.Verdict != test.want) || (err != nil && (len(test.want) < 6 || !strings.Contains(err.Error(), test.want))) {
			t.Errorf("%+v: got %q, %v", test, verdict.Verdict, err)
		}
	}
}

func TestQuestionBeforeAnExtraTurn(t *testing.T) {
	reply := agents.Reply{Turns: []string{"Half done.\nBLOCKED: I need the password", "Nothing for the diary."}}
	if got := questionOf(reply, &text.Masker{}); got != "I need the password" {
		t.Errorf("got %q", got)
	}
}
