package mdfile

import "testing"

func TestWithoutComments(t *testing.T) {
	for content, want := range map[string]string{
		"a\n<!-- b -->\nc":                     "a\nc",
		"a\r\n  <!-- b\r\n```\r\n-->\r\nc\r\n": "a\r\nc\r\n",
		"é <!-- b --> c <!-- d\n--> e\n":       "é  c  e\n",
		"write `<!-- b -->` or ``<!--`-->``":   "write `<!-- b -->` or ``<!--`-->``",
		"a ` tick <!-- b -->\n":                "a ` tick \n",
		"```html\n<!-- b -->\n```\n<!-- c -->": "```html\n<!-- b -->\n```\n",
		"<!-->a\n\n<!-- never closed\nb":       "a\n\n<!-- never closed\nb",
	} {
		if got := WithoutComments(content); got != want {
			t.Errorf("%q gave %q, want %q", content, got, want)
		}
	}
}
