package evidence

import (
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
)

// Read gives a file of one tree, or "" if it has none.
type Read func(file string) string

const mostSelected = 500

var (
	goTest    = text.Pattern(`(?m)^func ((?:Test|Example|Fuzz)\w*)\(`)
	plainName = text.Pattern(`^[\w.-]+$`)
	nodeTest  = text.Pattern(`[._-](test|spec)\.[cm]?[jt]sx?$`)
	// What a test file exports, other test files may run.
	nodeExport = text.Pattern(`(?m)^\s*(export|module\.exports|exports)\b`)
)

// Only narrows checks to the tests in some files, through the variables that go test, pytest and the hook in Jest and
// Vitest read. With any other kind of file among them it leaves the checks whole, as does a command that selects tests itself.
func Only(checks []specs.Check, files []string, read Read) []specs.Check {
	var goNames, pyFiles, nodeFiles []string
	for _, file := range files {
		switch name := path.Base(file); {
		case strings.HasSuffix(name, "_test.go"):
			for _, match := range goTest().FindAllStringSubmatch(read(file), -1) {
				goNames = append(goNames, match[1])
			}
		case strings.HasPrefix(name, "test_") && path.Ext(name) == ".py" && plainName().MatchString(name):
			pyFiles = append(pyFiles, name)
		case nodeTest().MatchString(name) && !nodeExport().MatchString(read(file)):
			nodeFiles = append(nodeFiles, file)
		default:
			return checks
		}
	}
	switch count := len(goNames) + len(pyFiles) + len(nodeFiles); {
	case count == 0 || count > mostSelected || count > max(len(goNames), len(pyFiles), len(nodeFiles)):
		return checks
	case len(nodeFiles) > 0:
		// The command is searched for words that decide which hooks it gets, and a file's name must not pass for one.
		names := base64.StdEncoding.EncodeToString([]byte(strings.Join(nodeFiles, "\x00")))
		return exporting(checks, `LOOPGATE_ONLY="`+names+` $PWD"`)
	case len(goNames) > 0:
		return exporting(checks, fmt.Sprintf(`GOFLAGS="${GOFLAGS:-$(go env GOFLAGS 2>/dev/null)} -test.run=^(%s)\$"`, strings.Join(goNames, "|")))
	}
	return exporting(checks, fmt.Sprintf(`PYTEST_ADDOPTS="$PYTEST_ADDOPTS -k '%s'"`, strings.Join(pyFiles, " or ")))
}

// exporting adds to a variable in the shell, where the value that the check would have had is known. A score or a
// held-out check is about all of its tests.
func exporting(checks []specs.Check, assignment string) []specs.Check {
	checks = slices.Clone(checks)
	for i, check := range checks {
		if check.Holdout == "" && check.Score.Reader == "" {
			checks[i].Run = "export " + assignment + "\n" + check.Run
		}
	}
	return checks
}

// GoNeighbours lists the test files that changes to Go test files can affect, which are those of the same packages.
// It is nil if other files are touched: in Python, for one, any test file can patch what all the others use.
func GoNeighbours(touched, all []string) []string {
	folders := map[string]bool{}
	for _, file := range touched {
		if folders[path.Dir(file)] = true; !strings.HasSuffix(file, "_test.go") {
			return nil
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(file string) bool { return !folders[path.Dir(file)] || !strings.HasSuffix(file, "_test.go") })
}
