package checks

import (
	"io"
	"os"
)

const largestOutput = 16 << 20

// spool keeps a check's output in a file with no name, so that a flood of it takes no memory.
type spool struct {
	file       *os.File
	size       int64
	overflowed bool // it outgrew largestOutput, or the disk
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "loopgate-output-")
	if err != nil {
		return nil, err
	}
	return &spool{file: file}, os.Remove(file.Name())
}

func (s *spool) Write(p []byte) (int, error) {
	if s.overflowed = s.overflowed || s.size+int64(len(p)) > largestOutput; !s.overflowed {
		n, err := s.file.Write(p)
		s.size, s.overflowed = s.size+int64(n), err != nil
	}
	return len(p), nil
}

// whole returns the output, unless some of it is lost.
func (s *spool) whole() (output string, ok bool) {
	if s.overflowed {
		return "", false
	}
	content, err := io.ReadAll(io.NewSectionReader(s.file, 0, s.size))
	s.overflowed = err != nil
	return string(content), err == nil
}
