package state

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"loopgate/specs"
)

const (
	historyBlock = 128 << 10
	longestRow   = 1 << 20
)

func (s *Store) historyPath() string { return filepath.Join(s.Root, ".loops", "history.jsonl") }

// historyBlocks yields the file in blocks of whole lines, from the last to the first, until yield returns false.
func (s *Store) historyBlocks(yield func(block string) bool) error {
	file, err := os.Open(s.historyPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	size, order, err := measureHistory(file)
	if err != nil {
		return err
	}
	var source io.ReaderAt = file
	if order != nil {
		data, err := io.ReadAll(file)
		if err != nil {
			return err
		}
		data = fromUTF16(data, order)
		source, size = bytes.NewReader(data), int64(len(data))
	}
	return blocksBackward(source, size, yield)
}

// rowLines yields the lines that are not blank.
func rowLines(block string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(block) {
			if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line != "" && !yield(line) {
				return
			}
		}
	}
}

// measureHistory gives a nil order for UTF-8.
func measureHistory(file *os.File) (size int64, order specs.ByteOrder, err error) {
	info, err := file.Stat()
	if err != nil {
		return 0, nil, err
	}
	head := make([]byte, 2)
	n, err := file.ReadAt(head, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return info.Size(), specs.UTF16Order(head[:n]), err
}

// blocksBackward cuts a line that is over longestRow, which makes it a damaged row.
func blocksBackward(source io.ReaderAt, size int64, yield func(string) bool) error {
	block, rest := make([]byte, min(size, historyBlock)), "" // rest ends a line that starts in an earlier block
	for size > 0 {
		block = block[:min(size, historyBlock)]
		size -= int64(len(block))
		if _, err := source.ReadAt(block, size); err != nil {
			return err
		}
		first, whole, _ := strings.Cut(string(block)+rest, "\n")
		if !yield(whole) {
			return nil
		}
		rest = first[:min(len(first), longestRow)]
	}
	yield(rest)
	return nil
}

// fromUTF16 also keeps the UTF-8 rows that another program, such as loopAI, has added to a UTF-16 file.
func fromUTF16(data []byte, order specs.ByteOrder) []byte {
	out := make([]byte, 0, len(data)/2)
	var units []uint16
	flush := func() { out, units = append(out, string(utf16.Decode(units))...), units[:0] }
	for len(data) > 1 {
		if rest := bytes.TrimPrefix(data, []byte("\n")); bytes.HasPrefix(rest, []byte(`{"`)) {
			var line []byte
			line, data, _ = bytes.Cut(rest, []byte("\n"))
			flush()
			out = append(append(append(out, '\n'), line...), '\n')
			continue
		}
		if units, data = append(units, order.Uint16(data)), data[2:]; units[len(units)-1] == '\n' {
			flush()
		}
	}
	flush()
	return out
}

// appendHistory adds a line in the encoding, and with the line end, that the file ends in.
func (s *Store) appendHistory(line string) (err error) {
	file, err := os.OpenFile(s.historyPath(), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size, order, err := measureHistory(file)
	if err != nil {
		return err
	}
	tail := make([]byte, min(size, 4))
	if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
		return err
	}
	if bytes.HasSuffix(tail, []byte("}\n")) {
		order = nil
	}
	end := "\n"
	if bytes.HasSuffix(tail, specs.EncodeText("\r\n", order)) {
		end = "\r\n"
	}
	data := specs.EncodeText(line+end, order)
	if newline := specs.EncodeText("\n", order); size > 0 && !bytes.HasSuffix(tail, newline) { // a torn row must not take this one with it
		data = append(newline, data...)
		if order != nil && size%2 == 1 {
			data = append([]byte{0}, data...)
		}
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync())
}
