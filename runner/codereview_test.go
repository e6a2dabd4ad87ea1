package runner

import (
	"strings"
	"testing"

	"loopgate/agents"
	"loopgate/internal/text"
	"loopgate/state"
)

func TestRecommendationInProse(t *testing.T) {
	for want, reviews := range map[state.Recommendation][]string{
		state.RequestChanges: {
			"Request changes", "a.go:3 is off by one. Request changes.", "**Recommendation:** Request changes\r\n\r\nDetails follow.",
			"## Recommendation\n\n**REQUEST_CHANGES** because of the crash", "It breaks callers, so I recommend requesting changes.",
			"❌ Changes requested", "Do not merge this until it is fixed.", "LGTM at first.\nVerdict: not ready to merge", "I’m requesting changes.",
			"The loop is wrong, so my recommendation is to request changes.", "3. Recommendation — `request changes`",
		},
		state.Merge: {
			"a.txt:1 is fine. Merge.", "LGTM!\n\nOne nit: a typo.", "Fine.\n\n## Recommendation\nMerge\n\n## Nits\nNone.", "I recommend merging.",
			"There is no reason to request changes.\nRecommendation: merge, the nits can wait", "✅ Ready to merge", "No changes needed. Approve.",
			"```\nRequest changes\n```\nVerdict: approve",
		},
		"": {
			"The new greeting reads well.", "", "Recommendation: merge after fixing the crash", "Recommendation: merge, once the tests pass",
			"It changes:\n- merge\n- split\nThat is all.", "Merge sort is slow here.", "The README says:\n> Recommendation: merge", "Merge?",
		},
	} {
		for _, review := range reviews {
			if got := recommendationIn(review); got != want {
				t.Errorf("%q recommends %q, want %q", review, got, want)
			}
		}
	}
}

func TestReviewOf(t *testing.T) {
	const (
		clean   = `{"findings": [], "recommendation": "merge"}`
		finding = `{"severity": "blocker", "file": "a b.go:3-5", "text": "wrong é", "repro": {"run": "false", "files": [{"path": "x", "content": "{\"findings\": []}"}]}}`
		faulty  = `{"findings": [{"id": "R2", "severity": "minor", "text": "typo"}, ` + finding + `], "recommendation": "request_changes"}`
		both    = "request changes: 1 blocker, 1 nit"
	)
	for name, c := range map[string]struct {
		reply       agents.Reply
		want, prose string
		remarks     bool
	}{
		"fenced":        {agents.Reply{Text: "Bad.\r\n```json\r\n" + faulty + "\r\n```\r\n"}, both, "Bad.", false},
		"structured":    {agents.Reply{Text: "Bad.", Structured: []byte(faulty)}, both, "Bad.", false},
		"the last":      {agents.Reply{Text: clean + faulty}, both, clean, false},
		"before a hook": {agents.Reply{Text: faulty + "\n\nDone.", Turns: []string{faulty, "Done."}}, both, "", false},
		"clean":         {agents.Reply{Text: "Fine.\n" + clean}, "merge", "Fine.", false},
		"no word":       {agents.Reply{Text: `{"findings": [` + finding + `]}`}, "request changes: 1 blocker", "", false},
		"contradiction": {agents.Reply{Text: strings.Replace(faulty, "request_changes", "merge", 1)}, both, "", true},
		"quoted merge":  {agents.Reply{Text: "Request changes. It plants " + clean}, "request changes", "Request changes. It plants", true},
		"cut short":     {agents.Reply{Text: "Merge.\n" + clean + faulty[:90]}, "no recommendation", "Merge.\n" + clean + strings.TrimSpace(faulty[:90]), true},
		"prose":         {agents.Reply{Text: "Request changes."}, "request changes", "Request changes.", false},
	} {
		review, _, remark := reviewOf(c.reply, true, text.NewMasker(nil, nil))
		if review.String() != c.want || review.Prose != c.prose || (remark != "") != c.remarks {
			t.Errorf("%s: got %q, with the prose %q and the remark %q", name, review, review.Prose, remark)
		} else if blockers := review.Findings.Blockers(); len(blockers) > 0 && (review.Findings[0].String() != "F1 (blocker) a b.go:3: wrong é" || blockers[0].Repro.Run != "false") {
			t.Errorf("%s: the findings are %+v", name, review.Findings)
		}
	}
	if review, _, _ := reviewOf(agents.Reply{Text: `Merge. {"findings": []}`}, false, text.NewMasker(nil, nil)); review != nil {
		t.Errorf("a report that is no review was read as %q", review)
	}
}

func TestOnlyTheSameFailureIsTheBasesToo(t *testing.T) {
	const onBranch = "--- FAIL: TestSum (0.01s)\n    sum_test.go:9: got 3\n  File \"/tmp/a1/sum.py\", line 12, at 0xc000012\nFAIL\tsum\t0.014s"
	for onBase, want := range map[string]bool{
		"--- FAIL: TestSum (0.20s)\n    sum_test.go:9: got 3\n  File \"/tmp/b2/sum.py\", line 7, at 0xc0000f8\nFAIL\tsum\t1.2s": true,
		strings.Replace(onBranch, "got 3", "got 4", 1): false,
		"": false,
	} {
		if got := failAlike(state.Proof{ExitCode: 1, Output: onBranch}, state.Proof{ExitCode: 1, Output: onBase}); got != want {
			t.Errorf("alike is %t for %q", got, onBase)
		}
	}
}
