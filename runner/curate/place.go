// Package curate looks after the notes and rule files that agent CLIs keep for themselves. It measures them, finds what
// is stale or said twice, and moves entries between them. It needs no vault, and an agent only where one is asked for.
// Layer: policies and tools.
package curate

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"loopgate/internal/fspath"
	"loopgate/internal/git"
	"loopgate/internal/text"
	"loopgate/runner"
	"loopgate/specs"
)

const (
	largestFile = 1 << 20
	longestSlug = 200
)

// Place is a project, and where its memory is kept.
type Place struct {
	Root string // the checkout; outside git, the folder itself

	main   string // the checkout that its worktrees belong to
	home   string
	claude string // Claude's configuration folder
	state  string // loopgate's own records, for all projects
}

// Locate finds the project that dir lies in. It starts no process, since a hook calls it.
func Locate(dir string) (*Place, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("agents keep their memory in your home folder: %w", err)
	}
	p := &Place{home: home, claude: cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))}
	if p.state = os.Getenv("XDG_STATE_HOME"); !filepath.IsAbs(p.state) {
		p.state = filepath.Join(home, ".local", "state")
	}
	p.state = filepath.Join(p.state, "loopgate", "curate")
	checkout, _ := git.Locate(dir) // outside git it is empty
	p.Root = cmp.Or(checkout.Root, fspath.Resolve(dir))
	p.main = cmp.Or(strings.TrimSuffix(checkout.Common, "/.git"), p.Root)
	return p, nil
}

// slug is Claude's name for a project's folder. Claude is JavaScript, so it counts UTF-16 units.
func slug(path string) string {
	var name []byte
	var hash int32
	for _, unit := range utf16.Encode([]rune(path)) {
		hash = hash*31 + int32(unit)
		if ('0' > unit || unit > '9') && ('a' > unit|0x20 || unit|0x20 > 'z') {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	if len(name) <= longestSlug {
		return string(name)
	}
	return string(name[:longestSlug]) + "-" + strings.TrimPrefix(strconv.FormatInt(int64(hash), 36), "-")
}

// memoryDir is the folder of Claude's MEMORY.md and topic files.
func (p *Place) memoryDir() string {
	for _, path := range []string{p.in(".claude/settings.local.json"), p.in(".claude/settings.json"), filepath.Join(p.claude, "settings.json")} {
		var settings struct{ AutoMemoryDirectory string }
		if json.Unmarshal([]byte(readSmall(path)), &settings) == nil && filepath.IsAbs(p.expand(settings.AutoMemoryDirectory)) {
			return p.expand(settings.AutoMemoryDirectory)
		}
	}
	return filepath.Join(p.claude, "projects", slug(p.main), "memory")
}

// records is the folder of what loopgate stores about this project. All its worktrees share it.
func (p *Place) records() string {
	name := slug(filepath.Base(p.main))
	return filepath.Join(p.state, name[:min(len(name), 64)]+"-"+digest(p.main))
}

func (p *Place) in(name string) string { return filepath.Join(p.Root, name) }

func (p *Place) expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(p.home, rest)
	}
	return path
}

// short is a path as people write it: from the project's root, or from their home.
func (p *Place) short(path string) string {
	if rest, ok := strings.CutPrefix(path, p.Root+"/"); ok {
		return rest
	} else if rest, ok := strings.CutPrefix(path, p.home+"/"); ok {
		return "~/" + rest
	}
	return path
}

// readSmall reads a file that is only a hint. One that cannot be read is empty.
func readSmall(path string) string {
	content, _ := specs.ReadText(path, largestFile)
	return strings.TrimSpace(content)
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.5x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// secrets knows those that this machine holds, in the environment or in the project's .env files.
func (p *Place) secrets() *text.Masker {
	return text.NewNoteMasker(os.Environ(), []string{readSmall(p.in(".env")), readSmall(p.in(".env.local"))})
}

func refuse(format string, args ...any) error {
	return &runner.Refusal{Err: fmt.Errorf(format, args...)}
}
