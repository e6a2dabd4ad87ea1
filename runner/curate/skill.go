package curate

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/runner/internal/rulefile"
)

const (
	longestSkillName   = 64
	longestDescription = 1024
	largestSkill       = 32 << 10
)

type solution struct{ Title, Steps, TradeOff string }

// skill is what a SKILL.md says. Code lays it out, whoever wrote it.
type skill struct {
	Name, Summary, UseWhen, Problem string
	Solutions                       []solution
	EdgeCases, Related              []string
}

func (s skill) description() string {
	sentence := func(said string) string { return strings.TrimRight(text.Line(said), ".: ") + "." }
	description := sentence(s.Summary) + " Use when: " + sentence(strings.TrimPrefix(s.UseWhen, "Use when:"))
	return strings.NewReplacer("<", "", ">", "").Replace(description) // a description may hold no tag
}

func (s skill) title() string {
	return strings.ToUpper(s.Name[:min(1, len(s.Name))]) + strings.ReplaceAll(s.Name[min(1, len(s.Name)):], "-", " ")
}

func (s skill) page() string {
	cell := func(said string) string { return strings.ReplaceAll(text.Line(said), "|", `\|`) }
	var reference, solutions, tradeOffs string
	for i, each := range s.Solutions {
		reference += fmt.Sprintf("| %d | %s |\n", i+1, cell(each.Title))
		solutions += fmt.Sprintf("### Solution %d\n\n%s\n\n", i+1, strings.TrimSpace(each.Steps))
		if each.TradeOff != "" {
			tradeOffs += fmt.Sprintf("| %s | %s |\n", cell(each.Title), cell(each.TradeOff))
		}
	}
	page := fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n# %s\n", strconv.Quote(s.Name), strconv.Quote(s.description()), s.title())
	section := func(title, head, body string) {
		if body = strings.TrimSpace(body); body != "" {
			page += "\n## " + title + "\n\n" + head + body + "\n"
		}
	}
	list := func(items []string) (body string) {
		for _, item := range items {
			body += "- " + text.Line(item) + "\n"
		}
		return body
	}
	section("Quick Reference", "| Solution | In short |\n|---|---|\n", reference)
	section("The Problem", "", s.Problem)
	section("Solutions", "", solutions)
	section("Trade-offs", "| Solution | Trade-off |\n|---|---|\n", tradeOffs)
	section("Edge Cases", "", list(s.EdgeCases))
	section("Related", "", list(s.Related))
	return text.Clean(page)
}

func (s skill) readme() string {
	return text.Clean(fmt.Sprintf("# %s\n\n%s\n\nTo use it, copy this folder into the skills folder of a project or a user, such as `.claude/skills/`.\n", s.title(), s.description()))
}

var (
	skillName  = text.Pattern(`^[a-z0-9]+(?:-[a-z0-9]+){1,3}$`)
	homePath   = text.Pattern(`/(?:home|Users)/[\w.-]+`)
	privateURL = text.Pattern(`\b[a-z][a-z0-9+]*://(?:[^\s/@]*@)?(?:[\d.]+|[\w-]+|[\w.-]*\b(?:internal|local|lan|corp|intranet|staging)\b[\w.-]*)(?::\d+)?(?:/[^\s)"'` + "`" + `]*|([\s)"',` + "`" + `]|\.?$|\.\s))`)
	nestedPath = text.Pattern(`(?:<project>/)?[\w.@-]+(?:/[\w.@-]+)+/?`)
	// Claude runs such a command as it loads the skill, before anyone has read it.
	loadCommand = text.Pattern("(?m)(?:^|\\s)!`|^\\s*```!")
)

func checkSkillName(name string) error {
	if !skillName().MatchString(name) || len(name) > longestSkillName || strings.Contains(name, "claude") || strings.Contains(name, "anthropic") {
		return fmt.Errorf("%q cannot name a skill: give --name 2 to 4 lower-case words with hyphens, without claude or anthropic, such as docker-arm-builds", name)
	}
	return nil
}

// portable puts placeholders where a text names this project's files, a home folder or a private address.
func (m *Memory) portable(content string, inv *inventory) string {
	for _, root := range []string{m.place.Root, m.place.main} {
		if strings.Count(root, "/") > 1 || strings.Contains(content, root+"/") && root != "/" {
			content = strings.ReplaceAll(content, root, "<project>")
		}
	}
	if strings.Count(m.place.home, "/") > 1 {
		content = strings.ReplaceAll(content, m.place.home, "~")
	}
	content = privateURL().ReplaceAllString(homePath().ReplaceAllString(content, "~"), "<url>$1")
	return nestedPath().ReplaceAllStringFunc(content, func(word string) string {
		name := strings.TrimRight(word, "./")
		clean := strings.TrimPrefix(path.Clean(strings.TrimPrefix(name, "<project>/")), "@/")
		own := strings.Contains(clean, "/") && inv.find(clean) != "" && !strings.HasPrefix(clean, ".") // .github/workflows is in any project
		if !own && !strings.HasPrefix(name, "<project>/") {
			return word
		}
		return "<path to " + path.Base(clean) + ">" + word[len(name):]
	})
}

// checkSkill judges the page as it will be read.
func (m *Memory) checkSkill(name, page string, inv *inventory) error {
	lines := mdfile.Texts(mdfile.Split(page))
	o := rulefile.Parse(lines)
	var front struct{ Name, Description string }
	if err := checkSkillName(name); err != nil {
		return err
	} else if fields, _, _ := mdfile.FrontMatter(lines); yaml.Unmarshal([]byte(strings.Join(fields, "\n")), &front) != nil || front.Name != name {
		return errors.New("its frontmatter is not valid")
	}
	switch kind := m.hidden.Find(page); {
	case kind != "":
		return fmt.Errorf("it seems to hold %s", kind)
	case !strings.Contains(front.Description, "Use when:") || len(front.Description) > longestDescription:
		return fmt.Errorf("its description must say when to use it, in at most %d bytes", longestDescription)
	case len(lines) >= LineLimit || len(page) > largestSkill:
		return fmt.Errorf("it has %d lines and %d bytes, and must stay under %d and %d; extract fewer entries", len(lines), len(page), LineLimit, largestSkill)
	case o.Unclosed != "":
		return errors.New("it leaves a code block or comment open")
	case loadCommand().MatchString(page):
		return errors.New("it has a command after a !, which Claude would run on loading it")
	case m.portable(page, inv) != page:
		return errors.New("it names a path of this project, or a private address")
	}
	return nil
}
