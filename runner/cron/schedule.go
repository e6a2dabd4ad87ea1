package cron

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	crontab "github.com/robfig/cron/v3"
)

const shortestGap = 5 * time.Minute

// parseSchedule accepts what GitHub documents, which is less than the library reads.
func parseSchedule(expression string) (crontab.Schedule, error) {
	schedule, err := parseFields(expression)
	if err == nil {
		err = checkGaps(schedule)
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not a schedule that GitHub runs: %w\nGive minute, hour, day, month and weekday (0-6, Sunday first) in UTC, in quotes, such as '%s' for Mondays at 06:17",
			expression, err, DefaultSchedule)
	}
	return schedule, nil
}

func parseFields(expression string) (crontab.Schedule, error) {
	fields := strings.Fields(expression)
	switch {
	case strings.HasPrefix(expression, "@"):
		return nil, errors.New("it has no @ shorthands")
	case len(fields) != 5:
		return nil, fmt.Errorf("it needs 5 fields, not %d", len(fields))
	}
	term := regexp.MustCompile(`^(\*|(\d+|[A-Za-z]{3})(-(\d+|[A-Za-z]{3}))?)(/\d+)?$`)
	for _, field := range fields {
		for part := range strings.SplitSeq(field, ",") {
			if !term.MatchString(part) {
				return nil, fmt.Errorf("in %q, use only numbers, names and * , - /", field)
			}
		}
	}
	return crontab.ParseStandard(expression)
}

func checkGaps(schedule crontab.Schedule) error {
	last := schedule.Next(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC))
	if last.IsZero() {
		return errors.New("that day never comes")
	}
	const enough = 2000 // about a week of the densest schedule allowed
	for range enough {
		next := schedule.Next(last)
		if next.IsZero() {
			break
		}
		if next.Sub(last) < shortestGap {
			return fmt.Errorf("%s and %s are less than 5 minutes apart", last.Format("15:04"), next.Format("15:04"))
		}
		last = next
	}
	return nil
}
