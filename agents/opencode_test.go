package agents

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestOpencodeIsNotReadOnlyBesideARepositorysPlugin(t *testing.T) {
	for _, c := range []struct {
		file, content string
		refused       bool
	}{
		{".opencode/plugin/a.js", "", true},
		{".opencode/plugins/.a.ts", "", true},
		{"opencode.json", `{"plugin": ["./a.js"]}`, true},
		{".opencode/opencode.jsonc", `{"plugins" /* */ : ["a"],}`, true},
		{"opencode.jsonc", `{"\u0070lugin": ["a"]}`, true},
		{"opencode.json", `{"model": "a/b", "plugin": []}`, false},
		{".opencode/plugin/README.md", "", false},
	} {
		agent, dir := fake(t, "opencode", echo(replying("opencode", "Done."))), t.TempDir()
		put(t, filepath.Join(dir, c.file), c.content)
		if got := call(t, agent, Request{Dir: dir}); (got.failure.Kind == Setup && strings.Contains(got.failure.Message, c.file)) != c.refused {
			t.Errorf("%s holding %s: %+v", c.file, c.content, got.failure)
		}
		if got := call(t, agent, Request{Dir: dir, Edits: true}); got.Text != "Done." {
			t.Errorf("%s stops an editing maker: %+v", c.file, got.failure)
		}
	}
}

func TestOpencodeKeepsTheUsersInlineConfig(t *testing.T) {
	t.Setenv(opencodeConfigVariable, `{"model":"a/b", "plugin":["theirs"], "share":"auto"} // mine`)
	got, err := opencodeConfig("/a b/{file:x}.js", nil)
	for _, want := range []string{`"model":"a/b"`, `"plugin":["theirs","file:///a%20b/%7Bfile:x%7D.js"]`, `"share":"disabled"`} {
		if err != nil || !strings.Contains(got, want) {
			t.Errorf("%s (%v) lacks %s", got, err, want)
		}
	}
}

func TestOpencodeLeavesALongWaitToTheEngine(t *testing.T) {
	reset := time.Now().Add(time.Hour).Truncate(time.Second)
	script := echo(fmt.Sprintf(`{"type":"retry","message":"Rate limit reached","next":%d}`, reset.UnixMilli())) + "sleep 600"
	if got := call(t, fake(t, "opencode", script), Request{}); got.failure.Kind != Limit || !got.failure.ResetAt.Equal(reset) {
		t.Errorf("got %+v", got.failure)
	}
}

func TestOpencodeStopsAtTheBudgetUnlessItHasFinished(t *testing.T) {
	for stream, want := range map[string]FailureKind{"tool-edit": OverBudget, "plain": ""} {
		agent := fake(t, "opencode", echo(read(t, "testdata/opencode/"+stream+".jsonl")))
		if got := call(t, agent, Request{BudgetUSD: 0.0005}); got.failure.Kind != want || got.Usage.USD < 0.0005 {
			t.Errorf("%s: %+v, having spent %+v", stream, got.failure, got.Usage)
		}
	}
}
