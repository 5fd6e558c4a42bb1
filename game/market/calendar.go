package market

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// buildPeriodNamer returns what names a row's period, which may take several columns. A year, a month and a day
// become a date such as 2020-01-31, and come first.
func (s *sheet) buildPeriodNamer() func(row int) string {
	names := []string{"period", "round", "snapshot", "timestamp", "datetime", "year", "month", "date", "day", "time", "hour", "minute", "interval", "timestep"}
	var dateParts, parts []field
	for _, name := range names {
		if f := s.findOptionalField(table.Field{Names: []string{name}}); f.column != nil {
			if parts = append(parts, f); name == "year" || name == "month" || name == "day" {
				dateParts = append(dateParts, f)
			}
		}
	}
	if len(dateParts) == 3 {
		parts = slices.DeleteFunc(parts, func(f field) bool { return slices.Contains(dateParts, f) })
	}
	padToTwoDigits := func(text string) string { return strings.Repeat("0", max(2-len(text), 0)) + text }
	return func(row int) string {
		var words []string
		if len(dateParts) == 3 {
			words = append(words, dateParts[0].readText(row)+"-"+padToTwoDigits(dateParts[1].readText(row))+"-"+padToTwoDigits(dateParts[2].readText(row)))
		}
		for _, part := range parts {
			words = append(words, part.readText(row))
		}
		return strings.Join(words, " ")
	}
}

func hasNames(periods []string) bool { return len(periods) > 0 && periods[0] != "" }

// SelectPeriods keeps the periods from one to another, both included. Each is a number from 1, the start of a
// name, such as a date, or empty for no limit.
func (g *Grid) SelectPeriods(from, to string) error {
	first, _, fromErr := g.findPeriods(cmp.Or(from, "1"))
	_, last, toErr := g.findPeriods(cmp.Or(to, strconv.Itoa(len(g.Demand))))
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	} else if last < first {
		return newInputError("periods", "from is period %d, which comes after to, period %d", first+1, last+1)
	}
	g.firstPeriod, g.tablePeriodCount, g.Demand = first, len(g.Demand), slices.Clone(g.Demand[first:last+1])
	if hasNames(g.Periods) {
		g.Periods = g.Periods[first : last+1]
	}
	for i := range g.Plants {
		if p := &g.Plants[i]; p.Availability != nil {
			p.Availability = p.Availability[first : last+1]
		}
	}
	return nil
}

// findPeriods returns the indices of the first and the last period that text names.
func (g *Grid) findPeriods(text string) (first, last int, err error) {
	if number, err := strconv.Atoi(text); err == nil {
		if number < 1 || number > len(g.Demand) {
			return 0, 0, newInputError("periods", "there is no period %d; they are numbered from 1 to %d", number, len(g.Demand))
		}
		return number - 1, number - 1, nil
	}
	first = -1
	for period, name := range g.Periods {
		if rest, isPrefix := strings.CutPrefix(name, text); isPrefix && (rest == "" || rest[0] < '0' || rest[0] > '9') {
			if last = period; first < 0 {
				first = period
			}
		}
	}
	if first >= 0 {
		return first, last, nil
	}
	known := fmt.Sprintf("they have only numbers, from 1 to %d", len(g.Demand))
	if hasNames(g.Periods) {
		known = fmt.Sprintf("they run from %s to %s", source.QuoteTruncated(g.Periods[0]), source.QuoteTruncated(g.Periods[len(g.Periods)-1]))
	}
	return 0, 0, newInputError("periods", "no period's name starts with %s; %s", source.QuoteTruncated(text), known)
}

// alignPeriods returns the row of a table for each period: by name if both have names in common, and otherwise by order.
// A demand of one period is first repeated for each row.
func (g *Grid) alignPeriods(s *sheet) (rows []int, err error) {
	getName, names, rowsByName := s.buildPeriodNamer(), make([]string, s.Len()), map[string]int{}
	for row := range names {
		names[row] = getName(row)
		rowsByName[names[row]] = row
	}
	if !hasNames(names) {
		s.recordError(s.RejectEmptyRows())
	}
	if len(g.Demand) == 1 && g.tablePeriodCount == 0 && s.Len() > 1 {
		if err := g.ScaleDemand(slices.Repeat([]float64{1}, s.Len())); err != nil {
			return nil, err
		}
		g.Periods = nil
	}
	isKnown := func(name string) bool { _, known := rowsByName[name]; return known }
	isNamed := hasNames(names) && hasNames(g.Periods)
	if isNamed && len(rowsByName) == len(names) && slices.ContainsFunc(g.Periods, isKnown) {
		for _, name := range g.Periods {
			if !isKnown(name) {
				return nil, s.Errorf("there is no row for the period %s, which the demand has", source.QuoteTruncated(name))
			}
			rows = append(rows, rowsByName[name])
		}
		return rows, nil
	}
	if rows = g.listRowsInOrder(s.Len()); rows == nil {
		return nil, s.Errorf("the table has %d rows, and the demand has %d periods; give a row for each, or name the periods alike in both", s.Len(), len(g.Demand))
	}
	if isNamed && names[rows[0]] != g.Periods[0] {
		g.Notices = append(g.Notices, s.Noticef("rows are matched by order, so the period %s has the row %s", source.QuoteTruncated(g.Periods[0]), source.QuoteTruncated(names[rows[0]])))
	} else if !hasNames(g.Periods) && len(names) >= len(rows) {
		g.Periods = names[rows[0]:][:len(rows)]
	}
	return rows, nil
}

// listRowsInOrder returns the row for each period in a table of rowCount rows, or nil if the counts do not fit.
func (g *Grid) listRowsInOrder(rowCount int) []int {
	rows := make([]int, len(g.Demand))
	for period := range rows {
		switch rowCount {
		case len(g.Demand):
			rows[period] = period
		case g.tablePeriodCount:
			rows[period] = g.firstPeriod + period
		case 1:
		default:
			return nil
		}
	}
	return rows
}
