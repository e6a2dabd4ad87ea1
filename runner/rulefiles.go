package runner

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/agents"
	"loopgate/internal/fspath"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/state"
)

const largestRuleText = 96 << 10

// rulesAt is the commit whose rule files a run on this branch is judged by, or "" for the user's own tree. A branch
// does not write the rules of its own review.
func (p *Project) rulesAt(ctx context.Context, b branch) string {
	if slices.ContainsFunc(b.changed, func(name string) bool {
		return b.review && strings.HasSuffix(name, ".md") || agents.IsRuleFile(name) && p.foreign(ctx, b, name)
	}) {
		return b.fork
	}
	return ""
}

// withRuleFiles gives a role that only reads the project's rule files as they were before the work. Its CLI is kept
// from loading them, since the maker can rewrite those in the workspace.
func (e *Engine) withRuleFiles(ctx context.Context, role state.Role, prompt string) (string, error) {
	agent, err := agents.Resolve(agentName(e.run, role), e.run.Config.Agents)
	if err != nil {
		return prompt, nil //nolint:nilerr // a chat has read them
	}
	_, ownTree := ownSide(e.run)
	commit := cmp.Or(e.run.RulesAt, ownTree)
	names, err := e.Repo.Names(ctx, commit)
	if err != nil {
		return "", err
	}
	ignored, err := e.site.AgentFiles()
	if err != nil {
		return "", err
	}
	checkout, err := e.checkout(ctx)
	if err != nil {
		return "", err
	}
	var files []agents.RuleFile
	if role.Side() == state.Maker {
		files = agent.RuleFilesAbove(agents.Checkout{Root: e.Repo.Root})
	}
	var withheld []string
	committed, hidden := e.readerAt(ctx, commit), agent.Hidden(checkout)
	bears := func(folder string) bool { return strings.Contains(prompt, folder+"/") }
	files = append(files, agents.RuleFiles(append(names, ignored...), bears, func(name string) []byte {
		if hidden(name) {
			withheld = append(withheld, text.Line(name))
			return nil
		} else if !slices.Contains(ignored, name) {
			return committed(name)
		}
		data, _ := fspath.Read(filepath.Join(e.Repo.Root, name), largestSettingsFile) // it may have gone
		return data
	})...)
	if len(withheld) > 0 {
		if err := e.notice("%s's settings deny reading these rule files, so the %s did not get them: %s", agent.Name, role, text.Few(withheld)); err != nil {
			return "", err
		}
	}
	var data struct {
		Files []agents.RuleFile
		Cut   []string
	}
	room := largestRuleText
	for _, file := range files {
		if file.Path = text.Line(file.Path); len(file.Text) > room {
			data.Cut = append(data.Cut, file.Path)
		}
		if room > 0 {
			data.Files = append(data.Files, agents.RuleFile{Path: file.Path, Text: text.Head(e.secrets.Mask(file.Text), room)})
			room -= len(file.Text)
		}
	}
	if data.Cut = capNames(data.Cut); len(data.Cut) > 0 {
		if err := e.notice("the project's rule files are too long, so the %s got these cut or not at all: %s", role, text.Few(data.Cut)); err != nil {
			return "", err
		}
	}
	rules, err := presets.Prompt("rule-files", e.run.Prompts, data)
	return rules + prompt, err
}
