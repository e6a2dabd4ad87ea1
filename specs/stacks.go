package specs

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/text"
)

// The programs that need each stack's Setup.
const (
	rubyTools   = "bundle rails rake rspec ruby"
	phpTools    = "composer php vendor"
	nodeTools   = "npm npx pnpm yarn bun bunx node"
	pythonTools = "python python3 pytest uv poetry pdm pipenv venv"
	allTools    = rubyTools + " " + phpTools + " " + nodeTools + " " + pythonTools
)

// parts has an entry for each ecosystem, with an empty Stack where the folder does not use it.
func (p project) parts(isRoot bool) []Part {
	parts := []Part{p.golang(), p.node(), p.rust(isRoot), p.python(isRoot), p.maven(), p.gradle(), p.ruby(), p.php()}
	if isRoot {
		return append([]Part{p.make()}, parts...)
	}
	return parts
}

func (p project) golang() Part {
	return Part{
		name: "go", Stack: p.when("Go", "go.mod"), Test: "go test ./...",
		Lint: cmp.Or(p.when("golangci-lint run", ".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"), "go vet ./..."),
	}
}

var (
	fuzzMark     = text.Pattern(`(?m)^\s*cargo-fuzz\s*=\s*true|^\[dependencies\][^\[]*^(?:libfuzzer-sys|afl|honggfuzz)\b|^\[dependencies\.(?:libfuzzer-sys|afl|honggfuzz)\]`)
	crateName    = text.Pattern(`(?m)^name\s*=\s*"([\w-]+)"`)
	crateMembers = text.Pattern(`(?m)^members\s*=\s*\[([^\]]*)\]`)
)

// fuzzMembers are the flags that leave a workspace's fuzz crates out.
func (p project) fuzzMembers() (flags string) {
	members := crateMembers().FindStringSubmatch(p.read("Cargo.toml"))
	if members == nil {
		return ""
	}
	for _, member := range strings.FieldsFunc(members[1], func(r rune) bool { return strings.ContainsRune("\"', \t\r\n", r) }) {
		dirs, _ := fs.Glob(os.DirFS(p.dir), member)
		for _, dir := range dirs {
			manifest := p.read(dir + "/Cargo.toml")
			if name := crateName().FindStringSubmatch(manifest); name != nil && fuzzMark().MatchString(manifest) {
				flags += " --exclude " + name[1]
			}
		}
	}
	return flags
}

// rust leaves fuzz crates out: they need a nightly compiler, and their targets never end.
func (p project) rust(isRoot bool) Part {
	if !isRoot && fuzzMark().MatchString(p.read("Cargo.toml")) {
		return Part{}
	}
	all := provided(strings.Contains(p.read("Cargo.toml"), "[workspace"), " --workspace"+p.fuzzMembers())
	return Part{name: "cargo", Stack: p.when("Rust", "Cargo.toml"), Test: "cargo test" + all, Lint: "cargo clippy" + all, covers: all != ""}
}

func (p project) maven() Part {
	mvn, pom := cmp.Or(p.when("./mvnw", "mvnw"), "mvn")+" -B ", p.read("pom.xml")
	return Part{
		name: "maven", Stack: p.when("Java (Maven)", "pom.xml"), Test: mvn + "test", covers: true,
		Lint: cmp.Or(provided(strings.Contains(pom, "spotless"), mvn+"spotless:check"), provided(strings.Contains(pom, "checkstyle"), mvn+"checkstyle:check")),
	}
}

func (p project) gradle() Part {
	files := []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}
	gradle, build := cmp.Or(p.when("./gradlew", "gradlew"), "gradle"), p.read(files...)
	return Part{
		name: "gradle", Stack: p.when("Java (Gradle)", files...), Test: gradle + " test", covers: true,
		Lint: cmp.Or(provided(strings.Contains(build, "spotless"), gradle+" spotlessCheck"), provided(strings.Contains(build, "checkstyle"), gradle+" checkstyleMain")),
	}
}

func (p project) ruby() Part {
	return Part{
		name: "ruby", Stack: p.when("Ruby", "Gemfile"), Setup: "bundle install", tools: rubyTools,
		Test: cmp.Or(p.when("bundle exec rspec", ".rspec", "spec/spec_helper.rb"), p.when("bin/rails test", "bin/rails"),
			provided(p.has("Rakefile") && p.has("test"), "bundle exec rake test")),
		Lint: cmp.Or(p.when("bundle exec rubocop", ".rubocop.yml"), p.when("bundle exec standardrb", ".standard.yml")),
	}
}

func (p project) php() Part {
	var manifest struct {
		Scripts struct{ Test, Lint json.RawMessage }
	}
	_ = json.Unmarshal([]byte(p.read("composer.json")), &manifest) // the files beside it may still tell
	return Part{
		name: "php", Stack: p.when("PHP", "composer.json"), Setup: "composer install --no-interaction", tools: phpTools,
		Test: cmp.Or(provided(manifest.Scripts.Test != nil, "composer test"), p.when("vendor/bin/pest", "tests/Pest.php"),
			p.when("vendor/bin/phpunit", "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")),
		Lint: cmp.Or(provided(manifest.Scripts.Lint != nil, "composer lint"), p.when("vendor/bin/phpstan analyse", "phpstan.neon", "phpstan.neon.dist")),
	}
}

type nodeManifest struct {
	PackageManager                string
	Scripts                       struct{ Test, Lint string }
	Workspaces                    json.RawMessage
	Dependencies, DevDependencies map[string]json.RawMessage
}

func (p project) nodeManifest() (m nodeManifest) {
	_ = json.Unmarshal([]byte(p.read("package.json")), &m) // a broken one gives no commands
	if strings.Contains(m.Scripts.Test, "no test specified") {
		m.Scripts.Test = ""
	}
	if strings.Contains(m.Scripts.Lint, "--fix") || strings.Contains(m.Scripts.Lint, "--write") {
		m.Scripts.Lint = "" // a check must leave the files as they are
	}
	return m
}

var watches = text.Pattern(`(?:^|\s)--watch\b|tsc\b[^&|;]*\s-w\b`)

// typecheckScript names the script that checks types, unless it never ends or the test script runs it anyway.
func (p project) typecheckScript() string {
	var m struct{ Scripts map[string]any }
	_ = json.Unmarshal([]byte(p.read("package.json")), &m) // a broken one gives no commands
	test, _ := m.Scripts["test"].(string)
	for _, name := range []string{"typecheck", "type-check", "check-types", "check:types", "types:check", "test:types", "test:typecheck"} {
		if script, _ := m.Scripts[name].(string); script != "" && !watches().MatchString(script) {
			return provided(!slices.Contains(strings.Fields(test), name), name)
		}
	}
	return ""
}

func (p project) node() Part {
	if !p.has("package.json") {
		return Part{}
	}
	m := p.nodeManifest()
	manager, version, _ := strings.Cut(m.PackageManager, "@")
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
		manager = cmp.Or(p.when("pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml"), p.when("yarn", "yarn.lock"), p.when("bun", "bun.lock", "bun.lockb"), "npm")
	}
	part := Part{
		name: "node", Stack: "Node (" + manager + ")", tools: nodeTools,
		Lint: provided(m.Scripts.Lint != "", manager+" run lint"), covers: m.Workspaces != nil || p.has("pnpm-workspace.yaml"),
	}
	if script := p.typecheckScript(); script != "" {
		part.Typecheck = manager + " run " + script
	}
	// npm also runs the scripts of Yarn 1's workspaces, and unlike Yarn 1 it can skip those that have none.
	test, testAll := manager+" test", "npm test --workspaces --if-present"
	switch berry := p.has(".yarnrc.yml") || (version != "" && !strings.HasPrefix(version, "1.")); {
	case manager == "npm":
		part.Setup = cmp.Or(p.when("npm ci", "package-lock.json", "npm-shrinkwrap.json"), "npm install --no-package-lock")
	case manager == "pnpm":
		part.Setup, testAll = "pnpm install"+p.when(" --frozen-lockfile", "pnpm-lock.yaml"), "pnpm -r --if-present run test"
	case manager == "bun": // "bun test" is Bun's own runner, not the script
		part.Setup, test, testAll = "bun install"+p.when(" --frozen-lockfile", "bun.lock", "bun.lockb"), "bun run test", "bun run --filter '*' test"
	case berry:
		part.Setup, testAll = "yarn install"+p.when(" --immutable", "yarn.lock"), "yarn workspaces foreach --all run test"
	default:
		part.Setup = "yarn install" + p.when(" --frozen-lockfile", "yarn.lock")
	}
	if len(m.Dependencies)+len(m.DevDependencies) == 0 && !part.covers {
		part.Setup = ""
	}
	switch {
	case strings.Contains(m.Scripts.Test, "react-scripts test"):
		part.Test = "CI=true " + test // or it watches for ever
	case m.Scripts.Test != "":
		part.Test = test
	case part.covers && p.hasTestedPackage(deepestPart):
		part.Test = testAll
	}
	return part
}

// hasTestedPackage keeps a command that would run no test, and so always pass, from becoming the check.
func (p project) hasTestedPackage(depth int) bool {
	return depth > 0 && slices.ContainsFunc(p.folders(), func(name string) bool {
		below := projectAt(filepath.Join(p.dir, name))
		return below.nodeManifest().Scripts.Test != "" || below.hasTestedPackage(depth-1)
	})
}
