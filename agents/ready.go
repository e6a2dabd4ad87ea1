package agents

import (
	"context"
	"slices"
	"sync"
)

// Ready lists the built-in CLIs that are installed, and not known to be logged out.
func Ready(ctx context.Context, dir string) []string {
	names := Installed()
	var probes sync.WaitGroup
	for i, name := range names {
		probes.Go(func() {
			if _, err := (Agent{Name: name, cli: builtins[name]}).Preflight(ctx, dir); err != nil {
				names[i] = ""
			}
		})
	}
	probes.Wait()
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
