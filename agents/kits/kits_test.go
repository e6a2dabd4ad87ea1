package kits

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestABadKitIsRefusedWithItsReason(t *testing.T) {
	const spec, command, header = "specs: [a.yaml]", "commands: [a.md]", "---\ndescription: d\n---\n"
	for _, c := range []struct{ entry, content, want string }{
		{"specs: [/a.yaml]", "", "must be a path inside"},
		{"specs: [x/../a.yaml]", "", "must be a path inside"},
		{"specs: [link.yaml]", "goal: g", "is a link"},
		{"specs: [here/a.yaml]", "goal: g", "behind a link"},
		{"specs: [pipe.yaml]", "", "plain files only"},
		{"specs: [b.yaml]", "", "is missing"},
		{"specs: [a.md]", "goal: g", "ends in .yaml"},
		{"specs: [a.yaml, a.yaml]", "goal: g", "the name of another file"},
		{"specs: []", "", "needs a spec"},
		{spec, "gaol: g", "a.yaml:1"},
		{spec, "goal: " + strings.Repeat("g", largestFile), "larger than 64 KiB"},
		{spec, "goal: g # \x1b[2K", "U+001B"},
		{spec, "goal: g \U000e0041", "U+E0041"},
		{spec, `{goal: g, checks: ["rm x #\e[2Ktrue"]}`, "U+001B"},
		{spec + `, setup: ["rm x #\rtrue"]`, "goal: g", "U+000D"},
		{command, "No front matter", "a chat command is"},
		{"commands: [guard.md]", header + "Mine", "has a chat command named guard"},
		{command, header + "Now !`make`", "without asking"},
		{command, header + "```!\nmake\n```", "without asking"},
		{command, header + "Now !{make}", "without asking"},
		{command, header + `Now !{{command "init"}}`, "without asking"},
		{command, header + "Read @~/notes", "without asking"},
		{command, "---\ndescription: d\nruns: [approve]\n---\nx", `may not hold "approve"`},
		{command, "---\ndescription: d\nruns: ['status:*), Bash(rm']\n---\nx", "may not hold"},
		{command, "---\ndescription: d\nallowed-tools: Bash\n---\nx", "allowed-tools"},
	} {
		dir := folder(t, map[string]string{
			manifestName: "version: 1\nkits: [{name: k, " + c.entry + "}]", "a.yaml": c.content, "a.md": c.content, "guard.md": c.content,
		})
		if os.Symlink("a.yaml", dir+"/link.yaml") != nil || os.Symlink(".", dir+"/here") != nil || syscall.Mkfifo(dir+"/pipe.yaml", 0o600) != nil {
			t.Fatal("cannot make the odd files")
		}
		all, err := Load(t.Context(), dir)
		if err == nil {
			_, err = Pick(all, []string{"k"})
		}
		if err == nil || !strings.Contains(err.Error(), c.want) || hidden(err.Error()) != "" {
			t.Errorf("%s with %.60q: got %v, want %s", c.entry, c.content, err, c.want)
		}
	}
}

func TestABadManifestIsRefusedWithItsReason(t *testing.T) {
	for content, want := range map[string]string{
		"":                                       `needs the line "version: 1"`,
		"version: 2\nnews: 1":                    "update loopgate",
		"version: 1":                             "from 1 to 50 kits",
		"version: 1\nkits: [{name: a, spec: x}]": "line 2: field spec not found; a manifest has",
		"version: 1\nkits: [{name: ../a}]":       "cannot name a kit",
		"version: 1\nkits: [{name: a}, {name: a}]": "two kits",
	} {
		if _, err := Load(t.Context(), folder(t, map[string]string{manifestName: content})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestAKitSavedOnWindowsIsRead(t *testing.T) {
	all, err := Load(t.Context(), folder(t, map[string]string{
		manifestName: "\ufeffversion: 1\r\nkits:\r\n- name: k\r\n  commands: [a.md]",
		"a.md":       "\xff\xfe" + strings.Join(strings.Split("---\r\ndescription: d\r\n---\r\nHi", ""), "\x00") + "\x00",
	}))
	if err != nil || all[0].Err != nil || all[0].Texts()[0].Content != "---\ndescription: d\n---\nHi" {
		t.Errorf("got %+v, %v", all, err)
	}
}

func TestAPrivateRepositoryAsksForNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="kits"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	home := folder(t, map[string]string{"ask": "#!/bin/sh\ntouch \"$0.ed\"\necho x\n"})
	for name, value := range map[string]string{
		"HOME": home, "XDG_CONFIG_HOME": home, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ASKPASS": home + "/ask", "SSH_ASKPASS": home + "/ask", "no_proxy": "*",
	} {
		t.Setenv(name, value)
	}
	for _, user := range []string{"", "me:hunter2@"} {
		_, err := Load(t.Context(), strings.Replace(server.URL, "//", "//"+user, 1)+"/kits.git")
		if err == nil || !strings.Contains(err.Error(), "asks for no password") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	}
	if _, err := os.Stat(home + "/ask.ed"); err == nil {
		t.Error("git asked for a password")
	}
}

func TestSnippetsFindsCodeInEveryForm(t *testing.T) {
	got := snippets("Run `one` or ``two `x` too``, and `three\nwrapped`.\n\nA stray ` tick.\n\n    four\n\n" +
		"1. Then:\n   ~~~text\n   five\n   ~~~\n````\nsix\n```\nseven\n````\n```eight```\n```sh\nnever closed")
	want := []string{"one", "two `x` too", "three wrapped", "four", "five", "six\n```\nseven", "eight", "never closed"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
