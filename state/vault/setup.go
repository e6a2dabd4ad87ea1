package vault

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"loopgate/internal/atomicfile"
	"loopgate/internal/fspath"
	"loopgate/specs"
)

// Offer is a place where the vault could be.
type Offer struct {
	Path, Why string
	Uploads   bool // a new vault there would be synced, which takes a yes
}

// Offers lists the places to suggest on this operating system, the likeliest first.
func Offers(goos string) (offers []Offer) {
	if path, err := Chosen(); err == nil {
		offers = append(offers, Offer{Path: path, Why: "your vault now"})
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return offers
	}
	if path, err := storedIn(filepath.Join(home, ".config", "loop-and-gate", "vault")); err == nil && fspath.Exists(path) {
		offers = append(offers, Offer{Path: path, Why: "your loop-and-gate vault"})
	}
	if cloud := filepath.Join(home, "Library", "Mobile Documents", "iCloud~md~obsidian", "Documents"); goos == "darwin" && fspath.Exists(cloud) {
		path := filepath.Join(cloud, "SecondBrain")
		offers = append(offers, Offer{Path: path, Why: "Obsidian's iCloud folder, which syncs to your other devices", Uploads: !fspath.Exists(path)})
	}
	return append(offers, Offer{Path: filepath.Join(home, "second-brain"), Why: "on this machine only"})
}

// SetUp says what Setup did.
type SetUp struct {
	Root    string   `json:"root"`
	Adopted bool     `json:"adopted"` // it had a MEMORY.md already
	Created []string `json:"created"`
	// Elsewhere counts the notes outside the layout, which only the user's own search reads.
	Elsewhere int `json:"elsewhere,omitempty"`
}

// Setup adds whatever of the layout a folder lacks, and makes it the user's vault.
func Setup(ctx context.Context, path string) (SetUp, error) {
	result := SetUp{Created: []string{}}
	if err := RefuseInRun(); err != nil {
		return result, err
	}
	path, err := filepath.Abs(expandHome(path))
	if err != nil {
		return result, err
	}
	if home, _ := os.UserHomeDir(); fspath.Resolve(path) == fspath.Resolve(home) || path == "/" {
		return result, refuse("the vault needs a folder of its own, such as %s", filepath.Join(path, "second-brain"))
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return result, refuse("the vault cannot be made there (%v); choose another folder", err)
	}
	v, err := open(path)
	if err != nil {
		return result, err
	}
	result.Root, result.Adopted = v.Root, fspath.Exists(v.path(IndexFile))
	folders := []string{InboxDir, profilesDir, dailyDir, KnowledgeDir, ReflectionsDir}
	for _, folder := range folders {
		if err := v.vet(folder + "/note"); err != nil {
			return result, refuse("%v", err)
		}
	}
	newInbox := !fspath.Exists(v.path(InboxDir))
	for _, folder := range folders {
		if !fspath.Exists(v.path(folder)) {
			if err := os.MkdirAll(v.path(folder), 0o755); err != nil {
				return result, err
			}
			result.Created = append(result.Created, folder+"/")
		}
	}
	if !result.Adopted {
		result.Created = append(result.Created, IndexFile)
	}
	_, err = v.Update(ctx, "Set up the vault", func(c *Change) error {
		var err error
		if !fspath.Exists(v.path(IndexFile)) {
			err = c.Write(IndexFile, blankIndex)
		}
		if newInbox && !fspath.Exists(v.path(inboxFile)) {
			err = errors.Join(err, c.Write(inboxFile, "# Inbox\n\n"+inboxHint+"\n\n"))
		}
		return err
	})
	if err != nil {
		return result, err
	}
	others, _ := v.elsewhere() // a search names what cannot be read
	result.Elsewhere = len(slices.DeleteFunc(others, func(name string) bool { return name == IndexFile }))
	return result, choose(path)
}

// choose stores the choice of vault. One that only the environment names does not displace an earlier choice.
func choose(path string) error {
	fromEnv := expandHome(os.Getenv(Env))
	if _, err := storedIn(ChoiceFile()); filepath.Clean(fromEnv) == path && (err == nil || specs.UserFolder() == "") {
		return nil
	}
	if specs.UserFolder() == "" {
		return fmt.Errorf("there is no config folder to remember the vault in; set HOME, or set %s=%s", Env, path)
	}
	return atomicfile.Write(fspath.Resolve(ChoiceFile()), []byte(path+"\n"), 0o644)
}
