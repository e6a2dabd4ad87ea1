package learn

// Unfinished returns the pass that has begun and not ended, or "" if there is none.
func (l *Learner) Unfinished() string {
	id, err := l.project.Store.Latest(Kind)
	if err != nil {
		return ""
	}
	if run, err := l.project.Store.Load(id); err != nil || run.Policy != Kind || run.Status.Finished() || len(run.Rounds) == 0 {
		return ""
	}
	return id
}
