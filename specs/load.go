package specs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"loopgate/internal/fspath"
	"loopgate/internal/text"
)

const longestSlug = 100

// Entry is one spec file of a project: what it holds, or why it cannot be loaded.
type Entry struct {
	Slug, Path string
	Spec       Spec
	Err        error
}

// Dir is the folder of a project's specs.
func Dir(root string) string { return filepath.Join(root, ".loops", "specs") }

// Load reads the project's spec with this slug. When there is none, the error matches ErrNotFound.
func Load(root, slug string) (Spec, error) {
	if err := ValidSlug(slug); err != nil {
		return Spec{}, &Error{File: Dir(root), Message: err.Error()}
	}
	files, err := filesByStem(Dir(root))
	if err != nil {
		return Spec{}, err
	}
	if len(files[slug]) == 0 && slug == ObsidianSlug {
		if e, found := loadObsidian(root); found {
			return e.Spec, e.Err
		}
	}
	if len(files[slug]) == 0 {
		return Spec{}, fmt.Errorf("%w: %s", ErrNotFound, slug)
	}
	return load(files[slug])
}

// List reads every spec of the project, in order of slug. A bad file spoils only its own entry.
func List(root string) ([]Entry, error) {
	files, err := filesByStem(Dir(root))
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, slug := range slices.Sorted(maps.Keys(files)) {
		e := Entry{Slug: slug, Path: files[slug][0]}
		if err := ValidSlug(slug); err != nil {
			e.Err = &Error{File: e.Path, Message: err.Error()}
		} else {
			e.Spec, e.Err = load(files[slug])
		}
		entries = append(entries, e)
	}
	if e, found := loadObsidian(root); found && len(files[e.Slug]) == 0 {
		entries = append(entries, e)
		slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Slug, b.Slug) })
	}
	return entries, nil
}

func load(paths []string) (Spec, error) {
	data, err := readOnlyOne(paths)
	if err != nil {
		return Spec{}, err
	}
	return Parse(paths[0], data)
}

func readOnlyOne(paths []string) ([]byte, error) {
	if len(paths) > 1 {
		return nil, &Error{File: paths[0], Message: filepath.Base(paths[1]) + " beside it has the same name; remove or rename one of them"}
	}
	return readFile(paths[0], maxFileSize)
}

// filesByStem lists a folder's YAML and JSON files by their names without the extension.
// Dot files are editors' locks and the like.
func filesByStem(folder string) (map[string][]string, error) {
	entries, err := os.ReadDir(folder)
	switch {
	case errors.Is(err, syscall.ENOTDIR):
		return nil, &Error{File: folder, Message: "should be a folder; move away the file that is in its place"}
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, unreadable(folder, err)
	}
	files := map[string][]string{}
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) && name[0] != '.' {
			files[fspath.Stem(name)] = append(files[fspath.Stem(name)], filepath.Join(folder, name))
		}
	}
	return files, nil
}

var plainName = text.Pattern(`^[\pL\pN][\pL\pM\pN._-]*$`)

// ValidSlug reports why a name cannot be a slug, which must be safe as a file name and in a git ref.
func ValidSlug(slug string) error {
	if plainName().MatchString(slug) && len(slug) <= longestSlug &&
		!strings.Contains(slug, "..") && !strings.HasSuffix(slug, ".") && !strings.HasSuffix(slug, ".lock") {
		return nil
	}
	return fmt.Errorf("%s cannot name a spec; use a short name of letters, digits and dashes, such as %q", quote(slug), Slugify(fspath.Stem(slug)))
}

// Slugify makes a valid slug from the first words of an idea.
func Slugify(idea string) string {
	const length = 40
	idea = strings.NewReplacer("'", "", "’", "").Replace(strings.ToLower(idea))
	var slug string
	for _, word := range strings.FieldsFunc(idea, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) }) {
		switch {
		case slug == "":
			word = strings.TrimLeftFunc(word, unicode.IsMark)
			slug = strings.ToValidUTF8(word[:min(len(word), length)], "")
		case len(slug)+1+len(word) > length:
			return slug
		default:
			slug += "-" + word
		}
	}
	return cmp.Or(slug, "loop")
}
