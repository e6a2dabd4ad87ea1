package curate

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestReviewSaysOnlyWhatTheProjectShows(t *testing.T) {
	p, _, rules := project(t)
	script := exec.CommandContext(t.Context(), "sh", "-ec", `
git init -q; commit() { git add -A; git -c user.name=a -c user.email=a@example.com commit -qm step; }
mkdir -p src/old drafts web/cache; echo cache >web/.gitignore
for f in src/queue.go src/pay.go src/old/cart.go src/größe.go src/post-create.sh src/late.go drafts/a.md state.json web/cache/x.js; do echo "# $f" >$f; done
echo 'open("state.json")' >src/main.py; git add -f web/cache
printf '"pre-commit>=4",\n"pre-commit-uv>=4",\n"ruff>=1",\n"arrow>=1",\n' >pyproject.toml; commit
git rm -qr src/queue.go src/old src/größe.go src/post-create.sh drafts state.json web/cache; git mv src/pay.go src/billing.go
echo '"pre-commit-uv>=4",' >pyproject.toml; echo 'name = "ruff"' >uv.lock; commit; rm src/late.go`)
	script.Dir = p.Root
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	cases := [][2]string{
		{"Retries: `queue.go`", "queue.go is not there"},
		{"Cards go through src/pay.go", "src/pay.go is not there; there is src/billing.go"},
		{"Keep `src/old/` small", "src/old/ is not there"},
		{"Units: src/größe.go", "src/größe.go is not there"},
		{"Set up with src/post-create.sh", "src/post-create.sh is not there"},
		{"Timers: src/late.go. The build creates a binary.", "src/late.go is not there"},
		{"Test it:\n  ```sh\n  go test ./src/old\n  ```", "./src/old is not there"},
		{"The parser is in src/parse.go", "src/parse.go is not there"},
		{"Dates go through `arrow`", "arrow is no longer a dependency"},
		{"Run `uv run pre-commit` and `ruff`"},
		{"Draw with p5.js, and do without zone.js"},
		{"One test file for each source file, so no `cart_more_test.go`"},
		{"Edit src/billing.go, not `src/pay.go`"},
		{"`src/pay.go` → `src/billing.go`"},
		{"src/queue.go was removed"},
		{"2026-03-01: fixed a leak in src/queue.go"},
		{"Drafts wait in `drafts/`"},
		{"Progress is kept in `state.json`"},
		{"Clear web/cache/x.js at times"},
		{"Read [the other project](../other/README.md)"},
		{"Last synced: 2026-04-14T21:32:18Z"},
		{"Last synced: 2026-04-14T21:32:19Z"},
		{"No deep nesting"},
		{"Deep nesting"},
		{"Commit the lock file", "One says the opposite of the other"},
		{"Never commit the lock file"},
		{"Phase 1 is complete"},
		{"Phase 2 is complete"},
		{"Outreach: never recycle known people"},
		{"Never recycle known people into outreach"},
	}
	var content strings.Builder
	want := map[int]string{}
	for _, c := range cases {
		want[strings.Count(content.String(), "\n")+1] = c[1]
		content.WriteString("- " + c[0] + "\n")
	}
	must(t, os.WriteFile(rules, []byte(content.String()), 0o644))
	m, err := p.Read("")
	must(t, err)
	r := m.Review(t.Context())
	got := map[int]string{}
	for _, f := range append(r.Stale, r.Conflicts...) {
		got[f.Entries[0].Line] = f.Why
	}
	for line, why := range want {
		if got[line] != why {
			t.Errorf("%s:%d has the finding %q, want %q", filepath.Base(rules), line, got[line], why)
		}
	}
}

func TestTheSameWordsUnderAnotherLeadAreNoDuplicate(t *testing.T) {
	for content, want := range map[string]int{
		"A third font must justify:\n\n* loading cost\n\nMeasure each page's:\n\n* loading cost\n":  0,
		"Never log:\n- access tokens\n\nAccess tokens.\n":                                           0,
		"## Stack\n- Go and Postgres\n## Recent Changes\n- Added Go and Postgres\n":                 0,
		"Measure:\n- loading cost\n- layout shift\n- loading cost\n":                                1,
		"On trunk:\n- never force a push\n\nIn short:\n- never force a push\n":                      1,
		"Weigh:\n- size\n## Tests\n- tests live beside code\n## Layout\n- tests live beside code\n": 1,
	} {
		p, _, rules := project(t)
		must(t, os.WriteFile(rules, []byte(content), 0o644))
		m, err := p.Read("")
		must(t, err)
		if got := m.Review(t.Context()).Duplicates; len(got) != want {
			t.Errorf("%q gives %v", content, got)
		}
	}
}
