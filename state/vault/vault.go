// Package vault is the user's memory: a folder of Markdown notes, which are the only store. People and sync clients
// edit them too, so all that is read is untrusted, and all that is written goes through Update.
// Names are slash-separated paths from the vault's root.
// Layer: state.
package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"loopgate/specs"
)

// The layout.
const (
	IndexFile      = "MEMORY.md"
	InboxDir       = "Inbox"
	profilesDir    = "Profiles"
	dailyDir       = "Daily"
	KnowledgeDir   = "Knowledge"
	ReflectionsDir = "Reflections"
)

// Env names the variable that beats the stored choice of vault.
const Env = "LOOPGATE_VAULT"

// ErrNone means that the user has no vault, which is no fault.
var ErrNone = errors.New("there is no vault yet; make one with `loopgate memory setup`")

// Refusal is a request that cannot be carried out as it was made. Nothing was changed.
type Refusal struct{ why string }

func (r *Refusal) Error() string { return r.why }

func refuse(format string, args ...any) error { return &Refusal{fmt.Sprintf(format, args...)} }

// Vault is a folder of notes.
type Vault struct {
	Root string // absolute, with no symbolic link in it
}

// Find opens the user's vault. Any error but ErrNone means that one was chosen and cannot be used.
func Find() (*Vault, error) {
	path, err := Chosen()
	if err != nil {
		return nil, err
	}
	return open(path)
}

// Chosen is where the user has said that the vault is, whether or not it is there.
func Chosen() (string, error) {
	if path := expandHome(os.Getenv(Env)); filepath.IsAbs(path) {
		return path, nil
	} else if path == "off" {
		return "", ErrNone
	} else if path != "" { // it would name another folder in each project, which the project could fill
		return "", fmt.Errorf("%s is %q; set it to an absolute path, or to off", Env, path)
	}
	if specs.UserFolder() == "" {
		return "", ErrNone
	}
	return storedIn(ChoiceFile())
}

// ChoiceFile holds that path when the environment names none.
func ChoiceFile() string { return filepath.Join(specs.UserFolder(), "vault") }

func storedIn(file string) (string, error) {
	content, err := specs.ReadText(file, 8<<10)
	path := expandHome(strings.TrimSpace(content))
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && path == "":
		return "", ErrNone
	case err == nil && !filepath.IsAbs(path):
		return "", fmt.Errorf("%s should hold one absolute path; run `loopgate memory setup PATH`", file)
	}
	return path, err
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}

func open(path string) (*Vault, error) {
	root, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the vault at %s is missing; bring it back, or run `loopgate memory setup`", path)
	} else if err != nil {
		return nil, fmt.Errorf("the vault cannot be opened: %s", err.Error())
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the vault at %s is not a folder; choose another with `loopgate memory setup PATH`", path)
	}
	return &Vault{Root: root}, nil
}

// RefuseInRun is an error inside an agent or a check that loopgate started.
func RefuseInRun() error {
	if id := os.Getenv("LOOPGATE_RUN"); id != "" {
		return refuse("agents cannot change the vault, and this command comes from inside run %s (LOOPGATE_RUN is set)", id)
	}
	return nil
}

func (v *Vault) path(name string) string { return filepath.Join(v.Root, filepath.FromSlash(name)) }
