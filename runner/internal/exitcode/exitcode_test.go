package exitcode

import "testing"

func TestAlwaysZero(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {"true", "/bin/true", ":", "# later", "exit 0", "echo ok", "make || true", "make; echo $?", "make | tail -3", "true || make", "make &",
			"(make || :)", "sh -c 'make || exit 0'", "! false", "[ 1 = 1 ]", "test 1", "ls", "grep x y | wc -l", "if make; then echo a; else echo b; fi"},
		false: {"make", "false", "! true", "make && echo ok", "make || exit 1; echo ok", "set -e; make; echo ok", "ls a.go", "echo x | grep -q y",
			`[ "$(cat a)" = "$(cat b)" ]`, `test "$(cat a)"`, "make || { echo no; exit 1; }", "./date", `sh -c "$CHECK"`, "if make; then :; else false; fi"},
	} {
		for _, command := range commands {
			if got, err := AlwaysZero(command); got != want || err != nil {
				t.Errorf("%s gave %v, %v", command, got, err)
			}
		}
	}
}
