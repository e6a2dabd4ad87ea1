package recording

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"loopgate/internal/atomicfile"
	"loopgate/state"
)

const examples = "../../examples/"

func TestTheExamplesLoad(t *testing.T) {
	for name, want := range map[string]struct{ rounds, fixed, files int }{"test-fix": {2, 1, 2}, "dep-bump": {2, 1, 0}, "readme-sync": {1, 0, 1}} {
		project, id, err := Open(t.Context(), examples+name, t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		run, err := project.Store.Load(id)
		if err != nil || !run.Scripted || run.Status != state.Accepted || len(run.Rounds) != want.rounds || len(run.Ledger.In(state.Fixed)) != want.fixed {
			t.Fatalf("%s: %v, %+v; `make examples` records it again", name, err, run)
		}
		changes, err := project.Repo.Changes(t.Context(), run.Base, run.Tip)
		if err != nil || len(changes) != want.files || run.Result().Made.Files != want.files {
			t.Errorf("%s changes %v, %v", name, changes, err)
		}
		for _, call := range run.Calls {
			if outputs, err := project.Store.Transcript(id, call.Number, largestFile).Poll(); err != nil || len(outputs) == 0 {
				t.Errorf("%s: call %d has no transcript: %v", name, call.Number, err)
			}
		}
		if _, err := project.Keep(t.Context(), id); err == nil || !strings.Contains(err.Error(), "signed in another repository") {
			t.Errorf("%s can be acted on: %v", name, err)
		}
		wantNoMachinePath(t, os.DirFS(examples+name+"/run"))
	}
}

func wantNoMachinePath(t *testing.T, folder fs.FS) {
	local := regexp.MustCompile(`[\s"'=]/(home|Users|root|tmp|var|private|work|usr|opt)/\S*`)
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(folder, path)
		if found := local.Find(content); found != nil {
			t.Errorf("%s holds %s", path, found)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestARecordingFromElsewhereIsUntrusted(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) {
		if err := atomicfile.Write(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("project/.git/config", "[not a config")
	write(journal, `{"v":1,"seq":1,"type":"started","data":{"run":"20260101-000000-a","task":"a\u001b[2Jb","base":"x"}}`+"\n")
	project, id, err := Open(t.Context(), dir, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if run, err := project.Store.Load(id); err != nil || run.Task != "ab" {
		t.Errorf("got the task %q, %v", run.Task, err)
	}
	write(journal, `{"v":1,"seq":1,"type":"started","data":{"run":"../../out"}}`+"\n")
	if _, _, err := Open(t.Context(), dir, t.TempDir()); err == nil {
		t.Error("a run id may name a path")
	}
}
