package integrity

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func TestTouchedTestsFindsDataAndInlineTests(t *testing.T) {
	const rust = "fn old() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() { assert!(old()) }\n}\n"
	before := map[string]string{
		"test_rows.py": "open('rows.txt'); open('config.json'); open('README.md') # old", "app.py": "open('config.json') # old",
		"test/value_test.sh": "diff value.txt expected.txt", "src/lib.rs": rust, "src/loose.rs": "#[test]\nfn old() {}\n",
		"rows.txt": "old", "config.json": "old", "README.md": "old", "value.txt": "old", "expected.txt": "old", "jest.setup.js": "old",
	}
	read := func(from, to string) func(string) ([]byte, error) {
		return func(file string) ([]byte, error) {
			if source, exists := before[file]; exists {
				return []byte(strings.ReplaceAll(source, from, to)), nil
			}
			return nil, fs.ErrNotExist
		}
	}
	in := Input{Before: read("", ""), After: read("old", "new")}
	for file, source := range before {
		if strings.Contains(source, "old") {
			in.Changes = append(in.Changes, Change{Path: file, Status: 'M'})
		}
	}
	got, err := TouchedTests(in, func(text string) (files []string, _ error) {
		for file, source := range before {
			if strings.Contains(source, text) {
				files = append(files, file)
			}
		}
		return files, nil
	})
	if want := []string{"expected.txt", "jest.setup.js", "rows.txt", "test_rows.py"}; err != nil || !slices.Equal(got.Files, want) {
		t.Errorf("files %v, want %v (%v)", got.Files, want, err)
	}
	if got.Spliced["src/lib.rs"] != strings.Replace(rust, "old", "new", 1) || !slices.Equal(got.Inline, []string{"src/loose.rs"}) {
		t.Errorf("spliced %q, inline %v", got.Spliced, got.Inline)
	}
}
