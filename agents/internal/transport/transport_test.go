package transport

import (
	"encoding/json"
	"flag"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

func TestShortenedStringsStayValidAndKeepBothEnds(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "é", "世", "😀", `"`, `\`, "\n", "\x01", "<", "u", ","})
	rapid.Check(t, func(r *rapid.T) {
		long := strings.Join(rapid.SliceOfN(piece, 0, 300).Draw(r, "long"), "")
		type event struct{ Long, After string }
		var got event
		lines := JSONLines(func(e event) { got = e }).(*jsonLines)
		lines.limits = lineLimits{head: rapid.IntRange(8, 20).Draw(r, "head"), chunk: rapid.IntRange(8, 20).Draw(r, "chunk"), line: 200, values: 5}
		line, _ := json.Marshal(event{long, "kept"})
		_, _ = lines.Write(append(line, '\n'))
		head, rest, cut := strings.Cut(got.Long, "\n[… ")
		_, tail, _ := strings.Cut(rest, " bytes cut …]\n")
		if got.After != "kept" || (!cut && head != long) || (cut && tail == "") || !strings.HasPrefix(long, head) || !strings.HasSuffix(long, tail) {
			r.Fatalf("%q became %+v", long, got)
		}
	})
}

func TestInputThatIsNeverReadIsBoundedAndEnds(t *testing.T) {
	in := TwoWay()
	for range 2 * maxUnread {
		in.Send("x")
	}
	if sent, err := io.ReadAll(in); len(sent) != maxUnread || err != nil {
		t.Errorf("%d bytes, %v", len(sent), err)
	}
}
