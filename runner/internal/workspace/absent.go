package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

// This file finds what a failed command missed that the checkout has: an ignored file, or a path outside the repository.

const mostMissed = 200

var (
	// notThere is how systems and compilers put it. A test's own words may be only its title, or what it expected.
	notThere = text.Pattern(`(?i)no such file|ENOENT|FileNotFound|NoSuchFile|no module named|no matching files|no rule to make target|: (command )?not found|` +
		`(cannot|can't|could not|couldn't|unable to|failed to) (find|open|read|load|stat|access|resolve|locate)`)
	saidMissing = text.Pattern(`(?i)not found|missing|does(n't| not) exist|is required`)
	testTalk    = text.Pattern(`(?i)\b(expected|want|wanted|should|got|when)\b|^\s*(not ok|✕|✖|×|●|--- FAIL|=== RUN|# Subtest)`)

	pathWord = text.Pattern(`[\pL\pN_./@+-]*[\pL\pN_]`)
	// singledOut matches a name that is plainly one, though it may look like any word.
	singledOut = text.Pattern("['\"`‘]([^'\"`’]+)['\"`’]|([^\\s:]+): (?i:no such file|not found|command not found)")
	importing  = text.Pattern(`(?i)\b(module|package|import|resolve)\b`)
	// insists matches a script that fails without a word for want of a file.
	insists = text.Pattern(`(?:test|\[) -[efrsd] "?([^\s"]+)"?(?: \])? *\|\| *(?:exit [^0]|false)|\A(?:test|\[) -[efrsd] "?([^\s"]+)"?[^;|\n]*(?:\n|\z)`)

	dotenv       = text.Pattern(`(^|/)(\.env(\.[\w.]+)?|[^/]+\.env|\.dev\.vars)$`)
	definition   = text.Pattern(`(?m)^\s*(?:export\s+)?([A-Z][A-Z0-9_]{2,})\s*=`)
	saidUnset    = text.Pattern(`(?i)not (set|defined|found|provided|configured|present)|unset|missing|undefined|required|KeyError|unbound|must be|is empty`)
	registryFile = text.Pattern(`(^|/)(\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml)$`)
	turnedAway   = text.Pattern(`\b(E40[134]|ENEEDAUTH|ERESOLVE|ERR_PNPM_FETCH_40[134]|YN00(33|35|41))\b`)
)

// absences looks through the lines of a failed command's output.
func (w *Workspace) absences(ctx context.Context, command string, lines []string) (hints []state.Hint) {
	ignored, _ := w.repo.Ignored(ctx) // without the list, there are only fewer hints
	script, output := scriptOf(w.Dir, command), strings.Join(lines, "\n")
	isIgnored, folders := among(ignored), foldersInUse(ignored, script+"\n"+output)
	for _, missed := range w.missedPaths(script, lines) {
		for _, folder := range folders {
			name := path.Join(folder, missed)
			if !w.onlyInCheckout(name) || writes(script, missed) {
				continue
			}
			real, _ := filepath.Rel(fspath.Resolve(w.repo.Root), fspath.Resolve(filepath.Join(w.repo.Root, name)))
			switch isPackage := strings.Contains(name, "node_modules/"); {
			case !filepath.IsLocal(name), isPackage && !filepath.IsLocal(real) && fspath.IsLink(filepath.Join(w.Dir, name)):
				hints = append(hints, state.Hint{
					Text: real + " is missing, as it lies outside the repository", Fix: "refer to it by an absolute path, or run with --in-place"})
			case !isIgnored(name):
			case isPackage && w.Config.Setup == "":
				hints = append(hints, state.Hint{Text: name + " is not installed", Fix: "set `setup` to the command that installs it" + inConfig})
			case !isPackage && !leftByTests().MatchString(name):
				hints = append(hints, copyHint(name, ""))
			}
		}
	}
	for _, name := range ignored {
		switch {
		case registryFile().MatchString(name) && turnedAway().MatchString(output) && w.onlyInCheckout(name):
			hints = append(hints, copyHint(name, ""))
		case dotenv().MatchString(name) && w.onlyInCheckout(name):
			if variable := w.missedVariable(name, lines); variable != "" {
				hints = append(hints, copyHint(name, ", which sets "+variable+","))
			}
		}
	}
	return hints
}

// leftByTests matches what a check writes itself, unless it fails first.
var leftByTests = text.Pattern(`^\.loops/|(^|/)(__pycache__|\.\w+_cache|\.nyc_output|coverage|htmlcov|test-results|\.coverage[^/]*|cover(age)?\.\w+|junit\.xml)(/|$)|\.(pyc|log|out|prof|o)$`)

func copyHint(name, about string) state.Hint {
	return state.Hint{
		Text: fmt.Sprintf("%s%s is missing, as git ignores it", name, about),
		Fix:  fmt.Sprintf("set `copy: [%s]`%s, or have `setup` make it", name, inConfig),
	}
}

func (w *Workspace) onlyInCheckout(name string) bool {
	_, there := os.Stat(filepath.Join(w.repo.Root, name))
	_, here := os.Stat(filepath.Join(w.Dir, name))
	return there == nil && here != nil
}

// writes reports a script that builds a file itself. If that is missing, the build has failed.
func writes(script, name string) bool {
	return regexp.MustCompile(`(-o|>|--out\S*?)[ =]*"?(\./)?` + regexp.QuoteMeta(strings.ToValidUTF8(path.Clean(name), ""))).MatchString(script)
}

// foldersInUse lists where a relative path may start: the root, and each folder above an ignored path that is mentioned.
func foldersInUse(ignored []string, mentions string) []string {
	mentioned := map[string]bool{".": true}
	for _, name := range ignored {
		for folder := path.Dir(path.Clean(name)); folder != "."; folder = path.Dir(folder) {
			if _, seen := mentioned[folder]; !seen {
				mentioned[folder] = strings.Contains(mentions, folder)
			}
		}
	}
	maps.DeleteFunc(mentioned, func(_ string, is bool) bool { return !is })
	return slices.Sorted(maps.Keys(mentioned))
}

// missedPaths lists the relative paths that a command may have looked for in vain.
func (w *Workspace) missedPaths(script string, lines []string) (paths []string) {
	var pairs []string
	for _, dir := range []string{w.Dir, fspath.Resolve(w.Dir)} {
		for up := "./"; dir != "/"; dir, up = filepath.Dir(dir), up+"../" {
			pairs = append(pairs, dir+"/", up)
		}
	}
	relative := strings.NewReplacer(pairs...)
	for _, match := range insists().FindAllStringSubmatch(script, -1) {
		paths = append(paths, match[1]+match[2])
	}
	for _, line := range lines {
		certain := notThere().MatchString(line)
		if !certain && (!saidMissing().MatchString(line) || testTalk().MatchString(line)) {
			continue
		}
		line = relative.Replace(line)
		for _, word := range pathWord().FindAllString(line, -1) {
			if strings.ContainsAny(word, "./") {
				paths = append(paths, word)
			}
		}
		for _, match := range singledOut().FindAllStringSubmatch(line, -1) {
			switch quoted, program := match[1], match[2]; {
			case !certain:
			case program != "":
				paths = append(paths, program, "node_modules/.bin/"+program)
			case importing().MatchString(line):
				paths = append(paths, quoted, "node_modules/"+quoted, strings.ReplaceAll(quoted, ".", "/")+".py", quoted+".js", quoted+".ts", quoted+".json")
			default:
				paths = append(paths, quoted)
			}
		}
	}
	paths = slices.DeleteFunc(paths, path.IsAbs)
	return paths[:min(len(paths), mostMissed)]
}

// missedVariable finds a variable that a command went without, and that a file in the checkout sets.
func (w *Workspace) missedVariable(file string, lines []string) string {
	content, _ := specs.ReadText(filepath.Join(w.repo.Root, file), largestSecretFile)
	for _, match := range definition().FindAllStringSubmatch(content, -1) {
		name := match[1]
		if os.Getenv(name) != "" || w.Config.Env[name] != "" || name == "DEBUG" { // that one also begins lines of a log
			continue
		}
		for _, line := range lines {
			if strings.Contains(line, name) && saidUnset().MatchString(line) && !testTalk().MatchString(line) &&
				regexp.MustCompile(`\b`+name+`\b`).MatchString(line) {
				return name
			}
		}
	}
	return ""
}

// IgnoredInputs has a hint for each input that names only ignored files, which copy does not bring.
func (p Pool) IgnoredInputs(ctx context.Context, inputs []string, config specs.Config) (hints []state.Hint) {
	w := &Workspace{repo: p.Repo, Config: config}
	var isIgnored func(string) bool
	for _, input := range inputs {
		pattern := path.Clean(strings.Trim(input, "`"))
		names := []string{pattern}
		if !filepath.IsLocal(pattern) || pattern == "." {
			continue
		} else if !fspath.Exists(filepath.Join(p.Repo.Root, pattern)) {
			names = firstMatches(p.Repo.Root, pattern)
		}
		if len(names) > 0 && isIgnored == nil {
			ignored, _ := p.Repo.Ignored(ctx) // without the list, there are only fewer hints
			included, _ := Included(ctx, p.Repo)
			_ = w.findAgentFiles(ctx)
			isIgnored, w.Config.Copy = among(ignored), slices.Concat(config.Copy, included)
		}
		if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !isIgnored(name) || w.comesAlong(name) }) {
			hint := copyHint(text.Line(pattern), "")
			hints = append(hints, state.Hint{Text: "the input " + hint.Text, Fix: hint.Fix})
		}
	}
	return hints
}

func firstMatches(root, pattern string) (names []string) {
	_ = doublestar.GlobWalk(os.DirFS(root), pattern, func(name string, _ os.DirEntry) error {
		if names = append(names, name); len(names) == mostMissed {
			return filepath.SkipAll
		}
		return nil
	}, doublestar.WithNoFollow())
	return names
}
