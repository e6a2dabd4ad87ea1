package state

import (
	"fmt"
	"strings"
)

// Size reads "no change" or "2 files, +10 -3".
func (m *Made) Size() string {
	if m.Files == 0 {
		return "no change"
	}
	return fmt.Sprintf("%s, +%d -%d", Plural(m.Files, "file"), m.Added, m.Deleted)
}

// Plural reads "1 file" or "2 files".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (f Flag) String() string {
	line := f.Text
	if f.File != "" && !strings.Contains(f.Text, f.File) {
		line = f.File + ": " + line
	}
	if f.Stops == StopsNever {
		line += " (stops nothing)"
	}
	return line
}

func (e Exemption) String() string { return e.Name + ": " + e.Text }

func (f Finding) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s (%s) %s", f.ID, f.Severity, f.Place())) + ": " + f.Text
}

func (d Decided) String() string {
	switch d.Action {
	case Approve:
		if d.Force {
			return "Approved, without checking the merged tree"
		}
		if d.Part != nil {
			return "Approved, without " + d.Part.Without()
		}
		return "Approved"
	case Waive:
		return "Waived " + d.Finding + d.Failure
	}
	verb := "Rejected"
	if d.Answer {
		verb = "Answered"
	}
	if d.Comments != nil {
		return strings.TrimSuffix(verb+" with "+Plural(len(*d.Comments), "comment")+": "+d.Note, ": ")
	}
	return verb + ": " + d.Note
}

// Caps reads "$5.00, 2h0m0s", and is empty for a run with no budget.
func (r *Run) Caps() string {
	var caps []string
	budget := r.Budget
	if budget.USD > 0 {
		caps = append(caps, Dollars(budget.USD))
	}
	if budget.Tokens > 0 {
		caps = append(caps, Count(budget.Tokens)+" tokens")
	}
	if budget.Time > 0 {
		caps = append(caps, budget.Time.String())
	}
	if budget.Quota > 0 {
		caps = append(caps, fmt.Sprintf("%.0f%% of the subscription window", 100*budget.Quota))
	}
	return strings.Join(caps, ", ")
}
