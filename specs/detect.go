package specs

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Detect guesses a project's test commands from the files at its root. A make target is taken
// to cover the whole project; otherwise there is one check for each ecosystem found.
func Detect(root string) []Check {
	p := project(root)
	makefile := cmp.Or(p.read("GNUmakefile"), p.read("makefile"), p.read("Makefile"))
	for _, target := range []string{"test", "tests", "check"} {
		if regexp.MustCompile(`(?m)^(?:[\w./-]+ +)*` + target + `(?: +[\w./-]+)* *::?(?:[^=:]|$)`).MatchString(makefile) {
			return []Check{{Name: "tests", Run: "make " + target}}
		}
	}
	checks := slices.DeleteFunc([]Check{
		{Name: "go", Run: p.when("go test ./...", "go.mod")},
		{Name: "node", Run: p.node()},
		{Name: "cargo", Run: p.when("cargo test", "Cargo.toml")},
		{Name: "pytest", Run: p.pytest()},
		{Name: "maven", Run: p.when(cmp.Or(p.when("./mvnw", "mvnw"), "mvn")+" -B test", "pom.xml")},
		{Name: "gradle", Run: p.when(cmp.Or(p.when("./gradlew", "gradlew"), "gradle")+" test",
			"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")},
	}, func(c Check) bool { return c.Run == "" })
	switch len(checks) {
	case 0:
		return nil
	case 1:
		checks[0].Name = "tests"
	}
	return checks
}

// project is the root folder of a checkout.
type project string

// read returns "" for a file that cannot be read: a guess can do without it.
func (p project) read(name string) string {
	content, _ := ReadText(filepath.Join(string(p), name), maxFileSize)
	return content
}

// when returns result if any of the files exists.
func (p project) when(result string, names ...string) string {
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(string(p), name)); err == nil {
			return result
		}
	}
	return ""
}

func (p project) node() string {
	var manifest struct {
		PackageManager string
		Scripts        struct{ Test string }
	}
	if json.Unmarshal([]byte(p.read("package.json")), &manifest) != nil ||
		manifest.Scripts.Test == "" || strings.Contains(manifest.Scripts.Test, "no test specified") {
		return ""
	}
	manager, _, _ := strings.Cut(manifest.PackageManager, "@")
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
		manager = cmp.Or(p.when("pnpm", "pnpm-lock.yaml"), p.when("yarn", "yarn.lock"), p.when("bun", "bun.lock", "bun.lockb"), "npm")
	}
	if manager == "bun" {
		return "bun run test" // "bun test" is Bun's own runner, not the script
	}
	return manager + " test"
}

var pythonTest = regexp.MustCompile(`^(test_.*|.*_test|conftest)\.py$`)

func (p project) pytest() string {
	found := p.when("yes", "pytest.ini") != "" || strings.Contains(p.read("pyproject.toml")+p.read("setup.cfg")+p.read("tox.ini"), "pytest")
	for _, folder := range []string{".", "test", "tests"} {
		entries, _ := os.ReadDir(filepath.Join(string(p), folder))
		found = found || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return pythonTest.MatchString(e.Name()) })
	}
	if !found {
		return ""
	}
	return cmp.Or(p.when("uv run pytest", "uv.lock"), p.when("poetry run pytest", "poetry.lock"), "python3 -m pytest")
}
