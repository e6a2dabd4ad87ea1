package mission

import (
	"fmt"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/specs"
)

const stampLayout = "Mon 2 Jan 2006 15:04 MST"

// parseStamp reads the deadline of a file, which may be launched anywhere and so must name its zone.
func parseStamp(value string) (time.Time, error) {
	if value == "" {
		return time.Time{}, nil
	}
	compact := strings.Replace(strings.ToUpper(text.Line(value)), " ", "T", 1)
	compact = strings.NewReplacer(" ", "", "UTC", "Z").Replace(compact)
	for _, clock := range []string{"15:04:05", "15:04"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
			if at, err := time.Parse("2006-01-02T"+clock+zone, compact); err == nil {
				return at, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("the deadline %q is not a date and time with a zone; write it as 2030-01-31T18:00:00+01:00", text.Head(value, 60))
}

// ParseDeadline reads what a person types: a length of time from now, a time in their own zone, or "none", which
// gives the zero time.
func ParseDeadline(value string, now time.Time) (time.Time, error) {
	if value = text.Line(value); value == "" || strings.EqualFold(value, "none") {
		return time.Time{}, nil
	}
	if span, err := specs.ParseDuration(strings.TrimPrefix(value, "in ")); err == nil {
		return now.Add(span).Add(time.Second - 1).Truncate(time.Second), nil
	}
	at, err := parseStamp(value)
	for _, layout := range []string{"2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02 15:04:05", "2006-01-02T15:04:05"} {
		if err != nil {
			at, err = time.ParseInLocation(layout, value, now.Location())
		}
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("%q is not a deadline; use a length of time such as 8h, a time such as %s, or none",
			text.Head(value, 60), now.AddDate(0, 0, 1).Format("2006-01-02 15:04"))
	}
	if !at.After(now) {
		return time.Time{}, fmt.Errorf("%s has passed; give a later time", at.Local().Format(stampLayout))
	}
	return at, nil
}

func stillAhead(deadline, now time.Time) error {
	if deadline.IsZero() || deadline.After(now) {
		return nil
	}
	return fmt.Errorf("the deadline, %s, has passed; give a later one, or none, with --deadline", deadline.Local().Format(stampLayout))
}

// timeLeft reads "3h20m left" or "5m overdue".
func timeLeft(deadline, now time.Time) string {
	left := deadline.Sub(now)
	span := strings.TrimSuffix(max(left.Abs().Round(time.Minute), time.Minute).String(), "0s")
	if left > 0 {
		return span + " left"
	}
	return span + " overdue"
}
