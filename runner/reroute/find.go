package reroute

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	mostFolders = 2000
	// fewNames are asked for one by one. For more, listing the folder is quicker.
	fewNames = 3
)

// listFolders goes two levels down, as far as checks are detected.
func (m *Map) listFolders() []string {
	folders := []string{"."}
	for i := 0; i < len(folders) && len(folders) < mostFolders && !strings.Contains(folders[i], "/"); i++ {
		entries, _ := os.ReadDir(filepath.Join(m.checkout, folders[i]))
		for _, entry := range entries {
			if name := entry.Name(); entry.IsDir() && name[0] != '.' && !slices.Contains([]string{"node_modules", "vendor", "testdata", "target"}, name) {
				folders = append(folders, filepath.Join(folders[i], name))
			}
		}
	}
	return folders[:min(len(folders), mostFolders)]
}

// find lists the files with these names that are under root, which is the checkout or the workspace. It runs several
// times for each check, so it shares the folders out among the cores.
func (m *Map) find(root string, names ...string) []string {
	top, err := openFolder(unix.AT_FDCWD, root)
	if err != nil {
		return nil
	}
	defer unix.Close(top)
	folders, cores := m.folders(), runtime.GOMAXPROCS(0)
	found := make([][]string, len(folders))
	var workers sync.WaitGroup
	for core := range cores {
		workers.Go(func() {
			for i := core; i < len(folders); i += cores {
				for _, name := range candidates(top, folders[i], names) {
					if unix.Fstatat(top, folders[i]+"/"+name, new(unix.Stat_t), unix.AT_SYMLINK_NOFOLLOW) == nil {
						found[i] = append(found[i], filepath.Join(folders[i], name))
					}
				}
			}
		})
	}
	workers.Wait()
	return slices.Concat(found...)
}

func openFolder(parent int, name string) (int, error) {
	return unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
}

// candidates drops the names that a folder's listing rules out, in any case of their letters.
func candidates(top int, folder string, names []string) []string {
	if len(names) <= fewNames {
		return names
	}
	fd, err := openFolder(top, folder)
	if err != nil {
		return names
	}
	defer unix.Close(fd)
	var buffer [8 << 10]byte
	entries := make([]string, 0, 64)
	for {
		n, err := unix.ReadDirent(fd, buffer[:])
		if err != nil {
			return names
		}
		if n <= 0 {
			break
		}
		_, _, entries = unix.ParseDirent(buffer[:n], -1, entries)
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		first, _, _ := strings.Cut(name, "/")
		return !slices.ContainsFunc(entries, func(entry string) bool { return len(entry) == len(first) && strings.EqualFold(entry, first) })
	})
}
