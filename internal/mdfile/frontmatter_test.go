package mdfile

import (
	"strings"
	"testing"
)

func TestFrontMatter(t *testing.T) {
	for _, c := range []struct {
		content, fields string
		body            int
		unclosed        bool
	}{
		{"---\na: 1\n---\ntext\n---", "a: 1", 3, false},
		{"--- \r\na: 1\r\n---\t\r\n", "a: 1", 3, false},
		{"---\na: |\n  ---\n---", "a: |\n  ---", 4, false},
		{"  ---\n  a: 1\n  ---", "  a: 1", 3, false},
		{"---\n---", "", 2, false},
		{"---\na: 1", "", 0, true},
		{"text\n---\na: 1\n---", "", 0, false},
		{"", "", 0, false},
	} {
		fields, body, unclosed := FrontMatter(Texts(Split(c.content)))
		if strings.Join(fields, "\n") != c.fields || body != c.body || unclosed != c.unclosed {
			t.Errorf("%q gave %q, %d, %v", c.content, fields, body, unclosed)
		}
	}
}
