package gh

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestALabelApprovesOnlyWhatWasThere(t *testing.T) {
	at := func(second int) time.Time { return time.Unix(int64(1e9+second), 0) }
	ann, outsider, app := actor{"User", "ann"}, actor{"User", "bob"}, actor{"Bot", "ann"}
	label := func(kind, name string, by actor, second int) event {
		return event{Kind: kind + "Event", CreatedAt: at(second), Label: struct{ Name string }{name}, Actor: by}
	}
	labelled, renamed := label("Labeled", "Agent", ann, 10), label("RenamedTitle", "", outsider, 11)
	mayWrite := func(login string) (bool, error) {
		if login == "unknown" {
			return false, errors.New("HTTP 502")
		}
		return login == "ann", nil
	}
	for name, c := range map[string]struct {
		edited time.Time
		events []event
		want   string
	}{
		"edited before":       {at(9), []event{labelled}, ""},
		"in the same second":  {at(10), []event{labelled}, "edited after"},
		"renamed":             {events: []event{labelled, renamed}, want: "edited after"},
		"labelled again":      {at(11), []event{labelled, renamed, label("Unlabeled", "agent", actor{}, 12), label("Labeled", "agent", ann, 13)}, ""},
		"again by another":    {events: []event{labelled, label("Labeled", "agent", outsider, 13)}, want: "bob, who has no write access"},
		"another label later": {at(11), []event{labelled, label("Labeled", "bug", ann, 13)}, "edited after"},
		"taken off":           {events: []event{labelled, label("Unlabeled", "agent", actor{}, 12)}, want: "does not say who"},
		"no event":            {want: "does not say who"},
		"by an app":           {events: []event{label("Labeled", "agent", app, 10)}, want: "no write access"},
		"by a ghost":          {events: []event{label("Labeled", "agent", actor{}, 10)}, want: "a deleted account"},
		"no answer":           {events: []event{label("Labeled", "agent", actor{"User", "unknown"}, 10)}, want: "HTTP 502"},
	} {
		h := History{State: "OPEN", LastEditedAt: c.edited, TimelineItems: Page[event]{Nodes: c.events}}
		if _, err := h.Approved("agent", mayWrite); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}

	h := History{Title: "T", State: "OPEN", TimelineItems: Page[event]{Nodes: []event{labelled}}, Comments: Page[remark]{Nodes: []remark{
		{Author: outsider, Body: "before", CreatedAt: at(1), LastEditedAt: at(2)}, {Author: outsider, Body: "hidden", CreatedAt: at(1), IsMinimized: true},
		{Author: outsider, Body: "rewritten", CreatedAt: at(1), LastEditedAt: at(11)}, {Author: outsider, Body: "at once", CreatedAt: at(10)},
		{Author: app, Body: "an app's", CreatedAt: at(11)}, {Author: ann, Body: "later", CreatedAt: at(11)},
	}}}
	issue, err := h.Approved("agent", mayWrite)
	if task, _ := issue.Task(); err != nil || task != "T\n\nComment by bob:\n> before\n\nComment by ann:\n> later" {
		t.Errorf("got %q, %v", task, err)
	}
}
