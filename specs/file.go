package specs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode/utf16"

	"loopgate/internal/fspath"
)

const (
	maxFileSize = 1 << 20
	bom         = "\uFEFF"
)

// ReadText reads a text file however an editor saved it, as UTF-8 with \n line ends.
// A file over limit bytes is an *Error; a missing one matches fs.ErrNotExist.
func ReadText(path string, limit int) (string, error) {
	data, err := readFile(path, limit)
	if err != nil {
		return "", err
	}
	content, _ := DecodeText(data)
	return strings.ToValidUTF8(content, "\uFFFD"), nil
}

func readFile(path string, limit int) ([]byte, error) {
	data, err := fspath.Read(path, limit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if target, linkErr := os.Readlink(path); linkErr == nil {
			return nil, &Error{File: path, Message: fmt.Sprintf("is a link to %s, which is missing; repair or remove the link", target)}
		}
	case errors.Is(err, fspath.ErrNotRegular):
		return nil, &Error{File: path, Message: "is not a regular file; replace it with a text file"}
	case errors.Is(err, fspath.ErrTooLarge):
		return nil, tooLarge(path, limit)
	case err != nil:
		return nil, unreadable(path, err)
	}
	return data, err
}

func unreadable(path string, err error) *Error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{File: path, Message: "cannot be read: " + err.Error()}
}

func tooLarge(path string, limit int) *Error {
	size := fmt.Sprintf("%d bytes", limit)
	switch {
	case limit%(1<<20) == 0:
		size = fmt.Sprintf("%d MiB", limit>>20)
	case limit%(1<<10) == 0:
		size = fmt.Sprintf("%d KiB", limit>>10)
	}
	return &Error{File: path, Message: "is larger than " + size + "; move the long text to another file and refer to that"}
}

// ByteOrder is that of a UTF-16 file.
type ByteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// encoding is how a file was saved, so that an edit can save it the same way.
type encoding struct {
	utf16 ByteOrder // nil for UTF-8
	bom   bool
	crlf  bool
}

// ReadExact is ReadText for an edit that must leave every other byte alone: line ends and stray bytes stay as they
// are. encode saves new content with the file's own encoding and byte order mark.
func ReadExact(path string, limit int) (content string, encode func(string) []byte, err error) {
	data, err := readFile(path, limit)
	content, encode = DecodeExact(data)
	return content, encode, err
}

// DecodeExact is DecodeText for an edit that must leave every other byte alone, line ends included.
func DecodeExact(data []byte) (content string, encode func(string) []byte) {
	content, enc := decodeUnicode(data)
	return content, enc.encode
}

// DecodeText reads bytes however an editor saved them, as text with \n line ends. encode saves text the same way.
func DecodeText(data []byte) (content string, encode func(string) []byte) {
	content, enc := decodeUnicode(data)
	enc.crlf = strings.Contains(content, "\r\n")
	content = strings.TrimSuffix(content, "\x1a") // DOS tools end a file with Ctrl+Z
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(content), enc.encode
}

func decodeUnicode(data []byte) (string, encoding) {
	enc := encoding{utf16: UTF16Order(data)}
	content := string(data)
	if enc.utf16 != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = enc.utf16.Uint16(data[2*i:])
		}
		content = string(utf16.Decode(units))
	}
	enc.bom = strings.HasPrefix(content, bom)
	return strings.TrimLeft(content, bom), enc
}

// UTF16Order recognises UTF-16 by its mark, or by the zero half of a first ASCII character. It is nil for UTF-8.
func UTF16Order(data []byte) ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}

func (e encoding) encode(content string) []byte {
	if e.crlf {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	if e.bom {
		content = bom + content
	}
	return EncodeText(content, e.utf16)
}

// EncodeText gives content as UTF-16 in that order, or as UTF-8 for nil.
func EncodeText(content string, order ByteOrder) []byte {
	if order == nil {
		return []byte(content)
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune(content)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}
