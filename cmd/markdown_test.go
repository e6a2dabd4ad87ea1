package cmd

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"loopgate/agents/kits"
	"loopgate/runner/research/problem"
	"loopgate/specs"
)

// page is a Markdown file of the manual, with its fenced blocks taken out of its prose.
type page struct {
	path, prose string
	blocks      []block
}

// block is fenced code. Its note is what a comment such as <!-- test: exits 3 --> says on the line above.
type block struct{ place, language, code, note string }

func readPage(t *testing.T, path string) page {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p, lines := page{path: path}, strings.SplitAfter(string(content), "\n")
	for i := 0; i < len(lines); i++ {
		indent, language, fenced := strings.Cut(lines[i], "```")
		if !fenced || strings.TrimSpace(indent) != "" {
			p.prose += lines[i]
			continue
		}
		b := block{place: fmt.Sprintf("%s:%d", filepath.Base(path), i+1), language: strings.TrimSpace(language)}
		if note, found := strings.CutPrefix(strings.TrimSpace(lines[max(i-1, 0)]), "<!-- test: "); found {
			b.note = strings.TrimSuffix(note, " -->")
		}
		for i++; i < len(lines) && strings.TrimSpace(lines[i]) != "```"; i++ {
			b.code += strings.TrimPrefix(lines[i], indent)
		}
		p.blocks = append(p.blocks, b)
	}
	return p
}

func manualPages(t *testing.T) (pages []page) {
	paths, _ := filepath.Glob("../docs/*.md")
	if len(paths) == 0 {
		t.Fatal("no pages")
	}
	for _, path := range append(paths, "../README.md") {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

// saved writes a YAML example in a folder of its own, beside the scripts that it names.
func saved(t *testing.T, name, content string) string {
	dir := t.TempDir()
	for _, file := range append(regexp.MustCompile(`\w+\.py`).FindAllString(content, -1), name) {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, name)
}

func TestManualYAMLLoads(t *testing.T) {
	for _, p := range manualPages(t) {
		for _, b := range p.blocks {
			var err error
			switch code := "\n" + b.code; {
			case b.language != "yaml" || strings.HasPrefix(b.note, "parsed only"):
			case strings.Contains(code, "\nproblem:"):
				var warnings []string
				if _, warnings, err = problem.Load(saved(t, "problem.yaml", b.code)); len(warnings) > 0 {
					t.Errorf("%s: %v", b.place, warnings)
				}
			case strings.Contains(code, "\nkits:"):
				_, err = kits.Load(t.Context(), filepath.Dir(saved(t, "kits.yaml", b.code)))
			case strings.Contains(code, "\ngoal:"):
				_, err = specs.Parse("spec.yaml", []byte(b.code))
			default: // a config, or some keys of a spec
				if _, err = specs.ParseConfig("config.yaml", []byte(b.code)); err != nil {
					_, err = specs.Parse("spec.yaml", []byte(b.code+"goal: any\n"))
				}
			}
			if err != nil {
				t.Errorf("%s: %v", b.place, err)
			}
		}
	}
}

var codeSpan = regexp.MustCompile("`[^`]+`")

// Prose names a command without all of its arguments, so only the names are held.
func TestManualProseNamesRealCommands(t *testing.T) {
	for _, p := range manualPages(t) {
		for _, span := range codeSpan.FindAllString(p.prose, -1) {
			words := strings.Fields(strings.Trim(span, "`"))
			if len(words) < 2 || words[0] != "loopgate" || !regexp.MustCompile(`^[-a-z]+$`).MatchString(words[1]) {
				continue
			}
			if err := namesExist(wholeTree(), words[1:]); err != nil {
				t.Errorf("%s: %s: %v", p.path, span, err)
			}
		}
	}
}

func namesExist(root *cobra.Command, words []string) error {
	command, rest, err := root.Find(words)
	if err != nil {
		return err
	}
	if len(rest) > 0 && command.HasSubCommands() && command.Use == command.Name() && regexp.MustCompile(`^[a-z]+$`).MatchString(rest[0]) {
		return fmt.Errorf("%s has no %s", command.CommandPath(), rest[0])
	}
	for _, word := range rest {
		name, isFlag := strings.CutPrefix(word, "--")
		if name = regexp.MustCompile(`^[-a-z]*`).FindString(name); isFlag && name != "" && name != "help" && command.Flag(name) == nil {
			return fmt.Errorf("%s has no --%s", command.CommandPath(), name)
		}
	}
	return nil
}

// headingIDs are the anchors that GitHub gives a page.
func headingIDs(p page) (ids []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(p.prose, -1) {
		id := strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN_ -]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		for n, plain := 1, id; slices.Contains(ids, id); n++ {
			id = fmt.Sprintf("%s-%d", plain, n)
		}
		ids = append(ids, id)
	}
	return ids
}

func TestManualLinksResolve(t *testing.T) {
	pages, linked := manualPages(t), map[string]bool{"../README.md": true}
	for _, p := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^)\s]+)\)`).FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, ""), -1) {
			if strings.Contains(link[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link[1], "#")
			target := p.path
			if file != "" {
				target = filepath.Join(filepath.Dir(p.path), file)
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if anchor != "" && !slices.Contains(headingIDs(readPage(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", p.path, target, anchor)
			}
		}
	}
	for _, p := range pages {
		if !linked[p.path] {
			t.Errorf("nothing links to %s; add it to the README's table", p.path)
		}
	}
}

// realURLs are all the addresses that users are sent to. loopgate has none of its own. Open one before adding it.
var realURLs = []string{
	"https://agentclientprotocol.com",
	"http://json-schema.org/draft-07/schema", "http://www.w3.org/2000/svg", "https://cli.github.com", "https://cloudcode-pa.googleapis.com",
	"https://cursor.com/docs/cli/installation", "https://cursor.com/install", "https://pkg.go.dev/text/template",
	"https://www.cursor.com/docs/context/skills", "https://docs.github.com/en/copilot/how-tos/copilot-cli/customize-copilot/add-custom-instructions",
}

func TestEveryURLIsKnownToExist(t *testing.T) {
	address := regexp.MustCompile(`https?://([a-z0-9.-]+\.[a-z]+)[\w/.~%-]*`)
	reserved := regexp.MustCompile(`(^|\.)(example(\.com|\.org)?|test|invalid)$`)
	err := fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains([]string{"bin", "dist", ".loops", "e2e/internal/github"}, path) || slices.Contains([]string{".git", "testdata", "node_modules"}, entry.Name())):
			return fs.SkipDir
		case !entry.Type().IsRegular() || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		content, err := os.ReadFile(filepath.Join("..", path))
		for _, found := range address.FindAllStringSubmatch(string(content), -1) {
			if url := strings.TrimRight(found[0], "./"); !reserved.MatchString(found[1]) && !slices.Contains(realURLs, url) {
				t.Errorf("%s names %s, which is not in realURLs", path, url)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
