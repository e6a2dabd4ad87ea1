package git

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
)

// TraceEnv makes each git that a command starts describe itself in file. See api-trace2 in git's documentation.
func TraceEnv(file string) []string {
	return []string{"GIT_TRACE2_EVENT=" + file, "GIT_TRACE2_EVENT_BRIEF=1", "GIT_TRACE2_EVENT_NESTING=1"}
}

// Subject is what a git command reads.
type Subject int

// The subjects.
const (
	History      Subject = iota + 1 // commits, but not what they changed
	TrackedFiles                    // the files that the index names
	Commits                         // what commits changed
	Uncommitted
)

// Question is a git command whose answer depends on whether the work is committed.
type Question struct {
	Line     string // without git and its own options
	Subject  Subject
	Staging  Staging // how uncommitted work has to be for it to show
	YesOrNo  bool    // it is asked for its exit code
	HasPaths bool
	From     string // the revision that a range or a merge base starts from
}

// Questions reads a trace, and leaves out what was asked of other repositories. Head is the commit that was HEAD.
func (w *Workspace) Questions(ctx context.Context, trace string, head Head) (questions []Question, err error) {
	commands, err := w.tracedCommands(trace)
	// Go stamps a build with one status and one look at the last commit.
	for _, stamp := range slices.DeleteFunc(slices.Clone(commands), func(args []string) bool { return !slices.Contains(args, "--format=%H:%ct") }) {
		for _, own := range [][]string{stamp, {"status", "--porcelain"}} {
			if i := slices.IndexFunc(commands, func(args []string) bool { return slices.Equal(args, own) }); i >= 0 {
				commands = slices.Delete(commands, i, i+1)
			}
		}
	}
	slices.SortFunc(commands, slices.Compare)
	for _, args := range slices.CompactFunc(commands, slices.Equal) {
		if q := w.readQuestion(ctx, args, head); q.Subject != 0 {
			questions = append(questions, q)
		}
	}
	return questions, err
}

func (w *Workspace) tracedCommands(trace string) (commands [][]string, err error) {
	file, err := os.OpenFile(trace, fspath.ReadFlags, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	here, _ := filepath.EvalSymlinks(w.Dir)
	started := map[string][]string{}
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 16<<20) // more than a command line can hold
	for lines.Scan() {
		var event struct {
			Sid, Worktree string
			Argv          []string
		}
		wanted := bytes.HasPrefix(lines.Bytes(), []byte(`{"event":"start"`)) || bytes.HasPrefix(lines.Bytes(), []byte(`{"event":"def_repo"`))
		if !wanted || json.Unmarshal(lines.Bytes(), &event) != nil {
			continue
		}
		if len(event.Argv) > 0 {
			started[event.Sid] = event.Argv[1:]
			continue
		}
		if args := fromCommandOn(started[event.Sid]); len(args) > 0 && event.Worktree == here {
			commands = append(commands, args)
		}
		delete(started, event.Sid)
	}
	return commands, lines.Err()
}

func fromCommandOn(args []string) []string {
	for i := 0; i < len(args); i++ {
		if slices.Contains([]string{"-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env"}, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			return args[i:]
		}
	}
	return nil
}

var (
	revisionRange = text.Pattern(`^(|[^.].*?)\.\.\.?($|[^./])`)
	showsFiles    = text.Pattern(` (-p|--patch|--name-only|--name-status|--stat|--numstat|--check)\b`)
)

func (w *Workspace) readQuestion(ctx context.Context, args []string, head Head) Question {
	q := Question{Line: strings.Join(args, " ")}
	options, paths := args[1:], []string(nil)
	if i := slices.Index(args, "--"); i > 0 {
		options, paths = args[1:i], args[i+1:]
	}
	words := slices.DeleteFunc(slices.Clone(options), func(word string) bool { return strings.HasPrefix(word, "-") })
	has := func(pattern string) bool {
		return slices.ContainsFunc(options, regexp.MustCompile("^("+pattern+")$").MatchString)
	}
	isRange := false
	for _, word := range words {
		if match := revisionRange().FindStringSubmatch(word); match != nil {
			isRange, q.From = true, match[1]
		}
	}
	switch args[0] {
	case "diff", "diff-index", "diff-files":
		revisions := 0
		for !isRange && revisions < len(words) && (words[revisions] == head.Commit || w.isRevision(ctx, words[revisions])) {
			revisions++
		}
		switch {
		case has("--no-index"):
		case isRange || revisions > 1:
			q.Subject = Commits
		case revisions == 1 && !slices.Contains([]string{"HEAD", "@", head.Commit, head.Branch}, words[0]):
			q.Subject = TrackedFiles
		default:
			q.Subject, q.Staging, q.YesOrNo = Uncommitted, Unstaged, has("--quiet|--exit-code") && !has("--check|-[GS].*")
			if words = words[revisions:]; has("--cached|--staged") {
				q.Staging = Staged
			}
		}
	case "status":
		if has(`--porcelain.*|--short|-b?[sz].*`) { // the long form is for people
			q.Subject = Uncommitted
		}
	case "ls-files":
		if q.Subject = TrackedFiles; has(`--other.*|--modified|--deleted|-[a-z]*[mod][a-z]*`) {
			q.Subject = Uncommitted
		}
		if has(`--cached|-[a-z]*c[a-z]*`) && q.Subject == Uncommitted { // every file, committed or not
			q.Subject = 0
		}
	case "log", "rev-list", "shortlog", "show":
		if q.Subject = History; isRange || showsFiles().MatchString(q.Line) || args[0] == "show" && !has("-s|--no-patch") {
			q.Subject = Commits
		}
	case "merge-base":
		if others := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "HEAD" }); len(others) == 1 {
			q.Subject, q.From = History, others[0]
		}
	case "diff-tree", "ls-tree", "archive", "format-patch", "cherry":
		q.Subject = Commits
	case "grep":
		q.Subject = TrackedFiles
	}
	q.HasPaths = slices.ContainsFunc(append(words, paths...), func(name string) bool {
		return name != "." && name != ":/" && !strings.HasPrefix(name, ":!") && !strings.HasPrefix(name, ":(exclude)")
	})
	return q
}

func (w *Workspace) isRevision(ctx context.Context, word string) bool {
	commit, _ := w.repo.Resolve(ctx, word)
	return commit != "" || strings.HasPrefix(word, "HEAD~") || strings.HasPrefix(word, "HEAD^")
}
