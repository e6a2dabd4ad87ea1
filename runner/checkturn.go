package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"loopgate/internal/proc"
	"loopgate/runner/checks"
	"loopgate/specs"
	"loopgate/state"
)

// Checks often use a fixed port or one database, so the runs of a repository take turns at them. A turn is taken after
// every other lock, and its holder waits for nothing but its own commands, so turns cannot deadlock.

// quietWait is a wait too short to be worth a word.
const quietWait = time.Second

// takeCheckTurn returns nil if no turn is needed: the checks are independent, or one that has the turn started us.
func (p *Project) takeCheckTurn(ctx context.Context, config specs.Config, name string, waiting func(holder string)) (*state.Lock, error) {
	if config.Independent {
		return nil, nil
	}
	nested := false
	turn, err := p.Store.LockUnless(ctx, state.ChecksLock, func(waited time.Duration, holder state.Holder) bool {
		if nested = proc.DescendsFrom(holder.PID); !nested && holder.Run != "" && waited > quietWait {
			waiting(holder.Run)
		}
		return nested || waited > longestTurnWait
	})
	if busy, is := errors.AsType[*state.BusyError](err); is && nested {
		return nil, nil
	} else if is {
		return nil, pause(state.BySetup, "no turn at the checks came in "+longestTurnWait.String()+", as "+busy.Holder.Run+" has it", "let that run go on, or stop it")
	} else if err != nil {
		return nil, err
	}
	_ = turn.Claim(name) // it only tells others whom they wait for
	return turn, nil
}

// holding keeps a turn taken until the commands of a killed run are gone.
func holding(place checks.Place, turn *state.Lock) checks.Place {
	if turn != nil {
		place.Hold = append(slices.Clip(place.Hold), turn.File)
	}
	return place
}

// awaitCheckTurn may be called again by a run that has the turn.
func (e *Engine) awaitCheckTurn(ctx context.Context) (done func(), err error) {
	if e.checkTurn != nil {
		return func() {}, nil
	}
	err = e.attend(ctx, func(ctx context.Context, inTurn func(func() error)) (err error) {
		e.checkTurn, err = e.takeCheckTurn(ctx, e.run.Config, e.run.ID, func(holder string) {
			inTurn(func() error {
				return errors.Join(e.notice("%s was at its checks, so this run waited for its turn", holder), e.pauseIfAsked())
			})
		})
		return err
	})
	return func() {
		if e.checkTurn != nil {
			e.checkTurn.Release()
			e.checkTurn = nil
		}
	}, err
}
