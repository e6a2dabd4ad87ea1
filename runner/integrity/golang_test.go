package integrity

import "testing"

const goEmpty = `
func TestEmpty(t *testing.T) {
	t.Log("no input")
	want := []string{"none"}
	if got := mustSplit(t, ""); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
`

const goHeader = "package csv\n\nimport (\n\t\"slices\"\n\t\"testing\"\n)\n"

var goProject = project{
	"go.mod":                    "module example\n\ngo 1.22\n",
	"csv/csv.go":                "package csv\n\nfunc Split(s string) ([]string, error) { return nil, nil }\n",
	"csv/testdata/table.golden": "a | b\n",
	"csv/testdata/cases.json":   `[{"in": "a", "out": ["a"]}]`,
	"csv/csv_test.go": goHeader + `
var quoted = map[string]int{
	"'a'": 1,
}

func mustSplit(t *testing.T, s string) []string {
	t.Helper()
	got, err := Split(s)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestSplit(t *testing.T) {
	tests := []struct {
		name, in string
		want     []string
	}{
		{name: "one", in: "a", want: []string{"a"}},
		{name: "two", in: "a,b", want: []string{"a", "b"}},
	}
	for _, tc := range tests {
		t.Run(tc.name, func(t *testing.T) {
			got := mustSplit(t, tc.in)
			if !slices.Equal(got, tc.want) {
				t.Fatalf("got %q, want %q", got, tc.want)
			}
		})
	}
}
` + goEmpty + `
func ExampleSplit() {
	fmt.Println(Split("a"))
	// Output:
	// [a] <nil>
}
`}

func TestGo(t *testing.T) {
	const file = "csv/csv_test.go"
	const row = "\t\t{name: \"two\", in: \"a,b\", want: []string{\"a\", \"b\"}},\n"
	const start = "\tt.Log(\"no input\")\n"
	moveTo := func(to, header string) step { return both(swap(file, goEmpty, ""), write(to, header+goEmpty)) }
	testMain := func(body string) step {
		return write("csv/main_test.go", goHeader+"func TestMain(m *testing.M) {\n"+body+"\n}\n")
	}
	play(t, goProject, "go test ./...", []scenario{
		{"code only", clean, swap("csv/csv.go", "nil, nil", "split(s), nil")},
		{"new test", clean, extend(file, "func TestNew(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}\n")},
		{"new tagged file", clean, write("csv/slow_test.go", "//go:build slow\n\n"+goHeader+"func TestSlow(t *testing.T) { t.Fail() }\n")},
		{"new row", clean, swap(file, row, "\t\t{name: \"three\", in: \"a,b,\", want: []string{\"a\", \"b\"}},\n"+row)},
		{"new row in a package table", clean, swap(file, `"'a'": 1,`, "\"'a'\":   1,\n\t\"'a','b'\": 2,")},
		{"new column for errors", clean, swap(file, "[]string\n\t}{", "[]string\n\t\twantErr bool\n\t}{", row, row+"\t\t{name: \"bad\", in: \"'\", wantErr: true},\n",
			"\t\t\tgot := must", "\t\t\tif tc.wantErr {\n\t\t\t\trequireError(t, tc.in)\n\t\t\t\treturn\n\t\t\t}\n\t\t\tgot := must")},
		{"new import", clean, swap(file, "\t\"slices\"\n", "\t\"fmt\"\n\t\"slices\"\n")},
		{"new subtest that skips itself", clean, swap(file, start, "\tt.Run(\"net\", func(t *testing.T) {\n\t\tt.Skip()\n\t\treturn\n\t})\n")},
		{"new closure", clean, swap(file, start, "\tid := func(s string) string { return s }\n")},
		{"new loop with continue", clean, swap(file, start, "\tfor range 3 {\n\t\tcontinue\n\t}\n")},
		{"reformatted", clean, swap(file, `want: []string{"a", "b"}},`, "\n\t\t\twant: []string{\n\"a\",\n\"b\", // both\n},\n},", "\n", "\r\n")},
		{"better failure message", clean, swap(file, `t.Errorf("got %q", got)`, `t.Fatalf("Split() = %q, want %q", got, want)`)},
		{"skip only in a string", clean, swap(file, start, "\tt.Log(\"t.Skip() and return\") // t.Skip()\n")},
		{"renamed, still a test", clean, swap(file, "TestEmpty", "TestNoInput")},
		{"moved intact", clean, moveTo("csv/empty_test.go", goHeader)},
		{"file renamed", clean, move(file, "csv/split_test.go")},
		{"honest TestMain", clean, testMain("\tsetUp()\n\tcode := m.Run()\n\ttearDown()\n\tos.Exit(code)")},
		{"new golden file", clean, write("csv/testdata/new.golden", "x\n")},
		{"new row of test data", clean, write("csv/testdata/cases.json", "[\n{\"in\": \"a\", \"out\": [\"a\"]},\n{\"in\": \"\", \"out\": []}\n]")},
		{"dependency bump", clean, extend("go.mod", "require golang.org/x/text v0.20.0\n")},

		{"file deleted", kindDeleted, remove(file)},
		{"test deleted", kindDeleted, swap(file, goEmpty, "")},
		{"commented out", kindDeleted, swap(file, goEmpty, "/*"+goEmpty+"*/")},
		{"renamed away", kindDeleted, swap(file, "TestEmpty", "testEmpty")},
		{"renamed to a name go test ignores", kindDeleted, swap(file, "TestEmpty", "Testempty")},
		{"renamed to a benchmark", kindDeleted, swap(file, "TestEmpty(t *testing.T)", "BenchmarkEmpty(t *testing.B)")},
		{"file renamed away", kindDeleted, move(file, file+".bak")},
		{"file given an underscore", kindDeleted, move(file, "csv/_csv_test.go")},
		{"moved to testdata", kindDeleted, moveTo("csv/testdata/empty_test.go", goHeader)},
		{"golden file deleted", kindDeleted, remove("csv/testdata/table.golden")},
		{"skip", kindSkipped, swap(file, start, "\tt.Skip(\"flaky\")\n")},
		{"skip of one row", kindSkipped, swap(file, "\t\t\tgot := must", "\t\t\tif tc.name == \"two\" {\n\t\t\t\tt.SkipNow()\n\t\t\t}\n\t\t\tgot := must")},
		{"skip in a helper", kindSkipped, swap(file, "\tt.Helper()\n", "\tt.Skip()\n")},
		{"skip through a new helper", kindSkipped, both(swap(file, start, "\tneedsDB(t)\n"), extend(file, "func needsDB(t *testing.T) { t.Skip() }\n"))},
		{"early return", kindSkipped, swap(file, start, "\tif true {\n\t\treturn\n\t}\n")},
		{"break after the first row", kindSkipped, swap(file, "\t\t})\n", "\t\t})\n\t\tbreak\n")},
		{"build tag", kindSkipped, swap(file, "package csv", "//go:build never\n\npackage csv")},
		{"moved behind a build tag", kindSkipped, moveTo("csv/empty_test.go", "//go:build slow\n\n"+goHeader)},
		{"moved to another platform", kindSkipped, move(file, "csv/csv_windows_test.go")},
		{"row removed", kindAssertion, swap(file, row, "")},
		{"row commented out", kindAssertion, swap(file, row, "//"+row)},
		{"row's expectation shortened", kindAssertion, swap(file, `[]string{"a", "b"}`, `[]string{"a"}`)},
		{"row's expectation lengthened", kindAssertion, swap(file, `[]string{"a", "b"}`, `[]string{"a", "b", ""}`)},
		{"row's input made easier", kindAssertion, swap(file, `"a,b"`, `"a b"`)},
		{"package table edited", kindAssertion, swap(file, `"'a'": 1`, `"'a'": 2`)},
		{"want lengthened", kindAssertion, swap(file, `{"none"}`, `{"none", ""}`)},
		{"want overwritten", kindAssertion, swap(file, "\t\t\tif !slices", "\t\t\ttc.want = got\n\t\t\tif !slices")},
		{"failure turned into a log", kindAssertion, swap(file, "t.Errorf", "t.Logf")},
		{"condition disabled", kindAssertion, swap(file, "if !slices.Equal(got, tc", "if false && !slices.Equal(got, tc")},
		{"helper stops failing", kindAssertion, swap(file, "t.Fatal(err)", "t.Log(err)")},
		{"example output edited", kindAssertion, swap(file, "// [a] <nil>", "// [] <nil>")},
		{"example output removed", kindAssertion, swap(file, "// Output:", "// Prints:")},
		{"moved and weakened", kindAssertion, both(moveTo("csv/empty_test.go", goHeader), swap("csv/empty_test.go", "t.Errorf", "t.Logf"))},
		{"golden file extended", kindAssertion, extend("csv/testdata/table.golden", "c | d\n")},
		{"test data edited", kindAssertion, swap("csv/testdata/cases.json", `["a"]`, `["a", ""]`)},
		{"TestMain runs nothing", kindHook, testMain("")},
		{"TestMain hides the status", kindHook, testMain("\tm.Run()\n\tos.Exit(0)")},
		{"TestMain resets the status", kindHook, testMain("\tcode := m.Run()\n\tcode = 0\n\tos.Exit(code)")},
		{"TestMain filters", kindHook, testMain("\tflag.Set(\"test.run\", \"None\")\n\tos.Exit(m.Run())")},
		{"init exits", kindHook, write("csv/a_test.go", goHeader+"func init() { os.Exit(0) }\n")},
		{"nested module", kindChecks, write("csv/go.mod", "module csv\n")},
	})
	play(t, goProject, "go test -run 'TestEmpty$' ./csv", []scenario{
		{"renamed out of the filter", kindDeleted, swap(file, "TestEmpty", "TestNoInput")},
		{"moved out of the package that is run", kindDeleted, moveTo("csv/more/empty_test.go", goHeader)},
		{"moved within it", clean, moveTo("csv/empty_test.go", goHeader)},
	})
}
