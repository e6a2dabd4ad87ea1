package specs

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const (
	tested     = `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "29"}}`
	workspaces = `{"workspaces": ["packages/*"]}`
	venv       = "python3 -m venv .venv && .venv/bin/pip install -q "
)

// Each key is the setup, then the tests, then the linters in brackets.
var projects = map[string][]string{
	"":                                {"package.json", `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1", "lint": "eslint"}}`},
	"make test; [go vet ./...]":       {"Makefile", "build test: x\n\tgo test\n", "go.mod", ""},
	"npm ci; make check; [make lint]": {"Makefile", "check:\nlint:\n", "package.json", tested, "package-lock.json", ""},
	"cd 'my api' && go test ./...; [cd 'my api' && go vet ./...]": {
		"my api/go.mod", "",
	},
	"go test ./...; [golangci-lint run]": {
		"Makefile", ".PHONY: test\ntest := 1\nunittest:\n", "go.mod", "", ".golangci.yml", "", "testdata/go.mod", "", "a' b/go.mod", "", "$(x)/go.mod", "",
	},

	"npm test":                                    {"package.json", `{"scripts": {"test": "node --test", "lint": "eslint --fix"}}`},
	"CI=true npm test; [npm run lint]":            {"package.json", `{"scripts": {"test": "react-scripts test", "lint": "eslint"}}`},
	"npm install --no-package-lock; npm test":     {"package.json", tested, "node_modules/x/package.json", tested},
	"pnpm install --frozen-lockfile; pnpm test":   {"package.json", bom + tested, "pnpm-lock.yaml", ""},
	"yarn install --frozen-lockfile; yarn test":   {"package.json", tested, "yarn.lock", ""},
	"yarn install --immutable; yarn test":         {"package.json", `{"packageManager": "yarn@4.0.0",` + tested[1:], "yarn.lock", ""},
	"bun install --frozen-lockfile; bun run test": {"package.json", tested, "bun.lock", ""},

	"python3 -m pytest":                                                       {"tests/test_a.py", "def test_a(): pass"},
	"python3 -m unittest discover -s tests":                                   {"tests/test_a.py", "class A(unittest.TestCase): pass"},
	"uv sync --locked; uv run pytest; [uv run ruff check .]":                  {"pyproject.toml", "[tool.pytest]\n[tool.ruff]", "uv.lock", ""},
	"poetry install --no-interaction; poetry run pytest":                      {"pyproject.toml", "[tool.poetry]", "tests/conftest.py", ""},
	"pdm sync; pdm run pytest":                                                {"pyproject.toml", "pytest", "pdm.lock", ""},
	"pipenv install --dev; pipenv run pytest":                                 {"Pipfile", "pytest"},
	venv + "-r requirements.txt; PATH=.venv/bin:$PATH python3 manage.py test": {"requirements.txt", "django", "manage.py", ""},
	venv + "-e '.[test]' pytest; PATH=.venv/bin:$PATH python3 -m pytest": {
		"pyproject.toml", "[project]\n[project.optional-dependencies]\ntest = ['pytest']\n[other]\ndev = 1",
	},

	"mvn -B test; [mvn -B spotless:check]":                     {"pom.xml", "spotless", "core/pom.xml", ""},
	"./gradlew test":                                           {"settings.gradle.kts", "", "gradlew", "", "app/build.gradle.kts", ""},
	"bundle install; bundle exec rspec; [bundle exec rubocop]": {"Gemfile", "", ".rspec", "", ".rubocop.yml", ""},
	"bundle install; bin/rails test":                           {"Gemfile", "", "bin/rails", ""},
	"composer install --no-interaction; composer test":         {"composer.json", `{"scripts": {"test": ["phpunit"]}}`},
	"composer install --no-interaction; vendor/bin/phpunit":    {"composer.json", "{}", "phpunit.xml.dist", ""},
	"cargo test; [cargo clippy]":                               {"Cargo.toml", "", "Gemfile", "gem 'jekyll'"},

	"cd lib && cargo test; [cd lib && cargo clippy]": {
		"lib/Cargo.toml", "[dev-dependencies]\nafl = '1'", "fuzz/Cargo.toml", "", "lib/hunt/Cargo.toml", "[package.metadata]\r\ncargo-fuzz = true",
		"afl/Cargo.toml", "[dependencies]\nlib = '1'\nafl = '1'",
	},
	"cargo test --workspace --exclude a-fuzz; [cargo clippy --workspace --exclude a-fuzz]": {
		"Cargo.toml", "[workspace]\nmembers = [\n  \"crates/*\",\n]", "crates/a/Cargo.toml", `name = "a"`,
		"crates/b/Cargo.toml", "name = \"a-fuzz\"\n[dependencies]\nlibfuzzer-sys = '0.4'",
	},
	"pnpm test; pnpm run typecheck": {"package.json", `{"scripts": {"test": "vitest", "typecheck": "tsc"}}`, "pnpm-lock.yaml", ""},
	"npm run check-types":           {"package.json", `{"scripts": {"typecheck": "tsc -w", "check-types": "tsc"}}`},
	"yarn test":                     {"package.json", `{"scripts": {"test": "yarn typecheck && jest", "typecheck": "tsc"}}`, "yarn.lock", ""},

	"cargo test --workspace; [cargo clippy --workspace]": {"Cargo.toml", "[workspace]", "crates/a/Cargo.toml", ""},
	"npm ci; npm test --workspaces --if-present":         {"package.json", workspaces, "package-lock.json", "", "packages/a/package.json", tested},
	"pnpm install; pnpm -r --if-present run test":        {"package.json", "{}", "pnpm-workspace.yaml", "", "apps/a/package.json", tested},
	"go test ./...; [go vet ./...]":                      {"go.mod", "", "package.json", workspaces, "packages/a/package.json", "{}"},
	"(cd web && npm ci); cd web && npm test; cd services/api && go test ./...; [cd services/api && go vet ./...]": {
		"services/api/go.mod", "", "web/package.json", tested, "web/package-lock.json", "",
	},
}

func TestSurvey(t *testing.T) {
	for want, files := range projects {
		survey := SurveyOf(folder(t, files...))
		checks := survey.Checks()
		got := survey.Setup(checks)
		for _, check := range checks {
			got += "; " + fmt.Sprintf(map[bool]string{false: "%s", true: "[%s]"}[check.Optional], check.Run)
		}
		if got = strings.TrimPrefix(got, "; "); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
		config, err := ParseConfig("config.yaml", RenderConfig(checks, survey.Setup(checks)))
		if err != nil || !reflect.DeepEqual(config.Checks, checks) || config.Setup != survey.Setup(checks) {
			t.Errorf("the config for %q reads back as %+v, %v", want, config, err)
		}
	}
}

func TestTheUsersEnvironmentStandsInForAMissingManager(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	root := folder(t, "pyproject.toml", "[tool.pytest]\n[tool.ruff]", "uv.lock", "", "venv/pyvenv.cfg", "")
	if got := SurveyOf(root).Parts[0]; got.Setup != "" || got.Lint != "" || got.Test != "PATH=venv/bin:$PATH python3 -m pytest" {
		t.Errorf("without uv: %+v", got)
	}
	if err := os.WriteFile(filepath.Join(bin, "uv"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	if got := SurveyOf(root).Parts[0]; got.Setup != "uv sync --locked" || got.Test != "uv run pytest" {
		t.Errorf("with uv: %+v", got)
	}
}

func TestASurveyIsBounded(t *testing.T) {
	var files []string
	for i := range mostParts + 3 {
		files = append(files, fmt.Sprintf("m%d/go.mod", i), "")
	}
	if survey := SurveyOf(folder(t, files...)); len(survey.Parts) != mostParts || survey.More != 3 {
		t.Errorf("got %d parts and %d more", len(survey.Parts), survey.More)
	}
}

func TestSetupIsGuessedOnlyWhereNothingSaysOtherwise(t *testing.T) {
	root, jest := folder(t, "package.json", tested, "package-lock.json", ""), []Check{{Run: "npx jest a"}}
	if got := (Config{}).GuessSetup(root, jest); got != "npm ci" {
		t.Errorf("got %q", got)
	}
	if got := (Config{}).GuessSetup(root, []Check{{Run: "grep a README.md"}}); got != "" {
		t.Errorf("a check that needs no Node got %q", got)
	}
	for _, config := range []Config{{Setup: "./mine"}, {Checks: jest}, {Copy: []string{"node_modules"}}} {
		if got := config.GuessSetup(root, jest); got != "" {
			t.Errorf("%+v got %q", config, got)
		}
	}
}
