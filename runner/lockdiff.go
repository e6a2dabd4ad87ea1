package runner

import (
	"slices"
	"strings"

	"loopgate/internal/git"
	"loopgate/internal/text"
)

// largestLockDiff leaves room for the upgrade of a few packages.
const largestLockDiff = 16 << 10

var lockHeader = text.Pattern(`^diff --git a/.* b/((?:.*/)?(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|` +
	`(?:yarn|bun|Cargo|uv|poetry|pdm|Pipfile|Gemfile|composer)\.lock))\n`)

// shortenLocks keeps only the start of a long diff of a lock file, which would otherwise fill each prompt to its limit.
func shortenLocks(patch git.Patch) git.Patch {
	var kept strings.Builder
	for rest := patch.Text; rest != ""; {
		section := rest
		if end := strings.Index(rest, "\ndiff --git "); end >= 0 { // no line of content starts like that
			section = rest[:end+1]
		}
		rest = rest[len(section):]
		if header := lockHeader().FindStringSubmatch(section); header != nil && len(section) > largestLockDiff {
			section = section[:strings.LastIndexByte(section[:largestLockDiff], '\n')+1] + "[the rest of this lock file's diff is cut]\n"
			if !slices.Contains(patch.Cut, header[1]) {
				patch.Cut = append(patch.Cut, header[1])
			}
		}
		kept.WriteString(section)
	}
	patch.Text = kept.String()
	return patch
}
