package git

import (
	"path/filepath"
	"testing"
)

// describe prints each file and folder with its mode and checksum.
const describe = `find . -name .git -prune -o ! -name . -print | sort | while read -r f; do
	ls -ld "$f" | cut -c1-10; echo "$f"; [ -d "$f" ] || cksum <"$f"; done`

func TestARenewedWorkspaceIsAFreshCheckout(t *testing.T) {
	attributes := func(rules string) string {
		return "echo '" + rules + "' >.gitattributes; git add -A; git commit -qm rules;"
	}
	for name, c := range map[string]struct{ user, agent string }{
		"new file with CRLF":     {attributes("* text=auto eol=lf"), `printf 'a\r\n' >dos.csv`},
		"only the endings":       {attributes("* text=auto eol=lf"), `printf 'b\r\n' >b.txt`},
		"the user's endings":     {attributes("* text eol=lf") + `printf 'u\r\n' >user.txt`, `echo 1 >b.txt`},
		"autocrlf":               {"git config core.autocrlf true", `echo 1 >new.txt`},
		"rules added":            {"", `echo '*.txt text eol=crlf' >.gitattributes`},
		"rules removed":          {attributes("*.txt text eol=crlf"), `rm .gitattributes`},
		"folder moved to rules":  {attributes("win/** text eol=crlf"), `mv src win`},
		"ident":                  {attributes("*.c ident"), `echo '$Id$' >x.c`},
		"encoding":               {"", `echo 'u.txt text working-tree-encoding=UTF-16LE eol=crlf' >.gitattributes; printf 'a\0\n\0' >u.txt`},
		"filter":                 {"git config filter.Strip.clean 'sed /out/d';" + attributes("*.nb filter=Strip"), `printf 'in\nout\n' >x.nb`},
		"modes":                  {"", `chmod 600 a.txt; chmod 444 b.txt; echo x >x; chmod 700 x; mkdir -m 700 d; echo y >d/y; chmod 555 src`},
		"modes that git ignores": {"git config core.fileMode false", `chmod +x b.txt; echo x >x.sh; chmod +x x.sh`},
	} {
		t.Run(name, func(t *testing.T) {
			f := begun(t, c.user)
			ok(t, f.ws.Renew(t.Context(), f.base.Commit))
			result := f.agent(c.agent)
			f.restore(result)
			ok(t, f.ws.Renew(t.Context(), result.Commit))
			fresh := filepath.Join(tempDir(t), "fresh")
			f.user("git worktree add -q --detach " + fresh + " " + result.Commit)
			equal(t, "files", f.inside(describe), sh(t, fresh, describe))
			ok(t, f.ws.ShowCommitted(t.Context(), f.head, Head{Commit: result.Commit}))
			equal(t, "status", f.inside("git status --porcelain"), "")
		})
	}
}

func TestRenewLeavesUntouchedFilesAlone(t *testing.T) {
	f := begun(t, "")
	before := inspect(f.ws.Dir, "a.txt").ModTime()
	result := f.agent("echo 1 >b.txt")
	f.restore(result)
	ok(t, f.ws.Renew(t.Context(), result.Commit))
	equal(t, "time", inspect(f.ws.Dir, "a.txt").ModTime(), before)
}

func TestAFirstCommitIsShownOnTheUnbornBranch(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "git init -q -b main; git config user.name Ann; git config user.email ann@example.com").start()
	result := f.agent("echo 1 >a.txt")
	work := Head{must(f.Draft(t.Context(), result.Commit, "", "Begin")), "main"}
	ok(t, f.ws.ShowCommitted(t.Context(), f.head, work))
	equal(t, "committed", f.inside("git log --format='%an %s' main; git ls-files; git status -s"), "Ann Begin\na.txt")
	for staging, want := range map[Staging]string{Untracked: "?? a.txt", Unstaged: " A a.txt", Staged: "A  a.txt"} {
		ok(t, f.ws.ShowUncommitted(t.Context(), f.head, result.Commit, staging))
		equal(t, "uncommitted", f.inside("git status -s"), want)
	}
}
