package guard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/text"
	"loopgate/state"
)

var shellScript = text.Pattern(`^#![^\n]*[/ ](ba|da|k|z|a)?sh\b`)

// VetProof judges a reproduction that is to run in the throw-away copy at dir: its command, and those of its files that
// are shell scripts. CodexRules is a folder of exec-policy files, or "". It returns each command that it found.
func VetProof(repro state.Repro, dir, codexRules string) (commands [][]string, err error) {
	p := newPolicy(nil, dir, os.Getenv)
	p.role, p.headless, p.copy, p.codexRules = "proof", true, p.cwd, codexRules
	scripts := []string{repro.Run}
	for _, file := range repro.Files {
		if shellScript().MatchString(file.Content) || slices.Contains([]string{".sh", ".bash"}, filepath.Ext(file.Path)) {
			scripts = append(scripts, file.Content)
		}
	}
	p.onCommand = func(argv []string) {
		commands = append(commands, argv)
		if !slices.Contains([]string{"sh", "bash", "dash", "zsh", "source", "."}, filepath.Base(argv[0])) {
			return
		}
		for _, file := range repro.Files {
			if filepath.Clean(file.Path) == filepath.Clean(parseLeading(argv[1:], "-o").first()) && !slices.Contains(scripts, file.Content) {
				scripts = append(scripts, file.Content)
			}
		}
	}
	for i := 0; i < len(scripts) && err == nil; i++ {
		if err = p.judgeScript(scripts[i], dir); err == nil {
			err = p.judgeByCodexRules(scripts[i], dir)
		}
	}
	return commands, err
}

// judgeProofWrite leaves to the kernel a path that is known only once the command runs.
func (p policy) judgeProofWrite(what, path string) error {
	if within(path, p.copy) || p.isScratch(path) || strings.HasPrefix(path, unknown) {
		return nil
	}
	return denial(fmt.Sprintf("%s, and a proof may write only to its copy of the project and under $TMPDIR.", what))
}
