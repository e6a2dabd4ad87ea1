//go:build !linux

package state

import "os"

func openWatcher() *os.File { return nil }

func watchFile(*os.File, string) bool { return false }
