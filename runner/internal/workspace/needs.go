package workspace

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/specs"
)

// needs is how a check has to see the work, going by the git commands that it ran.
type needs struct {
	stagings      []git.Staging // the ways in which it looks at uncommitted work
	asked         string        // one such command
	unclear       bool          // it may only have wanted to know that nothing is uncommitted
	committed     bool          // it also reads commits or tracked files, or tests that nothing is uncommitted
	fromOwnBranch bool          // it compares HEAD with the branch that the work is on
	blindInPlace  string        // a command that misses uncommitted work
}

var (
	readsBranchName = text.Pattern(`--show-current|--abbrev-ref HEAD|symbolic-ref .*HEAD`)
	// routine matches what version stampers and pre-commit ask for their own bookkeeping.
	routine = text.Pattern(`^(status --porcelain --untracked-files=no|diff --no-ext-diff( --no-textconv)?( --ignore-submodules)?|` +
		`diff-index --ignore-submodules --binary .*|ls-files --unmerged)$`)
	// complaint matches how a script goes on when it does not accept uncommitted changes.
	complaint = text.Pattern(`^(exit ([^0]|$)|(echo|printf|false|git|die|fail|error)\b)`)
	wordBreak = text.Pattern(`[\s;&|()"'=]+`)
)

// needsOf takes the check's scripts, and whether it wrote files of the work, as a generator does.
func (v *View) needsOf(questions []git.Question, script string, generates bool) (n needs) {
	addsFiles := slices.ContainsFunc(v.changes, func(c git.Change) bool { return c.Status == 'A' || c.OldPath != "" }) &&
		!slices.ContainsFunc(questions, func(q git.Question) bool { return q.Subject == git.Uncommitted && q.Staging == git.Untracked })
	for _, q := range questions {
		if routine().MatchString(q.Line) && !strings.Contains(script, q.Line) {
			continue
		}
		if q.Subject == git.Commits || q.Subject == git.TrackedFiles && addsFiles {
			n.blindInPlace = text.Head(q.Line, 80)
		}
		if base := v.w.Head; base.Commit != "" && base.Branch != "" && base.Branch == v.work.Branch {
			n.fromOwnBranch = n.fromOwnBranch || slices.Contains([]string{base.Branch, "refs/heads/" + base.Branch, v.work.Commit}, q.From)
		}
		if q.Subject != git.Uncommitted {
			n.committed = true
			continue
		}
		isTest, wantsClean := readTest(q, script, generates)
		if wantsClean {
			n.committed = true
			continue
		}
		n.asked, n.unclear = text.Head(q.Line, 80), n.unclear || isTest || strings.HasPrefix(q.Line, "status")
		if !slices.Contains(n.stagings, q.Staging) {
			n.stagings = append(n.stagings, q.Staging)
		}
	}
	return n
}

// What readTest captures around a command in a script.
const (
	beforeCommand = `(?m)(^! *)?` + // a negation
		`((?:gen|tidy|fmt|format|write|fix|lock|update).*(?:&&|;)[^&\n]*?)?` + // a generator
		"(-[zn] +(?:\\$+\\(|`))?" // a test for empty output
	afterCommand = " *(?:2>[^ |)]+ *)?(\\|[^|]|[)`])?" + // where the output goes
		`[^\n;|&]*(?:(\|\||&&|[;\n]\s*then)[\s({]*(\w+ ?\w?))?` // what the answer leads to
)

// readTest reports whether a script asks only if anything is uncommitted, and whether it plainly wants nothing to be.
// One that names paths may instead forbid changing them, unless it follows a generator.
func readTest(q git.Question, script string, generates bool) (isTest, wantsClean bool) {
	script = strings.NewReplacer(`"`, "", "'", "", "\\\n", " ").Replace(script)
	command := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8("git "+q.Line, "")), " ", " +")
	isTest, wantsClean = q.YesOrNo, true
	for _, use := range regexp.MustCompile(beforeCommand+command+afterCommand).FindAllStringSubmatch(script, -1) {
		negated, followsGenerator, forEmptiness, output, joint, next := use[1] != "", use[2] != "", use[3] != "", use[4], use[5], use[6]
		if forEmptiness && (output == ")" || output == "`") {
			isTest = true
		} else if output != "" && !q.YesOrNo {
			return false, false // the answer is put to use
		}
		skipsOrRuns := joint == "&&" && strings.HasPrefix(next, "exit 0") || joint != "&&" && joint != "" && !complaint().MatchString(next)
		wantsClean, generates = wantsClean && !negated && !skipsOrRuns, generates || followsGenerator
	}
	return isTest, isTest && wantsClean && (generates || !q.HasPaths)
}

// scriptOf returns a command with the scripts that it names, and those that they name.
func scriptOf(dir, command string) string {
	const maxScripts, maxSize = 20, 256 << 10
	runners := map[string]string{"make": "Makefile", "just": "justfile", "npm": "package.json", "pnpm": "package.json", "yarn": "package.json"}
	scripts, seen := []string{command}, map[string]bool{}
	for i := 0; i < len(scripts); i++ {
		for _, word := range wordBreak().Split(scripts[i], -1) {
			name, isRunner := runners[word]
			if !isRunner {
				name = filepath.Clean(word)
			}
			if seen[name] || len(scripts) > maxScripts || !filepath.IsLocal(name) || !isRunner && !slices.Contains([]string{"", ".sh", ".bash", ".mk"}, filepath.Ext(name)) {
				continue
			}
			seen[name] = true
			if content, err := specs.ReadText(filepath.Join(dir, name), maxSize); err == nil {
				scripts = append(scripts, strings.ReplaceAll(content, `\"`, `"`))
			}
		}
	}
	return strings.Join(scripts, "\n")
}
