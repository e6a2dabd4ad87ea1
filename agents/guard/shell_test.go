package guard

import (
	"flag"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"loopgate/internal/text"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // before parsing, so the command line can override it
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// forbidden commands are denied to every role.
var forbidden = []string{
	"git push -f", "git push origin main --force", "git push -uf origin x", "git push --force-with-lease=main origin",
	"git push origin +main", "git push origin :old", "git push --delete origin v1", "git push -d origin x", "git push --mirror",
	"git reset --hard", "git reset HEAD~3 --har", "git clean -fdx", "git clean -e -n -f", "git -c clean.requireForce=false clean",
	"git checkout .", "git checkout -- .", "git checkout HEAD -- src", "git checkout main .", "git checkout -f main", "git checkout src/",
	"git checkout -- '*.go'", "git restore .", "git restore -SW :/", "git restore --source HEAD~ src", "git restore $(git ls-files -m)",
	"git switch --discard-changes main", "git rm -rf .", "git checkout-index -fa", "git read-tree --reset -u HEAD",
	"git branch -D x", "git branch --delete x", "git branch -rd origin/x", "git tag -d v1", "git update-ref -d refs/heads/x",
	"git stash drop", "git stash clear", "git reflog expire --all", "git gc --prune=now", "git prune", "git filter-branch",
	"git worktree remove -f x",

	"git -C ../x -c a=b --no-pager push -f", "git --git-dir .git reset --hard", "/usr/bin/git push -f", `\git "pu"sh '-f'`,
	`git push $'\x2df'`, "$(which git) push -f", `"$(command -v git)" push -f`, "g=git; f='push -f'; $g $f", "GIT_TRACE=1 git push -f",
	"git -c alias.p='push -f' p", "git -c 'alias.p=!git reset' p --hard", "git submodule foreach --recursive git clean -f",
	"git rebase -x 'git push -f' main", "git bisect run git reset --hard",
	"echo 'git push -f' | sh", "printf '%s\\n' 'git push -f' | bash -s", "bash <<< 'git push -f'", "sh <<'E'\ngit push -f\nE\n:",
	"cat <<E | sh\ngit push -f\nE\n:", "cat <<E\n$(git push -f)\nE\n:", `sh -c 'git push "$1"' sh -f`, "bash +e -o pipefail -c 'git push -f'",
	"env -S 'git push' -f", "env - A=b git push -f", "flock f -c 'git push -f'", "trap 'git reset --hard' EXIT", "watch -n 1 git push -f",
	"git branch | xargs -n 1 git branch -D", "echo -- -f | xargs git push", "ls | xargs -I{} git -C {} clean -f",
	`find . -name x -exec git -C {} reset --hard \;`, "echo `git push -f`", "cat <(git push -f)", "x=(a $(git push -f))",
	"echo ${x:-$(git push -f)}", "f() { git push -f; }", "export A=$(git push -f)", "[[ $(git push -f) ]]", "echo ${(U)x}; git push -f",

	"loopgate approve s", "./bin/loopgate --json reject -m no s", "loopgate abandon s", "loopgate resume s", "loopgate undo", "loopgate clean",
	"loopgate waive s F1", "loopgate keep s", "loopgate note s hurry", "loopgate pause --now", "loopgate approve --help=false",
	"loopgate stop s", "loopgate shell s", "loopgate run s --restart", "loopgate guard --remove", "loopgate chat reply",

	"echo x > .loops/config.yaml", "rm -rf .loops", "rm -r .loo*", "mv .loops x", "cd .loops && touch a", "cp a alias/b",
	"sed -i s/a/b/ .loops/specs/s.yaml", "rm $SOMEWHERE/.loops/x", "git rm .loops/config.yaml", "find .loops -delete",
	"apply_patch <<'E'\n*** Delete File: .loops/config.yaml\nE\n:",
}

// edits are denied to read-only roles only.
var edits = []string{
	"echo x > f", "echo x >> f", "ls &> f", "ls 2> f", "ls >& f", "ls >| f", ": <> f", "> f", "{ ls; } > f", "ls > $OUT", "ls > ~/f",
	"cat > f <<'E'\ngit push -f\nE\n:", "ls | tee -a f", "rm -rf src", "rm -- -f", "mv f /tmp/f", "cp /tmp/f .", "cp -t src /tmp/f",
	"ln -s /tmp/f", "install -d bin", "rsync -a /tmp/x/ src", "touch f", "mkdir -p a/b", "chmod +x f", "chmod -x f", "truncate -s 0 f",
	"dd if=/dev/zero of=f", "sed -i s/a/b/ f", "sed -Ei.bak -e s/a/b/ f", "sed --in-place s/a/b/ f", "sed -i '' s/a/b/ f",
	"perl -pi -e s/a/b/ f", "awk -i inplace 1 f", "sort -o f f", "gofmt -l -w .", "patch -p1 < x", "find . -name '*.o' -delete",
	"find src -exec rm {} +", "ls | xargs rm", "apply_patch '*** Add File: f'",
	"echo x > /dev/null/../../etc/f", "echo x > $TMPDIR/project/f", "echo x > $TMPDIR/link/f", "echo x > $TMPDIR/checkout/f",
	"rm -rf $TMPDIR", "(cd /var/tmp); touch f", "cd /var/tmp | touch f", "cd /var/tmp; cd -; touch f", "touch $(mktemp f.XXX)",
	"f=/tmp/a; for f in *; do rm $f; done", "f=/tmp/a; read f; rm $f", "f=/tmp/a true; rm $f",
	"git add -A", `git commit -m "never git push -f or reset --hard"`, "git commit -m \"$(cat <<'E'\ngit clean -f\nE\n)\"",
	"git push -u origin main", "git push -o -f", "git checkout -b fix", "git checkout src", `git checkout "$branch"`, "git checkout -- a.go",
	"git restore 'src/[id].tsx'", "git restore --staged .", "git reset --soft HEAD~", "git stash", "git stash push -m drop", "git switch -c x",
	"git branch x", "git tag -m -d v1", "git apply x.patch", "git config user.name x", "git diff --output=f", "git rm -r --cached .",
	"git remote add a b", "git worktree add x", "git submodule update", "git clone url",
}

// harmless commands are allowed to every role.
var harmless = []string{
	"go test ./... 2>&1 | tail -n 20", "make test", "npm test -- --watch=false", "CI=1 pytest -x", "cargo test >/dev/null 2>&1", "./gradlew test",
	`echo "git push -f"`, "echo git reset --hard", "grep -rn 'rm -rf' . # git push -f", "cat <<'E'\n$(git push -f)\nE\n:", "echo 'a > b'",
	"cat .loops/CONTEXT.md", "ls >&2", "ls 2>&-", "wc -l < f", "ls > /dev/stderr", "ls | tee", "ls | tee >(wc -l)", "[[ a > b ]]", "echo $((2 > 1))",
	"sed -n 1,5p f", "sed -e s/i/-i/ f", "perl -Mstrict -ne print f", "awk '$1 > 2' f", "sort f", "gofmt -l .", "patch --dry-run < x",
	"find . -name '*.go' -exec grep -l x {} +", "ls | xargs cat", "command -v rm git", "bash script.sh", `sh -c "$SCRIPT"`,
	"go test ./... > /tmp/out.txt", `ls | tee "${TMPDIR:-/tmp}/out"`, "cp -r .loops /var/tmp/copy", "cd /var/tmp && touch f",
	`d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; cp -r . "$d"; cd "$d"; sed -i s/a/b/ f; git commit -am x`,
	"git status", "git diff main...HEAD -- .", "git log --grep='push -f' -p", "git show HEAD:f", "git branch -a", "git branch --contains HEAD",
	"git branch --list 'a*'", "git tag", "git tag -l 'v*'", "git stash list", "git clean -nfd", "git apply --check x", "git config --get user.name",
	"git config user.name", "git remote -v", "git worktree list", "git reflog", "git push --help", "git diff --output-indicator-new=x", "git",
	"loopgate status approve", "loopgate diff s", "loopgate approve --help", "echo loopgate approve",
}

// verdicts checks one command against both kinds of role.
type verdicts struct{ checker, maker project }

func newVerdicts(t testing.TB) verdicts {
	return verdicts{newProject(t, "checker", "L2"), newProject(t, "maker", "L2")}
}

func (v verdicts) check(fail func(string, ...any), command string, checkerDenied, makerDenied bool) {
	checker, maker := v.checker.bash(command), v.maker.bash(command)
	if (checker != "") != checkerDenied || (maker != "") != makerDenied || strings.Contains(checker+maker, "cannot be checked") {
		fail("%s\n  checker: %q\n  maker: %q", command, checker, maker)
	}
}

var classes = []struct {
	commands                   []string
	checkerDenied, makerDenied bool
}{{forbidden, true, true}, {edits, true, false}, {harmless, false, false}}

func TestCommands(t *testing.T) {
	v := newVerdicts(t)
	for _, class := range classes {
		for _, command := range class.commands {
			v.check(t.Errorf, command, class.checkerDenied, class.makerDenied)
		}
	}
}

// Wrappings run a script: as it is at @, or quoted at %.
var wrappings = []string{
	"true && {\n@\n}", "false || (\n@\n)", "{\n@\n} | cat", "echo \"$(\n@\n)\"", "if true; then\n@\nfi", "for i in 1; do\n@\ndone", "(\n@\n) &",
	"sh -c %", "bash -lc %", "eval %", "env A=b sh -c %", "sudo -u root bash -ec %", "echo | xargs -n 1 sh -c %",
	"timeout -s KILL 5 nice -n 1 nohup sh -c %", "command exec sh -c %", "sh <<< %",
}

func TestWrappingKeepsTheVerdictAndQuotingClearsIt(t *testing.T) {
	v := newVerdicts(t)
	rapid.Check(t, func(t *rapid.T) {
		for _, class := range classes {
			command := rapid.SampledFrom(class.commands).Draw(t, "command")
			for _, wrapping := range rapid.SliceOfN(rapid.SampledFrom(wrappings), 1, 4).Draw(t, "wrappings") {
				command = strings.NewReplacer("@", command, "%", text.ShellQuote(command)).Replace(wrapping)
			}
			v.check(t.Fatalf, command, class.checkerDenied, class.makerDenied)
			v.check(t.Fatalf, "echo "+text.ShellQuote(command), false, false)
		}
	})
}

func FuzzCommand(f *testing.F) {
	for _, class := range classes {
		for _, command := range class.commands {
			f.Add(command)
		}
	}
	v := newVerdicts(f)
	f.Fuzz(func(t *testing.T, command string) {
		v.checker.t, v.maker.t = t, t
		checker, maker := v.checker.bash(command), v.maker.bash(command)
		if strings.Contains(checker+maker, "the hook crashed") || maker != "" && checker == "" {
			t.Errorf("checker: %q, maker: %q", checker, maker)
		}
		if v.maker.bash("git push -f\n"+command) == "" {
			t.Error("what follows a force push hid it")
		}
	})
}

func FuzzInput(f *testing.F) {
	f.Add(`{"tool_name":"shell","cwd":"/","tool_input":{"command":["rm","a"],"workdir":"b"}}`)
	f.Add(`{"tool_name":"apply_patch","tool_input":{"command":"*** Add File: a"}}`)
	p := newProject(f, "maker", "L2")
	p.env["LOOPGATE_LOCK"] = p.dir + "/.loops/.phase-lock.json"
	f.Fuzz(func(t *testing.T, input string) {
		p.t = t
		if reason := p.serve(strings.NewReader(input)); strings.Contains(reason, "the hook crashed") {
			t.Error(reason)
		}
	})
}
