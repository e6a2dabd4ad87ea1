package curate

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

const (
	mostWalked      = 50_000
	mostManifests   = 200
	manifestCommits = 50
	historyPatience = 3 * time.Second
)

// inventory is what a project has today, against which its notes are checked.
type inventory struct {
	byName  map[string][]string // files and folders, by their last element
	ignored []string            // the patterns of its .gitignore

	scripts  map[string]bool   // of every package.json; nil if there is none, or one cannot be read
	targets  map[string]bool   // of every Makefile; nil if there is none, or one computes its targets
	versions map[string]string // the major version of each npm dependency; "" if its packages disagree
	dropped  []string          // dependencies that it once had
}

var (
	manifestName = text.Pattern(`^(?:package\.json|go\.mod|requirements[\w.-]*\.txt|pyproject\.toml|Cargo\.toml|Gemfile)$`)
	// One alternative each for package.json, go.mod, Python, Cargo or Poetry, and a Gemfile.
	dependencyLine = text.Pattern(`^"([@\w./-]+)":\s*"[~^]?\d+\.|^(?:require )?([\w./-]+) v\d\S*$|^"?([\w.-]+)(?:\[[\w,]+\])?\s*[=~><]=|^([\w-]+) = (?:\{ *version = )?"\^?\d|^gem ["']([\w-]+)`)
	makeRule       = text.Pattern(`(?m)^([^\s#:=][^#:=\n]*)::?(?:[^=:]|$)`)
	makeInclude    = text.Pattern(`(?m)^[-s]?include\s|\$\(eval`)
	majorVersion   = text.Pattern(`^[~^]?(\d+)\.`)
)

func (p *Place) inventory(ctx context.Context) *inventory {
	inv := &inventory{byName: map[string][]string{}, versions: map[string]string{}, ignored: strings.Split(readSmall(p.in(".gitignore")), "\n")}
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
	listed := map[string]bool{}
	for _, name := range files {
		for part := name; part != "." && !listed[part]; part = path.Dir(part) {
			listed[part], inv.byName[path.Base(part)] = true, append(inv.byName[path.Base(part)], part)
		}
		switch base := path.Base(name); {
		case among(base, "Makefile makefile GNUmakefile") && len(makefiles) < mostManifests:
			makefiles = append(makefiles, readSmall(p.in(name)))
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
	if repo != nil {
		ctx, cancel := context.WithTimeout(ctx, historyPatience)
		defer cancel()
		removed, _ := repo.RemovedLines(ctx, manifests, manifestCommits) // without history, none is known to be dropped
		inv.readDropped(removed, declared.String())
	}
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

func (inv *inventory) readDropped(removed []string, declared string) {
	for _, text := range removed {
		parts := dependencyLine().FindStringSubmatch(strings.ToLower(text))
		if parts == nil {
			continue
		}
		name := strings.Join(parts[1:], "")
		if !among(name, "version node npm pnpm yarn python edition rust-version") && !hasWord(declared, name) && !slices.Contains(inv.dropped, name) {
			inv.dropped = append(inv.dropped, name)
		}
	}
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

// find returns the file or folder whose path ends in name. Notes often leave out the first folders.
func (inv *inventory) find(name string) string {
	for _, known := range inv.byName[path.Base(name)] {
		if known == name || strings.HasSuffix(known, "/"+name) {
			return known
		}
	}
	return ""
}
