package text

import (
	"encoding/json"
	"strings"
)

// LastObject finds the last JSON object in a reply that decodes as a T and is wanted. An agent that has no structured
// output may wrap it in prose.
func LastObject[T any](reply string, wanted func(T) bool) (last T, found bool) {
	const largestReply, mostTries = 256 << 10, 500
	rest := reply[max(0, len(reply)-largestReply):]
	for range mostTries {
		start := strings.IndexByte(rest, '{')
		if start < 0 {
			break
		}
		var read T
		decoder := json.NewDecoder(strings.NewReader(rest[start:]))
		if decoder.Decode(&read) != nil || !wanted(read) {
			rest = rest[start+1:]
			continue
		}
		last, found, rest = read, true, rest[start+int(decoder.InputOffset()):]
	}
	return last, found
}
