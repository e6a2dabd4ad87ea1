package cli

import (
	"fmt"
	"sync"
	"time"

	"loopgate/internal/text"
	"loopgate/runner"
)

const remindEvery = 15 * time.Second

// Narrate has a project tell of its slow work outside a run, on stderr. It is not for one that a screen will use.
func (a *App) Narrate(project *runner.Project) {
	project.Busy = func(what string) (done func()) {
		what = text.Head(text.Line(what), 200)
		fmt.Fprintf(a.ErrOut, "%s...\n", what)
		began, stop := time.Now(), make(chan struct{})
		var reminding sync.WaitGroup
		reminding.Go(func() {
			for tick := time.Tick(remindEvery); ; {
				select {
				case <-stop:
					return
				case <-tick:
					fmt.Fprintf(a.ErrOut, "  still %s (%s)\n", what, time.Since(began).Round(time.Second))
				}
			}
		})
		return func() { close(stop); reminding.Wait() }
	}
}
