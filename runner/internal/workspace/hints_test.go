package workspace

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"loopgate/internal/git"
	"loopgate/state"
)

func TestHintsNeedASymptomAndADifference(t *testing.T) {
	top := t.TempDir()
	root, dir := filepath.Join(top, "src/apps/my repo"), filepath.Join(top, "cache/pool/area/my repo")
	for _, name := range []string{
		".gitignore", "web/index.js", "app/main.py", ".env", ".npmrc", "web/.env.local", "web/config.local.js", "app/local_settings.py", "data/users.csv",
		"bin/app", "coverage.out", "node_modules/debug/index.js", "node_modules/.bin/jest", "../../libs/x/Cargo.toml",
	} {
		content := map[string]string{".env": "DEBUG=1\nexport SHOP_DB_URL=x\n", ".gitignore": ".env*\n.npmrc\n*local*\ndata/\nbin/\n*.out\nnode_modules/\n"}[name]
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.Command("sh", "-ec", `cd "$0"; git init -q; git add -A; git checkout-index -a --prefix="$1/"`, root, dir).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	repo, err := git.Open(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	w := &Workspace{Dir: dir, repo: repo}
	for _, c := range []struct{ command, output, want string }{
		{"", "cat: .env: No such file or directory", "copy: [.env]"},
		{"", "node: .env: not found", "copy: [.env]"},
		{"", "Error: missing .env file", "copy: [.env]"},
		{"", "FileNotFoundError: [Errno 2] No such file or directory: '" + dir + "/data/users.csv'", "copy: [data/users.csv]"},
		{"cd web && npm test", "Error: ENOENT: no such file or directory, open '.env.local'", "copy: [web/.env.local]"},
		{"", "Error: Cannot find module './config.local'\nRequire stack:\n- " + dir + "/web/index.js", "copy: [web/config.local.js]"},
		{"", "ModuleNotFoundError: No module named 'app.local_settings'", "copy: [app/local_settings.py]"},
		{"", "KeyError: 'SHOP_DB_URL'", ".env, which sets SHOP_DB_URL"},
		{"test -f .env && make", "", "copy: [.env]"},
		{"", "npm error code E401", "copy: [.npmrc]"},
		{"", "sh: 1: jest: not found", "set `setup`"},
		{"", "Error: Cannot find module 'debug'", "set `setup`"},
		{"", "  failed to read `" + top + "/cache/pool/libs/x/Cargo.toml`", "../../libs/x/Cargo.toml is missing, as it lies outside"},
		{"", "main.go:3:8: x@v0.0.0: replacement directory ../../libs/x does not exist", "--in-place"},
		{"", "mise ERROR Config files in " + dir + "/mise.toml are not trusted.", "MISE_TRUSTED_CONFIG_PATHS"},
		{"", "direnv: error " + dir + "/.envrc is blocked. Run `direnv allow` to approve its content", "direnv allow"},
		{"", fmt.Sprintf("Error: http://%s is already used, make sure that nothing is running", server.Addr()), "another program has port"},

		{"", "AssertionError: 1 != 2", ""},
		{"", "cat: nowhere.txt: No such file or directory", ""},
		{"", "ModuleNotFoundError: No module named 'app.feature'", ""},
		{"", "open /tmp/Test123/.env: no such file or directory", ""},
		{"", "Error: ENOENT: no such file or directory, open '.env.local'", ""},
		{"", "warning: .env not found, using defaults\nFAIL sum", ""},
		{"", "✕ reports an error if .env is missing\n--- FAIL: TestLoad/missing_.env", ""},
		{"", "FAIL: could not find data for debug user", ""},
		{"", "DEBUG user is missing", ""},
		{"", `got "", want "SHOP_DB_URL is required"`, ""},
		{"[ -f .env ] && . ./.env; make", "", ""},
		{"go build -o bin/app .; bin/app", "syntax error\nsh: 1: bin/app: not found", ""},
		{"", "open coverage.out: no such file or directory", ""},
		{"", "listen tcp :0: bind: address already in use", ""},
	} {
		hints := w.Hints(t.Context(), state.CheckResult{Command: c.command, Output: c.output})
		if c.want == "" && hints != nil || c.want != "" && (len(hints) != 1 || !strings.Contains(hints[0].Text+hints[0].Fix, c.want)) {
			t.Errorf("%q printing %q gets %q, want %q", c.command, c.output, hints, c.want)
		}
	}
}
