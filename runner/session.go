package runner

import (
	"context"
	"fmt"
	"os"
	"slices"

	"loopgate/internal/text"
	"loopgate/runner/internal/workspace"
	"loopgate/state"
)

// Observer hears of a run as it happens. Its functions may be nil, and are never called at the same time.
type Observer struct {
	Event  func(run *state.Run, event state.Event)
	Output func(call state.Called, output state.Output)
	Warn   func(text string) // a fault beside the run, which goes on
}

// session is the right to add to one run's journal.
type session struct {
	*Project
	lock     *state.Lock
	journal  *state.Journal
	run      *state.Run
	secrets  *text.Masker
	observer Observer
	site     *workspace.Workspace // see openSite
	visited  bool                 // a person has just been at work in the site
	unsaved  bool                 // the site holds work that could not be kept, so nothing may reset it
}

func (p *Project) open(ctx context.Context, id string) (*session, error) {
	if err := p.refuseAgents(); err != nil {
		return nil, err
	}
	lock, err := p.Store.Lock(ctx, id)
	if err != nil {
		return nil, &Refusal{err}
	}
	return p.openLocked(lock, id)
}

// openLocked gives the lock up if it fails.
func (p *Project) openLocked(lock *state.Lock, id string) (*session, error) {
	journal, err := p.Store.Reopen(id)
	if err != nil {
		lock.Release()
		return nil, &Refusal{err}
	}
	return p.newSession(lock, journal), nil
}

func (p *Project) newSession(lock *state.Lock, journal *state.Journal) *session {
	run := journal.Run // its id is in the commands that a person is told to run
	p.pool().Withhold(run.Holdouts)
	return &session{Project: p, lock: lock, journal: journal, run: run, secrets: p.Secrets(run.Config).Sparing(run.ID)}
}

func (s *session) close() {
	if s.site != nil {
		s.site.Close()
	}
	s.journal.Close()
	s.lock.Release()
}

// refuseAgents keeps the agents and checks of a run here from deciding anything.
func (p *Project) refuseAgents() error {
	if id := os.Getenv("LOOPGATE_RUN"); id != "" {
		if _, err := p.Store.Resolve(id); err == nil {
			return refuse("only a person may do this, and this command comes from inside run %s (LOOPGATE_RUN is set)", id)
		}
	}
	return nil
}

// record writes events to the journal, and then the summaries that follow from them.
func (s *session) record(payloads ...state.Payload) error {
	for _, payload := range payloads {
		if ended, is := payload.(state.Ended); is && ended.Status != state.Accepted {
			for _, note := range s.run.Undelivered() {
				ended.Text += fmt.Sprintf("; the note %q did not reach both agents", text.Head(note.Text, 80))
			}
			payload = ended
		}
		event, err := s.journal.Append(payload)
		if err != nil {
			return err
		}
		if s.observer.Event != nil {
			s.observer.Event(s.run, event)
		}
		if _, ends := payload.(state.Ended); ends && s.Ended != nil {
			s.Ended(s.Project, s.run.ID)
		}
		switch payload.(type) {
		case state.Used, state.ChildSpent, state.Ticked, state.Called, state.CheckBegan, state.CheckEnded, state.Entered:
		default:
			s.summarise()
		}
	}
	return nil
}

// summarise only warns when it fails: the journal has it all, and the next event or resume writes it again.
func (s *session) summarise() {
	s.warn(s.Store.WriteSummary(s.run, s.secrets))
	if s.run.Status.Finished() && (len(s.run.Rounds) > 0 || s.run.Racing() && len(s.run.Children) > 0) && s.run.Outer == "" && hasHistory(s.run) {
		s.warn(s.Store.Record(s.run))
	}
}

// hasHistory reports a kind of run that the history counts, in its own row or its parent's.
func hasHistory(run *state.Run) bool { return run.Land != state.LandByPolicy }

func (s *session) warn(err error) {
	if err != nil && s.observer.Warn != nil {
		s.observer.Warn(err.Error())
	}
}

// notice tells the user something, once in a run.
func (s *session) notice(format string, args ...any) error {
	notice := s.asNotice(fmt.Sprintf(format, args...))
	if slices.Contains(s.run.Notices, notice) {
		return nil
	}
	return s.record(state.Noticed{Text: notice})
}

func (s *session) asNotice(words string) string {
	return text.Head(s.secrets.Mask(text.Line(words)), longestRemark)
}
