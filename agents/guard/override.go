package guard

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"loopgate/internal/atomicfile"
)

const (
	// OverrideLife is how long an override waits to be used.
	OverrideLife = 10 * time.Minute
	blockedLife  = 24 * time.Hour

	blockedFile = "blocked.json"
	allowedFile = "allowed.json"
	pushFile    = "push.json"
)

// Blocked is something that the guard refused. An override is for exactly that, in that folder.
type Blocked struct {
	Version int       `json:"version"`
	What    string    `json:"what"`
	Dir     string    `json:"dir"`
	Why     string    `json:"why"`
	Pushes  []string  `json:"pushes,omitempty"` // the folders in which it would push
	At      time.Time `json:"at"`
}

// override is the folder that holds the last refusal and the user's answer to it. It lies outside every project, where
// a chat's sandbox and permissions do not reach by default.
type override string

func overrideIn(getenv func(string) string) override {
	return override(filepath.Join(cmp.Or(getenv("XDG_STATE_HOME"), getenv("HOME")+"/.local/state"), "loopgate", "guard"))
}

// LastBlocked returns what the guard last refused, in any project.
func LastBlocked(getenv func(string) string) (Blocked, error) {
	blocked, found := overrideIn(getenv).read(blockedFile, blockedLife)
	if !found {
		return blocked, errors.New("the guard has blocked nothing lately; try the command first, then allow it")
	}
	return blocked, nil
}

// AllowOnce lets blocked through the next time. The caller has made sure that a person asked.
func AllowOnce(getenv func(string) string, blocked Blocked) error {
	return overrideIn(getenv).write(allowedFile, blocked)
}

func (o override) read(name string, life time.Duration) (b Blocked, found bool) {
	data, err := os.ReadFile(filepath.Join(string(o), name))
	found = err == nil && json.Unmarshal(data, &b) == nil && time.Since(b.At).Abs() < life
	return b, found
}

func (o override) write(name string, b Blocked) error {
	b.Version, b.At = 1, time.Now()
	data, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(string(o), name), data, 0o600)
}

// take uses up a grant. Of two calls at once, only one can remove the file.
func (o override) take(name string, fits func(Blocked) bool) bool {
	grant, found := o.read(name, OverrideLife)
	return found && fits(grant) && os.Remove(filepath.Join(string(o), name)) == nil
}

// admit reports whether the user allowed b, and otherwise keeps it for them to look at.
func (o override) admit(b Blocked) bool {
	if !o.take(allowedFile, func(grant Blocked) bool { return grant.What == b.What && grant.Dir == b.Dir }) {
		_ = o.write(blockedFile, b) // it is refused either way
		return false
	}
	if len(b.Pushes) > 0 {
		_ = o.write(pushFile, b) // failing that, the pre-push hook asks for an override of its own
	}
	return true
}

// admitPush reports whether a push from root belongs to a command that was just admitted.
func (o override) admitPush(root string) bool {
	return o.take(pushFile, func(grant Blocked) bool {
		return slices.ContainsFunc(grant.Pushes, func(dir string) bool { return within(dir, root) })
	})
}
