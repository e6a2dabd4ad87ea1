package viewer

import (
	"context"
	"errors"
	"path/filepath"

	tea "github.com/charmbracelet/bubbletea"

	"loopgate/runner"
	"loopgate/state"
	"loopgate/tui/editor"
	"loopgate/tui/gate"
	"loopgate/tui/route"
)

// syncGate opens and closes the gate as the run moves, but never under a person who is typing.
func (m *Model) syncGate() tea.Cmd {
	run, stop := m.live.run, m.live.stop
	if run.Status != state.AtGate && !run.Status.Finished() {
		stop = 0
	}
	var cmds []tea.Cmd
	if stop != m.gateStop && (!m.atGate || !m.gate.Editing()) {
		if m.gate != nil && m.gate.Draft() != "" {
			m.draft = m.gate.Draft()
		}
		m.gate, m.gateStop, m.atGate, m.gateIsDue = nil, stop, false, stop != 0 && m.waitsForPerson()
		if stop != 0 {
			m.gate = gate.New(m.ctx, m.theme, m.project.Repo, run)
			if m.Recorded {
				m.gate.OnlyShow()
			}
			m.gate.SetLabels(m.project.Labels(run))
			m.gate.KeepWhole(m.project.WhyNoPart(run))
			cmds = append(cmds, route.Fail(m.gate.SetFolder(m.project.Store.RunDir(m.id))), m.gate.Init())
		}
		if m.gateIsDue && stop != m.knownStop {
			cmds = append(cmds, route.Alert(run.Handle()+" is waiting for you"))
		}
	}
	if m.gateIsDue && (m.prompt == nil || m.prompt.field == nil) {
		cmds = append(cmds, m.openGate())
	}
	return tea.Batch(cmds...)
}

func (m *Model) openGate() tea.Cmd {
	m.atGate, m.gateIsDue, m.prompt, m.details = true, false, nil, nil
	if m.draft != "" {
		m.gate.SetDraft(m.draft)
		m.draft = ""
	}
	return tea.Batch(m.endReplay(), m.gate.Show())
}

// toGate passes a message to the gate, and carries out what it chooses.
func (m *Model) toGate(msg tea.Msg) tea.Cmd {
	choice, cmd := m.gate.Update(msg)
	project, id := m.project, m.id
	switch c := choice.(type) {
	case gate.Leave:
		return route.Back()
	case gate.ShowRounds:
		m.atGate = false
	case gate.Edit:
		return m.edit(c.Path)
	case gate.Decide:
		if m.live.run.Uncommitted() {
			return tea.Batch(route.Status("Committing…"), m.act(func(ctx context.Context) acted {
				return acted{say: "Committed.", err: decide(ctx, project, id, c).err}
			}))
		}
		return m.act(func(ctx context.Context) acted { return decide(ctx, project, id, c) })
	case gate.Fix:
		return m.act(func(ctx context.Context) acted {
			fix, err := project.Start(ctx, runner.Options{Fix: id, Only: c.Findings, Comments: &c.Comments})
			return acted{next: fix, err: err}
		})
	case gate.Extend:
		return m.act(func(ctx context.Context) acted {
			return acted{drive: true, decided: true, err: project.Extend(ctx, id, c.More)}
		})
	case gate.Prove:
		return tea.Batch(route.Status("Running the proof of "+c.Finding+"…"), m.act(func(ctx context.Context) acted { return prove(ctx, project, id, c) }))
	case gate.KeepProof:
		return m.act(func(ctx context.Context) acted {
			return acted{drive: true, say: "The work is being checked with the proof of " + c.Finding + ".", err: project.KeepProof(ctx, id, c.Finding)}
		})
	case gate.Pick:
		return m.act(func(ctx context.Context) acted {
			turned, err := project.Pick(ctx, id, c.Number)
			return acted{drive: turned, err: err}
		})
	case gate.Abandon:
		return m.act(func(ctx context.Context) acted { return acted{decided: true, err: project.Abandon(ctx, id)} })
	case gate.Keep:
		return m.act(func(ctx context.Context) acted {
			branch, err := project.Keep(ctx, id)
			return acted{say: "The work is on the branch " + branch + ".", err: err}
		})
	}
	return cmd
}

func decide(ctx context.Context, project *runner.Project, id string, d gate.Decide) acted {
	err := project.Decide(ctx, id, runner.Decision{Action: d.Action, Snapshot: d.Snapshot, Note: d.Note, Finding: d.Finding, Comments: d.Comments, Part: d.Part,
		Land: d.Land, Message: d.Message, Branch: d.Branch, Post: d.Post})
	switch {
	case errors.Is(err, runner.ErrEdited):
		return acted{drive: true, say: "Not approved: " + err.Error() + "."}
	case err != nil || d.Action != state.Waive:
		return acted{drive: true, decided: true, err: err}
	}
	run, err := project.Store.Load(id)
	return acted{drive: run.Status == state.OnPause, say: d.Finding + " is waived.", err: err}
}

func prove(ctx context.Context, project *runner.Project, id string, c gate.Prove) acted {
	if err := project.Prove(ctx, id, c.Finding, c.Shown); err != nil {
		return acted{err: err}
	}
	run, err := project.Store.Load(id)
	if err != nil {
		return acted{err: err}
	}
	if review := run.CodeReview(); review != nil {
		if entry := review.Findings.Find(c.Finding); entry != nil && entry.Proof != nil && entry.Proof.Same(c.Shown) {
			return acted{say: entry.ID + ": " + entry.Proof.Words() + "."}
		}
	}
	proofs := run.Current().Proofs
	if len(proofs) == 0 { // a new round has begun
		return acted{drive: true, say: c.Finding + " has run, so the work is checked again."}
	}
	return acted{say: proofs[len(proofs)-1].String() + "."}
}

// edit opens the gate's file, or a path of the workspace, which no other run can take over meanwhile.
func (m *Model) edit(path string) tea.Cmd {
	m.acting++
	if gate := m.live.run.Gate; path == "" && gate != nil && gate.File != "" {
		return editor.Open(m.ctx, m.project.Repo.Root, gate.File, func(err error) tea.Msg { return edited{m, true, err} })
	}
	return func() tea.Msg {
		dir, leave, err := m.project.Visit(m.ctx, m.id)
		if err != nil {
			return edited{m, false, err}
		}
		return editor.Open(m.ctx, dir, filepath.Join(dir, path), func(err error) tea.Msg {
			leave()
			return edited{m, false, err}
		})()
	}
}

// edited says that the editor has closed.
type edited struct {
	model *Model
	list  bool // it had the gate's file, and not the workspace
	err   error
}

// afterEditor looks for an edit even if the editor failed, since it may have saved first.
func (m *Model) afterEditor(list bool, editorErr error) tea.Cmd {
	m.acting--
	afterEdit := m.labels().AfterEdit
	// Keys meant for the editor may still be on their way, so the gate waits for a pause again.
	return tea.Batch(tea.EnableMouseCellMotion, m.handle(route.Shown{}), m.act(func(ctx context.Context) acted {
		if list {
			return acted{say: afterEdit, err: editorErr}
		}
		changed, err := m.project.Recheck(ctx, m.id)
		if changed && err == nil {
			return acted{drive: true, say: "Your edit is being checked."}
		}
		return acted{say: "The workspace is unchanged.", err: errors.Join(editorErr, err)}
	}))
}
