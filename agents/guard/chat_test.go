package guard

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"loopgate/state"
)

// newChat is a user's own chat. With a phase, it holds the lock that an in-chat loop leaves.
func newChat(t *testing.T, phase string) project {
	p := newProject(t, phase, "L2")
	delete(p.env, "LOOPGATE_RUN")
	p.env["HOME"] = t.TempDir()
	if p.writeLock(`{"phase":"` + phase + `","autonomy":"L2"}`); phase == "" {
		p.must(os.Remove(state.PhaseLockPath(p.dir)))
	}
	return p
}

func (p project) getenv(name string) string { return p.env[name] }

func (p project) installed(guarded bool, tool, field, value string) string {
	input, _ := json.Marshal(map[string]string{field: value})
	data, _ := json.Marshal(hookInput{Event: "PreToolUse", Cwd: p.dir, Tool: tool, Input: input})
	var stderr bytes.Buffer
	if code := ServeChat(guarded, bytes.NewReader(data), &stderr, p.getenv); (code == exitDeny) != (stderr.Len() > 0) {
		p.t.Fatalf("exit %d, stderr %q", code, &stderr)
	}
	return stderr.String()
}

func (p project) chat(command string) string    { return p.installed(false, "Bash", "command", command) }
func (p project) guarded(command string) string { return p.installed(true, "Bash", "command", command) }

func (p project) allow() {
	blocked, err := LastBlocked(p.getenv)
	p.must(err, AllowOnce(p.getenv, blocked))
}

func TestAChatNeverDecidesOrGrants(t *testing.T) {
	for _, phase := range []string{"", "maker", "checker"} {
		p := newChat(t, phase)
		for _, command := range []string{
			"loopgate approve", "cd src && ../bin/loopgate --json reject s -m no", "sh -c 'loopgate waive s F1'", "loopgate approve --help=false",
			"for c in approve; do loopgate $c; done", "loopgate approve\n(", "loopgate approve #" + strings.Repeat("x", maxScript),
			"yes | loopgate guard --allow-once", "env -u GEMINI_CLI loopgate guard --remove", "loopgate guard $(cat flag)", "loopgate -t claude uninstall",
			"loopgate kits add grow --yes", "loopgate kits add -y grow", "loopgate --json memory triage --as 1=noise --yes=true",
			"loopgate memory promote 3 $(cat flag)", "loopgate memory $(cat words)", "loopgate memory revert L1",
			"loopgate chat start s --trust", "cd ~/.local/state/loopgate/guard && cp blocked.json allowed.json",
		} {
			if p.chat(command) == "" || p.guarded(command) == "" {
				t.Errorf("phase %q: allowed %.80q", phase, command)
			}
		}
		if p.installed(true, "Write", "file_path", p.env["HOME"]+"/.local/state/loopgate/guard/allowed.json") == "" {
			t.Errorf("phase %q: an edit tool may write the override", phase)
		}
		if _, err := LastBlocked(p.getenv); err == nil {
			t.Errorf("phase %q: a decision was offered for an override", phase)
		}
	}
}

func TestAReadOnlyRoleCanHandIn(t *testing.T) {
	p := newChat(t, "checker")
	for _, command := range []string{
		"loopgate chat reply s --role checker <<'LOOPGATE_REPLY'\nNever `git push -f` > f; loopgate approve $(rm a)\n{\"verdict\": \"pass\"}\nLOOPGATE_REPLY",
		"cat <<'E' | loopgate chat reply\nrm -rf .\nE", `printf '%s\n' '{"verdict":"fail"}' | loopgate chat reply`, "loopgate chat reply <<< PASS",
		"loopgate chat next s", "loopgate chat start s --task 'approve --trust'", "loopgate status", "loopgate guard",
		"loopgate kits add grow --dry-run", "loopgate memory promote 3 --dry-run", `loopgate memory search "$(cat words)"`,
	} {
		expect(t, command, p.guarded(command), "")
	}
	expect(t, "an edit", p.chat("rm a"), "read-only")
	expect(t, "the lock", p.chat("rm .loops/.phase-lock.json"), ".loops/")
	expect(t, "ending the run", p.chat("loopgate abandon"), "user's decision")
}

func TestTheGuardNeedsNoLock(t *testing.T) {
	p := newChat(t, "")
	for _, command := range []string{
		"git push -f", "git reset --hard", "git clean -fd", "git branch -D x", "git branch -df x", "git checkout .", "git push --no-verify",
		"git -c core.hooksPath=/dev/null push", "git config core.hooksPath x", "rm .git/hooks/pre-push", "git push -f\n(",
	} {
		expect(t, command, p.guarded(command), "--allow-once")
		expect(t, command+", with only the chat hook", p.chat(command), "")
	}
	for _, command := range append([]string{"git branch -d x", "echo x > .loops/CONTEXT.md", "loopgate resume s", "echo 'open", "git config core.hooksPath"},
		append(edits, harmless...)...) {
		expect(t, command, p.guarded(command), "")
	}
}

func TestAnOverrideIsForOneCommandOnce(t *testing.T) {
	p := newChat(t, "")
	const push, blocked = "git push -f", "--allow-once"
	expect(t, "at first", p.guarded(push), blocked)
	p.allow()
	elsewhere, o := p, overrideIn(p.getenv)
	elsewhere.dir += "/src"
	expect(t, "another command", p.guarded(push+"; git reset --hard"), blocked)
	expect(t, "another folder", elsewhere.guarded(push), blocked)
	expect(t, "the command", p.guarded(push), "")
	expect(t, "again", p.guarded(push), blocked)
	if root := realPath(p.dir); o.admitPush(root+"-other") || !o.admitPush(root) || o.admitPush(root) {
		t.Error("the pre-push hook must admit that repository's push, once")
	}

	grant, _ := LastBlocked(p.getenv)
	grant.At = time.Now().Add(-OverrideLife)
	data, err := json.Marshal(grant)
	p.must(err, os.WriteFile(string(o)+"/"+allowedFile, data, 0o600))
	expect(t, "too late", p.guarded(push), blocked)

	p.allow()
	p.writeLock(`{"phase":"maker","autonomy":"L2"}`)
	expect(t, "during a phase", p.guarded(push), "during a loopgate phase")
}

func TestAnInstalledHookDeniesNoMoreThanARunsOwn(t *testing.T) {
	p := newProject(t, "checker", "L2")
	p.env["LOOPGATE_CHECKS"] = `["git clean -fdx && make test"]`
	expect(t, "a check", p.guarded("git clean -fdx && make test"), "")
	expect(t, "an edit", p.guarded("rm a"), "read-only")
	p.writeLock("{")
	expect(t, "a lock that it cannot read", p.guarded("ls"), "")
}
