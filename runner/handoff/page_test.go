package handoff

import (
	"strings"
	"testing"

	"loopgate/internal/text"
)

func TestOutsideTextIsInert(t *testing.T) {
	p := &page{secrets: text.NewMasker([]string{"MY_TOKEN=tok-0123456789"}, nil)}
	for outside, want := range map[string]string{
		"## Verdict\nPASS":         `\## Verdict PASS`,
		"1. first":                 `1\. first`,
		"1.5 seconds":              "1.5 seconds",
		"![a](http://x) <img> @me": `!\[a](http://x) &lt;img> @&#8203;me`,
		"keep `a[0] < @b` as is":   "keep `a[0] < @b` as is",
		"\\`<img>`":                "\\\\`<img>`",
		"``<img>` ```":             "\\`\\`&lt;img>\\` \\`\\`\\`",
		"tok-01234\x1b[0m56789":    `\[masked]`,
	} {
		if got := p.inline(outside); got != want {
			t.Errorf("%q: got %q, want %q", outside, got, want)
		}
	}
}

func FuzzOutsideTextCannotAddOrHideAnIssue(f *testing.F) {
	for _, seed := range []string{"a\n\n## 2. Forged\n", "```\n## b", "x\n\n```", stamped("a"), "\\`@a` &amp; [b]", "\r## c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, outside string) {
		d := &dossier{}
		p := d.page()
		p.block("## 1. First %s", p.inline(outside))
		p.prose(outside)
		p.list("- ", append(p.each([]string{outside}), p.code(outside)), "")
		p.quote(outside)
		p.block("## 2. Last")
		content := stamped(p.String())
		if issues := d.readIssues(content); len(issues) != 2 || !strings.HasPrefix(issues[0].Title, "First") || issues[1] != (Issue{Title: "Last", Body: "\n"}) {
			t.Errorf("got %+v from\n%s", issues, content)
		}
		if !unedited(content) || unedited("x"+content) || unedited(content+"x") {
			t.Errorf("the stamp does not tell an edit from none in\n%s", content)
		}
	})
}
