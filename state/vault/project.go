package vault

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"loopgate/internal/fspath"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/specs"
)

// Project is whose notes are whose. Its ID comes from the origin remote, so that all clones share it, or else from
// the place of the repository, which its worktrees and sub-folders share.
type Project struct {
	ID     string `json:"id"` // such as shop-1a2b3c4d: safe as a file name and in a tag
	Name   string `json:"name"`
	InRepo bool   `json:"-"`
	local  string // the ID that it has without a remote
	home   string // its main checkout
}

// Secrets knows the secrets of the environment and of the project's .env files.
func (p Project) Secrets() *text.Masker {
	var files []string
	for _, name := range []string{".env", ".env.local"} {
		if content, err := specs.ReadText(filepath.Join(p.home, name), 1<<20); err == nil && p.home != "" {
			files = append(files, content)
		}
	}
	return text.NewNoteMasker(os.Environ(), files)
}

// owns reports whether a stored project id is this project's, now or from before it had a remote.
func (p Project) owns(id string) bool { return id != "" && (id == p.ID || id == p.local) }

// ProjectOf names the project that dir lies in, without starting git. Outside a repository the folder is the project.
func ProjectOf(dir string) Project {
	dir, _ = filepath.Abs(dir)
	dir = fspath.Resolve(dir)
	home, config := dir, ""
	common := commonDir(dir)
	if common != "" {
		home = strings.TrimSuffix(common, "/.git")
		config, _ = specs.ReadText(filepath.Join(common, "config"), 1<<20)
	}
	name, local := identify(home)
	if remote := origin(config); remote != "" {
		name, id := identify(address(remote, home))
		return Project{ID: id, Name: name, InRepo: true, local: local, home: home}
	}
	return Project{ID: local, Name: name, InRepo: common != "", local: local, home: home}
}

func identify(place string) (name, id string) {
	name = strings.TrimSuffix(path.Base(place), ".git")
	sum := sha256.Sum256([]byte(place))
	return name, strings.TrimPrefix(fmt.Sprintf("%s-%x", slugOf(name), sum[:4]), "-")
}

// commonDir finds the git folder that all worktrees of dir's repository share, or "". A run's workspace counts as its project.
func commonDir(dir string) string {
	checkout, _ := git.Locate(dir)
	if checkout.GitDir != "" && RefuseInRun() != nil {
		return cmp.Or(checkout.Common, checkout.Lender(), checkout.GitDir)
	}
	return cmp.Or(checkout.Common, checkout.GitDir)
}

// origin is the URL of the remote named origin, or else of the first one.
func origin(config string) (url string) {
	section := ""
	for line := range strings.Lines(config) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			section = line
		} else if key, value, _ := strings.Cut(line, "="); strings.HasPrefix(section, "[remote ") && strings.EqualFold(strings.TrimSpace(key), "url") {
			if value = strings.Trim(value, " \t\""); strings.HasPrefix(section, `[remote "origin"]`) {
				return value
			} else if url == "" {
				url = value
			}
		}
	}
	return url
}

// address is the same for every way of writing a remote: with any scheme, login or port, and with or without .git.
// A clone of a folder gets that folder's own address.
func address(url, home string) string {
	url = strings.TrimPrefix(url, "file://")
	var host, rest string
	if _, after, ok := strings.Cut(url, "://"); ok {
		host, rest, _ = strings.Cut(after, "/")
	} else if host, rest, ok = strings.Cut(url, ":"); !ok || strings.Contains(host, "/") {
		return strings.TrimSuffix(fspath.Resolve(fspath.From(home, url)), "/.git")
	}
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")
	return strings.ToLower(host + "/" + strings.TrimSuffix(strings.Trim(rest, "/"), ".git"))
}

// slugOf keeps a text's letters and digits, as lower-case words joined by hyphens.
func slugOf(s string) string {
	const longest = 48
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !isWordRune(r) })
	slug := []rune(strings.Join(words, "-"))
	return strings.TrimSuffix(string(slug[:min(len(slug), longest)]), "-")
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
