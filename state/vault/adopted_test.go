package vault

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"loopgate/internal/soak"
)

func TestEachLineOfTheInboxIsAnItem(t *testing.T) {
	for content, want := range map[string]string{
		"call the bank\r\nidea: a dark mode\r\n":                                  "call the bank|idea: a dark mode",
		"# Inbox\n\n" + inboxHint + "\n\n- one\n  more\ntwo\n  - nested\n3. 三\n":  "one\nmore|two\n- nested|三",
		"---\ntags: [inbox]\n---\n# Inbox\n*Raw capture,\none a line.*\n\nreal\n": "real",
		"<!-- Drop one\n- a line\n-->\n%% aside %%\n---\n#todo\n-\nreal\n":        "real",
		"# Inbox\n> My queue\n\nShopping:\n- milk\n\n> a quote\n> goes on\n":      "milk|> a quote\n> goes on",
		"# Inbox\nAdd one bullet for each thought, from any device, and the next triage\nsorts them.\nEmpty my inbox.\n" +
			"The staging database moved to the new cluster last week, and it now\nlistens on 5433.\nnext\n": "Empty my inbox.|The staging database moved to the new cluster last week, and it now\nlistens on 5433.|next",
		"## Shop\n\n**Home:** `Projects/shop.md`\n\n**Later:**\n\n- a\n\n**Read:** `b.md`\n**Ask:**\n  Ann\n": "a|**Read:** `b.md`|**Ask:**\nAnn",
		"  - a\n  - b\n```\ncode\n```\n| x | y |\n":                                                           "a|b",
	} {
		var got []string
		for _, item := range itemsOf(inboxFile, strings.ReplaceAll(content, "\r", "")) {
			got = append(got, item.Text)
		}
		same(t, strings.Join(got, "|"), want)
	}
}

func TestTriageTakesOnlyItsOwnPlainLines(t *testing.T) {
	v := scratch(t)
	put(t, v, inboxFile, "\ufeff# Inbox\r\ncall the bank\r\nhmm\r\nidea: a dark mode")
	items, err := v.Inbox(Project{})
	must(t, err)
	_, err = v.Triage(t.Context(), Project{}, true, time.Now(), items)
	must(t, err)
	same(t, onDisk(t, v, inboxFile), "\ufeff# Inbox\r\nhmm\r\n")
}

func TestPlaceholdersReachNoPrompt(t *testing.T) {
	v := scratch(t)
	kept := []string{"- Ports: [80, 443]", "- Launch date: TBD", "_Never fill in a form for me._", "- Dates are YYYY-MM-DD", "- [Your guide](https://example.com)", "- TODO lists go in Things"}
	put(t, v, IndexFile, "## Who\n- (the interview fills this in — who you are,\n  and what you build)\n- Name: [Your name]\n## Goals\n- (none yet)\n- TODO\n"+
		"## Facts\n"+strings.Join(kept, "\n\n")+"\n## Index\n- [voice](Profiles/voice.md)\n- [Sample](Knowledge/sample.md)\n")
	put(t, v, "Profiles/voice.md", "# voice profile\n\n_Run /profile-interview to fill this in._\n")
	put(t, v, "Profiles/taste.md", "| Name | [Your name] |\n- Tools: [e.g., Vim]\n- City: {{city}}\n- Detail: [Brief/Detailed]\n")
	put(t, v, "Knowledge/sample.md", "# Sample\nAbout exports.\n\nDelete this note once you have a few real ones.\n")
	memory, err := v.Recall(Request{Goal: "exports"})
	must(t, err)
	_, got, _ := strings.Cut(memory.Text, ")\n")
	same(t, got+memory.Taste, "### Facts\n"+strings.Join(kept, "\n")+"\n</"+wrapper+">\n")
}

func TestAFormLosesOnlyWhatNobodyWrote(t *testing.T) {
	const form = "- City: [Your city]\n- Tools: [e.g., Vim]\n- Hours: [e.g., 9-5]\n- (none yet)\n"
	for content, want := range map[string]string{
		form + "- Detail: [Brief/Detailed]\n":                                                                  "",
		"## Facts\n- \n- [ ]\n\n---\n## People\n| Who | Role |\n|-|-|\n| | |\n":                                "",
		"| | |\n|-|-|\n| Ann | Ops |\n":                                                                        "| | |\n|-|-|\n| Ann | Ops |",
		"> Answer in German. Keep this file short.\n## Me\n" + form:                                            "> Answer in German. Keep this file short.",
		"- Name: [Ann]\n" + form:                                                                               "- Name: [Ann]",
		form + "- Ports: [80, 443]\n- Keep job descriptions here\n":                                            "- Ports: [80, 443]\n- Keep job descriptions here",
		form + "- Boss: [Ann Lee]\n- [Second priority]\n":                                                      "- Boss: [Ann Lee]",
		"- [Role, duties]\n- **[Project 1]** — [Brief status]\n- [Deadline 1]\n- [ops] We deploy on Fridays\n": "- [ops] We deploy on Fridays",
		"- Tone: [short and dry]\n- Stack: [go, sql]\n- City: [Your city]\n":                                   "- Tone: [short and dry]\n- Stack: [go, sql]",
		"- [keep it short]\n- [use tabs]\n- [ask first]\n":                                                     "- [keep it short]\n- [use tabs]\n- [ask first]",
		"- YYYY-MM-DD: what happened\n- YYYY-MM-DD is how I write dates\n":                                     "- YYYY-MM-DD is how I write dates",
	} {
		n, _ := parseFilled(content)
		same(t, strings.Join(visible(n.lines, Project{}), "\n"), want)
	}
}

func TestNothingIsNoOpenItem(t *testing.T) {
	for _, none := range []string{"nothing", "Nothing.", "**None**", "_none_", "nothing — all done", "none (shipped)", "Nothing else for now.", "N/A", "—", "no open items", `<what to pick up, or "nothing">`} {
		if !saysNothing(none) {
			t.Errorf("%q is taken for an item", none)
		}
	}
	for _, item := range []string{"Nothing works offline", "none of the tests pass", "nothing, but ask Ann", "nothing urgent; renew the domain", "Nothing until the PR is merged", "nothing — check it is merged", "nil-pointer in the parser"} {
		if saysNothing(item) {
			t.Errorf("%q is lost", item)
		}
	}
}

func TestClosingAnItemClosesIt(t *testing.T) {
	v, shop, now := scratch(t), Project{ID: "shop-1"}, time.Date(2030, 1, 2, 9, 0, 0, 0, time.Local)
	put(t, v, "Daily/2030-01-01.md", "## Work #project/shop-1\n- Open: renew  the\tdomain\n- Open: record the demo,\n  then the tutorial\n- Open: ask Ann\n  about tax\n")
	put(t, v, "Daily/2030-01-05.md", "- [ ] plan ahead\n")
	_, err := v.Close(t.Context(), shop, now, []string{"renew the domain", "tutorial", "plan"})
	must(t, err)
	_, err = v.Update(t.Context(), "Close out", func(c *Change) error {
		return c.AppendDaily(Entry{At: now, Project: shop, Closed: []string{"ask Ann about tax"}})
	})
	must(t, err)
	if left, _ := v.OpenItems(shop); len(left) > 0 {
		t.Errorf("still open: %+v", left)
	}
}

func TestOnlyAWholeSearchLeavesTheLayout(t *testing.T) {
	v := scratch(t)
	for _, name := range []string{"Knowledge/a.md", "Reflections/b.md", "Trips & more/2030/c.md", "d.md", ".trash/e.md", "node_modules/f.md", "Reflections/Approved/g.md"} {
		put(t, v, name, "# Trip\nKyoto in May\n")
	}
	for whole, want := range map[bool]string{false: "Knowledge/a.md ", true: "Knowledge/a.md Reflections/b.md Trips & more/2030/c.md d.md "} {
		hits, err := v.Search(Query{Words: "kyoto", Whole: whole})
		must(t, err)
		got := ""
		for _, hit := range hits {
			got += hit.Path + " "
		}
		same(t, got, want)
	}
}

func leaveLock(t *testing.T, v *Vault, name string) string {
	t.Helper()
	put(t, v, ".git/"+name, "")
	lock, then := filepath.Join(v.Root, ".git", name), time.Now().Add(-time.Hour)
	must(t, os.Chtimes(lock, then, then))
	return lock
}

func TestLocksLeftByAKillAreRemoved(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere any running git keeps a lock")
	}
	v := scratch(t)
	for _, locks := range [][]string{{"config.lock", "HEAD.lock"}, {"index.lock", "HEAD.lock", "refs/heads/main.lock"}} { // during git init, and later
		for _, name := range locks {
			leaveLock(t, v, name)
		}
		_, err := v.Update(t.Context(), "Add", appending("Knowledge/a.md", "line\n"))
		must(t, err)
		same(t, gitIn(t, v.Root, "status", "--porcelain"), "")
	}
}

func TestTheLockOfALiveCommitStays(t *testing.T) {
	if !soak.On() {
		t.Skip("it waits out the lock")
	}
	v := scratch(t)
	_, err := v.Update(t.Context(), "Add", appending("Knowledge/a.md", "one\n"))
	must(t, err)
	put(t, v, "Knowledge/a.md", "mine\n")
	commit := exec.CommandContext(t.Context(), "git", "-C", v.Root, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qa")
	commit.Env = append(os.Environ(), `GIT_EDITOR=f() { echo; read -r line <&3; echo "$line" >"$1"; }; f`)
	typed, typing, err := os.Pipe()
	must(t, err)
	commit.ExtraFiles = []*os.File{typed}
	editing, err := commit.StdoutPipe()
	must(t, err)
	must(t, commit.Start())
	_, err = editing.Read(make([]byte, 1))
	must(t, err)
	then := time.Now().Add(-time.Hour)
	must(t, os.Chtimes(filepath.Join(v.Root, ".git", "index.lock"), then, then))
	if _, err = v.Update(t.Context(), "Add", appending("Knowledge/b.md", "two\n")); err == nil || !strings.Contains(err.Error(), "was not changed") {
		t.Errorf("while git waited for its editor: %v", err)
	}
	_, err = typing.WriteString("Mine\n")
	must(t, err)
	must(t, commit.Wait())
	same(t, gitIn(t, v.Root, "status", "--porcelain"), "")
}
