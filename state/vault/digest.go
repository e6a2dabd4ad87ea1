package vault

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Reading years of daily notes would slow the start of every chat, so close-out sums the old ones up in a digest.
// It is only a short cut: without it, or if it does not fit the notes, they are all read.
const (
	digestFile = dailyDir + "/Carried forward.md"
	digestHead = "<!-- loopgate digest 1: %d notes, through %s -->\n"
	recentDays = 64 // the fewest notes that stay out of the digest, and how many join it at a time
)

func (c *Change) writeDigest() error {
	if content := c.Vault.digest(); content != "" && len(content) <= largestNote {
		return c.Write(digestFile, content)
	}
	return nil
}

// digest is "" if the notes are few, or if any cannot be read, which their readers report.
func (v *Vault) digest() string {
	names, err := v.days()
	count := (len(names)/recentDays - 1) * recentDays
	if err != nil || count <= 0 {
		return ""
	}
	through := dayOf(names[count-1])
	names = slices.DeleteFunc(names, func(name string) bool { return dayOf(name) > through })
	days, err := readAll(v, names, func(name, content string) []dayEvent {
		return eventsOf(parseNote(content), dayOf(name), func(audience) bool { return true })
	})
	if err != nil {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, digestHead, len(names), through)
	out.WriteString("# Carried forward\n\nWhat older daily notes left open. Each close-out rewrites this note, so edit those instead.\n")
	day := ""
	for _, event := range unsettled(slices.Concat(days...)) {
		if event.day != day {
			day = event.day
			out.WriteString("\n## " + day + "\n")
		}
		label := "- Open: "
		if event.kind == closed {
			label = "- Closed: "
		}
		out.WriteString(label + event.text + event.audience.suffix() + "\n")
	}
	return out.String()
}

// unsettled drops the events that no project can tell from their absence. An item that one project has closed may
// still be open for another.
func unsettled(events []dayEvent) (kept []dayEvent) {
	live := map[string][]int{}
	for i, event := range events {
		key := itemKey(event.text)
		if event.kind == closed {
			live[key] = slices.DeleteFunc(live[key], func(earlier int) bool {
				return event.audience.general() || event.audience == events[earlier].audience
			})
		}
		if event.kind == opened || event.kind == closed && len(live[key]) > 0 {
			live[key] = append(live[key], i)
		}
	}
	order := slices.Concat(slices.Collect(maps.Values(live))...)
	slices.Sort(order)
	for _, i := range order {
		kept = append(kept, events[i])
	}
	return kept
}

// carryQuickly is carry by way of the digest.
func (v *Vault) carryQuickly(p Project) (carried, error) {
	content, _ := v.Read(digestFile)
	names, err := v.days()
	var count int
	var through string
	_, _ = fmt.Sscanf(content, digestHead, &count, &through) // without a head, the count stays zero
	if err != nil || count <= 0 || count >= len(names) || dayOf(names[count-1]) != through || dayOf(names[count]) == through {
		return v.carry(p)
	}
	recent, err := v.eventsIn(names[count:], p)
	all := fold(append(digested(content, p), recent...))
	// A box may have been ticked in an old note since close-out, so those that will be shown are read again.
	var sources []string
	shown := all.open[max(0, len(all.open)-mostOpenShown):]
	for _, name := range names[:count] {
		day := dayOf(name)
		if slices.ContainsFunc(shown, func(e dayEvent) bool { return e.day == day }) {
			sources = append(sources, name)
		}
	}
	actual, _ := v.eventsIn(sources, p)
	for i, item := range shown {
		same := func(e dayEvent) bool { return e.kind == opened && e.day == item.day && e.text == item.text }
		if at := slices.IndexFunc(actual, same); at >= 0 {
			shown[i].more = actual[at].more
		} else if item.day <= through {
			return v.carry(p)
		}
	}
	return all, err
}

// digested reads only the lines that writeDigest makes, which is several times faster than parsing a note.
func digested(content string, p Project) (events []dayEvent) {
	day := ""
	for line := range strings.Lines(content) {
		event := dayEvent{day: day}
		switch label, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); {
		case strings.HasPrefix(label, "## "):
			day = label[3:]
			continue
		case label == "- Closed":
			event.kind, event.text = closed, rest
		case label == "- Open":
			event.kind, event.text = opened, rest
		default:
			continue
		}
		for {
			space := strings.LastIndexByte(event.text, ' ')
			mark := event.text[space+1:]
			if space < 0 || mark != generalMark && !strings.HasPrefix(mark, projectMark) {
				break
			}
			event.text, event.audience = event.text[:space], event.audience.with(mark)
		}
		if p.sees(event.audience) {
			events = append(events, event)
		}
	}
	return events
}
