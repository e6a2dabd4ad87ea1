package git

import (
	"bytes"
	"context"
	"sort"
	"strings"
)

const (
	cutNotice = "[the rest of this file's diff is cut]\n"
	// leastShare is room for a header and a few lines. With less, a file is better left out.
	leastShare = 400
)

// share divides limit among files so that small ones are whole and large ones get the same.
func share(sizes []int, limit int) []int {
	level := sort.Search(limit+1, func(level int) bool {
		total := 0
		for _, size := range sizes {
			total += min(size, level+1)
		}
		return total > limit
	})
	shares := make([]int, len(sizes))
	for i, size := range sizes {
		shares[i] = min(size, max(level, leastShare), limit)
		limit -= shares[i]
	}
	return shares
}

// shorten ends the start of a file's diff on a whole line and a notice, without making it longer.
func shorten(start string) string {
	start = start[:max(0, len(start)-len(cutNotice))]
	if end := strings.LastIndexByte(start, '\n'); end >= 0 {
		return start[:end+1] + cutNotice
	}
	return ""
}

// eachFile streams the diff in pieces, each with the number of the file that it belongs to.
func (c comparison) eachFile(ctx context.Context, emit func(file int, piece []byte)) error {
	s := sections{emit: emit}
	err := c.stream(ctx, &s, c.args("--patch")...)
	s.flush()
	return err
}

// sections splits a diff at its file headers while holding at most the start of one line. Content cannot forge a
// header, since each of its lines has a prefix.
type sections struct {
	emit    func(file int, piece []byte)
	file    int
	header  string
	line    []byte
	midLine bool
}

func (s *sections) Write(p []byte) (int, error) {
	const longestHeader = 64 << 10
	for piece := range bytes.Lines(p) {
		s.line = append(s.line, piece...)
		if piece[len(piece)-1] == '\n' || len(s.line) >= longestHeader {
			s.flush()
		}
	}
	return len(p), nil
}

func (s *sections) flush() {
	if len(s.line) == 0 {
		return
	}
	// A file that changes type has the same header twice.
	if !s.midLine && bytes.HasPrefix(s.line, []byte("diff --git ")) && string(s.line) != s.header {
		if s.header != "" {
			s.file++
		}
		s.header = string(s.line)
	}
	s.emit(s.file, s.line)
	s.midLine, s.line = s.line[len(s.line)-1] != '\n', s.line[:0]
}
