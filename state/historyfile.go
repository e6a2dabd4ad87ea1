package state

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"loopgate/specs"
)

func (s *Store) historyPath() string { return filepath.Join(s.Root, ".loops", "history.jsonl") }

// historyLines reads the lines that are not blank.
func (s *Store) historyLines() (lines []string, err error) {
	file, err := os.Open(s.historyPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	size, order, err := measureHistory(file)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, err
	}
	if order != nil {
		data = fromUTF16(data, order)
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line != "" {
			lines = append(lines, line)
		}
	}
	return lines, nil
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
