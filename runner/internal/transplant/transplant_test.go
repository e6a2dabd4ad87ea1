package transplant

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

func TestAMissingNameIsPrivateOnlyIfItsAuthorMadeItUp(t *testing.T) {
	g := &Graft{
		Files:  map[string]string{"test_a.py": "from a import normalize, parse_date, größe\nrun().strip()"},
		Author: "import re\ndef normalize(s): s.strip()\ndef parse_date(): pass\ndef größe(): pass",
		Task:   "Normalize the text, and normalize dates with parse_date.",
	}
	for message, want := range map[string]bool{
		"NameError: name 'normalize' is not defined":                      true,
		"NameError: name 'größe' is not defined":                          true,
		"TypeError: normalize() takes 1 positional argument but 2 were":   true,
		"NameError: name 'parse_date' is not defined":                     false, // the task asks for it
		"NameError: name 're' is not defined":                             false, // the rival's own mistake
		"AttributeError: 'NoneType' object has no attribute 'strip'":      false,
		"AssertionError: assert 'a' == 'b'\n +  where 'a' = normalize(1)": false,
	} {
		if got := g.Private(message); got != want {
			t.Errorf("Private(%q) = %t", message, got)
		}
	}
}

func TestMendingKeepsTheOtherTestsWhateverTheLineEnds(t *testing.T) {
	windows := func(source string) string { return "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n") }
	g := &Graft{Files: map[string]string{
		"my pkg/a_test.go": windows("package a\n\nimport \"os\"\n\nfunc TestOwn() { _ = \"é\"; own(os.Args) }\n\nfunc TestToo() { own() }\n\nfunc TestKept(own func()) { own() }\n"),
		"test_a.py":        windows("from a import kept, \\\n    own\n"),
		"a.test.mjs":       windows("import first, {\n  own as mine, kept } from './a.mjs'\n"),
	}}
	g.Mend("my pkg/a_test.go:5:29: undefined: own\n")
	g.Mend("my pkg/a_test.go:3:8: \"os\" imported and not used\n")
	tree, err := parser.ParseFile(token.NewFileSet(), "", g.Files["my pkg/a_test.go"], 0)
	if err != nil || len(tree.Decls) != 2 || tree.Imports[0].Name.String() != "_" {
		t.Errorf("%v in\n%s", err, g.Files["my pkg/a_test.go"])
	}
	if _, cut := g.Cut("example.com/a TestOwn/case"); !cut {
		t.Error("TestOwn is not known to be cut")
	}
	for file, want := range map[string]string{
		"test_a.py":  "try:\n    from a import kept\nexcept ImportError:\n    pass\ntry:\n    from a import own\n",
		"a.test.mjs": "import * as loopgate1 from \"./a.mjs\"; const {default: first, \r\n  own: mine, kept } = loopgate1",
	} {
		if !strings.HasPrefix(g.Files[file], want) {
			t.Errorf("%s is %q", file, g.Files[file])
		}
	}
}
