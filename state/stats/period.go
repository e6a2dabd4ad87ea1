package stats

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"loopgate/internal/text"
	"loopgate/specs"
	"loopgate/state"
)

var calendarSpan = text.Pattern(`^([1-9]\d{0,2})\s*(w|weeks?|mo|months?|y|years?)$`)

// ParseSince reads the start of a period: a length of time back from now (12h, 7d, 2w, 3mo, 1y), a date in now's
// time zone, a time in RFC 3339 form, "today" or "all". For "all" it returns the zero time.
func ParseSince(s string, now time.Time) (time.Time, error) {
	s = strings.TrimSpace(s)
	word := strings.TrimSuffix(strings.ToLower(s), " ago")
	switch word {
	case "", "all":
		return time.Time{}, nil
	case "today":
		return time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location()), nil
	}
	if m := calendarSpan().FindStringSubmatch(word); m != nil {
		n, _ := strconv.Atoi(m[1])
		switch m[2][0] {
		case 'w':
			return now.AddDate(0, 0, -7*n), nil
		case 'm':
			return now.AddDate(0, -n, 0), nil
		}
		return now.AddDate(-n, 0, 0), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05"} {
		if at, err := time.ParseInLocation(layout, s, now.Location()); err == nil {
			return at, nil
		}
	}
	if length, err := specs.ParseDuration(word); err == nil {
		return now.Add(-length), nil
	}
	return time.Time{}, fmt.Errorf("%q is not a period; use a length such as 12h, 7d, 2w or 3mo, or a date such as %s",
		text.Head(s, 60), now.Format(time.DateOnly))
}

// Trend is the runs of a period, in equal steps of time.
type Trend struct {
	StepHours int      `json:"stepHours"`
	Buckets   []Bucket `json:"buckets"`
}

// Bucket is one step of a Trend.
type Bucket struct {
	Start    time.Time `json:"start"`
	Runs     int       `json:"runs"`
	Accepted int       `json:"accepted"`
}

// ending is all that a trend needs of a run.
type ending struct {
	at       int64 // in Unix seconds
	accepted bool
}

func appendEnding(endings []ending, date time.Time, accepted bool) []ending {
	if date.IsZero() {
		return endings
	}
	if len(endings) == cap(endings) { // append grows a long slice by only a quarter, and leaves four times its size behind
		endings = append(make([]ending, 0, 2*len(endings)), endings...)
	}
	return append(endings, ending{date.Unix(), accepted})
}

// TrendOf spreads runs over at most limit buckets: hours, days, weeks or several weeks, by the clock of zone. Runs
// with no date are left out.
func TrendOf(runs []*Run, limit int, zone *time.Location) Trend {
	endings := make([]ending, 0, len(runs))
	for _, run := range runs {
		endings = appendEnding(endings, run.date, run.outcome.Stands())
	}
	return trendOf(endings, limit, zone)
}

func trendOf(endings []ending, limit int, zone *time.Location) Trend {
	const day, week = 24, 7 * 24
	if len(endings) == 0 {
		return Trend{StepHours: day, Buckets: []Bucket{}}
	}
	earliest, latest := endings[0].at, endings[0].at
	for _, e := range endings {
		earliest, latest = min(earliest, e.at), max(latest, e.at)
	}
	// Hours are counted on the wall clock, so that a day is a day across a change of summer time.
	first := time.Unix(earliest, 0).In(zone)
	midnight := time.Date(first.Year(), first.Month(), first.Day(), 0, 0, 0, 0, time.UTC).Unix()
	hour := func(at int64) int {
		_, offset := time.Unix(at, 0).In(zone).Zone()
		return max(0, int((at+int64(offset)-midnight)/3600))
	}
	limit = max(limit, 1)
	origin, last := 0, hour(latest)
	step := (last/limit/week + 1) * week
	if since := last - first.Hour(); since < min(limit, day) {
		origin, step = first.Hour(), 1
	} else if last/day < limit {
		step = day
	}
	trend := Trend{StepHours: step, Buckets: make([]Bucket, max(0, last-origin)/step+1)}
	for i := range trend.Buckets {
		trend.Buckets[i].Start = time.Date(first.Year(), first.Month(), first.Day(), origin+i*step, 0, 0, 0, zone)
	}
	for _, e := range endings {
		bucket := &trend.Buckets[min(max(0, hour(e.at)-origin)/step, len(trend.Buckets)-1)]
		bucket.Runs++
		bucket.Accepted += count(e.accepted)
	}
	return trend
}

// Step reads "hour", "day", "week" or "3 weeks".
func (t Trend) Step() string {
	if word, ok := map[int]string{1: "hour", 24: "day", 7 * 24: "week"}[t.StepHours]; ok {
		return word
	}
	return state.Plural(t.StepHours/(7*24), "week")
}
