package curate

import "testing"

func TestWhatRepeatsAndWhatContradicts(t *testing.T) {
	for _, pair := range [][3]string{
		{"repeat", "This project uses pnpm, not npm", "Use pnpm not npm (npm install fails)"},
		{"repeat", "Before committing, run `make test`", "Always run `make test` before you commit."},
		{"repeat", "Don't edit generated files", "Never edit the generated files"},
		{"repeat", "Don't forget to restart the worker", "Restart the worker"},
		{"repeat", "提交前运行测试", "提交前运行测试。"},
		{"conflict", "Always use semicolons", "Never use semicolons"},
		{"conflict", "Prefer tabs over spaces", "Prefer spaces over tabs"},
		{"conflict", "Use yarn for installs", "Use pnpm for installs"},
		{"conflict", "Run `make migrate` before `make seed`", "Run `make seed` before `make migrate`"},
		{"conflict", "Enable the slow query log on staging database hosts during weekend load tests", "Disable the slow query log on staging database hosts during weekend load tests"},
		{"neither", "Never push to main", "Push to feature branches"},
		{"neither", "Use tabs in Go files", "Use spaces in YAML files"},
		{"neither", "Use pnpm, not npm", "We publish to npm"},
		{"neither", "The users service validates input with zod", "The orders service validates input with zod"},
		{"neither", "Don't migrate production without a backup", "Migrate with `make migrate`"},
	} {
		for _, order := range [][2]int{{1, 2}, {2, 1}} {
			a, b := stated(pair[order[0]], ""), stated(pair[order[1]], "")
			if repeats, conflict := a.repeats(b), a.contradicts(b) != ""; repeats != (pair[0] == "repeat") || conflict != (pair[0] == "conflict") {
				t.Errorf("%q: repeats %t, conflict %t", pair, repeats, conflict)
			}
		}
	}
}

// The digests are those that loopgate 0.1.0 stored for these notes.
func TestStoredRemindersStillNameTheirNotes(t *testing.T) {
	for prose, want := range map[string]string{
		"Deployments need the staging credentials, not production ones": "f1f34b54b2",
		"Retries are logged by `queue_worker` in src/jobs/":             "d9d422ee35",
	} {
		if got := reminderKey(&entry{source: &source{}, prose: prose}); got != want {
			t.Errorf("%q has the key %s, want %s", prose, got, want)
		}
	}
}

func TestEveryRivalIsKnownByItsStem(t *testing.T) {
	for _, pair := range [][2]string{{"npm", "pnpm"}, {"yarn", "bun"}, {"tabs", "spaces"}, {"jest", "vitest"}, {"mocha", "jest"}, {"pip", "poetry"}, {"uv", "pipenv"}, {"pytest", "unittest"}, {"eslint", "biome"}} {
		if stated("Use "+pair[0], "").contradicts(stated("Use "+pair[1], "")) == "" {
			t.Errorf("%s and %s are not rivals", pair[0], pair[1])
		}
	}
}
