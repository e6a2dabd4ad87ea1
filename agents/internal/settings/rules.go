package settings

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
)

const deepestImport = 5

var (
	ruleFiles = []string{"CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md"}
	// claudeFiles are those that Claude Code also reads in the folders above a project.
	claudeFiles = ruleFiles[:4]

	codeText   = text.Pattern("(?s)```.*?```|`[^`\n]*`")
	importLine = text.Pattern(`(?:^|\s)@(\S*[^\s.,;:)])`)
)

// RuleFolder reports whether a project's file holds instructions for agents, and for which folder.
func RuleFolder(name string) (folder string, is bool) {
	if !strings.HasSuffix(name, ".md") {
		return "", false
	}
	for _, pattern := range ruleFiles {
		if doublestar.MatchUnvalidated("**/"+pattern, name) {
			folder, _, inClaude := strings.Cut("/"+name, "/.claude/")
			if !inClaude {
				folder = path.Dir(folder)
			}
			return strings.Trim(folder, "/"), true
		}
	}
	return "", false
}

// Rule is a file of instructions.
type Rule struct {
	Path, Text string
	From       string // the file that its chain of imports starts at
}

// WithImports reads files, each followed by those that it names as @path. A text that comes twice is given once.
func WithImports(files []string, read func(name string) []byte) (rules []Rule) {
	seen := map[string]bool{}
	var add func(name, from string, depth int)
	add = func(name, from string, depth int) {
		if seen[name] || depth > deepestImport {
			return
		}
		seen[name] = true
		content := strings.TrimSpace(string(read(name)))
		if content == "" || slices.ContainsFunc(rules, func(r Rule) bool { return r.Text == content && path.Dir(r.Path) == path.Dir(name) }) {
			return
		}
		rules = append(rules, Rule{name, content, from})
		for _, match := range importLine().FindAllStringSubmatch(codeText().ReplaceAllString(content, ""), -1) {
			add(absolute(path.Dir(name), match[1]), from, depth+1)
		}
	}
	for _, name := range files {
		add(name, name, 0)
	}
	return rules
}

func claudeRuleFiles(folder string) (files []string) {
	for _, pattern := range claudeFiles {
		names, _ := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithFilesOnly())
		for _, name := range names {
			if file := filepath.Join(folder, name); !within(file, claudeFolder()) { // the user's own are loaded anywhere
				files = append(files, file)
			}
		}
	}
	return files
}

// RulesAbove returns the instructions in the folders above the checkout, and the user's own.
func (c Claude) RulesAbove() []Rule {
	files := []string{filepath.Join(claudeFolder(), "CLAUDE.md")}
	for _, folder := range slices.Backward(upFrom(c.checkout.Root)[1:]) {
		files = append(files, claudeRuleFiles(folder)...)
	}
	return c.readRules(files, c.record().Imports)
}

// readRules follows an import out of the checkout only if the user has allowed that.
func (c Claude) readRules(files []string, mayImport bool) []Rule {
	var excluded []string
	for _, scope := range c.scopes {
		excluded = append(excluded, scope.Texts("claudeMdExcludes")...)
	}
	return WithImports(files, func(file string) (data []byte) {
		name, inside := strings.CutPrefix(file, c.checkout.Root+"/")
		switch {
		case c.Hides(file):
		case slices.ContainsFunc(excluded, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) }):
		case !mayImport && !slices.Contains(files, file) && !within(fspath.Resolve(file), fspath.Resolve(c.checkout.Root)):
		case inside:
			data, _ = c.checkout.read(name)
		default:
			data, _ = Read(file)
		}
		return data
	})
}

// missingRules returns the instruction files that Claude Code would read in the checkout, and will not in dir.
func (c Claude) missingRules(dir string, sources []string, mayImport bool) string {
	root := c.checkout.Root
	if root == "" {
		return ""
	}
	loads := func(file string) bool {
		return slices.Contains(sources, "local") || filepath.Base(file) != "CLAUDE.local.md"
	}
	var files, shared []string // shared are in folders above the workspace too
	for _, folder := range slices.Backward(upFrom(root)) {
		files = append(files, claudeRuleFiles(folder)...)
		if slices.Contains(upFrom(dir), folder) {
			shared = files
		}
	}
	if len(files) == 0 {
		files = []string{filepath.Join(root, "AGENTS.md")}
	}
	var out strings.Builder
	for _, rule := range c.readRules(files, mayImport) {
		name, inside := strings.CutPrefix(rule.Path, root+"/")
		found := slices.Contains(shared, rule.Path) || inside && within(rule.From, root) && fspath.Exists(filepath.Join(dir, name))
		if !found || !slices.Contains(sources, "project") || !loads(rule.From) {
			fmt.Fprintf(&out, "Instructions from %s:\n\n%s\n\n", name, rule.Text)
		}
	}
	return out.String()
}
