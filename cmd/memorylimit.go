package cmd

import (
	"math"
	"os"
	"runtime/debug"
)

const (
	// softMemoryLimit makes the collector keep up with an agent that floods its output.
	softMemoryLimit = 32 << 20
	// noMemoryLimit is for a command whose memory grows with its input: over a limit, the collector never rests.
	noMemoryLimit = math.MaxInt64
)

func limitMemory(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}
