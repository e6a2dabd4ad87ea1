package text

import (
	"crypto/sha256"
	"fmt"
)

// Checksum tells whether a file that loopgate wrote has been edited. Such files store it, so it must never change.
func Checksum(content string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(content))) }
