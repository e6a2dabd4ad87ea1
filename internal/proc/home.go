package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// toolFolders are what build tools make in the home folder when they are first used.
var toolFolders = []string{
	"go", ".gradle", ".m2", ".ivy2", ".sbt", ".kotlin", ".konan", ".android", ".npm", ".yarn", ".bun", ".cargo", ".nuget", ".dotnet",
	".gem", ".bundle", ".hex", ".mix", ".pub-cache", ".docker", ".config", ".local",
}

// offerToolFolders makes those that are missing, since Landlock allows no new entry in a folder above a read-only tree.
// Commands share a lock on the list of what was made. The last to end takes back the folders that nothing has used.
func offerToolFolders(home string) (takeBack func()) {
	path := filepath.Join(home, ".cache", "loopgate", "tool-folders")
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	list, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return func() {} // the command may need none
	}
	_ = syscall.Flock(int(list.Fd()), syscall.LOCK_SH)
	for _, name := range toolFolders {
		if os.Mkdir(filepath.Join(home, name), 0o755) == nil {
			_, _ = list.WriteString(name + "\n")
		}
	}
	return func() {
		defer list.Close()
		defer syscall.Flock(int(list.Fd()), syscall.LOCK_UN) //nolint:errcheck // closing unlocks too, unless a fork shares the file
		if syscall.Flock(int(list.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
			return
		}
		made, _ := os.ReadFile(path)
		for name := range strings.FieldsSeq(string(made)) {
			if slices.Contains(toolFolders, name) {
				_ = syscall.Rmdir(filepath.Join(home, name))
			}
		}
		_ = list.Truncate(0)
	}
}
