package agents

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // limits name a zone, and small containers have no zone files
)

const (
	epochPattern    = `(?i)(?:limit reached\||resets_at\W{1,4})(\d{10})\b`
	secondsPattern  = `(?i)resets_in_seconds\W{1,4}(\d{1,8})\b`
	spanPattern     = `(\d{1,8}(?:\.\d+)?) ?(days?|d|hours?|hrs?|h|minutes?|mins?|ms|m|seconds?|secs?|s)`
	durationPattern = `(?i)(?:try again|resets?|retry) (?:in|after) ((?:` + spanPattern + `(?:,? (?:and )?)?)+)\b`
	clockPattern    = `(?i)(?:resets?|try again)(?: at| on)? ` +
		`(?:(?P<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?` +
		`(?:(?P<month>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (?P<day>\d{1,2})(?:st|nd|rd|th)?,? (?:(?P<year>\d{4}),? )?)?` +
		`(?:at )?(?P<hour>\d{1,2})(?::(?P<minute>[0-5]\d))? ?(?P<half>am|pm)?\b(?: \((?P<zone>[^)\s]+)\))?`
)

// justPast is how long after a stated time it still means "now". Messages round down and clocks drift, and
// reading it as tomorrow would lose a day.
const justPast = 10 * time.Minute

// resetTime reads when a limit ends, or returns zero. A time with no zone is in now's.
func resetTime(message string, now time.Time) time.Time {
	message = strings.Join(strings.Fields(message), " ")
	if m := regexp.MustCompile(epochPattern).FindStringSubmatch(message); m != nil {
		return time.Unix(int64(number(m[1])), 0)
	}
	if m := regexp.MustCompile(secondsPattern).FindStringSubmatch(message); m != nil {
		return now.Add(time.Duration(number(m[1])) * time.Second)
	}
	if m := regexp.MustCompile(durationPattern).FindStringSubmatch(message); m != nil {
		return after(strings.ToLower(m[1]), now)
	}
	return clockTime(message, now)
}

// after adds spans such as "4 days 20 hours" or "2h3m5.5s" to now.
func after(spans string, now time.Time) time.Time {
	units := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute, 's': time.Second}
	var total float64
	for _, m := range regexp.MustCompile(spanPattern).FindAllStringSubmatch(spans, -1) {
		unit := units[m[2][0]]
		if m[2] == "ms" {
			unit = time.Millisecond
		}
		count, _ := strconv.ParseFloat(m[1], 64)
		total += count * float64(unit)
	}
	if total > float64(366*24*time.Hour) {
		return time.Time{}
	}
	return now.Add(time.Duration(total))
}

// clockTime finds the next moment that fits a time of day, with whatever weekday, date and zone come with it.
func clockTime(message string, now time.Time) time.Time {
	pattern := regexp.MustCompile(clockPattern)
	m := pattern.FindStringSubmatch(message)
	if m == nil {
		return time.Time{}
	}
	part := func(name string) string { return m[pattern.SubexpIndex(name)] }
	hour, half := number(part("hour")), strings.ToLower(part("half"))
	switch {
	case half == "" && (part("minute") == "" || hour > 23), half != "" && hour > 12:
		return time.Time{}
	case half == "am":
		hour %= 12
	case half == "pm":
		hour = hour%12 + 12
	}
	if name := part("zone"); name != "" {
		zone, err := time.LoadLocation(name)
		if err != nil {
			return time.Time{}
		}
		now = now.In(zone)
	}
	fits := func(t time.Time, name, layout string) bool {
		return part(name) == "" || strings.EqualFold(strings.TrimPrefix(part(name), "0"), t.Format(layout))
	}
	// No limit lasts half a year: a date that far off is one that has just gone by.
	for days := -1; days < 183; days++ {
		t := time.Date(now.Year(), now.Month(), now.Day()+days, hour, number(part("minute")), 0, 0, now.Location())
		if now.Sub(t) < justPast &&
			fits(t, "weekday", "Mon") && fits(t, "month", "Jan") && fits(t, "day", "2") && fits(t, "year", "2006") {
			return t
		}
	}
	return time.Time{}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
