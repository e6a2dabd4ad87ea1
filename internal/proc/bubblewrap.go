package proc

import (
	"context"
	"os"
	"slices"
	"time"
)

// escapeCapabilities are those with which root could undo or go round a
// confinement, by name and Linux number. It keeps the others, so files of
// other users stay as usable as they were.
var escapeCapabilities = []struct {
	name   string
	number uint
}{
	{"CAP_DAC_READ_SEARCH", 2}, // opens a file by handle, through any mount
	{"CAP_SYS_MODULE", 16},
	{"CAP_SYS_RAWIO", 17},
	{"CAP_SYS_PTRACE", 19}, // reaches unconfined mounts through /proc/PID/root
	{"CAP_SYS_ADMIN", 21},  // unmounts and remounts
	{"CAP_MKNOD", 27},
}

// probeBubblewrap returns the path of a bwrap that can make a folder read-only
// here. Containers and AppArmor often leave it installed but unable to.
func probeBubblewrap() string {
	bwrap, err := lookPath("bwrap", "", nil)
	if err != nil {
		return ""
	}
	temp, err := realPaths([]string{os.TempDir(), "/tmp"})
	if err != nil || len(temp) == 0 {
		return ""
	}
	test := program{Path: "/bin/sh", Dir: "/", Argv: append(Shell(`test ! -w "$0"`), temp[0])}
	argv := inBubblewrap(bwrap, test, Confinement{ReadOnly: temp[:1]}).Argv
	result, err := Quick(context.Background(), Command{Argv: argv, Dir: "/", Timeout: 20 * time.Second})
	if err != nil || result.ExitCode != 0 {
		return ""
	}
	return bwrap
}

// inBubblewrap changes mounts only: network, devices and pids stay shared.
func inBubblewrap(bwrap string, p program, c Confinement) program {
	argv := []string{bwrap, "--dev-bind", "/", "/"}
	trees := slices.Concat(c.ReadOnly, c.Writable)
	slices.Sort(trees) // a folder before what is inside it
	mounted := Confinement{}
	for _, tree := range trees {
		// Only mounts that change something: a rename cannot cross one.
		switch readOnly := c.covers(tree); {
		case readOnly == mounted.covers(tree):
		case readOnly:
			argv = append(argv, "--ro-bind", tree, tree)
			mounted.ReadOnly = append(mounted.ReadOnly, tree)
		case tree == "/dev": // any other mount bars the use of devices
			argv = append(argv, "--dev-bind", tree, tree)
		default:
			argv = append(argv, "--bind", tree, tree)
			mounted.Writable = append(mounted.Writable, tree)
		}
	}
	for _, tree := range slices.Compact(slices.Sorted(slices.Values(c.Hidden))) {
		if !slices.ContainsFunc(c.Hidden, func(outer string) bool { return outer != tree && within(tree, outer) }) {
			argv = append(argv, "--tmpfs", tree, "--remount-ro", tree)
		}
	}
	if os.Geteuid() == 0 {
		for _, capability := range escapeCapabilities {
			argv = append(argv, "--cap-drop", capability.name)
		}
	}
	argv = append(argv, "--chdir", p.Dir, "--", p.Path)
	p.Path, p.Argv = bwrap, append(argv, p.Argv[1:]...)
	return p
}
