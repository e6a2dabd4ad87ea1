package workspace

import "testing"

func TestOnlyAPlainInstallerIsKnownToIgnoreTheSource(t *testing.T) {
	for command, want := range map[string]bool{
		"npm ci": true,
		"(cd web && pnpm install --frozen-lockfile) && go mod download":             true,
		"python3 -m venv .venv && .venv/bin/pip install -q -r dev.txt -e '.[test]'": true,
		"CI=1 yarn":                    true,
		"uv sync --locked":             true,
		"npm ci && npm run generate":   false,
		"yarn build":                   false,
		"npm install-and-build":        false,
		"make deps":                    false,
		"sh gen.sh":                    false,
		"pip install $(cat packages)":  false,
		"pip install dist/*.whl":       false,
		"echo schema/* >gen/list":      false,
		"npm ci <answers":              false,
		"composer install":             false, // it runs the project's scripts, and indexes its classes
		"npm ci && 'an unclosed quote": false,
	} {
		if _, _, got := readSetup(command); got != want {
			t.Errorf("%s: only installs is %t", command, got)
		}
	}
}
