package guard

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"loopgate/internal/proc"
)

// judgeByCodexRules applies the exec-policy rules that refuse a command. Codex is started without any, because it
// would run what they allow outside its sandbox. They are programs, so Codex is asked what they say.
func (p policy) judgeByCodexRules(script, dir string) error {
	if p.codexRules == "" {
		return nil
	}
	entries, err := os.ReadDir(p.codexRules)
	if err != nil {
		return err
	}
	check := []string{"codex", "execpolicy", "check", "--resolve-host-executables"}
	var source []byte
	for _, entry := range entries {
		file := filepath.Join(p.codexRules, entry.Name())
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		check, source = append(check, "--rules", file), append(source, content...)
	}
	var commands [][]string
	p.readOnly, p.onCommand = false, func(argv []string) {
		seen := slices.ContainsFunc(commands, func(other []string) bool { return slices.Equal(other, argv) })
		if !seen && bytes.Contains(source, []byte(filepath.Base(argv[0]))) {
			commands = append(commands, argv)
		}
	}
	_ = p.judgeScript(script, dir) // only to find the commands
	for _, argv := range commands {
		if err := askCodex(check, argv); err != nil {
			return err
		}
	}
	return nil
}

func askCodex(check, argv []string) error {
	// A rule matches a command's first words, and a long one would not fit on the command line.
	words := slices.Clone(argv[:min(len(argv), 64)])
	for i, word := range words {
		words[i] = strings.ReplaceAll(word[:min(len(word), 1024)], "\x00", "?")
		words[i] = strings.ToValidUTF8(words[i], "?")
	}
	var stdout, stderr bytes.Buffer
	_, err := proc.Quick(context.Background(), proc.Command{
		Argv: slices.Concat(check, []string{"--"}, words), Stdout: &stdout, Stderr: &stderr, Timeout: time.Minute,
	})
	var answer struct {
		Decision string `json:"decision"`
		Matched  []struct {
			Rule struct {
				Decision      string `json:"decision"`
				Justification string `json:"justification"`
			} `json:"prefixRuleMatch"`
		} `json:"matchedRules"`
	}
	if err != nil {
		return fmt.Errorf("cannot apply the user's Codex rules: %w", err)
	} else if json.Unmarshal(stdout.Bytes(), &answer) != nil {
		return fmt.Errorf("cannot apply the user's Codex rules: %s", &stderr)
	}
	if answer.Decision == "" || answer.Decision == "allow" {
		return nil
	}
	why := ""
	for _, match := range answer.Matched {
		if match.Rule.Decision == answer.Decision && match.Rule.Justification != "" {
			why = " (" + match.Rule.Justification + ")"
		}
	}
	return denial(fmt.Sprintf("the user's Codex rules do not allow %s here%s.", show(strings.Join(words, " ")), why))
}
