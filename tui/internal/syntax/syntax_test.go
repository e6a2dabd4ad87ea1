package syntax

import (
	"strings"
	"testing"
)

func TestClasses(t *testing.T) {
	// Under each line, a letter for each byte: comment, string, number, keyword or name.
	for file, lines := range map[string][]string{
		"a.go": {
			`if x := f("a\"b", 10); x.go { // "no`,
			`kk      n ssssss  00          cccccc`,
			"s := `raw\\",
			"     sssss",
			"more` /* a */ nil",
			"sssss ccccccc kkk",
		},
		"src/A.PY": {
			`def f(): """it's`,
			`kkk n    sssssss`,
			`if""" # é`,
			`sssss cccc`,
		},
		"lib.rs":         {`fn f<'a>(c: &'a X) { '"'; "x" }`, `kk                   sss  sss`},
		"a.js":           {`/\/*'/.test(x)`, `       nnnn`},
		"run.sh":         {`echo $# it's a#b 'x' # c`, `                 sss ccc`},
		"ci.yml":         {`- name: don't #1`, `  nnnn        cc`},
		"a.json":         {`{"a": "b", "c": null}`, ` nnn  sss  nnn  kkkk`},
		"q.sql":          {`Select 1 -- x`, `kkkkkk 0 cccc`},
		"Dockerfile.dev": {`FROM x`, `kkkk`},
		"notes.txt":      {`if "x" // 1`, ``},
	} {
		var state State
		for i := 0; i < len(lines); i += 2 {
			classes, got := make([]Class, len(lines[i])), ""
			state = Of(file).Scan(lines[i], state, classes)
			for _, class := range classes {
				got += string(" cs0kn"[class])
			}
			if got = strings.TrimRight(got, " "); got != lines[i+1] {
				t.Errorf("%s:\n%s\n%s, want\n%s", file, lines[i], got, lines[i+1])
			}
		}
	}
}
