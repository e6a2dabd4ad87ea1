package state

import (
	"os"

	"golang.org/x/sys/unix"
)

func openWatcher() *os.File {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil // the user's limit may be used up
	}
	return os.NewFile(uintptr(fd), "inotify")
}

func watchFile(watcher *os.File, path string) (watched bool) {
	if conn, err := watcher.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			_, err := unix.InotifyAddWatch(int(fd), path, unix.IN_MODIFY)
			watched = err == nil
		})
	}
	return watched
}
