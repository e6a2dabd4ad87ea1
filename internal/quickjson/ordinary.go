package quickjson

import (
	"encoding/binary"
	"math/bits"
)

// Ordinary counts the bytes at the start of s that need no thought inside a JSON string: ASCII other than a quote,
// a backslash or a control character. It looks at eight at a time.
func Ordinary(s string) int {
	const each = 0x0101010101010101
	n := 0
	for ; n+8 <= len(s); n += 8 {
		// Each term sets the top bit of a byte that it looks for. A borrow disturbs only the bytes after that one.
		w := binary.LittleEndian.Uint64([]byte(s[n : n+8]))
		found := (w | (w - each*' ') | ((w ^ each*'"') - each) | ((w ^ each*'\\') - each)) & (each * 0x80)
		if found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(s) && int8(s[n]) >= ' ' && s[n] != '"' && s[n] != '\\' {
		n++
	}
	return n
}
