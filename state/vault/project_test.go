package vault

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAProjectKeepsItsIdentity(t *testing.T) {
	home := filepath.Dir(scratch(t).Root)
	at := func(name string) string { return filepath.Join(home, name) }
	gitIn(t, home, "init", "-q", "shop")
	gitIn(t, home, "init", "-q", "elsewhere/shop")
	gitIn(t, at("shop"), "commit", "--allow-empty", "-m", "Start")
	gitIn(t, at("shop"), "worktree", "add", "-q", "../tree")
	gitIn(t, home, "clone", "-q", "shop", "copy")
	must(t, os.MkdirAll(at("shop/a/b"), 0o755))
	must(t, os.Symlink(at("shop/a"), at("link")))
	first := ProjectOf(at("shop"))
	for _, place := range []string{"shop/a/b", "tree", "copy", "link"} {
		same(t, ProjectOf(at(place)).ID, first.ID)
	}
	if ProjectOf(at("elsewhere/shop")).owns(first.ID) {
		t.Error("a namesake owns the project's notes")
	}
	gitIn(t, at("shop"), "remote", "add", "origin", "git@example.com:Acme/shop.git")
	if !ProjectOf(at("shop")).owns(first.ID) {
		t.Error("a remote cost the project its notes")
	}
	for _, url := range []string{"https://me:pw@example.com/acme/shop/", "ssh://git@example.com:22/acme/shop.git"} {
		gitIn(t, at("copy"), "remote", "set-url", "origin", url)
		same(t, ProjectOf(at("copy")).ID, ProjectOf(at("tree")).ID)
	}
}

func TestICloudIsOfferedOnlyOnAMacThatHasIt(t *testing.T) {
	v := scratch(t)
	t.Setenv(Env, "")
	home := filepath.Dir(v.Root)
	same(t, Offers("darwin")[0].Path, home+"/second-brain")
	cloud := home + "/Library/Mobile Documents/iCloud~md~obsidian/Documents"
	must(t, os.MkdirAll(cloud, 0o755))
	same(t, Offers("linux")[0].Path, home+"/second-brain")
	if offer := Offers("darwin")[0]; offer.Path != cloud+"/SecondBrain" || !offer.Uploads {
		t.Errorf("%+v", offer)
	}
	put(t, v, "../.config/loop-and-gate/vault", "~/vault\r\n")
	same(t, Offers("darwin")[0].Path, v.Root)
}
