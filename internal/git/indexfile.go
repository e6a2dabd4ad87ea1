package git

import (
	"encoding/binary"
	"encoding/hex"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
)

// indexFile is an index read without git. See gitformat-index(5).
type indexFile struct {
	entries listing
	stamps  []stamp // one for each entry
	tree    string  // what write-tree would give, if the index knows
	written time.Time
}

// stamp is what an index remembers of a file's lstat, cut to 32 bits as it is there.
type stamp struct {
	coarse
	ctimeNanos, mtimeNanos uint32
}

// coarse is the part of a stamp that every build of git compares.
type coarse struct{ ctime, mtime, inode, size uint32 }

// readIndex returns nil for all but a plain index: one that is whole, not split or sparse, and has no conflict and no
// flagged entry.
func (r *Repo) readIndex(file string) *indexFile {
	source, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return nil
	}
	idSize := len(r.emptyTree()) / 2
	checksum := checksumOf(source, info.Size(), idSize)
	index := r.indexes.get(checksum)
	if index == nil {
		var data strings.Builder
		data.Grow(int(info.Size()))
		if _, err := io.Copy(&data, source); err != nil {
			return nil
		}
		if index = parseIndex(data.String(), idSize); index == nil {
			return nil
		}
		r.indexes.put(checksum, index)
	}
	index.written = info.ModTime()
	return index
}

func word(data string, at int) uint32 { return binary.BigEndian.Uint32([]byte(data[at : at+4])) }

var modeNames = map[uint32]string{0o100644: modeFile, 0o100755: modeExecutable, 0o120000: modeLink, 0o160000: modeSubmodule}

func parseIndex(data string, idSize int) *indexFile {
	const header, statSize, flagged = 12, 40, 0xf0
	if len(data) < header+idSize || data[:4] != "DIRC" {
		return nil
	}
	version, count, fixed := word(data, 4), int(word(data, 8)), statSize+idSize+2
	if version < 2 || version > 4 || count > len(data)/fixed {
		return nil
	}
	data = data[header : len(data)-idSize]
	index := &indexFile{entries: make(listing, count), stamps: make([]stamp, count)}
	var ids strings.Builder // one allocation for them all
	ids.Grow(count * idSize * 2)
	var digits [64]byte
	path := ""
	for i := range count {
		if len(data) <= fixed || data[fixed-2]&flagged != 0 {
			return nil
		}
		mode, previous, size := modeNames[word(data, 24)], path, 0
		if version == 4 {
			path, size = packedPath(data[fixed:], previous)
		} else {
			path, _, _ = strings.Cut(data[fixed:], "\x00")
			size = (fixed+len(path)+8)&^7 - fixed
		}
		if mode == "" || path <= previous || fixed+size > len(data) {
			return nil
		}
		ids.Write(hex.AppendEncode(digits[:0], []byte(data[statSize:statSize+idSize])))
		index.entries[i].entry = entry{path, mode, ids.String()[i*idSize*2:]}
		index.stamps[i] = stamp{coarse{word(data, 0), word(data, 8), word(data, 20), word(data, 36)}, word(data, 4), word(data, 12)}
		data = data[fixed+size:]
	}
	for data != "" {
		// An extension named in lower case changes what the entries mean.
		if len(data) < 8 || data[0] < 'A' || data[0] > 'Z' || int(word(data, 4)) > len(data)-8 {
			return nil
		}
		name, body := data[:4], data[8:8+word(data, 4)]
		if counts, id, _ := strings.Cut(body, "\n"); name == "TREE" && strings.HasPrefix(counts, "\x00"+strconv.Itoa(count)+" ") && len(id) >= idSize {
			index.tree = hex.EncodeToString([]byte(id[:idSize]))
		}
		data = data[8+len(body):]
	}
	return index
}

// packedPath reads a path of version 4: how many bytes to drop from the one before, and what to add. It gives "" for
// damage.
func packedPath(data, previous string) (path string, size int) {
	drop := -1
	for more := true; more; size++ {
		if size == len(data) || drop > len(previous) {
			return "", 0
		}
		drop, more = (drop+1)<<7|int(data[size]&0x7f), data[size]&0x80 != 0
	}
	if drop > len(previous) {
		return "", 0
	}
	added, _, _ := strings.Cut(data[size:], "\x00")
	return previous[:len(previous)-drop] + added, size + len(added) + 1
}
