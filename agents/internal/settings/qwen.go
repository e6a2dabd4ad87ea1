package settings

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"loopgate/internal/text"
)

const (
	qwenProject = ".qwen/settings.json"
	qwenEnv     = ".qwen/.env"
)

var (
	qwenLimits = []string{"permissions.deny", "permissions.ask", "tools.exclude"}
	qwenShared = []string{"security.auth", "model", "modelProviders"}
	// qwenVariable matches those that say who answers, and on whose account.
	qwenVariable = text.Pattern(`^(OPENAI|ANTHROPIC|GEMINI|GOOGLE|QWEN|DASHSCOPE|BAILIAN|OPENROUTER)_\w*(API_KEY|BASE_URL|MODEL)$`)
)

// Qwen is what every role of Qwen Code keeps of the user's settings, whatever the workspace holds.
type Qwen struct {
	System Tree     // the machine's settings, over the checkout's limits and choice of model
	Env    []string // the checkout's keys and endpoints
	Login  string   // the kind of provider, if a file names one
}

// QwenSystem is the path of the machine's settings.
func QwenSystem() string {
	folder := "/etc/qwen-code"
	if runtime.GOOS == "darwin" {
		folder = "/Library/Application Support/QwenCode"
	}
	return cmp.Or(os.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), folder+"/settings.json")
}

// ReadQwen restates the checkout's settings as system settings, which hold in any folder.
func ReadQwen(checkout Checkout) (Qwen, error) {
	folder := Folder("QWEN_HOME", ".qwen")
	machine, machineErr := ReadTree(QwenSystem())
	user, userErr := ReadTree(filepath.Join(folder, "settings.json"))
	project, projectErr := checkout.tree(qwenProject)
	q := Qwen{System: Tree{}}
	trust := cmp.Or(os.Getenv("QWEN_CODE_TRUSTED_FOLDERS_PATH"), filepath.Join(folder, "trustedFolders.json"))
	if user.Get("security", "folderTrust", "enabled") != true || trustedIn(trust, checkout.Root) {
		q.System.merge(project.pick(qwenShared...))
		q.Env = qwenVariables(checkout, project)
	}
	q.System.merge(machine)
	for _, key := range qwenLimits {
		q.System.Add(project.Texts(strings.Split(key, ".")...), "permissions", "deny")
	}
	// Nobody is there to answer what the user wants to be asked about.
	q.System.Add(append(user.Texts("permissions", "ask"), machine.Texts("permissions", "ask")...), "permissions", "deny")
	q.Login = cmp.Or(q.System.Text("security", "auth", "selectedType"), user.Text("security", "auth", "selectedType"))
	return q, errors.Join(machineErr, userErr, projectErr)
}

// qwenVariables reads the project's first .env file and then its settings. A variable that is set stays as it is.
func qwenVariables(checkout Checkout, project Tree) (env []string) {
	values := Tree{}
	values.merge(project.Sub("env"))
	data, _ := checkout.read(qwenEnv)
	own := data != nil
	if !own {
		data, _ = checkout.read(".env")
	}
	for line := range bytes.Lines(data) {
		if parts := envLine().FindStringSubmatch(string(line)); parts != nil && (own || qwenVariable().MatchString(parts[1])) {
			values[parts[1]] = cmp.Or(parts[2], parts[3], strings.TrimSpace(parts[4]))
		}
	}
	for _, name := range values.keys() {
		isKey := strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_TOKEN")
		if os.Getenv(name) == "" && (isKey || qwenVariable().MatchString(name)) {
			env = append(env, name+"="+values.Text(name))
		}
	}
	return env
}

// qwenEnvChanges reports the changed .env files that would give Qwen other keys or endpoints.
func qwenEnvChanges(earlier Checkout) (changes []Change) {
	now := qwenVariables(Checkout{Root: earlier.Root}, nil)
	for _, file := range []string{qwenEnv, ".env"} {
		if changed := earlier.changeTo(file); changed != "" && !slices.Equal(now, qwenVariables(earlier, nil)) {
			changes = append(changes, Change{changed, file + ": " + cmp.Or(strings.Join(now, " "), "no keys or endpoints")})
		}
	}
	return changes
}
