package curate

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

const (
	mostWalked    = 50_000
	mostManifests = 200
)

// inventory is what a project has today, against which its notes are checked.
type inventory struct {
	byName  pathIndex
	ignored []string // the patterns of its .gitignore

	scripts  map[string]bool   // of every package.json; nil if there is none, or one cannot be read
	targets  map[string]bool   // of every Makefile; nil if there is none, or one computes its targets
	versions map[string]string // the major version of each npm dependency; "" if its packages disagree
	declared string            // all manifests, in lower case

	history
}

var (
	manifestName = text.Pattern(`^(?:package\.json|go\.mod|requirements[\w.-]*\.txt|pyproject\.toml|Cargo\.toml|Gemfile)$`)
	makeRule     = text.Pattern(`(?m)^([^\s#:=][^#:=\n]*)::?(?:[^=:]|$)`)
	makeInclude  = text.Pattern(`(?m)^[-s]?include\s|\$\(eval`)
	majorVersion = text.Pattern(`^[~^]?(\d+)\.`)
)

func (p *Place) inventory(ctx context.Context) *inventory {
	inv := &inventory{versions: map[string]string{}, ignored: strings.Split(readSmall(p.in(".gitignore")), "\n")}
	var files []string
	repo, err := git.Open(ctx, p.Root)
	if err == nil {
		files, err = repo.Files(ctx)
	}
	if err != nil {
		repo, files = nil, walk(p.Root)
	}
	var manifests, packages, makefiles []string
	var declared strings.Builder
	inv.byName = indexPaths(files)
	for _, name := range files {
		switch base := path.Base(name); {
		case among(base, "Makefile makefile GNUmakefile") && len(makefiles) < mostManifests:
			manifests, makefiles = append(manifests, name), append(makefiles, readSmall(p.in(name)))
		case manifestName().MatchString(base) && len(manifests) < mostManifests:
			content := readSmall(p.in(name))
			declared.WriteString(strings.ToLower(content) + "\n")
			if manifests = append(manifests, name); base == "package.json" {
				packages = append(packages, content)
			}
		}
	}
	inv.readPackages(packages)
	inv.readMakefiles(strings.Join(makefiles, "\n"))
	inv.declared = declared.String()
	inv.history = readHistory(ctx, repo, manifests, inv.declared)
	return inv
}

// walk lists the files of a folder that git does not know.
func walk(root string) (files []string) {
	seen := 0
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, found fs.DirEntry, _ error) error {
		switch seen++; {
		case seen > mostWalked || found == nil:
			return fs.SkipAll
		case !found.IsDir():
			files = append(files, name)
		case among(found.Name(), ".git .cache node_modules .venv"):
			return fs.SkipDir
		}
		return nil
	})
	return files
}

func (inv *inventory) readPackages(contents []string) {
	scripts := map[string]bool{}
	for _, content := range contents {
		var manifest struct{ Scripts, Dependencies, DevDependencies map[string]string }
		if json.Unmarshal([]byte(content), &manifest) != nil {
			return
		}
		for name := range manifest.Scripts {
			scripts[name] = true
		}
		for _, dependencies := range []map[string]string{manifest.Dependencies, manifest.DevDependencies} {
			for name, version := range dependencies {
				major := strings.Trim(majorVersion().FindString(version), "~^.")
				if earlier, seen := inv.versions[name]; seen && earlier != major {
					major = ""
				}
				inv.versions[name] = major
			}
		}
	}
	if len(contents) > 0 {
		inv.scripts = scripts
	}
}

func (inv *inventory) readMakefiles(content string) {
	if content == "" || makeInclude().MatchString(content) {
		return
	}
	targets := map[string]bool{}
	for _, rule := range makeRule().FindAllStringSubmatch(content, -1) {
		for target := range strings.FieldsSeq(rule[1]) {
			if strings.ContainsAny(target, "%$") && !strings.ContainsAny(target, "./") {
				return
			}
			targets[target] = true
		}
	}
	inv.targets = targets
}

// hasWord reports whether content has word, and not just as a part of a longer name.
func hasWord(content, word string) bool {
	isName := func(c byte) bool {
		return c == '-' || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	for at := 0; ; at++ {
		i := strings.Index(content[at:], word)
		if i < 0 || word == "" {
			return false
		}
		at += i
		if end := at + len(word); (at == 0 || !isName(content[at-1])) && (end == len(content) || !isName(content[end])) {
			return true
		}
	}
}

// pathIndex holds files and their folders, by their last element.
type pathIndex map[string][]string

func indexPaths(files []string) pathIndex {
	index, listed := pathIndex{}, map[string]bool{}
	for _, name := range files {
		for part := name; part != "." && !listed[part]; part = path.Dir(part) {
			listed[part], index[path.Base(part)] = true, append(index[path.Base(part)], part)
		}
	}
	return index
}

func (index pathIndex) has(name string) bool { return slices.Contains(index[path.Base(name)], name) }

// find returns the file or folder whose path ends in name. Notes often leave out the first folders.
func (index pathIndex) find(name string) string {
	if index.has(name) {
		return name
	}
	for _, known := range index[path.Base(name)] {
		if strings.HasSuffix(known, "/"+name) {
			return known
		}
	}
	return ""
}

func (inv *inventory) find(name string) string { return inv.byName.find(name) }
