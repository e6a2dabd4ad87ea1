package vault

import (
	"testing"

	"loopgate/internal/stem"
)

func TestEveryStartOfAWordFindsIt(t *testing.T) {
	for _, word := range []string{"kubernetes", "staging", "retries", "retried", "running", "stopped", "deploys", "index", "cache", "settings", "größe"} {
		note := parseNote("- " + word)
		for end := range word + " " {
			if q := (Query{All: true, begun: word[:end]}); end > 0 && q.tally("Knowledge/-.md", note, map[string]int{stem.Of(q.begun): 0}, 1).counts == nil {
				t.Errorf("%q does not find %q", q.begun, word)
			}
		}
	}
	if q := (Query{All: true, begun: "stagger"}); q.tally("Knowledge/-.md", parseNote("- staging"), map[string]int{stem.Of(q.begun): 0}, 1).counts != nil {
		t.Error("stagger finds staging")
	}
}
