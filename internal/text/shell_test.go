package text

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAShellReadsQuotedWordsAsTheyAre(t *testing.T) {
	words := []string{"", "it's", "a b\n", `$HOME \ "*"`, "`false`"}
	out, err := exec.Command("sh", "-c", "printf '%s|' "+ShellQuote(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
