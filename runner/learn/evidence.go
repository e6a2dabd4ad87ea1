package learn

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"loopgate/internal/text"
	"loopgate/state/vault"
)

const (
	mostEvidence    = 200
	largestEvidence = 8 << 20
)

// evidence is the copy that a verifier gets.
type evidence struct {
	files   map[string][]byte // by their names in its folder
	origin  map[string]string // what the user calls each
	guarded []string
	size    int64
}

func newEvidence(v *vault.Vault) evidence {
	e := evidence{files: map[string][]byte{}, origin: map[string]string{}}
	if v != nil {
		e.guarded = []string{v.Root}
	}
	return e
}

// unreadable is evidence that is not there to be read.
type unreadable struct{ error }

// gather reads files, and the regular files in folders. The vault may be nil.
func gather(paths []string, v *vault.Vault) (evidence, error) {
	e := newEvidence(v)
	for _, given := range paths {
		root, err := filepath.Abs(given)
		if err == nil {
			root, err = filepath.EvalSymlinks(root)
		}
		if err != nil {
			return e, &unreadable{fmt.Errorf("%s: %w", given, cause(err))}
		}
		found := false
		err = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
			name := filepath.Join(given, strings.TrimPrefix(file, root))
			switch {
			case err != nil:
				return &unreadable{fmt.Errorf("%s: %w", name, cause(err))}
			case v != nil && strings.HasPrefix(file+"/", filepath.Join(v.Root, vault.ReflectionsDir)+"/"):
				return fmt.Errorf("%s holds reflections, which are opinions; give the files or output that the claim is about", name)
			case entry.IsDir() && entry.Name() == ".git" && file != root:
				return filepath.SkipDir
			case entry.Type().IsRegular():
				found = true
				return e.read(file, name)
			}
			return nil
		})
		if err != nil {
			return e, err
		} else if !found {
			return e, &unreadable{fmt.Errorf("%s holds no regular file", given)}
		}
	}
	return e, nil
}

func cause(err error) error {
	if pathErr, is := errors.AsType[*fs.PathError](err); is {
		return pathErr.Err
	}
	return err
}

func (e *evidence) read(file, name string) error {
	info, err := os.Stat(file)
	if err == nil {
		if e.size += info.Size(); e.size > largestEvidence || len(e.files) == mostEvidence {
			return fmt.Errorf("the evidence is over %d files or %d MiB; name only the files that decide the claim", mostEvidence, largestEvidence>>20)
		}
		var content []byte
		if content, err = os.ReadFile(file); err == nil {
			e.add(name, content)
			return nil
		}
	}
	return &unreadable{fmt.Errorf("%s: %w", name, cause(err))}
}

// add files a copy under a name that no agent CLI would load as its settings or instructions.
func (e *evidence) add(origin string, content []byte) {
	name := filepath.Clean(origin)
	if !filepath.IsLocal(name) {
		name = filepath.Base(name)
	}
	name = strings.ReplaceAll("/"+text.Line(name), "/.", "/_.")[1:]
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(name)), ".")
	if slices.Contains([]string{"claude", "agents", "gemini", "opencode", "qwen", "context"}, stem) && slices.Contains([]string{".md", ".json", ".jsonc"}, strings.ToLower(path.Ext(name))) {
		name += ".txt"
	}
	for n, wanted := 2, name; e.origin[name] != "" && e.origin[name] != origin; n++ {
		name = fmt.Sprintf("%d-%s", n, wanted)
	}
	if utf8.Valid(content) {
		content = []byte(text.Redact(string(content)))
	}
	e.files[name], e.origin[name] = content, origin
}
