package workspace

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"loopgate/specs"
)

// Apart is a fresh folder that holds some files, and nothing of the project. Only turns can be taken in it.
type Apart struct {
	*Workspace
	given map[string][]byte
}

// Apart makes such a folder. Its agents cannot write to the project, nor to guarded. They keep hold open.
func (p Pool) Apart(config specs.Config, files map[string][]byte, guarded []string, hold ...*os.File) (*Apart, error) {
	area, err := os.MkdirTemp("", "loopgate-apart-")
	if err != nil {
		return nil, err
	}
	a := &Apart{given: map[string][]byte{}, Workspace: &Workspace{
		Dir: filepath.Join(area, "work"), Config: config, Secrets: p.Secrets(config),
		area: area, lockCopy: filepath.Join(area, "lock", "phase-lock.json"), hold: hold,
	}}
	a.env = p.Store.Unseal(config.Env).Expand(os.LookupEnv) // it may say which account pays
	a.Config.Agents = anchored(config.Agents, p.Repo.Root)
	a.confine.ReadOnly = slices.Concat([]string{p.Repo.Root, p.Repo.CommonDir, filepath.Dir(a.lockCopy)}, guarded)
	a.confine.Writable = []string{area}
	err = errors.Join(os.Mkdir(a.Dir, 0o700), p.hide(a.Workspace))
	for name, content := range files {
		path := filepath.Join(a.Dir, name)
		a.given[path] = []byte(a.Secrets.Mask(string(content)))
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, a.given[path], 0o400))
	}
	if err != nil {
		a.Remove()
		return nil, err
	}
	return a, nil
}

// anchored makes a custom agent that is a script in the project start from any folder.
func anchored(custom map[string]specs.CustomAgent, root string) map[string]specs.CustomAgent {
	custom = maps.Clone(custom)
	for name, agent := range custom {
		agent.Command = slices.Clone(agent.Command)
		for i, word := range agent.Command {
			onPath := i == 0 && filepath.Base(word) == word
			if info, err := os.Stat(filepath.Join(root, word)); err == nil && info.Mode().IsRegular() && !onPath && !filepath.IsAbs(word) {
				agent.Command[i] = filepath.Join(root, word)
			}
		}
		custom[name] = agent
	}
	return custom
}

// Changed reports whether one of the files was changed or deleted.
func (a *Apart) Changed() bool {
	for path, given := range a.given {
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(given)) {
			return true
		} else if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, given) {
			return true
		}
	}
	return false
}

// Remove deletes the folder.
func (a *Apart) Remove() { _ = removeTree(a.area) }
