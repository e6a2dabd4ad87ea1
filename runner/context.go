package runner

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"loopgate/internal/mdfile"
	"loopgate/internal/text"
	"loopgate/specs"
)

var (
	unfilledSection = text.Pattern(`(?m)^## .*\n\s*Not recorded yet\.\s*?$`)
	blankLines      = text.Pattern(`(\r?\n){3,}`)
)

// ReadContext gives what agents are told of .loops/CONTEXT.md: all but its comments, and the sections that init could
// not fill. It is empty if there is no such file.
func ReadContext(root string) (string, error) {
	about, err := specs.ReadText(filepath.Join(root, ".loops", "CONTEXT.md"), LargestContext)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	about = unfilledSection().ReplaceAllString(mdfile.WithoutComments(about), "")
	return strings.TrimSpace(blankLines().ReplaceAllString(about, "\n\n")), err
}
