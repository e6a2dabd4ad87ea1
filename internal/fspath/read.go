package fspath

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// The files that Read refuses.
var (
	ErrNotRegular = errors.New("is not a regular file")
	ErrTooLarge   = errors.New("is too large")
)

// ReadFlags open a file for ReadOpened. Without O_NONBLOCK, opening a FIFO waits for a writer.
const ReadFlags = os.O_RDONLY | syscall.O_NONBLOCK

// Read is os.ReadFile for a path that may hold anything: it never waits, and takes at most limit bytes.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.OpenFile(path, ReadFlags, 0)
	if err != nil {
		return nil, err
	}
	data, _, err := ReadOpened(file, limit)
	return data, err
}

// ReadOpened is Read for a caller that opens the file in its own way. It closes the file.
func ReadOpened(file *os.File, limit int) (data []byte, perm fs.FileMode, err error) {
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, ErrNotRegular
	}
	content := bytes.NewBuffer(make([]byte, 0, min(info.Size(), int64(limit))+bytes.MinRead))
	if _, err = content.ReadFrom(io.LimitReader(file, int64(limit)+1)); content.Len() > limit {
		return nil, 0, ErrTooLarge
	}
	return content.Bytes(), info.Mode().Perm(), err
}
