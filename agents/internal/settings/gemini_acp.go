package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

// HeadlessOnly names what the user has set up that only headless Gemini honours, or is "". Its ACP mode runs no hooks,
// and the rule that makes it ask there would outrank an extension's denials.
func (g Gemini) HeadlessOnly() string {
	for event := range g.Settings.Sub("hooks") {
		for _, group := range g.Settings.List("hooks", event) {
			if slices.ContainsFunc(table(group).List("hooks"), isUsersHook) {
				return "your hooks"
			}
		}
	}
	extensions := filepath.Join(GeminiHome(), ".gemini", "extensions")
	entries, _ := os.ReadDir(extensions)
	for _, entry := range entries {
		folder := filepath.Join(extensions, entry.Name())
		if install, _ := ReadTree(filepath.Join(folder, ".gemini-extension-install.json")); install.Text("type") == "link" {
			folder = install.Text("source")
		}
		for _, part := range []string{"hooks", "policies"} {
			if _, err := os.Stat(filepath.Join(folder, part)); err == nil {
				return "the " + part + " of the extension " + entry.Name()
			}
		}
	}
	switch {
	case g.Sandboxed():
		return "its sandbox"
	case g.Settings.Get("security", "auth", "enforcedType") != nil:
		return "an enforced login"
	}
	return ""
}

// PinLogin writes down the login that headless Gemini would take from its variables. Its ACP mode would take a key.
func (g Gemini) PinLogin() {
	variables, _ := g.Variables(true) // Env reports what cannot be read
	value := func(name string) string { return cmp.Or(os.Getenv(name), variables.Text(name)) }
	is := func(name string) bool { return value(name) == "true" }
	method := ""
	switch {
	case g.Settings.Text("security", "auth", "selectedType") != "":
	case is("GOOGLE_GENAI_USE_GCA"):
		method = "oauth-personal"
	case is("GOOGLE_GENAI_USE_VERTEXAI"):
		method = "vertex-ai"
	case value("GOOGLE_GEMINI_BASE_URL")+value("GEMINI_API_KEY") != "":
	case is("CLOUD_SHELL"), is("GEMINI_CLI_USE_COMPUTE_ADC"):
		method = "compute-default-credentials"
	}
	if method != "" {
		g.Settings.Set(method, "security", "auth", "selectedType")
	}
}

// askingRules make Gemini ask before each command and edit, whatever the user allows. A subagent cannot ask.
func askingRules() string {
	return render(Tree{"decision": "ask_user", "toolName": []string{geminiShell, "write_file", "replace"}}, denyRest) +
		render(Tree{"decision": "deny", "toolName": "invoke_agent", "denyMessage": "Subagents are not available. Do the work yourself."}, always)
}

// asking restates a rule for ACP mode, so that it covers what it does for a headless maker. An allow rule asks instead.
func asking(rule Tree) (applies bool) {
	modes := rule.Texts("modes")
	applies = rule["interactive"] != true && (len(modes) == 0 || slices.Contains(modes, "yolo"))
	delete(rule, "interactive")
	delete(rule, "modes")
	if rule["decision"] == "allow" {
		rule["decision"] = "ask_user"
	}
	return applies
}
