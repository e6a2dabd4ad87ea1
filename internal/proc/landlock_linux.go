package proc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock is called directly because only the thread that forks the command
// may be restricted: the supervisor has to stay outside.

const (
	fileReads    = unix.LANDLOCK_ACCESS_FS_READ_FILE
	fileWrites   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	folderWrites = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_DIR |
		unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
)

func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// landlockWorks rejects version 1, which forbids every rename between folders.
func landlockWorks() bool { return landlockVersion() >= 2 }

// restricted calls start on a thread that c confines, if c is not nil.
func restricted(c *Confinement, start func() error) error {
	if c == nil {
		return start()
	}
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with this goroutine
		if err := restrictThread(*c); err != nil {
			result <- fmt.Errorf("cannot apply Landlock: %w (LOOPGATE_SANDBOX=off runs without it)", err)
			return
		}
		result <- start()
	}()
	return <-result
}

func restrictThread(c Confinement) error {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: fileWrites | folderWrites}
	if landlockVersion() < 3 {
		attr.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	writes := attr.Handled_access_fs
	if len(c.Hidden) > 0 {
		attr.Handled_access_fs |= fileReads
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(fd))
	if len(c.Hidden) > 0 {
		reading := ruleset{fd: fd, handled: fileReads, Confinement: Confinement{ReadOnly: c.Hidden}}
		if err := reading.allowAround("/"); err != nil {
			return err
		}
	}
	rules := ruleset{fd: fd, handled: writes, Confinement: c}
	for _, root := range append([]string{"/"}, c.Writable...) {
		if err := rules.allowAround(root); err != nil {
			return err
		}
	}
	if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), dropCapabilities()); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

type ruleset struct {
	Confinement
	fd      uintptr
	handled uint64
}

// allowAround allows everything under path but the read-only trees. Landlock
// can only allow, so on the way down to such a tree it allows each sibling.
func (r ruleset) allowAround(path string) error {
	if slices.Contains(r.ReadOnly, path) {
		return nil
	}
	if !r.above(path) {
		return r.allow(path)
	}
	entries, _ := os.ReadDir(path) // what cannot be listed stays closed
	for _, entry := range entries {
		if err := r.allowAround(filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (r ruleset) allow(path string) error {
	// Not followed: a link may point into a read-only tree, and any other
	// target has a rule of its own.
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil //nolint:nilerr // gone meanwhile, or closed to us anyway
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: r.handled, Parent_fd: int32(fd)}
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rule.Allowed_access &= fileWrites | fileReads
	}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 && errno != unix.EBADFD { // EBADFD: a kernel object that Landlock leaves alone
		return fmt.Errorf("%s: %w", path, errno)
	}
	return nil
}

// dropCapabilities is final: with no_new_privs, exec does not give them back.
func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	for _, capability := range escapeCapabilities {
		set, bit := &sets[capability.number/32], uint32(1)<<(capability.number%32)
		set.Effective &^= bit
		set.Permitted &^= bit
		set.Inheritable &^= bit
	}
	return unix.Capset(&header, &sets[0])
}
