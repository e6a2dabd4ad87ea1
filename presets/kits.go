package presets

import (
	"embed"
	"io/fs"
)

//go:embed kits
var kitFiles embed.FS

// Kits is the folder of the built-in kits, with their manifest.
func Kits() fs.FS {
	files, _ := fs.Sub(kitFiles, "kits") // fails only for a bad name
	return files
}
