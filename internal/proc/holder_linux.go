package proc

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// MayHold reports whether a live process may hold a lock file: one that has it open, or the named program at work on
// one of the folders, whose paths have no links. In doubt it says yes.
func MayHold(_ context.Context, lock, program string, folders []string) bool {
	info, err := os.Lstat(lock)
	if err != nil {
		return true
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); !ok || int(owner.Uid) != os.Geteuid() && os.Geteuid() != 0 {
		return true // another user's processes cannot be looked into
	}
	all := listProcesses()
	return len(all) == 0 || slices.ContainsFunc(all, func(p process) bool {
		dir := "/proc/" + strconv.Itoa(p.pid)
		return !p.zombie && (hasOpen(dir, lock) || worksOn(dir, program, folders))
	})
}

func hasOpen(procDir, file string) bool {
	descriptors, _ := os.ReadDir(procDir + "/fd")
	return slices.ContainsFunc(descriptors, func(fd os.DirEntry) bool {
		target, _ := os.Readlink(procDir + "/fd/" + fd.Name())
		return target == file
	})
}

func worksOn(procDir, program string, folders []string) bool {
	name, _ := os.ReadFile(procDir + "/comm")
	if command, _, _ := strings.Cut(strings.TrimSpace(string(name)), "-"); command != program {
		return false
	}
	cwd, _ := os.Readlink(procDir + "/cwd")
	places := []string{cwd}
	// It may have been pointed at the folder from elsewhere, as by --git-dir or GIT_DIR.
	arguments, _ := os.ReadFile(procDir + "/cmdline")
	environment, _ := os.ReadFile(procDir + "/environ")
	words := slices.DeleteFunc(strings.Split(string(environment), "\x00"), func(s string) bool { return !strings.HasPrefix(s, strings.ToUpper(program)+"_") })
	for _, word := range append(words, strings.Split(string(arguments), "\x00")...) {
		if word = word[strings.IndexByte(word, '=')+1:]; !filepath.IsAbs(word) {
			word = filepath.Join(cwd, word)
		}
		if place, err := filepath.EvalSymlinks(word); err == nil {
			places = append(places, place)
		}
	}
	return slices.ContainsFunc(places, func(place string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(place+"/", folder+"/") })
	})
}
