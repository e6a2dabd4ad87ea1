package agents

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"loopgate/agents/internal/settings"
	"loopgate/internal/atomicfile"
	"loopgate/internal/jsonc"
)

// readJSON reads a CLI's settings file, comments allowed. An absent or empty one leaves target alone.
func readJSON(path string, target any) error {
	data, err := settings.Read(path)
	if err != nil {
		return err
	} else if err := jsonc.Unmarshal(string(data), target); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// tomlString quotes a string for TOML.
func tomlString(s string) string { return settings.TOML(s) }

// unreadable is the failure for a settings file that may hold a deny rule or an account, and cannot be read.
func unreadable(err error) *Failure {
	return &Failure{Kind: Setup, Message: "cannot read " + oneLine(err.Error()), Fix: "correct that file"}
}

// writePrivate writes a file for one call. Copies of the user's settings may hold keys.
func writePrivate(path string, data []byte) error {
	return atomicfile.WriteUnsynced(path, data, 0o600)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// sets reports whether the request has its own value for an entry's variable.
func (r Request) sets(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.ContainsFunc(r.Env, func(given string) bool { return strings.HasPrefix(given, name+"=") })
}

// unlessSet returns the entries whose variable the user has not set.
func unlessSet(entries ...string) []string {
	var unset []string
	for _, entry := range entries {
		if name, _, _ := strings.Cut(entry, "="); os.Getenv(name) == "" {
			unset = append(unset, entry)
		}
	}
	return unset
}
