package specs

import (
	"maps"
	"slices"
	"testing"
)

func TestEnvIsReadAsWritten(t *testing.T) {
	want := Env{"PORT": "010", "DEBUG": "no", "CI": "", "my_var": " a=b "}
	for _, source := range []string{
		`env: {PORT: 010, DEBUG: no, CI: "", my_var: " a=b ", LEFT_OUT: }`,
		`env: [PORT=010, DEBUG=no, CI=, "my_var= a=b "]`,
	} {
		spec := mustParse(t, "s.yaml", "goal: a\n"+source)
		if again := mustParse(t, "s.yaml", string(Render(spec))); !maps.Equal(spec.Env, want) || !maps.Equal(again.Env, want) {
			t.Errorf("%s is read as %q, and then as %q", source, spec.Env, again.Env)
		}
	}
	for source, says := range map[string]string{
		"env: .env":                           "list it under copy",
		"env: {my-var: 1}":                    "cannot name a variable",
		"env: {LOOPGATE_RUN: x}":              "loopgate's own",
		"env: {CODEX_HOME: x}":                "in your shell instead",
		"env: [A=1, A=2]":                     "already set",
		"env: {A: [1]}":                       "env.A: expected one piece of text",
		`env: {A: "a\0"}`:                     "NUL",
		"env: {A: $((3000 + LOOPGATE_SLOT))}": "no shell reads this",
		`env: {A: "${B%x}"}`:                  "no shell reads this",
	} {
		_, err := ParseConfig("config.yaml", []byte(source))
		wantError(t, err, 1, says)
	}
}

func TestEnvExpands(t *testing.T) {
	outer := Env{"SLOT": "2", "PATH": "/bin", "ODD": "$SLOT"}
	got := Env{
		"A": "http://localhost:${PORT}/$SLOT", "PORT": "300${SLOT}", "PATH": "bin:$PATH", "B": "${NONE}|${NONE:-else}|${SLOT:-else}",
		"C": "pa$$word $2b$10$abc $", "D": "$${SLOT} $$(date)", "E": "$ODD", "X": "x${Y}", "Y": "y${X}",
	}.Expand(func(name string) (string, bool) { value, set := outer[name]; return value, set })
	want := []string{
		"A=http://localhost:3002/2", "B=|else|2", "C=pa$$word $2b$10$abc $", "D=${SLOT} $(date)", "E=$SLOT", "PATH=bin:/bin", "PORT=3002", "X=xy", "Y=y",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
