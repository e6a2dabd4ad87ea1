package settings

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"loopgate/internal/text"
)

const geminiShell = "run_shell_command"

// The priorities of a call's rules. The user's lie between those of the role and those that nothing may lift.
const (
	denyRest     = 10
	allowReading = 20
	denyOutput   = 30
	allowChecks  = 40
	usersLowest  = 100
	usersHighest = 980
	always       = 990
)

var (
	geminiReadTools = []string{"read_file", "read_many_files", "list_directory", "glob", "grep_search", "update_topic"}
	geminiReaders   = []string{"git diff", "git status", "git log", "git show", "git blame", "git ls-files", "ls"}
	toolWithCommand = text.Pattern(`^([\w-]+)\((.*)\)$`)
)

// InstallFolders are where a project keeps its dependencies inside itself.
var InstallFolders = []string{"node_modules", ".venv", "venv", "vendor"}

// Role is what a call may do.
type Role struct {
	Edits, Commands bool
	Asks            bool // a maker in ACP mode
	Checks          []string
}

// Policy returns the role's own rules, and each of the user's as a file by itself, since Gemini skips a whole file for
// one fault. All are for the admin tier, which outranks the user's: left there, their denials would lose to the role's.
func (g Gemini) Policy(dir string, role Role) (own string, users []string, err error) {
	theirs, err := g.userRules()
	if err != nil {
		return "", nil, err
	}
	var ranks []int
	for _, rule := range theirs {
		ranks = append(ranks, rule.priority)
	}
	ranks = slices.Compact(ranks)
	output, forbids := denyOutput, false
	for _, rule := range theirs {
		priority := min(usersLowest+2*slices.Index(ranks, rule.priority), usersHighest)
		restated := []Tree{rule.Tree}
		switch {
		case rule.Text("decision") != "allow": // nobody is there to answer ask_user
			rule.Tree["decision"], forbids, priority = "deny", true, priority+1
			restated = append(restated, g.inWorkspace(rule.Tree, dir)...)
		case !forbids:
			continue // it is an exception to nothing
		case !role.Edits:
			restated, output = role.narrow(rule.Tree), always
		}
		for _, rule := range restated {
			if !role.Asks || asking(rule) {
				users = append(users, render(rule, priority))
			}
		}
	}
	// Leaving plan mode turns on yolo.
	own = render(Tree{"decision": "deny", "toolName": []string{"enter_plan_mode", "exit_plan_mode"}}, always)
	if role.Asks {
		own += askingRules()
	}
	if role.Edits {
		return own, users, nil
	}
	const readOnly = "This role may only read files and run the checks as written."
	own += render(Tree{"decision": "deny", "toolName": "*", "denyMessage": readOnly}, denyRest)
	own += render(Tree{"decision": "allow", "toolName": geminiReadTools}, allowReading)
	if role.Commands {
		return own + render(allowShell(nil), allowChecks), users, nil
	}
	own += render(Tree{"decision": "allow", "toolName": geminiShell, "commandPrefix": geminiReaders}, allowReading)
	own += render(Tree{"decision": "deny", "toolName": geminiShell, "commandRegex": "git .*--output", "denyMessage": readOnly}, output)
	if !slices.ContainsFunc(theirs, hidesDependencies) {
		// Gemini drops a rule that repeats a group, so a second one takes out the paths that lead back up.
		pattern := `cat (?:|[\w@./+-]*/)(?:` + strings.ReplaceAll(strings.Join(InstallFolders, "|"), ".", `\.`) + `)/[\w@./+-]+"`
		own += render(Tree{"decision": "deny", "toolName": geminiShell, "commandRegex": `cat \S*/\.\./`, "denyMessage": readOnly}, denyOutput)
		own += render(Tree{"decision": "allow", "toolName": geminiShell, "commandRegex": pattern}, allowReading)
	}
	for _, command := range role.Checks {
		own += render(allowCheck(command), allowChecks)
	}
	return own, users, nil
}

// hidesDependencies reports a rule against reading them, which cat must not get around.
func hidesDependencies(rule userRule) bool {
	pattern := rule.Text("argsPattern")
	return rule.Text("decision") != "allow" && slices.Contains(rule.Texts("toolName"), "read_file") &&
		(pattern == "" || slices.ContainsFunc(InstallFolders, func(name string) bool { return strings.Contains(pattern, name) }))
}

func render(rule Tree, priority int) string {
	rule = maps.Clone(rule)
	rule["priority"] = priority
	out := "[[rule]]\n"
	for _, key := range rule.keys() {
		out += TOML(key) + " = " + TOML(rule[key]) + "\n"
	}
	return out + "\n"
}

func allowShell(conditions Tree) Tree {
	rule := Tree{"decision": "allow", "toolName": geminiShell, "allowRedirection": true, "allowCommandSubstitution": true}
	maps.Copy(rule, conditions)
	return rule
}

// allowCheck's pattern is matched against JSON, after the opening quote. The closing one makes it exact.
func allowCheck(command string) Tree {
	return allowShell(Tree{"commandRegex": regexp.QuoteMeta(TOML(command)[1:])})
}

// narrow cuts one of the user's exceptions down to what a role that does not edit may do.
func (r Role) narrow(rule Tree) (rules []Tree) {
	names := rule.Texts("toolName")
	covers := func(tool string) bool {
		return rule["mcpName"] == nil && (slices.Contains(names, tool) || slices.Contains(names, "*"))
	}
	add := func(changes Tree) {
		narrowed := maps.Clone(rule)
		if changes["commandRegex"] != nil {
			delete(narrowed, "commandPrefix")
		}
		maps.Copy(narrowed, changes)
		rules = append(rules, narrowed)
	}
	for _, tool := range geminiReadTools {
		if covers(tool) {
			add(Tree{"toolName": tool})
		}
	}
	if covers(geminiShell) && r.Commands {
		add(Tree{"toolName": geminiShell})
	}
	if !covers(geminiShell) || r.Commands || rule["argsPattern"] != nil || rule["commandRegex"] != nil {
		return rules
	}
	prefixes := rule.Texts("commandPrefix")
	starts := func(command string, with []string) bool {
		return len(with) == 0 || slices.ContainsFunc(with, func(prefix string) bool { return strings.HasPrefix(command+" ", prefix+" ") })
	}
	for _, command := range slices.Concat(geminiReaders, prefixes) {
		if starts(command, prefixes) && starts(command, geminiReaders) {
			add(Tree{"toolName": geminiShell, "commandPrefix": command, "allowRedirection": false, "allowCommandSubstitution": false})
		}
	}
	for _, command := range r.Checks {
		if starts(command, prefixes) {
			add(allowCheck(command))
		}
	}
	return rules
}

// inWorkspace repeats for dir a rule that names the checkout.
func (g Gemini) inWorkspace(rule Tree, dir string) []Tree {
	root, twin := g.checkout.Root, maps.Clone(rule)
	if root == "" {
		return nil
	}
	for _, key := range []string{"argsPattern", "commandRegex"} {
		if pattern := rule.Text(key); pattern != "" {
			twin[key] = strings.NewReplacer(regexp.QuoteMeta(root), regexp.QuoteMeta(dir), root, regexp.QuoteMeta(dir)).Replace(pattern)
		}
	}
	delete(twin, "commandPrefix")
	for _, prefix := range rule.Texts("commandPrefix") {
		twin.Add([]string{strings.ReplaceAll(prefix, root, dir)}, "commandPrefix")
	}
	if strings.Contains(TOML(twin), dir) || strings.Contains(twin.Text("argsPattern")+twin.Text("commandRegex"), regexp.QuoteMeta(dir)) {
		return []Tree{twin}
	}
	return nil
}

type userRule struct {
	Tree
	priority int
}

// userRules returns the rules of the user's policy files and settings, weakest first, at Gemini's own priorities.
func (g Gemini) userRules() (rules []userRule, err error) {
	const adminTier = 1000
	tiers := map[int][]string{0: g.Settings.Texts("policyPaths"), adminTier: g.Settings.Texts("adminPolicyPaths")}
	if len(tiers[0]) == 0 {
		tiers[0] = []string{filepath.Join(GeminiHome(), ".gemini", "policies")}
	}
	for _, tier := range []int{0, adminTier} {
		for _, place := range tiers[tier] {
			trees, err := g.policyFiles(absolute(g.checkout.Root, os.ExpandEnv(place)))
			if err != nil {
				return nil, err
			}
			for _, tree := range trees {
				for _, item := range tree.List("rule") {
					if priority, _ := table(item)["priority"].(int64); table(item) != nil {
						rules = append(rules, userRule{table(item), tier + int(priority)})
					}
				}
			}
		}
	}
	for _, list := range []struct {
		key, decision string
		priority      int
	}{{"exclude", "deny", 400}, {"confirmationRequired", "ask_user", 350}, {"allowed", "allow", 300}, {"core", "allow", 250}} {
		for _, tool := range g.Settings.Texts("tools", list.key) {
			rule := Tree{"decision": list.decision}
			if parts := toolWithCommand().FindStringSubmatch(tool); parts != nil {
				tool, rule["commandPrefix"] = parts[1], parts[2]
			}
			if rule["toolName"] = tool; tool == "ShellTool" || tool == geminiShell {
				rule["toolName"] = geminiShell
			} else {
				delete(rule, "commandPrefix")
			}
			rules = append(rules, userRule{rule, list.priority})
		}
	}
	if g.Settings.Get("tools", "core") != nil {
		rules = append(rules, userRule{Tree{"decision": "deny", "toolName": "*"}, 240})
	}
	slices.SortStableFunc(rules, func(a, b userRule) int { return cmp.Compare(a.priority, b.priority) })
	return rules, nil
}

// policyFiles reads a policy file, or a folder of them.
func (g Gemini) policyFiles(place string) (trees []Tree, err error) {
	source, name := Checkout{Root: filepath.Dir(place)}, filepath.Base(place)
	if inside, is := strings.CutPrefix(place, g.checkout.Root+"/"); is && g.checkout.Root != "" {
		source, name = g.checkout, inside
	}
	names := source.list(name, ".toml")
	if filepath.Ext(name) == ".toml" {
		names = append(names, name)
	}
	for _, name := range names {
		tree, err := source.tree(name)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
	}
	return trees, nil
}
