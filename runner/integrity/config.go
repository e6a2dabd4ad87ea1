package integrity

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
)

var (
	ignoreFile = text.Pattern(`^\.\w*ignore$|^\.gitattributes$`)
	// configFile matches files that do nothing but configure a test runner or linter.
	configFile = text.Pattern(`(^|/)(` +
		`(jest|vitest|playwright|cypress|ava|wdio|karma|eslint|stylelint|prettier)\.(config|conf|setup|workspace)(\.[\w.]+)?|setupTests\.\w+|jasmine\.json|mocha\.opts|` +
		`\.(mocha|eslint|nyc|c8|stylelint|prettier|npm|yarn|tap)rc(\.\w+)?|biome\.jsonc?|bunfig\.toml|tsconfig[\w.-]*\.json|pnpm-workspace\.yaml|` +
		`\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|\.flake8|\.?ruff\.toml|\.?pylintrc|\.?mypy\.ini|pyrightconfig\.json|sitecustomize\.py|` +
		`\.golangci\.\w+|staticcheck\.conf|go\.work|\.?(clippy|rustfmt)\.toml|nextest\.toml|\.cargo/config(\.toml)?|` +
		`junit-platform\.properties|testng\.xml|checkstyle[\w-]*\.xml|\.mvn/(maven|jvm)\.config|\.shellcheckrc|\.rspec|phpunit\.xml(\.dist)?` +
		`)$|^(pytest|unittest)(\.py|/__\w+\.py)$`) // the last two would be imported in place of the runner
)

// manifests hold dependencies beside test settings. Each function picks out the settings.
var manifests = map[string]func(source string) []string{
	"pyproject.toml": toolSections, "setup.cfg": toolSections, "Cargo.toml": cargoSettings, "pom.xml": mavenSettings,
	"build.gradle": gradleSettings, "build.gradle.kts": gradleSettings,
	"vite.config.js": viteSettings, "vite.config.ts": viteSettings, "vite.config.mjs": viteSettings, "vite.config.mts": viteSettings,
	"go.mod": func(source string) []string { return goIgnore().FindAllString(source, -1) },
}

func isManifest(file string) bool {
	name := path.Base(file)
	return manifests[name] != nil || name == "package.json" || name == "go.sum" || strings.HasPrefix(name, "requirements") || strings.Contains(name, "lock.")
}

// flagConfig flags a changed file that the checks run or that configures them.
func (r *review) flagConfig(file string) {
	name := path.Base(file)
	changed := func(settings func(string) []string) []string {
		old, _ := r.before.text(file)
		next, _ := r.after.text(file)
		return changedLines(settings(old), settings(next))
	}
	matters := func(line string) bool { return r.ruleMatters(name, line) }
	isRead := func(line string) bool { return r.reads(toolOf(line)) }
	_, ran := r.ranBefore.files[file]
	_, runs := r.ranAfter.files[file]
	// A test script is judged as a test, so that it may gain cases.
	judged := isTestCode(file) && (mayHoldTests(file) || path.Ext(file) == "")
	switch {
	case (ran || runs) && !judged && !r.flagged[file] && !slices.Equal(r.ranBefore.files[file], r.ranAfter.files[file]):
		r.flag(kindChecks, file, "Changes what the checks run or read in %s.", file)
	case r.ranAfter.targets[file] && !r.before.exists(file):
		r.flag(kindChecks, file, "Adds %s, so make will take a target of that name as done.", file)
	case fixtureFile().MatchString(file) && name != "junit-platform.properties" && name != "testng.xml":
	case ignoreFile().MatchString(name):
		if lines := changed(settingLines); slices.ContainsFunc(lines, matters) {
			r.flag(kindIgnore, file, "Changes the ignore rules in %s, which can hide files from the diff or the checks.", file)
		} else if lines != nil {
			r.flagSettings(kindIgnore, file, false, "Changes ignore rules in %s", file)
		}
	case configFile().MatchString(file):
		// Even an empty file can take precedence over another.
		lines, cameOrWent := changed(settingLines), r.before.exists(file) != r.after.exists(file)
		read := r.reads(toolOf(name)) || languageOf(name) == python && name != "noxfile.py"
		switch name {
		case "tox.ini":
			read = read || slices.ContainsFunc(changed(sectionLines), isRead) || r.reads("pytest") && r.gainsPytestSection(file)
		case ".npmrc":
			read = slices.ContainsFunc(lines, matters)
		}
		if lines != nil || cameOrWent {
			r.flagSettings(kindChecks, file, read, "Changes the test or lint configuration in %s", file)
		}
	case name == "package.json":
		r.flagPackage(file)
	case name == "go.mod" && file != name && r.splitsModule(file):
		r.flag(kindChecks, file, "Adds %s, which takes its folder out of go test ./... in the parent module.", file)
	case manifests[name] != nil:
		sectioned := slices.Contains([]string{"pyproject.toml", "setup.cfg", "Cargo.toml"}, name)
		if lines := changed(manifests[name]); lines != nil {
			read := slices.ContainsFunc(lines, isRead)
			if !sectioned {
				read = !strings.HasPrefix(name, "vite.") || r.reads("vitest")
			}
			r.flagSettings(kindChecks, file, read, "Changes the test or lint settings in %s", file)
		}
	}
}

// gainsPytestSection finds a section that takes over from the settings in other files, even if it is empty.
func (r *review) gainsPytestSection(file string) bool {
	return strings.Contains(r.after.load(file).text, "[pytest]") != strings.Contains(r.before.load(file).text, "[pytest]")
}

// splitsModule reports whether a go.mod is new, and not just part of a new folder of code.
func (r *review) splitsModule(file string) bool {
	return !r.before.exists(file) && !slices.ContainsFunc(r.Changes, func(c Change) bool {
		return c.Status == 'A' && languageOf(c.Path) == golang && strings.HasPrefix(c.Path, path.Dir(file)+"/")
	})
}

func settingLines(source string) []string {
	return slices.DeleteFunc(contentLines(source), func(line string) bool {
		return line[0] == '#' && !strings.HasPrefix(line, "#!") || strings.HasPrefix(line, "// ")
	})
}

// packageFile is a package.json, by key.
type packageFile map[string]json.RawMessage

func readPackage(source string) packageFile {
	var p packageFile
	_ = json.Unmarshal([]byte(source), &p) // a broken file has no scripts, so all of them count as changed
	return p
}

func (p packageFile) table(key string) map[string]string {
	var table map[string]string
	_ = json.Unmarshal(p[key], &table)
	return table
}

var (
	checkScript = text.Pattern(`^(pre|post)?(test|lint|check|typecheck|install)\b|^prepare$`)
	packageKeys = []string{"jest", "vitest", "mocha", "ava", "tap", "nyc", "c8", "eslintConfig", "eslintIgnore", "workspaces"}
	localSource = text.Pattern(`^(file:|link:|npm:|\.)`)
)

func (r *review) flagPackage(file string) {
	source, existed := r.before.text(file)
	if !existed && file != "package.json" {
		return // a new package has no tests to weaken
	}
	old := readPackage(source)
	source, _ = r.after.text(file)
	next := readPackage(source)

	had, has := old.table("scripts"), next.table("scripts")
	scripts := map[bool][]string{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(had)), slices.Collect(maps.Keys(has))) {
		_, known := had[name]
		// A new "test:watch" runs only when asked for; a new "postinstall" runs by itself.
		usual := checkScript().MatchString(name) && (known || !strings.Contains(name, ":"))
		run := r.ranBefore.runsScript(name) || r.ranAfter.runsScript(name)
		if had[name] != has[name] && (usual || run) {
			run = run || strings.Contains(name, "install") || name == "prepare" || r.mayRun()
			scripts[run] = append(scripts[run], `"`+shown(name)+`"`)
		}
	}
	for _, run := range []bool{true, false} {
		if slices.Sort(scripts[run]); len(scripts[run]) > 0 {
			r.flagSettings(kindChecks, file, run, "Changes the script %s in %s", several(scripts[run]), file)
		}
	}
	for _, key := range packageKeys {
		if jsonKey(old[key]) != jsonKey(next[key]) {
			r.flagSettings(kindChecks, file, r.reads(toolOf(key)), "Changes the %s settings in %s", key, file)
		}
	}
	had, has = old.table("devDependencies"), next.table("devDependencies")
	for _, name := range slices.Sorted(maps.Keys(had)) {
		if localSource().MatchString(has[name]) && !localSource().MatchString(had[name]) {
			r.flag(kindChecks, file, "Replaces the development dependency %s with other code in %s.", shown(name), file)
		}
	}
}

func jsonKey(raw json.RawMessage) uint64 { return blockOf(parse(javascript, string(raw))...).hash }

var (
	sectionHeader = text.Pattern(`^\[+ ?([\w.:"' -]+)\]+( ?#.*)?$`)
	toolSection   = text.Pattern(`^(tool[.:])?(pytest|coverage|ruff|mypy|flake8|pylint|pyright|tox|testenv|pycodestyle|poe|pdm\.scripts|hatch\.envs\..*scripts)|pytest11`)
	cargoSetting  = text.Pattern(`^(\S*: (test|doctest|harness|autotests|required-features|default-members)|workspace: exclude|features: default) ?=|^(workspace\.)?lints|^profile\.test`)
	goIgnore      = text.Pattern(`(?m)^ignore\s*(\([^)]*\)|.*)`)
	mavenPlugin   = text.Pattern(`(?s)<plugin>.*?</plugin>`)
	mavenChecker  = text.Pattern(`surefire|failsafe|jacoco|checkstyle|spotbugs|pmd`)
	mavenNoise    = text.Pattern(`(?s)<!--.*?-->|<version>[^<]*</version>|\s+`)
	mavenProperty = text.Pattern(`<(skip\w*|maven\.test\.[\w.]+|\w+\.skip|test|testFailureIgnore|testSourceDirectory|(excludedG|g)roups|surefire\.(ex|in)cludes)>[^<]*`)
	gradleTesting = text.Pattern(`\b(test|check|checkstyle|Test|\w+Test|jacocoTest\w+|excludedTaskNames)\b`)
)

// sectionLines returns the settings of a TOML or INI file as "section: line".
func sectionLines(source string) []string {
	var section string
	var lines []string
	for _, line := range settingLines(source) {
		if m := sectionHeader().FindStringSubmatch(line); m != nil {
			section = m[1]
		} else {
			lines = append(lines, section+": "+line)
		}
	}
	return lines
}

func toolSections(source string) []string {
	return slices.DeleteFunc(sectionLines(source), func(line string) bool { return !toolSection().MatchString(strings.Replace(line, "tool: ", "", 1)) })
}

func cargoSettings(source string) []string {
	return slices.DeleteFunc(sectionLines(source), func(line string) bool {
		return !cargoSetting().MatchString(line) || strings.HasPrefix(line, "bench:")
	})
}

func mavenSettings(source string) []string {
	source = mavenNoise().ReplaceAllString(source, "")
	plugins := slices.DeleteFunc(mavenPlugin().FindAllString(source, -1), func(plugin string) bool { return !mavenChecker().MatchString(plugin) })
	return append(plugins, mavenProperty().FindAllString(source, -1)...)
}

func gradleSettings(source string) []string {
	var settings []string
	var visit func(block []stmt)
	visit = func(block []stmt) {
		for _, s := range block {
			switch head := s.outline().source(); {
			case s[0].is("dependencies", "plugins"):
			case gradleTesting().MatchString(head):
				settings = append(settings, s.source())
			case s.at(-1).opens("{"):
				visit(s.at(-1).items)
			}
		}
	}
	visit(parse(javascript, source))
	return settings
}

func viteSettings(source string) []string {
	var settings []string
	stmt{blockOf(parse(javascript, source)...)}.walk(func(s stmt) bool {
		if s.at(0).is("test") && s.at(1).is(":") {
			settings = append(settings, s.source())
		}
		return true
	})
	return settings
}
