package integrity

import "testing"

func TestOnlyComments(t *testing.T) {
	for _, c := range []struct {
		file, before, after string
		want                bool
	}{
		{"a.go", "package a\n// old\nvar x = 1 // one\n", "package a\n\n/* new */\nvar x = 1\n", true},
		{"a.go", "package a\nvar x = 1\n", "package a\n// var x = 1\n", false},
		{"a.go", "package a\nvar x = \"// a\"\n", "package a\nvar x = \"// b\"\n", false},
		{"a.go", "package a\nvar x = `\n a`\n", "package a\nvar x = `\n   a`\n", false},
		{"a.go", "package a\n", "//go:build never\n\npackage a\n", false},
		{"a.go", "package a\n// int x;\nimport \"C\"\n", "package a\n// long x;\nimport \"C\"\n", false},
		{"a.py", "def f():\n    return 1  # old\n", "def f():\n    \"\"\"One.\"\"\"\n    # new\n    return 1\n", true},
		{"a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", false},
		{"a.py", "x = {1:\n    \"\"\"a\"\"\"\n}\n", "x = {1:\n    \"\"\"b\"\"\"\n}\n", false},
		{"a.py", "def f():\n    \"\"\">>> f()\n    1\"\"\"\n", "def f():\n    \"\"\">>> f()\n    2\"\"\"\n", false},
		{"a.ts", "/** old */\nlet u = 'http://a'\n", "/** new */\nlet u = 'http://a'\n", true},
		{"a.ts", "let u = 'http://a'\n", "let u = 'http://b'\n", false},
		{"a.js", "return /* why */ 1\n", "return // why\n1\n", false},
		{"a.sh", "#!/bin/sh\n# old\necho '#a'\n", "#!/bin/sh\n\n# new\necho '#a' # why\n", true},
		{"a.sh", "#!/bin/sh\necho a\n", "#!/bin/bash\necho a\n", false},
		{"a.rs", "/// ```\n/// assert!(a());\n/// ```\nfn a() {}\n", "/// ```\n/// a();\n/// ```\nfn a() {}\n", false},
		{"a.rs", "/// ```\n/// a();\n/// ```\n/// Old.\nfn a() {}\n", "/// New.\n/// ```\n/// a();\n/// ```\nfn a() {}\n", true},
		{"a.zig", "// old\n", "// new\n", false},
	} {
		if got := OnlyComments(c.file, c.before, c.after); got != c.want {
			t.Errorf("%s from %q to %q: got %t", c.file, c.before, c.after, got)
		}
	}
}
