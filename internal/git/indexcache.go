package git

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// parsedIndexes spares parsing an index again while its content is the same, under whatever name. It has room for the
// checkout's and a workspace's. What it hands out is shared, and is never changed.
type parsedIndexes struct {
	mu     sync.Mutex
	latest []parsedIndex
}

const mostParsedIndexes = 2

type parsedIndex struct {
	checksum string
	index    indexFile
}

// checksumOf reads the hash of all its content with which git ends an index. It is "" where index.skipHash left zeros.
func checksumOf(index *os.File, size int64, idSize int) string {
	sum := make([]byte, idSize)
	if _, err := index.ReadAt(sum, size-int64(idSize)); err != nil || strings.Trim(string(sum), "\x00") == "" {
		return ""
	}
	return string(sum)
}

func (p *parsedIndexes) get(checksum string) *indexFile {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, known := range p.latest {
		if known.checksum == checksum {
			p.latest = slices.Insert(slices.Delete(p.latest, i, i+1), 0, known)
			return &known.index
		}
	}
	return nil
}

func (p *parsedIndexes) put(checksum string, index *indexFile) {
	if checksum == "" {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest = slices.Insert(p.latest[:min(len(p.latest), mostParsedIndexes-1)], 0, parsedIndex{checksum, *index})
}
