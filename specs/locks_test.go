package specs

import (
	"os"
	"path/filepath"
	"testing"

	"loopgate/internal/git"
)

func TestSetupNeedsOnlyALockFileThatReachesTheWorkspace(t *testing.T) {
	for _, c := range []struct {
		lock, ignore string
		committed    bool
		want         string
	}{
		{"package-lock.json", "package-lock.json", false, "npm install --no-package-lock"},
		{"package-lock.json", "package-lock.json", true, "npm ci"},
		{"package-lock.json", "yarn.lock", false, "npm ci"},
		{"web/package-lock.json", "/web/package-lock.json", false, "(cd web && npm install --no-package-lock)"},
		{"web/package-lock.json", "/package-lock.json", false, "(cd web && npm ci)"},
		{"yarn.lock", "*.lock", false, "yarn install"},
		{"pnpm-lock.yaml", "pnpm-lock.yaml", false, "pnpm install"},
		{"bun.lock", "bun.lock", false, "bun install"},
	} {
		root := t.TempDir()
		put := func(name, content string) {
			file := filepath.Join(root, name)
			if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		put(filepath.Join(filepath.Dir(c.lock), "package.json"), `{"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "10"}}`)
		if c.committed {
			put(c.lock, "")
		}
		if _, err := git.Init(t.Context(), root, "Start"); err != nil {
			t.Fatal(err)
		}
		put(c.lock, "")
		put(".gitignore", c.ignore)
		if survey := SurveyOf(root); survey.Setup(survey.Checks()) != c.want {
			t.Errorf("%+v: %q", c, survey.Setup(survey.Checks()))
		}
	}
}
