package mdfile

import (
	"strings"
	"testing"
)

func TestOnlyAMatchingFenceEndsACodeBlock(t *testing.T) {
	// Each line starts with c if it is code.
	for _, sample := range []string{
		"c```go|cx|c```| after",
		"c````|c```|c# x|c```|c`````| after",
		"c```|c~~~|c```sh|c```| after",
		"c  ~~~ a`b|cx|c  ~~~ | after",
		" ```a``` is a span| ``| after",
	} {
		var fence Fence
		for line := range strings.SplitSeq(sample, "|") {
			if fence.Step(line[1:]) != (line[0] == 'c') {
				t.Errorf("%q in %q", line[1:], sample)
			}
		}
	}
}
