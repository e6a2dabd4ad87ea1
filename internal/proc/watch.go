package proc

import (
	"context"
	"io"
	"time"
)

// watch returns Exited once exited is closed, or before that the first reason
// to stop the command. It writes a byte to heard for each tick that was not silent.
func watch(ctx context.Context, c Command, s *streams, exited <-chan struct{}, heard io.Writer) Ending {
	var timeout, linger, tick <-chan time.Time
	if c.Timeout > 0 {
		timeout = time.After(c.Timeout)
	}
	// Silence is counted in ticks, not read off a clock: however long we were
	// suspended and unable to read, that is one tick.
	var quiet time.Duration
	step := idleStep(c.Idle)
	if c.Idle > 0 {
		ticker := time.NewTicker(step)
		defer ticker.Stop()
		tick = ticker.C
	}
	done := c.Done
	for {
		select {
		case <-exited:
			return Exited
		case <-ctx.Done():
			return Cancelled
		case <-s.failed:
			return Cancelled
		case <-timeout:
			return TimedOut
		case <-done:
			done, tick, linger = nil, nil, time.After(lingerGrace)
		case <-linger:
			return Lingered
		case <-tick:
			if wrote, busy := s.active(), c.Busy != nil && c.Busy(); wrote || busy {
				quiet = 0
				news := byte(heardOutput)
				if busy {
					news = heardBusy
				}
				_, _ = heard.Write([]byte{news}) // fails only if the supervisor is gone
			} else if quiet += step; quiet >= c.Idle {
				return WentIdle
			}
		}
	}
}
