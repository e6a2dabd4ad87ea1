package presets

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"unicode"
	"unicode/utf8"

	"loopgate/internal/mdfile"
	"loopgate/specs"
)

//go:embed prompts/*.md
var prompts embed.FS

const largestPrompt = 256 << 10

var promptFuncs = template.FuncMap{
	"fence": fence,
	"inc":   func(i int) int { return i + 1 },
	"join":  strings.Join,
	"quote": quote,
	"prose": prose,
	"plain": plain,
	"item":  item,
}

// fence quotes untrusted text in a code block that the text cannot close.
func fence(text string) string {
	marks := mdfile.Backticks(text, 3)
	return marks + "\n" + strings.TrimRight(text, "\n") + "\n" + marks
}

// quote fences what the user asks for. The mark tells it from data, and its headings cannot pose as the prompt's.
func quote(text string) string { return strings.Replace(fence(text), "\n", "user\n", 1) }

// plain reports one line that starts with a word.
func plain(text string) bool {
	text = strings.TrimSpace(text)
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(first) && !strings.ContainsAny(text, "\r\n")
}

// prose leaves plain text as it is, and quotes anything else.
func prose(text string) string {
	text = strings.TrimSpace(text)
	if plain(text) {
		return text
	}
	return quote(text)
}

// item keeps a text of several lines inside its list item.
func item(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ") }

func promptNames() []string { return stems(prompts, "prompts") }

// Prompt renders the template called name. Templates may include one another, and overrides replace them by name.
// The result is valid UTF-8 with no NUL, whatever a diff in it holds.
func Prompt(name string, overrides map[string]string, data any) (string, error) {
	set := template.New("").Funcs(promptFuncs)
	for _, each := range promptNames() {
		source, overridden := overrides[each]
		if !overridden {
			builtIn, _ := PromptSource(each) // the name is from the same folder
			source = string(builtIn)
		}
		if _, err := set.New(each).Parse(source); err != nil {
			return "", fmt.Errorf("fix or delete .loops/prompts/%s.md: %w", each, err)
		}
	}
	var out strings.Builder
	if err := set.ExecuteTemplate(&out, name, data); err != nil {
		return "", fmt.Errorf("fix or delete the template in .loops/prompts/: %w", err)
	}
	return strings.ToValidUTF8(strings.ReplaceAll(out.String(), "\x00", ""), "\uFFFD"), nil
}

// PromptSource returns a built-in template, from which an override can start.
func PromptSource(name string) ([]byte, bool) {
	source, err := prompts.ReadFile("prompts/" + name + ".md")
	return source, err == nil
}

// PromptOverrides reads the templates in .loops/prompts, by name.
func PromptOverrides(root string) (map[string]string, error) {
	dir := filepath.Join(root, ".loops", "prompts")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	overrides := map[string]string{}
	for _, entry := range entries {
		name, isMarkdown := strings.CutSuffix(entry.Name(), ".md")
		if !isMarkdown || strings.HasPrefix(name, ".") || name == "README" {
			continue
		}
		if !slices.Contains(promptNames(), name) {
			return nil, fmt.Errorf(".loops/prompts/%s overrides nothing; the prompts are %s",
				entry.Name(), strings.Join(promptNames(), ", "))
		}
		if overrides[name], err = specs.ReadText(filepath.Join(dir, entry.Name()), largestPrompt); err != nil {
			return nil, err
		}
		if strings.TrimSpace(overrides[name]) == "" {
			return nil, fmt.Errorf(".loops/prompts/%s is empty; write a prompt in it, or delete it", entry.Name())
		}
	}
	return overrides, nil
}
