package stem

import (
	"strings"
	"testing"
)

func TestFormsOfAWordMeet(t *testing.T) {
	for _, forms := range []string{"retry retries retried retrying", "run runs running", "cache caches cached caching", "deploy deploys deployment"} {
		words := strings.Fields(forms)
		for _, word := range words {
			if Of(word) != Of(words[0]) {
				t.Errorf("%s gives %s, and %s gives %s", word, Of(word), words[0], Of(words[0]))
			}
		}
	}
	for _, name := range []string{"src/tests", "--flags", "v2s", "größes", ""} {
		if Of(name) != name {
			t.Errorf("%q became %q", name, Of(name))
		}
	}
}

func FuzzOf(f *testing.F) {
	for _, word := range []string{"y", "ies", "eed", "sses", "ying", "generously"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if stem := Of(word); len(stem) > len(word) || word != "" && stem == "" {
			t.Errorf("%q became %q", word, stem)
		}
	})
}
