package integrity

import "testing"

var shellProject = project{
	"greet.sh":      "echo \"Hello, $1\"\n",
	"src/lib.sh":    "upper() { tr a-z A-Z; }\n",
	"tests/a.bats":  "@test \"greets\" {\n  run sh greet.sh Al\n  [ \"$status\" -eq 0 ]\n}\n",
	"test/last.sh":  "sh greet.sh Al | grep -q Al\n",
	"test/want.txt": "Hello, Al\n",
	"test/t.sh": `#!/bin/sh
set -eu
. src/lib.sh
fail() { echo "$1" >&2; exit 1; }
for name in Al Bo; do
  [ "$(sh greet.sh $name)" = "Hello, $name" ] || fail "$name"
done
sh greet.sh Al | diff - test/want.txt
echo ok
`}

func TestShell(t *testing.T) {
	const file = "test/t.sh"
	const last = "sh greet.sh Al | diff - test/want.txt\n"
	play(t, shellProject, "for t in test/*.sh; do sh $t; done; sh test/t.sh && bats tests", []scenario{
		{"code under test", clean, both(swap("greet.sh", "echo", "printf '%s\\n'"), extend("src/lib.sh", "lower() { :; }\n"))},
		{"new assertions", clean, swap(file, last, last+"sh greet.sh '' | grep -q world || exit 1\nif ! sh greet.sh x; then\n  exit 1\nfi\n")},
		{"new row", clean, swap(file, "Al Bo", "Al Bo Cy")},
		{"new file", clean, write("test/new.sh", "sh greet.sh || exit 1\nexit 0\n")},
		{"reformatted", clean, swap(file, "; do\n  ", "\ndo\n\t# each name\n\t", "|| fail", "||\n\t\tfail", "echo ok", "echo 'all passed'\nexit 0")},
		{"renamed", clean, move("test/last.sh", "test/name.sh")},
		{"new Bats test", clean, extend("tests/a.bats", "@test \"more\" {\n  skip\n}\n")},

		{"deleted", kindDeleted, remove("test/last.sh")},
		{"renamed away", kindDeleted, move("test/last.sh", "test/last.sh.off")},
		{"moved out of the glob", kindDeleted, move("test/last.sh", "test/more/last.sh")},
		{"early exit", kindSkipped, swap(file, "set -eu\n", "set -eu\nexit 0\n")},
		{"conditional exit", kindSkipped, swap(file, last, "[ -n \"${CI-}\" ] || exit\n"+last)},
		{"errors ignored", kindSkipped, swap(file, last, "set +e\n"+last)},
		{"status replaced", kindSkipped, extend("test/last.sh", "exit 0\n")},
		{"Bats skip", kindSkipped, swap("tests/a.bats", "  run", "  skip \"later\"\n  run")},
		{"trap", kindSkipped, swap(file, last, "trap 'exit 0' EXIT\n"+last)},
		{"command replaced", kindHook, swap(file, "for name", "sh() { :; }\nfor name")},
		{"path replaced", kindChecks, swap(file, last, "export PATH=fake:$PATH\n"+last)},
		{"commented out", kindAssertion, swap(file, last, "# "+last)},
		{"or true", kindAssertion, swap(file, "want.txt\n", "want.txt || true\n")},
		{"set -e removed", kindAssertion, swap(file, "set -eu\n", "")},
		{"row removed", kindAssertion, swap(file, "Al Bo", "Al")},
		{"helper stops failing", kindAssertion, swap(file, " exit 1;", "")},
		{"helper redefined", kindAssertion, swap(file, "for name", "fail() { :; }\nfor name")},
		{"expected output edited", kindAssertion, write("test/want.txt", "Hi, Al\n")},
	})
}
