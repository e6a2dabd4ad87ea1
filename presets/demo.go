package presets

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
)

// DemoSlug is the spec of the sample project.
const DemoSlug = "tidy-slugs"

//go:embed demo
var demo embed.FS

// WriteDemo puts the sample project, with its spec and scripted agents, in a new folder.
func WriteDemo(dir string) error {
	sample, err := fs.Sub(demo, "demo")
	if err == nil {
		err = os.CopyFS(dir, sample)
	}
	if err != nil {
		return err
	}
	return os.Rename(filepath.Join(dir, "loops"), filepath.Join(dir, ".loops"))
}
