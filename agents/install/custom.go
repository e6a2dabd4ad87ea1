package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/specs"
)

// CommandsDir holds the sources of a project's own chat commands, from its root. Kits put theirs there.
const CommandsDir = ".loops/commands"

const largestCommand = 64 << 10

// readers are the loopgate commands that a project's chat command may run without asking: they only report.
var readers = []string{"backlog", "diff", "history", "list", "memory search", "memory show", "stats", "status"}

var (
	commandName = text.Pattern(`^[a-z0-9][a-z0-9-]{0,39}$`)
	placeholder = text.Pattern(`\{\{(?:arguments|command "([a-z0-9-]+)")\}\}`)
	// What a chat runs or attaches by itself, before any model or person has a say.
	expansion = text.Pattern("!`|(?:```|~~~)[ \t]*!|[!@]\\{|(?:^|[^\\w])@\"?[~/.]")
)

// Command is a chat command of the project's own. Unlike ours, its text is never run as a template.
type Command struct{ prompt }

// Name is what follows /loop: when it is typed.
func (c Command) Name() string { return c.name }

// Body is its text, without the front matter.
func (c Command) Body() string { return c.body }

// ParseCommand reads a chat command that someone else wrote. The file's name gives the command's.
func ParseCommand(file, source string) (Command, error) {
	fault := func(format string, args ...any) (Command, error) {
		return Command{}, fmt.Errorf("%s: %s", text.Line(file), text.Line(fmt.Sprintf(format, args...)))
	}
	p, err := parsePrompt(file, source)
	switch {
	case path.Ext(file) != ".md" || !commandName().MatchString(p.name):
		return fault("name a chat command with up to 40 small letters, digits and dashes, then .md")
	case slices.ContainsFunc(prompts("commands"), func(ours prompt) bool { return ours.name == p.name }):
		return fault("loopgate has a chat command named %s itself; rename the file", p.name)
	case strings.TrimSpace(p.body) == "" || err == nil && p.Description == "":
		return fault(`a chat command is a line "---", a line "description: ...", another "---", and then its text`)
	case err != nil && strings.Contains(strings.TrimSuffix(source, p.body), "\u00a0"):
		return fault("replace the non-breaking spaces in the front matter with plain ones")
	case err != nil:
		return fault("%v", errors.Unwrap(err))
	case p.Subagents || p.Tools != "":
		return fault("only description, hint and runs may stand in the front matter")
	}
	for _, command := range p.Runs {
		if !slices.Contains(readers, command) {
			return fault("runs may not hold %q; only these run without asking: %s", command, strings.Join(readers, ", "))
		}
	}
	p.Description, p.Hint, p.custom = text.Line(p.Description), text.Line(p.Hint), true
	for _, tool := range tools {
		if found := expansion().FindString(p.Description + "\n" + p.Hint + "\n" + tool.render(p)); found != "" {
			return fault("%q would make a chat run a command or attach a file without asking; say it in words instead", strings.TrimSpace(found))
		}
	}
	return Command{p}, nil
}

func (t Tool) renderCustom(p prompt) string {
	return strings.TrimSpace(placeholder().ReplaceAllStringFunc(p.body, func(found string) string {
		if name := placeholder().FindStringSubmatch(found)[1]; name != "" {
			return "`" + fill(t.invocation, name) + "`"
		}
		return t.arguments
	})) + "\n"
}

// customs reads the project's own commands.
func (j *job) customs() (commands []prompt, _ error) {
	files, _ := fs.Glob(os.DirFS(j.root), CommandsDir+"/[^.]*.md") // fails only for a bad pattern
	for _, file := range files {
		source, err := specs.ReadText(j.abs(file), largestCommand)
		if err != nil {
			return nil, err
		}
		command, err := ParseCommand(file, source)
		if err != nil {
			return nil, err
		}
		commands = append(commands, command.prompt)
	}
	return commands, nil
}

// AddCommands gives these commands to each installed tool, and touches nothing else. With dry set it only reports.
func AddCommands(root string, commands []Command, dry bool) (Report, error) {
	j := newJob(root, dry)
	installed, err := j.remembered()
	j.Tools = namesOf(installed)
	for _, tool := range installed {
		for _, command := range commands {
			err = errors.Join(err, j.putCommand(fill(tool.commands, command.name), stamp(tool.commandFile(command.prompt)), false))
		}
	}
	return j.Report, err
}

// DropCommand takes a command from every tool, unless the user has edited it there.
func DropCommand(root, name string) (Report, error) {
	return perform(root, func(j *job) (err error) {
		for _, tool := range tools {
			path := fill(tool.commands, name)
			switch _, by := j.inspect(path); {
			case !j.exists(path):
			case by.unedited():
				err = errors.Join(err, j.remove(path))
			default:
				j.record(path, Kept, keptBecause(by))
			}
		}
		return err
	})
}
