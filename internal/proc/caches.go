package proc

import (
	"os"
	"path/filepath"
)

// ToolCaches are the folders outside a project that compilers and package managers write to.
func ToolCaches() []string {
	home, _ := os.UserHomeDir()
	cache, _ := os.UserCacheDir()
	paths := []string{cache, os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE"), os.Getenv("CARGO_TARGET_DIR")}
	for _, name := range []string{"go/pkg", ".npm", ".cargo/registry", ".cargo/git", ".m2/repository", ".gradle"} {
		paths = append(paths, filepath.Join(home, name))
	}
	return paths
}
