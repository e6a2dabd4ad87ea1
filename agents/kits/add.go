package kits

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"loopgate/agents/install"
	"loopgate/internal/atomicfile"
	"loopgate/internal/proc"
	"loopgate/internal/text"
	"loopgate/specs"
)

const setupPatience = 10 * time.Minute

// Add does what the offer said. The set-up runs first, so a kit whose set-up fails is not left looking present.
func (k Kit) Add(ctx context.Context, root string, progress io.Writer) error {
	for _, command := range k.setup {
		fmt.Fprintln(progress, "running "+text.Line(command))
		if err := runSetup(ctx, root, command); err != nil {
			return fmt.Errorf("the kit %s was not added: %w", k.Name, err)
		}
	}
	added, err := readRecord(root)
	if err != nil {
		return err
	}
	written := recordedKit{Name: k.Name, Source: k.Source, Files: map[string]string{}}
	var commands []install.Command
	for _, p := range k.parts {
		if p.takenBy(root) != "" {
			continue
		}
		if err := atomicfile.Create(filepath.Join(root, p.path), []byte(p.content), 0o644); err != nil {
			_, undoErr := written.remove(root)
			return errors.Join(fmt.Errorf("the kit %s was not added: %w", k.Name, err), undoErr)
		}
		written.Files[p.path] = text.Checksum(p.content)
		if p.command != nil {
			commands = append(commands, *p.command)
		} else {
			specs.SpecSchema.PutBeside(filepath.Join(root, p.path))
		}
	}
	added.Kits = append(added.Kits, written)
	if err := added.write(root); err != nil {
		return err
	}
	if _, err := install.AddCommands(root, commands, false); err != nil {
		return fmt.Errorf("%w\nThe kit %s is added; `loopgate upgrade` gives its commands to your chats", err, k.Name)
	}
	return nil
}

func runSetup(ctx context.Context, root, command string) error {
	output := text.NewWindow(4 << 10)
	result, err := proc.Run(ctx, proc.Command{Argv: proc.Shell(command), Dir: root, Stdout: output, Stderr: output, Timeout: setupPatience})
	switch {
	case err != nil || ctx.Err() != nil:
		return errors.Join(err, ctx.Err())
	case result.Ending == proc.TimedOut:
		return fmt.Errorf("`%s` did not finish in %s", text.Line(command), setupPatience)
	case result.ExitCode != 0:
		return errors.New(strings.TrimSpace(fmt.Sprintf("`%s` exited with %d\n%s", text.Line(command), result.ExitCode, output)))
	}
	return nil
}

// Remove takes away the files that Add wrote, apart from those edited since. What a set-up command did stays.
func Remove(root, name string) (install.Report, error) {
	added, err := readRecord(root)
	if err != nil {
		return install.Report{}, err
	}
	at := added.find(name)
	if at < 0 {
		return install.Report{}, fmt.Errorf("no kit named %q was added here; %s lists those that were", name, recordPath)
	}
	changes, err := added.Kits[at].remove(root)
	if err == nil {
		added.Kits = slices.Delete(added.Kits, at, at+1)
		err = added.write(root)
	}
	return install.Report{Tools: []string{}, Changes: changes, Notes: []string{}}, err
}

func (k recordedKit) remove(root string) ([]install.Change, error) {
	changes := []install.Change{}
	for _, file := range slices.Sorted(maps.Keys(k.Files)) {
		content, err := specs.ReadText(filepath.Join(root, file), largestFile)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil || text.Checksum(content) != k.Files[file]:
			changes = append(changes, install.Change{Path: file, Action: install.Kept, Why: "you edited it"})
			continue
		default:
			if err := os.Remove(filepath.Join(root, file)); err != nil {
				return changes, err
			}
			_ = syscall.Rmdir(filepath.Join(root, path.Dir(file))) // it spares a folder that holds anything
			changes = append(changes, install.Change{Path: file, Action: install.Removed})
		}
		if path.Dir(file) == install.CommandsDir {
			report, err := install.DropCommand(root, strings.TrimSuffix(path.Base(file), ".md"))
			if changes = append(changes, report.Changes...); err != nil {
				return changes, err
			}
		}
	}
	return changes, nil
}
