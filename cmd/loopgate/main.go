// Command loopgate drives agent CLIs in checked rounds.
// Layer: programs.
package main

import (
	"os"

	"loopgate/cmd"
)

func main() {
	os.Exit(cmd.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
