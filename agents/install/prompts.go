package install

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"text/template"

	"gopkg.in/yaml.v3"

	"loopgate/internal/fspath"
	"loopgate/internal/jsonc"
	"loopgate/internal/mdfile"
)

// A file in prompts/commands is a command in every chat; one in prompts/agents is a subagent. Each is front matter
// with the fields of prompt, then a template that may use the functions in render and the parts in prompts/parts.md.
//
//go:embed prompts
var promptFiles embed.FS

type prompt struct {
	Description string   `yaml:"description"`
	Hint        string   `yaml:"hint"`      // its arguments
	Runs        []string `yaml:"runs"`      // loopgate commands that Claude may run for it without asking
	Subagents   bool     `yaml:"subagents"` // only for a chat that has them
	Tools       string   `yaml:"tools"`     // of a subagent

	name, body string
	custom     bool // the project's, not ours
}

// must is for embedded prompts, which the tests render in full: no user's input can make it panic.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func prompts(folder string) []prompt {
	var all []prompt
	for _, file := range must(fs.Glob(promptFiles, "prompts/"+folder+"/*.md")) {
		all = append(all, must(parsePrompt(file, string(must(promptFiles.ReadFile(file))))))
	}
	return all
}

func parsePrompt(file, source string) (prompt, error) {
	lines := strings.Split(source, "\n")
	fields, body, _ := mdfile.FrontMatter(lines)
	p := prompt{name: fspath.Stem(file), body: strings.Join(lines[body:], "\n")}
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(fields, "\n")))
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil && !errors.Is(err, io.EOF) { // with no fields it has no description
		return p, fmt.Errorf("%s: %w", file, err)
	}
	return p, nil
}

func (t Tool) render(p prompt) string {
	if p.custom {
		return t.renderCustom(p)
	}
	set := template.New(p.name).Funcs(template.FuncMap{
		"arguments": func() string { return t.arguments },
		"command":   func(name string) string { return "`" + fill(t.invocation, name) + "`" },
		"subagent":  func(role string) string { return "`" + fill(t.subagent, role) + "`" },
	})
	must(set.ParseFS(promptFiles, "prompts/parts.md"))
	var out strings.Builder
	must(0, must(set.Parse(p.body)).Execute(&out, nil))
	return strings.TrimSpace(out.String()) + "\n"
}

func markdown(body string, fields ...string) string {
	return "---\n" + strings.Join(fields, "\n") + "\n---\n\n" + body
}

// userOnly keeps a model from choosing a command by itself, as the maker of a run otherwise might.
const userOnly = "disable-model-invocation: true"

func claudeCommand(p prompt, body string) string {
	fields := []string{"description: " + jsonc.Quote(p.Description), userOnly}
	if p.Hint != "" {
		fields = append(fields, "argument-hint: "+jsonc.Quote(p.Hint))
	}
	var rules []string
	for _, command := range p.Runs {
		rules = append(rules, "Bash(loopgate "+command+":*)")
	}
	if rules != nil {
		fields = append(fields, "allowed-tools: "+jsonc.Quote(strings.Join(rules, ", ")))
	}
	return markdown(body, fields...)
}

func claudeSubagent(t Tool, p prompt, body string) string {
	name := fill(fspath.Stem(t.subagents), p.name)
	return markdown(body, "name: "+name, "description: "+jsonc.Quote(p.Description), "tools: "+p.Tools)
}

func geminiCommand(p prompt, body string) string {
	value := "'''\n" + body + "'''"
	if strings.Contains(body, "'''") { // it would end the literal
		value = jsonc.Quote(body)
	}
	return "description = " + jsonc.Quote(p.Description) + "\nprompt = " + value + "\n"
}

func codexSkill(p prompt, body string) string {
	return markdown(body, "name: loop-"+p.name, "description: "+jsonc.Quote(p.Description+". Use it only when the user names it."))
}

func cursorSkill(p prompt, body string) string {
	return markdown(body, "name: loop-"+p.name, "description: "+jsonc.Quote(p.Description), userOnly)
}
