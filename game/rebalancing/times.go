package rebalancing

import (
	"cmp"
	"slices"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder string

// If neither is given, the file must show which it has.
const (
	DayFirst   DateOrder = "day-first"
	MonthFirst DateOrder = "month-first"
)

// readTimes sets when each trip starts and ends. One with no end time takes its duration, or no time.
func readTimes(trips []Trip, t *table.Columns, ends [2]endpointColumns, layout Layout) error {
	if !ends[0].hasTime() {
		return newMissingColumnError(t, "when a trip starts", "start_time")
	}
	dated := ends[1]["date"] != nil
	ends[1]["date"] = cmp.Or(ends[1]["date"], ends[0]["date"])
	if !dated && ends[1]["time"] == nil {
		ends[1]["date"] = nil
	}
	c, stamps := newTimestampParser(), make([]timestamp, 2*len(trips))
	cell := func(i int) table.Cell { return cmp.Or(ends[i%2]["date"], ends[i%2]["time"]).Cell(i / 2) }
	for i := range stamps {
		var ok bool
		if text := ends[i%2].readDateTime(i / 2); text == "" && i%2 == 1 {
			stamps[i] = stamps[i-1]
		} else if stamps[i], ok = c.parseTimestamp(text); !ok {
			return cell(i).Errorf("%s is not a date and time, such as 2024-03-31 17:05", source.QuoteTruncated(text))
		}
	}
	order := cmp.Or(layout.Dates, inferDateOrder(stamps))
	if order == "" {
		i := slices.IndexFunc(stamps, func(s timestamp) bool { return s.isAmbiguous && s.first != s.second })
		return cell(i).Errorf("%s may have the day or the month first, and no date in the file shows which; set game.dates to %s or %s", source.QuoteTruncated(cell(i).Text()), DayFirst, MonthFirst)
	}
	for i, s := range stamps {
		moment, ok := s.computeUnixTime(order)
		if !ok {
			return cell(i).Errorf("there is no such date as %s, where the others are %s", source.QuoteTruncated(cell(i).Text()), order)
		}
		trip := &trips[i/2]
		if moment -= int64(layout.DayStartHour * 3600); i%2 == 0 {
			trip.Start = moment
		} else if trip.End = moment; !dated && moment < trip.Start && ends[1]["date"] != nil {
			trip.End += secondsPerDay // it ran past midnight
		}
	}
	if !ends[1].hasTime() {
		return addDurations(trips, t)
	}
	return nil
}

// readDateTime joins a date and a time that stand in two columns.
func (e endpointColumns) readDateTime(row int) string {
	date, clock := e.readText("date", row), e.readText("time", row)
	if day, _ := splitTimestamp(clock); date == "" || day != "" && day != clock {
		return clock
	} else if clock == "" {
		return date
	}
	date, _ = splitTimestamp(date)
	return date + " " + clock
}

// inferDateOrder returns the order that the dates allow, or nothing if they allow both and it matters.
func inferDateOrder(stamps []timestamp) DateOrder {
	matters := false
	for _, s := range stamps {
		switch {
		case s.isAmbiguous && s.first > 12:
			return DayFirst
		case s.isAmbiguous && s.second > 12:
			return MonthFirst
		}
		matters = matters || s.isAmbiguous && s.first != s.second && (s.first != stamps[0].first || s.second != stamps[0].second)
	}
	if matters {
		return ""
	}
	return MonthFirst
}

// addDurations ends each trip by a column of durations, if there is one.
func addDurations(trips []Trip, t *table.Columns) error {
	for _, column := range t.All() {
		unit, found := strings.CutPrefix(normaliseName(column.Name), "duration")
		if !found {
			continue
		}
		seconds, known := map[string]float64{"s": 1, "sec": 1, "secs": 1, "seconds": 1, "min": 60, "mins": 60, "minutes": 60, "ms": 1e-3}[strings.TrimPrefix(unit, "in")]
		if !known {
			return t.Errorf("the trips have no end time, and %s has no unit; call it duration_seconds or duration_minutes", source.QuoteTruncated(column.Name))
		}
		durations, err := column.ParseNumbers()
		for row, duration := range durations {
			trips[row].End = trips[row].Start + int64(min(max(duration*seconds, 0), secondsPerDay))
		}
		return err
	}
	return refuseUnknownEndTime(t)
}

// refuseUnknownEndTime refuses an unread column of times, such as returned_on, whose name has a word for the
// end of a trip. Without it every trip would take no time.
func refuseUnknownEndTime(t *table.Columns) error {
	for _, column := range t.UnreadColumns() {
		namesEnd := slices.ContainsFunc(source.SplitWords(column.Name), func(word string) bool {
			return slices.Contains(sides[1].words, word) || slices.Contains(sides[1].words, strings.TrimSuffix(word, "ed")) || word == "arrived"
		})
		if _, isTime := newTimestampParser().parseTimestamp(column.PeekCell(0).Text()); namesEnd && isTime && strings.Contains(column.PeekCell(0).Text(), ":") {
			return t.Errorf("unknown column %s; if it holds the end times, set game.columns: {end_time: %s}, and otherwise delete it", source.QuoteTruncated(column.Name), source.QuoteTruncated(column.Name))
		}
	}
	return nil
}
