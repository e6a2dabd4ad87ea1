package specs

import (
	"os"
	"path/filepath"
)

// DecodeText reads bytes however an editor saved them, as text with \n line ends. encode saves text the same way.
func DecodeText(data []byte) (content string, encode func(string) []byte) {
	content, form := decodeText(data)
	return content, form.encode
}

// DecodeExact is DecodeText for an edit that must leave every other byte alone, line ends included.
func DecodeExact(data []byte) (content string, encode func(string) []byte) {
	content, form := decodeUnicode(data)
	return content, form.encode
}

// UserFolder is the user's own config folder, or "" if there is no home.
func UserFolder() string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "loopgate")
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".config", "loopgate")
	}
	return ""
}
