package memory

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loopgate/runner/curate"
	"loopgate/state"
)

func (a *app) statusCommand() *cobra.Command {
	var brief bool
	var from string
	command := &cobra.Command{
		Use:     "status",
		Short:   "Show the health of your agents' memory files",
		Long:    "Measure Claude's MEMORY.md against the 200 lines that it loads, list the other memory and rule files, and count what a review would find.",
		Example: "  loopgate memory status\n  loopgate memory status --brief",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			memory, err := agentMemory(from)
			if err != nil {
				return err
			}
			status := memory.Status(command.Context())
			switch {
			case a.JSON:
				return a.PrintJSON(status)
			case brief:
				a.Say("%s", briefHealth(status.Health))
			default:
				a.printMemoryStatus(status)
			}
			a.WarnAll(status.Warnings)
			return nil
		},
	}
	command.Flags().BoolVar(&brief, "brief", false, "one line")
	command.Flags().StringVar(&from, "from", "", fromHelp)
	return command
}

func briefHealth(h curate.Health) string {
	size := "no MEMORY.md from Claude"
	if slices.ContainsFunc(h.Files, curate.FileHealth.IsAutoMemory) {
		size = fmt.Sprintf("%d/%d lines", h.Lines, h.LineLimit)
	}
	line := fmt.Sprintf("Memory %s: %s, %d stale, %s, %s", h.Level, size, h.Stale.Count,
		state.Plural(h.Duplicates.Count, "duplicate"), state.Plural(h.Conflicts.Count, "conflict"))
	if h.Secrets.Count > 0 {
		line += ", " + state.Plural(h.Secrets.Count, "secret")
	}
	if h.Ready > 0 {
		line += fmt.Sprintf(", %d to promote", h.Ready)
	}
	return line
}

func (a *app) printMemoryStatus(s curate.Status) {
	row := func(name, value string, level curate.Level) {
		if level == curate.Healthy {
			level = ""
		}
		a.Say("%s", strings.TrimRight(fmt.Sprintf("  %-31s %-36s %s", name, value, level), " "))
	}
	a.Say("Memory: %s\n\nClaude's notes, in %s", s.Level, s.Folder)
	if i := slices.IndexFunc(s.Files, curate.FileHealth.IsAutoMemory); i < 0 {
		row("MEMORY.md", "none yet", "")
	} else {
		index := s.Files[i]
		row("MEMORY.md", gauge(index.Lines, curate.LineLimit)+" lines", index.LineLevel)
		if index.SizeLevel != curate.Healthy {
			row("", gauge(index.Size/1000, curate.SizeLimit/1000)+" thousand chars", index.SizeLevel)
		}
		if index.CutAt > 0 {
			row("", fmt.Sprintf("not loaded from line %d on", index.CutAt), "")
		}
		row("Last written", index.Modified.Local().Format(time.DateOnly+" 15:04"), "")
	}
	var topics, days int
	var others []curate.FileHealth
	for _, f := range s.Files {
		switch {
		case f.IsAutoTopic():
			topics++
		case f.Kind == curate.Topic || f.Kind == curate.Daily:
			days++
		case !f.IsAutoMemory():
			others = append(others, f)
		}
	}
	if s.Unindexed.Count > 0 {
		row("Topic files", fmt.Sprintf("%d, of which %d not in MEMORY.md", topics, s.Unindexed.Count), s.Unindexed.Level)
	} else if topics > 0 {
		row("Topic files", fmt.Sprint(topics), "")
	}
	if len(others)+days > 0 {
		a.Say("\nRules, and other agents' notes")
	}
	for _, f := range others {
		value := state.Plural(f.Lines, "line")
		if len(f.Paths) > 0 {
			value += ", for " + strings.Join(f.Paths, ", ")
		}
		row(f.File, value, f.Level)
	}
	if days > 0 {
		row("OpenClaw's memory folder", state.Plural(days, "note")+" read", "")
	}
	a.Say("\nFindings")
	row("Stale entries", fmt.Sprint(s.Stale.Count), s.Stale.Level)
	row("Duplicates", fmt.Sprint(s.Duplicates.Count), s.Duplicates.Level)
	row("Conflicts", fmt.Sprint(s.Conflicts.Count), s.Conflicts.Level)
	if s.Secrets.Count > 0 {
		row("Secrets", fmt.Sprint(s.Secrets.Count), s.Secrets.Level)
	}
	row("Ready to be rules", fmt.Sprint(s.Ready), "")
	row("Recurring failures", fmt.Sprint(s.Recurring), "")
	if s.Vault != nil {
		a.Say("")
		a.printVaultCounts(s.Vault)
	}
	if s.ReviewAdvised {
		a.Say("\nNext: loopgate memory review")
	}
}

func (a *app) printVaultCounts(v *curate.VaultCounts) {
	a.Say("Vault, in %s\n  %s, %d in the inbox; for this project %s and %s", v.Path, state.Plural(v.Notes, "note"), v.Inbox,
		state.Plural(v.Open, "open item"), state.Plural(v.Lessons, "lesson"))
}

func gauge(value, limit int) string {
	const cells = 10
	full := min(cells, (value*cells+limit-1)/limit)
	return fmt.Sprintf("%s%s %d/%d", strings.Repeat("█", full), strings.Repeat("░", cells-full), value, limit)
}
