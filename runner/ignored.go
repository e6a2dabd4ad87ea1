package runner

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/atomicfile"
	"loopgate/internal/git"
)

// An ignored file never lands, so checks that pass thanks to one that an agent wrote would be a false pass.

// learnIgnored notes the ignored paths that setup, copy and the checks have put in the workspace.
func (b *bench) learnIgnored(snapshot git.Snapshot) error {
	content := strings.Join(snapshot.Ignored, "\x00")
	if known, _ := os.ReadFile(b.path("ignored")); b.inPlace || string(known) == content {
		return nil
	}
	return atomicfile.Write(b.path("ignored"), []byte(content), 0o600)
}

// sweepIgnored moves every other ignored path out of the workspace, and lists those that could be somebody's work.
func (b *bench) sweepIgnored(snapshot git.Snapshot) (swept []string, err error) {
	if b.inPlace {
		return nil, nil
	}
	content, _ := os.ReadFile(b.path("ignored")) // no list, nothing known
	known := map[string]bool{}
	for name := range strings.SplitSeq(string(content), "\x00") {
		known[name] = true
	}
	for _, name := range slices.DeleteFunc(slices.Clone(snapshot.Ignored), func(name string) bool { return known[name] }) {
		aside := filepath.Join(b.path("swept"), name)
		err = errors.Join(err, removeTree(aside), os.MkdirAll(filepath.Dir(aside), 0o700), os.Rename(filepath.Join(b.Dir, name), aside))
		if !artefact.MatchString(name) {
			swept = append(swept, name)
		}
	}
	return swept, err
}
