package flowtest

import (
	"os"
	"strings"
	"testing"
)

// withVault gives the world's user a vault in ~/v, with these notes.
func (w *world) withVault(notes map[string]string) *world {
	for name, content := range notes {
		w.write("~/v/"+name, content)
	}
	w.sh("loopgate memory setup ~/v")
	return w
}

func (w *world) lacks(name, part string) {
	w.Helper()
	if strings.Contains(w.read(name), part) {
		w.Errorf("%q is in %s:\n%s", part, name, w.read(name))
	}
}

func TestMemoryOffersAVaultOutsideARepository(t *testing.T) {
	w := newWorld(t, nil)
	if err := os.RemoveAll(w.path(".git")); err != nil {
		t.Fatal(err)
	}
	w.sh("loopgate memory | grep 'No vault is in use'")
	term := w.start("memory")
	term.WaitFor("You have no vault yet", "Another folder", "enter set up")
	term.Press("5")
	term.WaitFor("No agent keeps notes")
	term.Press("2", "end", "enter")
	answer(term, "such as ~/notes", "~/v")
	term.WaitFor("Set up the vault here?")
	term.Press("y")
	term.WaitFor("Runs use the vault", "c capture")
	term.Press("c")
	answer(term, "A fact for every project", "password: hunter2hunter2")
	term.WaitFor("not saved", "secret")
	term.Press("ctrl+u")
	answer(term, "A fact for", "Staging listens on port 8080")
	term.WaitFor("created", "Knowledge")
	term.Press("4")
	term.WaitFor("Lessons belong to a git repository")
	term.Press("q")
	w.exits(term, 0)
	w.sh("grep -r 8080 ~/v/Knowledge; loopgate memory | grep '1 note, 0 in the inbox'; loopgate memory --json | grep '\"notes\": *1'")
}

func TestMemorySearchesEditsAndClosesFromHome(t *testing.T) {
	w := newWorld(t, map[string]string{"~/editor.sh": `echo "- Edited by hand" >>"$1"`}).withVault(map[string]string{
		"Knowledge/Cluster.md": "# Cluster\n- Kubernetes runs \x1b]0;owned\a in Oslo\n- password: hunter2hunter2\n",
		"Knowledge/Billing.md": "# Billing\n- Invoices go out monthly\n",
		"Knowledge/Theirs.md":  "# Theirs\n#project/other\n\n- Kubernetes is not used\n",
		"Daily/2020-01-02.md":  "## Open\n- [ ] Renew the certificate\n",
	})
	term := w.start()
	term.WaitFor("m memory")
	term.Press("m")
	term.WaitFor("[Working 1]", "of 10,000 characters", "Renew the certificate", " days")
	term.Press("end", "x")
	term.WaitFor("Close this item?")
	term.Press("y")
	term.WaitFor("Closed: Renew", "Nothing is open")
	term.Click(15, 1)
	term.WaitFor("[Notes]", "Invoices go out")
	term.Press("/")
	term.Type("kuber")
	term.WaitFor(`1 note for "kuber"`, "Knowledge/Cluster.md", "› • Kubernetes")
	term.Press("enter", "e")
	term.WaitFor("Edited by hand")
	term.Press("a")
	term.WaitFor(`2 notes for "kuber"`, "Theirs")
	if raw := term.Raw(); strings.Contains(raw, "]0;owned") || strings.Contains(raw, "hunter2") {
		t.Error("a note's escape code or secret reached the terminal")
	}
	term.Press("q")
	term.WaitFor("m memory")
	term.Press("q")
	w.exits(term, 0)
	w.sh("loopgate memory open | grep 'Nothing is open'")
}

func TestMemoryFilesTheInboxOnlyWhenConfirmed(t *testing.T) {
	const inbox = "- Staging runs Postgres\n- asdf\n- Dark mode\n- password: hunter2hunter2\n"
	w := newWorld(t, map[string]string{
		"~/triage.sh": `id=$(echo "$prompt" | grep -B2 asdf | grep -o 'Item [0-9a-f]*'); echo "{\"items\":[{\"id\":\"${id#Item }\",\"kind\":\"noise\"}]}"`,
	}).withVault(map[string]string{"Inbox/inbox.md": inbox})
	term := w.start("memory", "--agent", "scripted")
	term.WaitFor("Inbox 4")
	term.Press("3", "F")
	answer(term, "Topic", "Databases")
	term.WaitFor("1 of 4 sorted", "! held")
	term.Press("s")
	term.WaitFor("✗ noise asdf", "● fact  Staging")
	term.Press("down", "t", "q")
	term.WaitFor("Leave without filing?")
	term.Press("n", "w")
	term.WaitFor("File 3 items?")
	term.Press("enter", "n")
	term.WaitFor("3 of 4 sorted")
	if w.read("~/v/Inbox/inbox.md") != inbox {
		t.Errorf("written before a yes:\n%s", w.read("~/v/Inbox/inbox.md"))
	}
	term.Press("w", "y")
	term.WaitFor("facts 1, ideas 0, tasks 1, noise 1", "Working 1", "[Inbox 1]")
	w.has("~/v/Knowledge/databases.md", "Postgres")
	w.lacks("~/triage.prompts", "hunter2")
	term.Press("q")
	w.exits(term, 0)
}

func TestLeavingMemoryEndsItsAgent(t *testing.T) {
	w := newWorld(t, map[string]string{"~/triage.sh": `echo $$ >~/pid; echo >~/begun; exec sleep 600`}).withVault(map[string]string{"Inbox/inbox.md": "- asdf\n"})
	w.mkfifo("~/begun")
	term := w.start("memory", "--agent", "scripted")
	term.WaitFor("Inbox 1")
	term.Press("3", "s")
	w.read("~/begun")
	term.Press("esc")
	term.WaitFor("Stopped")
	w.ended("~/pid")
	term.Press("s")
	w.read("~/begun")
	term.Press("ctrl+c")
	w.exits(term, 130)
	w.ended("~/pid")
}

func TestMemoryTakesALessonThroughTheGateAndBack(t *testing.T) {
	w := newWorld(t, map[string]string{
		".loops/specs/fix.yaml": fix,
		"~/maker.sh":            `echo "$LOOPGATE_RUN" >a.txt; echo Changed it.`,
		"~/reflector.sh":        `echo '{"worked":"The fix.","didnt":"A round.","lesson":"The changelog gets forgotten.","target":"spec","change":"Add a line to CHANGELOG.md."}'`,
		"~/verifier.sh":         `set -- *.txt; printf 'verdict: keep\nwhy: Both met it.\nevidence: %s\n' "$1"`,
	}).withVault(nil)
	w.sh(`for i in 1 2; do loopgate run fix || [ $? = 3 ]; loopgate approve fix; git commit -qam next; done`)
	term := w.start("memory", "--agent", "scripted")
	term.WaitFor("Lessons 1")
	term.Press("4")
	term.WaitFor("● ready", "Evidence: 2 independent runs")
	term.Press("i")
	term.WaitFor("a approve")
	w.lacks(".loops/specs/fix.yaml", "CHANGELOG")
	term.Press("a")
	term.WaitFor("accepted")
	w.rested("improve")
	term.Press("q")
	term.WaitFor("✓ applied", "before  2 of 2 passed")
	w.has(".loops/specs/fix.yaml", "CHANGELOG")
	term.Press("u")
	term.WaitFor("Revert lesson", "- Add a line to CHANGELOG.md.")
	term.Press("y")
	term.WaitFor("1 reverted")
	w.lacks(".loops/specs/fix.yaml", "CHANGELOG")
}

func TestMemoryPromotesAndUndoesWithNoVault(t *testing.T) {
	const rules = "# Rules\n\n- Read `docs/gone.md` first\n"
	w := newWorld(t, map[string]string{"CLAUDE.md": rules})
	w.sh(`loopgate memory remember 'Always run the linter before committing'
printf %s '{"hook_event_name":"PostToolUseFailure","session_id":"s","tool_input":{"command":"make lint"},"error":"Exit code 2\nno rule"}' | loopgate hook --failure`)
	term := w.start("memory")
	term.WaitFor("You have no vault yet")
	term.Resize(120, 30)
	term.Press("5")
	term.WaitFor("of 200 lines", "CLAUDE.md:3", "Always run the linter", "make lint")
	term.Press("down", "p")
	term.WaitFor("Promote this note?", "+- Always run the linter")
	w.write("CLAUDE.md", rules+"- Be brief\n")
	term.Press("y")
	term.WaitFor("changed since", "(esc)", "4 lines")
	w.lacks("CLAUDE.md", "linter")
	term.Press("p")
	term.WaitFor("Promote this note?")
	term.Press("t")
	answer(term, "Rule file", "agents.md")
	term.WaitFor("Promote this note?", "AGENTS.md")
	term.Press("y")
	term.WaitFor("Done:")
	w.has("AGENTS.md", "linter")
	term.Press("u")
	term.WaitFor("Take this back?")
	term.Press("y")
	term.WaitFor("Took back", "Could be rules")
	w.lacks("AGENTS.md", "linter")
}
