package runner

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnInterruptEndsOnlyALongComparison(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		lasting := outlasting(ctx)
		long := canceled(lasting)
		<-time.After(2 * comparingGrace)
		if err := long(); err != nil {
			t.Errorf("with no interrupt: %v", err)
		}
		interrupt()
		if short := canceled(lasting); short() != nil || lasting.Err() != nil || !errors.Is(long(), errCutShort) {
			t.Errorf("short: %v, the rest: %v, long: %v", short(), lasting.Err(), long())
		}
	})
}
