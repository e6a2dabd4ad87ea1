// Package gate shows the evidence on one snapshot, and turns a deliberate key into a Choice for its owner to carry out.
// Layer: screens.
package gate

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/internal/git"
	"loopgate/runner"
	"loopgate/state"
	"loopgate/tui/keys"
	"loopgate/tui/scroll"
	"loopgate/tui/theme"
)

const (
	// quiet is how long the keyboard must be still before the gate takes a key.
	quiet = 700 * time.Millisecond
	// alone is how long "a" must be the last letter, or it is the start of some text.
	alone = 120 * time.Millisecond
	// betweenLetters is the longest that one letter of a text follows another.
	betweenLetters = 400 * time.Millisecond
)

// Choice is what a person asks for: one of the types below.
type Choice interface{ choice() }

// The choices. The owner answers each with Done, except Leave and ShowRounds.
type (
	// Decide approves, rejects or waives, on the snapshot that was shown.
	Decide struct {
		Action                  state.Action
		Snapshot, Note, Finding string
		Comments                *state.Comments // with a rejection
		Part                    *state.Part     // of an approval; nil for all of the work
		Land                    git.LandMode    // of an approval; empty for the run's own
		Message, Branch         string
		Post                    *state.Posting // of an approval that posts a review
	}
	// Extend gives more rounds or a new budget or, with neither, has a conflict merged.
	Extend struct{ More state.Extended }
	// Edit opens a path of the workspace. If that is empty, it opens the gate's file, or else the workspace itself.
	Edit struct{ Path string }
	// Keep puts the work on a branch.
	Keep struct{}
	// Abandon ends the run.
	Abandon struct{}
	// Leave closes the screen.
	Leave struct{}
	// ShowRounds goes to the viewer.
	ShowRounds struct{}
)

func (Decide) choice()     {}
func (Extend) choice()     {}
func (Edit) choice()       {}
func (Keep) choice()       {}
func (Abandon) choice()    {}
func (Leave) choice()      {}
func (ShowRounds) choice() {}

// occasion is why the screen is up.
type occasion int

const (
	review occasion = iota
	checkpoint
	question
	stalled
	outOfRounds
	outOfBudget
	conflict
	over // nothing is left to decide
)

// Model is one opening of the gate. The next opening is a new Model.
type Model struct {
	ctx    context.Context
	theme  *theme.Theme
	repo   Differ
	run    *state.Run
	labels runner.Labels

	occasion         occasion
	onlyShows        bool
	reason, snapshot string
	lastLooked       string
	round            int // an index of run.Rounds, or -1

	armed, approving, busy bool
	wary                   bool   // a stray key came, and typing has not paused since
	inWord                 bool   // the last keys did something, but may as well be the start of some text
	held                   Choice // made while wary; it stands if no key follows
	timer                  int    // counts the timers set; only the last one is heeded
	dialog                 *dialog
	picker                 *picker
	draft                  string // a note that was typed and not sent

	width, height int
	page          page
	columns       [2]page // what the two sides of a wide window show
	pages         [pageCount]laidOut
	whole, recent diff
	since         bool
	listing       bool // the list of files has the focus

	rivals rivals
	list   findingList
	fixing bool // approving is for the key that starts a fix

	marks      marks
	marksPath  string
	whyWhole   string
	unsaved    bool
	lapsed     []mark            // drops of hunks that have changed since
	unfinished map[string]string // by place, the words of a comment that was cancelled
	sending    *Decide
}

type timerRang struct {
	model *Model
	timer int
}

// New returns the gate of a run that waits at one, or has finished. The run may change under it: see Refresh.
func New(ctx context.Context, t *theme.Theme, repo Differ, run *state.Run) *Model {
	m := &Model{
		ctx: ctx, theme: t, repo: repo, run: run, labels: (*runner.Project)(nil).Labels(run), occasion: over, reason: run.Reason(), snapshot: run.Tip,
		lastLooked: run.LastLooked, round: -1, columns: [2]page{evidencePage, diffPage},
		whole: unread(t), recent: unread(t), unfinished: map[string]string{},
	}
	for i, round := range run.Rounds {
		if round.Made != nil {
			m.round = i
		}
	}
	switch {
	case run.Gate != nil:
		m.snapshot = run.Gate.Snapshot
		m.occasion = stalled // a kind that this version does not know cannot be approved
		if known, ok := map[state.GateKind]occasion{state.Review: review, state.Question: question, state.Checkpoint: checkpoint}[run.Gate.Kind]; ok {
			m.occasion = known
		}
	case run.Status == state.NoPass && run.Ending.Limit == state.OutOfBudget:
		m.occasion = outOfBudget
	case run.InConflict() && runner.CanGoBack(run):
		m.occasion = conflict
	case run.Status == state.NoPass && !run.InConflict() && run.Ending.Limit != state.PastDeadline:
		m.occasion = outOfRounds
	}
	if !run.Spec.Autonomy.Edits() || (m.occasion == checkpoint && run.Gate.File != "") {
		m.columns[1] = reportPage
		if (m.occasion == review || m.occasion == checkpoint) && len(m.result().Flags()) == 0 {
			m.page = reportPage
		}
	}
	if m.opensOnRace() {
		m.page = racePage
	}
	m.openReview()
	return m
}

// SetLabels gives the gate the words of its run's policy.
func (m *Model) SetLabels(labels runner.Labels) { m.labels = labels }

// Init loads the diff.
func (m *Model) Init() tea.Cmd {
	if !slices.Contains(m.tabs(), diffPage) {
		return nil
	}
	if m.run.Race != nil {
		return tea.Batch(m.load(false), m.loadRivals())
	}
	return m.load(false)
}

// Show must be called each time that the gate comes into view. If it comes unasked, or after keys went elsewhere, it
// takes no key until typing has paused.
func (m *Model) Show() tea.Cmd {
	m.armed, m.approving, m.wary, m.held = m.occasion == over, false, false, nil
	return m.after(quiet)
}

func (m *Model) after(d time.Duration) tea.Cmd {
	m.timer++
	rang := timerRang{m, m.timer}
	return tea.Tick(d, func(time.Time) tea.Msg { return rang })
}

// Refresh lays the pages out again, after the run has changed.
func (m *Model) Refresh() {
	for i := range m.pages {
		m.pages[i].width = 0
	}
	m.showMarks()
	m.annotate(&m.whole)
	m.annotate(&m.recent)
}

// Done reports how a choice went. After an error, a note stays in its field.
func (m *Model) Done(err error) {
	m.busy = false
	m.returnToBranch(err)
	if err == nil {
		m.forgetSent()
	}
	if err == nil && m.Editing() {
		m.draft = ""
	}
	if err == nil || (m.dialog != nil && m.dialog.field == nil) {
		m.dialog = nil
		m.Refresh()
	}
}

// Draft is the note that was typed and not sent.
func (m *Model) Draft() string { return m.draft }

// SetDraft fills the field that "r" opens.
func (m *Model) SetDraft(note string) { m.draft = note }

// Editing reports whether a text field is open.
func (m *Model) Editing() bool { return m.dialog != nil && m.dialog.field != nil }

// Typing reports whether every key must come here, "?" included.
func (m *Model) Typing() bool { return m.dialog != nil || !m.armed }

// result is the round that made the snapshot. It is empty if no maker has finished.
func (m *Model) result() *state.Round {
	if m.round < 0 {
		return &state.Round{}
	}
	return &m.run.Rounds[m.round]
}

func (m *Model) waivable() state.Ledger {
	open := m.run.Ledger.In(state.Open)
	for _, name := range m.oldFailures() {
		open = append(open, state.Entry{Finding: state.Finding{ID: name}})
	}
	return open
}

// oldFailures names those that still stand, and first all of them together.
func (m *Model) oldFailures() []string {
	round := m.run.Current()
	if round == nil {
		return nil
	}
	old, _ := m.run.OldFailuresIn(round.Checks)
	if len(old) > 1 {
		return append([]string{state.EveryOldFailure}, state.OldFailureNames(old)...)
	}
	return state.OldFailureNames(old)
}

// Update returns a choice, or nil.
func (m *Model) Update(msg tea.Msg) (Choice, tea.Cmd) {
	choice, cmd := m.handle(msg)
	return choice, tea.Batch(cmd, m.readContext())
}

func (m *Model) handle(msg tea.Msg) (Choice, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		return m.sift(msg)
	case tea.MouseMsg:
		m.point(msg)
	case loaded:
		if msg.model == m {
			m.take(msg)
		}
	case rivalsLoaded:
		if msg.model == m {
			m.rivals.diffs = msg.diffs
			m.Refresh()
		}
	case filled:
		msg.diff.Fill(msg.file)
		clear(msg.diff.flagPlaces)
		m.Refresh()
	case timerRang:
		if msg != (timerRang{m, m.timer}) {
			break
		}
		held, approving := m.held, m.approving
		m.armed, m.approving, m.wary, m.inWord, m.held = true, false, false, false, nil
		switch {
		case approving && m.fixing:
			return m.startFix(), nil
		case approving && len(m.comments()) > 0:
			m.dialog = &dialog{kind: discarding}
		case approving:
			return m.choose(Decide{Action: state.Approve, Snapshot: m.snapshot}), nil
		}
		return m.release(held), nil
	}
	return nil, nil
}

func (m *Model) choose(c Choice) Choice {
	if d, decides := c.(Decide); decides && d.Action == state.Approve && m.posts() {
		d.Post = &state.Posting{Findings: m.found().Where(m.picked).IDs()}
		c = d
	}
	m.busy = true
	return m.withMarks(c)
}

func (m *Model) press(key tea.KeyMsg) (Choice, tea.Cmd) {
	main, rest := m.offers()
	offered := func(b keys.Binding) bool {
		return b.Matches(key) && slices.ContainsFunc(append(main, rest...), func(o keys.Binding) bool { return o.Matches(key) })
	}
	switch {
	case m.busy:
	case m.dialog != nil:
		return m.answer(key)
	case m.approving && key.Type == tea.KeyEnter:
	case !m.armed:
		return nil, m.Show()
	case m.approving:
		return nil, m.stray(key)
	case offered(approveKey), offered(fixKey):
		m.approving, m.fixing = true, fixKey.Matches(key)
		return nil, m.after(alone)
	case offered(LandKey):
		m.AskDestination()
	case offered(rejectKey):
		m.dialog = m.askNote()
	case offered(waiveKey):
		m.dialog = &dialog{kind: waiving}
		m.turnTo(findingsPage)
		m.showChosen()
	case offered(proveKey), offered(keepProofKey):
		m.offerProof(key)
	case offered(pickKey):
		m.dialog = &dialog{kind: racing}
		m.turnTo(racePage)
	case offered(moreKey):
		m.dialog = m.askMore()
	case offered(mergeKey):
		return m.choose(Extend{}), nil
	case offered(abandonKey):
		m.dialog = &dialog{kind: abandoning}
	case offered(keepKey):
		return m.choose(Keep{}), nil
	case offered(editKey):
		return m.choose(Edit{}), nil
	case editFile.Matches(key) && m.occasion <= stalled && m.diff().file() != nil:
		return m.choose(Edit{m.diff().file().Path}), nil
	case laterKey.Matches(key):
		return Leave{}, nil
	case roundsKey.Matches(key):
		return ShowRounds{}, nil
	default:
		return nil, m.navigate(key)
	}
	return nil, nil
}

func (m *Model) navigate(key tea.KeyMsg) tea.Cmd {
	if m.page == racePage && m.pressInRace(key) {
		return nil
	}
	cmd, taken := m.pressForDiff(key)
	if !taken && m.page == diffPage {
		cmd, taken = m.pressInDiff(key)
	}
	switch {
	case taken:
		return cmd
	case m.pressInFindings(key):
	case nextPage.Matches(key):
		m.turnTo(m.pageAfter(1))
	case prevPage.Matches(key):
		m.turnTo(m.pageAfter(-1))
	case pageKey.Matches(key):
		m.turnTo(m.tabs()[min(int(key.Runes[0]-'1'), len(m.tabs())-1)])
	case m.view(m.page).Key(key):
	case key.Type == tea.KeyRunes || key.Type == tea.KeySpace:
		return m.stray(key)
	}
	return nil
}

func (m *Model) point(mouse tea.MouseMsg) {
	for _, c := range m.arrange() {
		if mouse.X < c.x || mouse.X >= c.x+c.width {
			continue
		}
		if c.page == diffPage {
			m.pointInDiff(mouse)
		} else {
			m.view(c.page).Mouse(mouse)
		}
		if scroll.Clicked(mouse) && m.dialog == nil {
			to := c.page
			if mouse.Y == len(m.headline()) && mouse.X >= m.listWidth() {
				to = m.tabAt(c, mouse.X-m.listWidth())
			}
			m.turnTo(to)
		}
	}
}
