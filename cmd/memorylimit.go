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

// collectOften is for a screen that holds much and changes little. It lets garbage add a quarter to what is held.
func collectOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
}
