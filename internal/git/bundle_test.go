package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestAPackedChangeTravelsWhole(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	setup := exec.Command("sh", "-ec", `commit() { git add -A; git -c user.name=a -c user.email=a@example.com commit -qm "$1"; }
git init -q here; cd here; mkdir folder; for f in kept gone mode file folder/a; do echo "$f" >"$f"; done; commit one
git clone -q . ../there; git init -q ../empty
rm -r gone file folder; chmod +x mode; mkdir file; printf '\0\r\n' >'file/ü: "b"'; ln -s kept folder; commit two`)
	setup.Dir, setup.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	fine := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	at := func(name string) *Repo {
		repo, err := Open(ctx, filepath.Join(dir, name))
		fine(err)
		return repo
	}
	here, there, empty, file := at("here"), at("there"), at("empty"), filepath.Join(dir, "change.bundle")
	tip, err := here.Resolve(ctx, "HEAD")
	fine(err)
	fine(here.PackChange(ctx, "HEAD^", tip, file))

	packed, err := empty.UnpackChange(ctx, file)
	fine(err)
	if files, _ := empty.FilesAt(ctx, packed.Before); !slices.Equal(files, []string{"file", "folder/a", "gone", "mode"}) {
		t.Errorf("the bundle should hold only what changed, and has %q", files)
	}
	if _, err := empty.Replant(ctx, packed, "", tip); err == nil {
		t.Error("the change fits on another base")
	}
	_, err = there.UnpackChange(ctx, file)
	fine(err)
	if _, err := there.Replant(ctx, packed, "HEAD", packed.After); err == nil {
		t.Error("the change passes for that of another commit")
	}
	commit, err := there.Replant(ctx, packed, "HEAD", tip)
	fine(err)
	got, _ := there.Tree(ctx, commit)
	if want, err := here.Tree(ctx, tip); err != nil || got != want {
		t.Errorf("got the tree %s, want %s (%v)", got, want, err)
	}
	if _, err := there.UnpackChange(ctx, here.Root); err == nil {
		t.Error("a repository passes for a bundle")
	}
}
