package cli

import (
	"math"
	"os"
	"runtime/debug"
)

const (
	// SoftMemoryLimit makes the collector keep up with an agent that floods its output.
	SoftMemoryLimit = 32 << 20
	// NoMemoryLimit is for a command whose memory grows with its input: over a limit, the collector never rests.
	NoMemoryLimit = math.MaxInt64
)

func LimitMemory(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}

// CollectOften is for a screen that holds much and changes little. It lets garbage add a quarter to what is held.
func CollectOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
}

// RoomForResearch lifts the soft memory limit, which ten thousand rounds outgrow. The collector would then never rest.
func RoomForResearch() { LimitMemory(32 * SoftMemoryLimit) }
