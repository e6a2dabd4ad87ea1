package setup

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loopgate/agents"
	"loopgate/agents/install"
	"loopgate/agents/kits"
	"loopgate/cmd/internal/cli"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/presets"
	"loopgate/runner/curate"
	"loopgate/runner/mission"
	"loopgate/runner/research/templates"
	"loopgate/runner/tx"
	"loopgate/specs"
	"loopgate/state"
	"loopgate/state/vault"
)

// mostRunsOffered keeps a Tab quick in a project with a long history, since each is read for its state.
const mostRunsOffered = 20

// request is one press of Tab. Whatever cannot be read offers nothing, and says nothing.
type request struct {
	ctx    context.Context
	store  *state.Store
	args   []string
	prefix string
}

// offer lists candidates, each with an optional tab and description.
type offer func(request) []string

// AddCandidates teaches a command tree what its arguments and flags take, from their names.
func AddCandidates(command *cobra.Command) {
	for _, sub := range command.Commands() {
		AddCandidates(sub)
	}
	if command.ValidArgsFunction == nil {
		command.ValidArgs = nil // cobra would offer only these, and for every argument
		command.ValidArgsFunction = func(command *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			return complete(argumentOffer(command, len(args)))(command, args, prefix)
		}
	}
	command.NonInheritedFlags().VisitAll(func(flag *pflag.Flag) {
		_ = command.RegisterFlagCompletionFunc(flag.Name, complete(flagOffer(flag))) // fails where the command brings its own
	})
}

func argumentOffer(command *cobra.Command, position int) (_ offer, files bool) {
	words := strings.Fields(command.Use)[1:]
	if at := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") }); at >= 0 {
		words = words[:at]
	}
	if len(words) == 0 || position >= len(words) && !strings.Contains(words[len(words)-1], "...") {
		return nil, false
	}
	word := strings.Trim(words[min(position, len(words)-1)], "[].")
	switch path := strings.TrimPrefix(command.CommandPath(), "loopgate "); {
	case path == "tx open":
		return nil, false
	case path == "tx close", path == "tx abort":
		return transactions, false
	case path == "mission launch":
		return anchors, true
	case strings.HasPrefix(path, "kits "):
		return kitNames, false
	case path == "memory lessons":
		return lessons(vault.Proposed, vault.Applied, vault.Rejected, vault.Reverted), false
	case path == "memory revert":
		return lessons(vault.Applied), false
	case path == "memory close":
		return openItems, false
	case path == "memory errors":
		return failures, false
	case word == "SLUG", path == "run", path == "spec":
		return slugs, false
	case word == "RUN":
		return runs, path == "watch" // which also replays a folder
	case word == "NAME" && path == "waive":
		return findings, false
	case word == strings.ToLower(word):
		return oneOf(strings.Split(word, "|")...), false
	}
	return nil, slices.ContainsFunc(strings.Split(word, "|"), namesFile)
}

func namesFile(word string) bool {
	return slices.Contains(strings.Fields("file folder dir path problem focus output save from research input reference"), strings.ToLower(word))
}

func flagOffer(flag *pflag.Flag) (_ offer, files bool) {
	value, _ := pflag.UnquoteUsage(flag)
	switch flag.Name {
	case "agent", "maker", "checker", "fallback":
		return agentNames, false
	case "edit":
		return slugs, false
	case "run":
		return runs, false
	case "base":
		return branches, false
	case "tool":
		return chats, false
	case "land":
		return oneOf(git.LandModes...), false
	case "autonomy":
		return oneOf("L1\tproposes", "L2\tedits", "L3\tedits, and may skip the gate"), false
	case "role":
		return oneOf("maker", "checker"), false
	case "template":
		return oneOf(templates.Names...), false
	case "since", "older-than":
		return oneOf("12h", "7d", "30d"), false
	}
	if strings.Contains(value, "|") {
		return oneOf(strings.Split(value, "|")...), false
	}
	return nil, namesFile(flag.Name) || namesFile(value)
}

// complete falls back on file names where files is set and nothing else fits.
func complete(list offer, files bool) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, prefix string) (found []string, _ cobra.ShellCompDirective) {
		if list != nil {
			store, _, _ := cli.StoreHere(command.Context())
			if store == nil {
				store = state.NewStore(".", ".git")
			}
			earlier := prefix[:strings.LastIndex(prefix, ",")+1] // of a list such as claude,gemini
			for _, candidate := range list(request{command.Context(), store, args, prefix}) {
				name, about, _ := strings.Cut(earlier+candidate, "\t")
				// Names come from the repository, and not every shell quotes what it inserts.
				if strings.HasPrefix(name, prefix) && !slices.Contains(args, name) && name == text.Line(name) && !strings.ContainsAny(name, " $`'\"\\;&|<>()*?[]{}!#~") {
					found = append(found, strings.TrimSuffix(name+"\t"+text.Head(text.Line(about), 60), "\t"))
				}
			}
		}
		if files && len(found) == 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return found, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func oneOf(words ...string) offer { return func(request) []string { return words } }

func slugs(r request) (list []string) {
	own, _ := specs.List(r.store.Root)
	for _, entry := range own {
		list = append(list, entry.Slug+"\t"+entry.Spec.Goal)
	}
	for _, name := range presets.Names() {
		if spec, _ := presets.Spec(name); !slices.ContainsFunc(own, func(e specs.Entry) bool { return e.Slug == name }) {
			list = append(list, name+"\t"+spec.Goal)
		}
	}
	return list
}

// runs offers names and slugs, newest first, and ids once the start of one is typed.
func runs(r request) (list []string) {
	ids, _ := r.store.IDs()
	offered := map[string]bool{}
	for _, id := range ids {
		names := []string{r.store.NameOf(id), state.SlugOf(id)}
		if r.prefix != "" && strings.HasPrefix(id, r.prefix) {
			names = []string{id}
		}
		for _, name := range names {
			if name == "" || offered[name] || !strings.HasPrefix(name, r.prefix) {
				continue
			}
			if offered[name] = true; len(list) < mostRunsOffered {
				if run, err := r.store.Load(id); err == nil {
					name += "\t" + (&presets.Outcome{State: run.State(), Undone: run.Undone, Conflict: run.InConflict()}).String()
				}
			}
			list = append(list, name)
		}
	}
	return list
}

func findings(r request) (list []string) {
	id, err := r.store.Resolve(r.args[0])
	if err != nil {
		return nil
	}
	if run, err := r.store.Load(id); err == nil {
		for _, entry := range run.Ledger.In(state.Open) {
			list = append(list, entry.ID+"\t"+entry.Text)
		}
		if round := run.Current(); round != nil {
			old, _ := run.OldFailuresIn(round.Checks)
			for _, name := range state.OldFailureNames(old) {
				list = append(list, name+"\tfailed before the run")
			}
		}
	}
	return list
}

func lessons(statuses ...vault.LessonStatus) offer {
	return func(r request) (list []string) {
		v, err := vault.Find()
		if err != nil {
			return nil
		}
		all, _, _ := v.Lessons(vault.ProjectOf(r.store.Root))
		for _, lesson := range all {
			if slices.Contains(statuses, lesson.Status) {
				list = append(list, lesson.ID+"\t"+lesson.Text)
			}
		}
		return list
	}
}

func openItems(r request) (list []string) {
	v, err := vault.Find()
	if err != nil {
		return nil
	}
	items, _ := v.OpenItems(vault.ProjectOf(r.store.Root))
	for _, item := range items {
		list = append(list, item.ID+"\t"+item.Text)
	}
	return list
}

func failures(request) (list []string) {
	place, err := curate.Locate(".")
	if err != nil {
		return nil
	}
	all, _ := place.Failures()
	for _, failure := range all {
		list = append(list, failure.ID+"\t"+failure.Command)
	}
	return list
}

func agentNames(r request) []string {
	config, _ := specs.LoadConfig(r.store.Root)
	return agents.Names(config.Agents)
}

func chats(request) (list []string) {
	tools, _ := install.Select([]string{"all"})
	for _, tool := range tools {
		list = append(list, tool.Name)
	}
	return append(list, "all")
}

// kitNames are the built-in ones: a Tab fetches nothing.
func kitNames(r request) (list []string) {
	all, _ := kits.Load(r.ctx, "")
	for _, kit := range all {
		list = append(list, kit.Name+"\t"+kit.Description)
	}
	return list
}

func anchors(r request) (list []string) {
	paths, _ := fs.Glob(os.DirFS(r.store.Root), mission.PathOf("*"))
	for _, path := range paths {
		list = append(list, strings.TrimSuffix(filepath.Base(path), ".md"))
	}
	return list
}

func branches(r request) []string {
	repo, err := git.Open(r.ctx, r.store.Root)
	if err != nil {
		return nil
	}
	names, _ := repo.Branches(r.ctx)
	return names
}

func transactions(r request) (list []string) {
	for _, branch := range branches(r) {
		if slug, found := strings.CutPrefix(branch, new(tx.Tx).Branch()); found {
			list = append(list, slug)
		}
	}
	return list
}
