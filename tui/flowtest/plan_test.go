package flowtest

import "testing"

func TestAPlansListIsEditedAtItsGates(t *testing.T) {
	w := newWorld(t, map[string]string{"todo.md": "- [ ] Say new\n  check: false\n", "~/editor.sh": `echo "- [ ] Unproved" >>"$1"`})
	term := w.start("plan", "todo.md", "--agent", "scripted")
	term.WaitFor("check: false", "a approve")
	term.Press("e")
	term.WaitFor("[ ] Unproved", "a approve")
	term.Press("a")
	term.WaitFor("The list cannot be used", "a approve")

	w.write("~/editor.sh", `grep -v Unproved "$1" >"$HOME/list"; cat "$HOME/list" >"$1"; echo "  Take care." >>"$1"`)
	term.Press("e")
	term.WaitFor("Take care.", "a approve")
	term.Press("a")
	term.WaitFor("gate: stalled", "r reply")
	term.Press("e")
	term.WaitFor("takes the list as you saved it")
}
