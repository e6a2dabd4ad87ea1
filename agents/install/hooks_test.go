package install

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var claudeHooks = tools[0].hooks

const theirs = `{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo // ] }"}]}`

var userSettings = []string{
	`{}`, "{}\n", `{"hooks": {}}`, `{"hooks":{"PreToolUse":[]}}`, `{"z":1e999,"a":"\u00e9\/"}`,
	"{\n  \"hooks\": {\n    \"Stop\": []\n  },\n  \"model\": \"opus\"\n}\n",
	"{\n    \"hooks\": {\n        \"PreToolUse\": [\n            " + theirs + " // mine, all mine\n        ]\n    }\n}\n",
	"\ufeff// top\r\n{\r\n\t\"a\": 1, /* , */\r\n\t\"b\": [1, 2,],\r\n\t// last\r\n}\r\n// end",
	"{\n  // nothing yet\n}", "{ /* nothing */ }", "{\"a\": 1 // one\n}", "{\"a\": 1 /* c */ ,}",
	`{"hooks": {"PreToolUse": [` + theirs + `]}, "hooks": {"Stop": []}}`, "{\"caf\xe9\": true}",
}

// roundTrip adds both hooks, and takes them out in either order. It returns what is left.
func roundTrip(t interface{ Fatalf(string, ...any) }, source string, first, second hookKind) string {
	for _, kind := range []hookKind{chatHook, guardHook} {
		edited, err := claudeHooks.with(source, true, kind)
		again, _ := claudeHooks.with(edited, true, kind)
		if err != nil || again != edited || !holds(edited, kind) || !isSubsequence(source, edited) {
			t.Fatalf("adding %s to\n%s\ngave %v\n%s", kind, source, err, edited)
		}
		source = edited
	}
	one, err := claudeHooks.without(source, first)
	if err != nil || holds(one, first) || !holds(one, second) {
		t.Fatalf("taking %s out of\n%s\ngave %v\n%s", first, source, err, one)
	}
	none, err := claudeHooks.without(one, second)
	if err != nil || holds(none, second) {
		t.Fatalf("taking %s out of\n%s\ngave %v\n%s", second, one, err, none)
	}
	return none
}

func holds(source string, kind hookKind) bool {
	s, err := claudeHooks.parse(source)
	group, _ := s.find(kind)
	return err == nil && group != nil
}

func isSubsequence(part, whole string) bool {
	for i := 0; i < len(whole) && part != ""; i++ {
		if whole[i] == part[0] {
			part = part[1:]
		}
	}
	return part == ""
}

func TestRemovingRestoresEveryByte(t *testing.T) {
	for _, source := range userSettings {
		for _, left := range []string{roundTrip(t, source, chatHook, guardHook), roundTrip(t, source, guardHook, chatHook)} {
			if left != source {
				t.Errorf("%q became %q", source, left)
			}
		}
	}
}

func TestAnEmptyListOrObjectKeepsItsSpace(t *testing.T) {
	for _, source := range []string{`{"hooks": {"PreToolUse": [ ]}}`, `{"hooks": { }}`, "{  }\n"} {
		if left := roundTrip(t, source, chatHook, guardHook); left != source {
			t.Errorf("%q became %q", source, left)
		}
	}
}

func TestAnyLayoutIsRestored(t *testing.T) {
	gap := rapid.SampledFrom([]string{"", "", " ", "\n", "\r\n\t", " // a, ] }\n  ", "/* \" , */", "\n/* a\nb */\n"})
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SampledFrom([]string{
			`~{~"a"~:~1~^}~`, `~{~"hooks"~:~{~"Stop":[]~^}~,~"b":[~]~^}~`, `~{~"hooks":{~"PreToolUse"~:~[~` + theirs + `~,~` + theirs + `~^]~^}~}~`,
		}).Draw(t, "shape")
		var source strings.Builder
		for _, r := range shape {
			switch r {
			case '~':
				source.WriteString(gap.Draw(t, "gap"))
			case '^':
				source.WriteString(rapid.SampledFrom([]string{"", ","}).Draw(t, "comma") + gap.Draw(t, "gap"))
			default:
				source.WriteRune(r)
			}
		}
		if left := roundTrip(t, source.String(), chatHook, guardHook); left != source.String() {
			t.Fatalf("%q became %q", &source, left)
		}
	})
}

func TestHooksAddedSinceAreKept(t *testing.T) {
	const ours, other = `{"command": "loopgate hook --guard"}`, `{"command": "mine"}`
	wrap := func(list string) string { return `{"hooks": {"PreToolUse": [` + list + `]}}` }
	for source, want := range map[string]string{
		wrap(`{"hooks": [` + ours + `,` + other + `]}`):                               wrap(`{"hooks": [` + other + `]}`),
		wrap(`{"hooks": [` + ours + `]},` + theirs + `, {"hooks": [` + ours + `]}`):   wrap(theirs),
		wrap("// why\n" + `{"hooks": [` + ours + `]}`):                                wrap("// why\n"),
		wrap(theirs + ", // why,\n" + `{"hooks": [` + ours + `]}`):                    wrap(theirs + " // why,\n"),
		`{"hooks": {"PreToolUse": [{"hooks": [` + ours + `]}]},` + "\n" + `"new": 1}`: "{\n" + `"new": 1}`,
		wrap(`{"hooks": [` + ours + `]}`):                                             "",
	} {
		if got, err := claudeHooks.without(source, guardHook); err != nil || got != want {
			t.Errorf("%q became %q, %v; want %q", source, got, err, want)
		}
	}
}

// What each chat takes was seen with Claude Code 2.1.358, Gemini CLI 0.72.0 and Codex 0.177.3.
func TestAFileThatTheChatIgnoresIsNamed(t *testing.T) {
	for source, ignoredBy := range map[string]string{
		`{"a": "// ,]"}`: "", "// c\n{}": "claude codex", "\ufeff{}": "gemini codex", `{"a": [1,]}`: "claude gemini codex",
	} {
		for _, tool := range tools[:3] {
			if got := tool.hooks.hindrance(source); (got != "") != strings.Contains(ignoredBy, tool.Name) {
				t.Errorf("%s, %q: %q", tool.Name, source, got)
			}
		}
	}
}

func FuzzSettings(f *testing.F) {
	for _, source := range userSettings {
		f.Add(source)
	}
	f.Add("{,}")
	solid := func(s string) string { return strings.Join(strings.Fields(s), "") }
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := claudeHooks.parse(source); err != nil || strings.Contains(source, "loopgate") {
			_, _ = claudeHooks.with(source, true, chatHook) // it must not panic
			return
		}
		if left := roundTrip(t, source, guardHook, chatHook); solid(left) != solid(source) {
			t.Errorf("%q became %q", source, left)
		}
	})
}
