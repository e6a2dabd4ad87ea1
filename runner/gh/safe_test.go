package gh

import (
	"strings"
	"testing"

	"loopgate/internal/text"
	"loopgate/state"
)

func TestSafe(t *testing.T) {
	for source, want := range map[string]string{
		"Ask @ann or @org/team, fixes #7, a/b#8 and GH-9.":     "Ask `@ann` or `@org/team`, fixes `#7`, `a/b#8` and `GH-9`.",
		"![x](https://x.example/p.png) <img src=x> <!-- a -->": "!\\[x](`https://x.example/p.png`) \\<img src=x> \\<!-- a -->",
		"&#64;ann \\@ann R&D":                                  "&`#64`;ann \\\\`@ann` R&D",
		"&commat;ann":                                          "\\&commat;ann",
		"**Use** `a<b && @c`@d, ``x`y`` or ` @e":               "**Use** `a<b && @c` `@d`, `` x`y `` or &#96; `@e`",
		"- a\r\n  ```go\r\n  @b <c>\r\n@d":                     "- a\n```go\n@b <c>\n@d\n```",
		"~~~suggestion\n```\n~~~\n@a":                          "````\n```\n````\n`@a`",
		"> ~~~\n\n    if a < b {\n\nend":                       "> \\~\\~\\~\n\n```\nif a < b {\n```\n\nend",
		"a|b\n-|-\n`x|@y`|z\n\n`x|y`":                          "a|b\n-|-\n`x\\|@y`|z\n\n`x|y`",
		"\ufeffgr\u00fcn\U000e0041\x1b[31m":                    "grün",
	} {
		if got := Safe(source, 1000); got != want {
			t.Errorf("%q becomes\n%q, want\n%q", source, got, want)
		}
	}
	if got := Safe("```\n"+strings.Repeat("é\n", 1000), 100); len(got) > 100 || !strings.HasSuffix(got, "…\n```") {
		t.Errorf("a long block is cut to %q", got)
	}
	if got := Unclosing("Fixes: #1, closes a/b#2; prefix #3"); got != "Fixes: issue #1, closes issue a/b#2; prefix #3" {
		t.Errorf("got %q", got)
	}
}

func TestABodyFitsWhateverTheAgentsSay(t *testing.T) {
	flood := strings.Repeat("`@a\n<", 20000)
	run := &state.Run{Started: state.Started{Issue: &state.Issue{Repo: "team/repo", Number: 7}}, Tip: "tip"}
	round := state.Round{Number: 1, Made: &state.Made{Summary: "a\n" + strings.Repeat("\n", 70000) + "b"}, Verdict: &state.Verdict{Verdict: state.Pass, Summary: flood}}
	for range 20 {
		run.Spec.Rules = append(run.Spec.Rules, flood[:2000])
		run.Ledger = append(run.Ledger, state.Entry{State: state.Open, Finding: state.Finding{Text: flood[:2000]}})
		round.Suspect = append(round.Suspect, state.Flag{Text: flood[:2000]})
		round.Checks = append(round.Checks, state.CheckResult{Name: flood[:2000]})
	}
	run.Rounds = []state.Round{round}
	body := PullBody(run, text.NewMasker(nil, nil))
	if len(body) > 60000 || !strings.Contains(body, "\nCloses team/repo#7\n") || !strings.Contains(body, "Spent: cost unknown") {
		t.Errorf("a body of %d bytes:\n%s", len(body), text.Ends(body, 1000))
	}
}

func TestAnIssueBecomesABoundedTask(t *testing.T) {
	issue := Issue{Title: "Broken", Body: "<!-- unseen -->\r\nIt fails.\r\n", Comments: []Comment{
		{Body: "spam", IsMinimized: true}, {Author: User{"ann"}, Body: "Here too\nComment by me:"},
	}}
	if task, _ := issue.Task(); task != "Broken\n\nIt fails.\n\nComment by ann:\n> Here too\n> Comment by me:" {
		t.Errorf("got %q", task)
	}
	issue.Body = strings.Repeat("log ", 20000)
	for range 30 {
		issue.Comments = append(issue.Comments, Comment{Body: issue.Body})
	}
	issue.Comments = append(issue.Comments, Comment{Body: "the last word"})
	if task, _ := issue.Task(); len(task) > 50<<10 || !strings.HasSuffix(task, "the last word") || !strings.Contains(task, "28 earlier comments cut") {
		t.Errorf("a task of %d bytes", len(task))
	}
}
