package rebalancing

import (
	"strconv"
	"strings"
	"time"

	"example.com/settle.git/internal/base/lazyregexp"
)

// A timestamp is a date and a time as written. A zone is ignored, so days are those of the file's own clock.
type timestamp struct {
	year, first, second int // first is the month, unless the date is ambiguous
	isAmbiguous         bool
	seconds             int64 // since midnight
}

var (
	clockPattern = lazyregexp.New(`(?i)^(\d{1,2})(?::(\d\d)(?::(\d\d)(?:[.,]\d+)?)?|\.(\d\d)(?:\.(\d\d))?) ?(?:([ap])\.?m\.?)? ?(?:Z|[A-Z]{3,4})? ?(?:[+-]\d\d(?::?\d\d)?)?$`)
	datePattern  = lazyregexp.New(`(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/. ]) ?(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,4})$`)
)

// A timestampParser reads timestamps. A file has many, but few dates and times of day, so it caches those.
type timestampParser struct {
	dates  map[string]timestamp
	clocks map[string]int64
}

func newTimestampParser() timestampParser {
	return timestampParser{map[string]timestamp{}, map[string]int64{}}
}

func lookUpCached[T any](known map[string]T, text string, read func(string) (T, bool)) (T, bool) {
	value, ok := known[text]
	if !ok {
		if value, ok = read(text); ok {
			known[text] = value
		}
	}
	return value, ok
}

// parseTimestamp reads a date with or without a time, or a count of seconds or milliseconds since 1970.
func (c timestampParser) parseTimestamp(text string) (s timestamp, ok bool) {
	const digitsOfSeconds, digitsOfMilliseconds = 10, 13
	if count, _, _ := strings.Cut(text, "."); len(count) == digitsOfSeconds || len(count) == digitsOfMilliseconds {
		if seconds, err := strconv.ParseUint(count[:digitsOfSeconds], 10, 63); err == nil {
			return timestamp{year: 1970, first: 1, second: 1, seconds: int64(seconds)}, true
		}
	}
	date, clock := splitTimestamp(text)
	if s, ok = lookUpCached(c.dates, date, readDate); ok && clock != "" {
		s.seconds, ok = lookUpCached(c.clocks, clock, parseTimeOfDay)
	}
	return s, ok
}

// splitTimestamp cuts before the hour.
func splitTimestamp(text string) (date, clock string) {
	mark := strings.IndexByte(text, ':')
	if space := strings.IndexByte(text, ' '); mark < 0 && space > 0 && strings.Contains(text[space:], ".") && strings.Count(text, " ") == 1 {
		return text[:space], text[space+1:]
	} else if mark < 0 {
		return text, ""
	}
	hour := len(strings.TrimRight(text[:mark], "0123456789"))
	return strings.TrimRight(text[:hour], " T_,"), text[hour:]
}

func parseTimeOfDay(text string) (seconds int64, ok bool) {
	parts := clockPattern().FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	hour, minute, second := parseInteger(parts[1]), parseInteger(parts[2]+parts[4]), parseInteger(parts[3]+parts[5])
	if half := strings.ToLower(parts[6]); half != "" && hour <= 12 {
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	return int64(3600*hour + 60*minute + second), hour <= 24 && minute < 60 && second <= 60
}

func readDate(text string) (s timestamp, ok bool) {
	if compact, err := time.Parse("20060102", text); err == nil {
		text = compact.Format(time.DateOnly)
	}
	parts := datePattern().FindStringSubmatch(text)
	if parts == nil {
		return s, false
	}
	a, separator, b, c := parts[1], parts[2], parts[3], parts[4]
	switch {
	case len(a) == 4 && parseInteger(a) > 0:
		s = timestamp{year: parseInteger(a), first: max(parseInteger(b), parseMonth(b)), second: parseInteger(c)}
	case parseMonth(a) > 0:
		s = timestamp{year: parseInteger(c), first: parseMonth(a), second: parseInteger(b)}
	case parseMonth(b) > 0 || separator == ".":
		s = timestamp{year: parseInteger(c), first: max(parseInteger(b), parseMonth(b)), second: parseInteger(a)}
	default:
		s = timestamp{year: parseInteger(c), first: parseInteger(a), second: parseInteger(b), isAmbiguous: true}
	}
	if s.year < 100 {
		s.year += 2000
	}
	return s, s.first > 0 && s.second > 0
}

// parseInteger returns 0 if digits is not an integer.
func parseInteger(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// parseMonth returns 0 if name is not the English name of a month.
func parseMonth(name string) int {
	for m := time.January; m <= time.December && len(name) >= 3; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), strings.ToLower(name)) {
			return int(m)
		}
	}
	return 0
}

// computeUnixTime returns the seconds since 1970, and whether there is such a date.
func (s timestamp) computeUnixTime(order DateOrder) (int64, bool) {
	month, day := s.first, s.second
	if s.isAmbiguous && order == DayFirst {
		month, day = day, month
	}
	midnight := time.Date(s.year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return midnight.Unix() + s.seconds, s.year >= 1970 && month <= 12 && midnight.Day() == day
}
