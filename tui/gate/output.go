package gate

import "loopgate/internal/text"

// pytest pads its headings and its progress to 80 columns, so in a narrower box each would wrap.
var (
	paddedHeading  = text.Pattern(`(?m)^([=_!-]{3})[=_!-]* (.+?) ([=_!-]{3})[=_!-]*$`)
	paddedProgress = text.Pattern(`(?m) +(\[ *\d+%\])$`)
)

// unpadded is a command's output without that padding.
func unpadded(output string) string {
	return paddedProgress().ReplaceAllString(paddedHeading().ReplaceAllString(text.Clean(output), "$1 $2 $3"), " $1")
}
