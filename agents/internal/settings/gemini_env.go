package settings

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loopgate/internal/text"
)

const geminiEnv = ".gemini/.env"

var (
	// geminiKeys are the variables that Gemini takes even from a folder that is not trusted.
	geminiKeys = []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"}
	// geminiVariables say who answers, on whose account, and with what system prompt.
	geminiVariables = append([]string{
		"GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "CODE_ASSIST_ENDPOINT", "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_GCA",
		"GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_ACCESS_TOKEN", "GOOGLE_CLOUD_PROJECT_ID", "GOOGLE_GENAI_API_VERSION",
		"GEMINI_CLI_CUSTOM_HEADERS", "GEMINI_API_KEY_AUTH_MECHANISM", "GEMINI_MODEL", "GEMINI_SYSTEM_MD",
		"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy",
	}, geminiKeys...)

	envLine = text.Pattern(`^\s*(?:export\s+)?([\w.-]+)(?:\s*=|:\s)\s*(?:"([^"]*)"|'([^']*)'|([^#]*))`)
)

// dotenv reads Gemini's variables from a .env file. The others are the project's own business.
func dotenv(data []byte) Tree {
	values := Tree{}
	for line := range bytes.Lines(data) {
		if slices.ContainsFunc(geminiVariables, func(name string) bool { return bytes.Contains(line, []byte(name)) }) {
			if parts := envLine().FindStringSubmatch(string(line)); parts != nil && slices.Contains(geminiVariables, parts[1]) {
				values[parts[1]] = cmp.Or(parts[2], parts[3], strings.TrimSpace(parts[4]))
			}
		}
	}
	return values
}

// envFiles lists where Gemini looks for a .env file when it starts in dir.
func envFiles(dir string) (files []string) {
	for _, folder := range append(upFrom(dir), GeminiHome()) {
		if filepath.IsAbs(folder) {
			files = append(files, filepath.Join(folder, geminiEnv), filepath.Join(folder, ".env"))
		}
	}
	return files
}

// Variables returns those of the first .env file that has any, from the checkout up to the user's home.
func (g Gemini) Variables(edits bool) (Tree, error) {
	keys := Tree{}
	for _, file := range envFiles(g.checkout.Root) {
		if g.Settings.Get("advanced", "ignoreLocalEnv") == true && !strings.HasSuffix(file, geminiEnv) && filepath.Dir(file) != GeminiHome() {
			continue
		}
		read := ReadTree
		name, inside := strings.CutPrefix(file, g.checkout.Root+"/")
		if inside = inside && g.checkout.Root != ""; inside {
			read, file = g.checkout.tree, name
		}
		values, err := read(file)
		switch {
		case err != nil:
			return nil, err
		case inside && !g.trusted:
			values = values.pick(geminiKeys...)
			values.merge(keys)
			keys = values
			continue
		case inside && !edits:
			delete(values, "GEMINI_SYSTEM_MD") // it would name a file of the workspace
		}
		if len(values) > 0 {
			if credentials := values.Text("GOOGLE_APPLICATION_CREDENTIALS"); credentials != "" {
				values["GOOGLE_APPLICATION_CREDENTIALS"] = absolute(g.checkout.Root, credentials)
			}
			values.merge(keys)
			return values, nil
		}
	}
	return keys, nil
}

// Env gives a call in dir the checkout's variables, and keeps the .env files that Gemini finds there from adding any.
// It takes from them only what is unset, so each variable that they name is set, if only to its default.
func (g Gemini) Env(dir string, edits bool) (env []string, err error) {
	values, err := g.Variables(edits)
	if err != nil {
		return nil, err
	}
	for _, file := range envFiles(dir) {
		data, unreadable := Read(file)
		for _, name := range geminiVariables {
			if values[name] == nil && (unreadable != nil || bytes.Contains(data, []byte(name))) {
				values[name] = ""
			}
		}
	}
	if values["CODE_ASSIST_ENDPOINT"] == "" { // here, empty does not mean the default
		values["CODE_ASSIST_ENDPOINT"] = "https://cloudcode-pa.googleapis.com"
	}
	for _, name := range values.keys() {
		env = append(env, name+"="+cmp.Or(os.Getenv(name), values.Text(name)))
	}
	return env, nil
}
