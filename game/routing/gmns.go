package routing

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// LinkOptions completes a GMNS or AequilibraE table. Its zero value is valid.
type LinkOptions struct {
	// MetresPerLength is the unit of the lengths, and MetresPerHour that of the speeds. Unless both are known they
	// count as matching, as miles and mph do. AequilibraE's are metres and km/h.
	MetresPerLength, MetresPerHour float64
	// DefaultSpeed replaces a missing speed. Zero means the median of the other links.
	DefaultSpeed float64
}

const metresPerMile, metresPerKilometre, metresPerFoot = 1609.344, 1000, 0.3048

// LengthUnits and SpeedUnits map the names of units to their values in [LinkOptions].
var (
	LengthUnits = map[string]float64{
		"mile": metresPerMile, "miles": metresPerMile, "mi": metresPerMile, "foot": metresPerFoot, "feet": metresPerFoot, "ft": metresPerFoot,
		"kilometer": metresPerKilometre, "kilometre": metresPerKilometre, "km": metresPerKilometre, "meter": 1, "metre": 1, "m": 1,
	}
	SpeedUnits = map[string]float64{"mph": metresPerMile, "kph": metresPerKilometre, "kmh": metresPerKilometre, "kmph": metresPerKilometre, "km/h": metresPerKilometre}
)

// ReadConfig reads the units in a GMNS config table.
func ReadConfig(file string, data []byte) (options LinkOptions, err error) {
	t, err := readColumns(file, data)
	if err != nil {
		return options, err
	}
	if t.Len() == 0 {
		return options, nil
	}
	r := &rowReader{Columns: t}
	readUnit := func(name string, units map[string]float64) float64 {
		column := r.findColumn(name)
		text := readWord(column, 0)
		if text != "" && units[text] == 0 {
			r.recordError(column.Cell(0).Errorf("unknown unit %s; the units are mile, foot, km and meter, and mph and kph", source.QuoteTruncated(text)))
		}
		return units[text]
	}
	options = LinkOptions{MetresPerLength: readUnit("long_length", LengthUnits), MetresPerHour: readUnit("speed", SpeedUnits)}
	return options, r.err
}

func readColumns(file string, data []byte) (*table.Columns, error) {
	sheet, err := table.Parse(file, data)
	if err != nil {
		return nil, err
	}
	return sheet.ReadColumns()
}

// rowReader reads optional columns cell by cell, and records the first error.
type rowReader struct {
	*table.Columns
	err error
}

func (r *rowReader) recordError(err error) { r.err = cmp.Or(r.err, err) }

// findColumn returns the column with the first of names that any has, or nil.
func (r *rowReader) findColumn(names ...string) *table.Column {
	column, err := r.Find(table.Field{Names: names})
	r.recordError(err)
	return column
}

// readNumber returns a cell's number, or fallback if column is nil or the cell is empty.
func (r *rowReader) readNumber(column *table.Column, row int, fallback float64) float64 {
	if readWord(column, row) == "" {
		return fallback
	}
	x, err := column.Cell(row).ParseNumber()
	r.recordError(err)
	return x
}

// readID returns a cell's node or zone.
func (r *rowReader) readID(column *table.Column, row int) int {
	x := r.readNumber(column, row, -1)
	if !isNodeID(x) {
		r.recordError(column.Cell(row).Errorf("an ID must be a non-negative integer"))
	}
	return int(x)
}

// readWord returns a cell's text in lower case, or "" if column is nil or the cell is a database's null.
func readWord(column *table.Column, row int) string {
	if column == nil {
		return ""
	}
	if text := strings.ToLower(strings.TrimSpace(column.Cell(row).Text())); text != "null" {
		return text
	}
	return ""
}

// isModelTable reports whether t is a link table of GMNS or AequilibraE. One that states its whole cost function in
// Settle's columns is an ordinary table.
func isModelTable(t *table.Columns) bool {
	hasCostFunction := t.Has(linkFields[1].Names...) && t.Has(linkFields[2].Names...) && t.Has(linkFields[3].Names...)
	return t.Has("a_node") && t.Has("b_node") || t.Has("to_node_id") && t.Has("link_id", "free_speed") && !hasCostFunction
}

// directionColumns holds the columns that describe one direction of a link. Each may be nil.
type directionColumns struct{ time, speed, capacity, laneCapacity, lanes, b, power, toll *table.Column }

// modelReader reads a GMNS or AequilibraE link table.
type modelReader struct {
	rowReader
	LinkOptions
	isAequilibraE                                  bool
	id, length, direction, uses                    *table.Column
	columns                                        [2]directionColumns // as in the row, and reversed
	facility                                       *table.Column
	medianLength                                   float64 // NaN if no link has a length
	uncongestedCount, defaultCount, estimatedCount int
}

func newModelReader(t *table.Columns, options LinkOptions) *modelReader {
	r := &modelReader{Columns: t, LinkOptions: options, isAequilibraE: t.Has("a_node")}
	r.id, r.length = r.findColumn("link_id"), r.findColumn("length", "distance")
	r.direction, r.uses = r.findColumn("directed"), r.findColumn("allowed_uses", "allowed_us")
	if r.isAequilibraE {
		r.direction, r.uses = r.findColumn("direction"), r.findColumn("modes")
		r.MetresPerLength, r.MetresPerHour = cmp.Or(r.MetresPerLength, 1), cmp.Or(r.MetresPerHour, metresPerKilometre)
	}
	for i, suffix := range []string{"_ab", "_ba"} {
		find := func(names ...string) *table.Column {
			var headings []string
			for _, name := range names {
				headings = append(headings, name+suffix, name)
			}
			return r.findColumn(headings...)
		}
		c := directionColumns{
			time: find("vdf_fftt1", "vdf_fftt", "free_flow_time", "travel_time", "time", "fftt"), speed: find("free_speed", "speed"), toll: find("toll", "vdf_toll"),
			b: find("vdf_alpha1", "vdf_alpha", "bpr_alpha", "alpha", "B"), power: find("vdf_beta1", "vdf_beta", "bpr_beta", "beta", "power"),
		}
		if r.isAequilibraE {
			c.capacity = find("capacity")
		} else {
			c.capacity, c.laneCapacity, c.lanes = find("vdf_cap1", "vdf_cap"), find("capacity"), find("lanes")
		}
		r.columns[i] = c
	}
	r.facility, r.medianLength = r.findColumn("facility_type", "link_type_name"), r.computeMedian(r.length)
	r.DefaultSpeed = cmp.Or(r.DefaultSpeed, r.computeMedian(r.columns[0].speed))
	return r
}

// computeMedian returns the median of the positive values that links for cars have in column, or NaN if there is none.
func (r *modelReader) computeMedian(column *table.Column) float64 {
	var values []float64
	for row := range r.Len() {
		if x := r.readNumber(column, row, 0); x > 0 && r.allowsCars(row) {
			values = append(values, x)
		}
	}
	if values == nil {
		return math.NaN()
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// readModelLinks reads a GMNS or AequilibraE link table. Times are in minutes.
func readModelLinks(file string, t *table.Columns, options LinkOptions) (Network, error) {
	n, r, excludedCount := Network{File: file, IsModelTable: true}, newModelReader(t, options), 0
	pairs, err := readNodePairs(file, t)
	if err != nil {
		return n, err
	}
	for row := 0; row < len(pairs) && r.err == nil; row++ {
		if !r.allowsCars(row) {
			excludedCount++
			continue
		}
		hasForward, hasReverse := r.readDirections(row)
		if p := pairs[row]; hasForward {
			n.Links = append(n.Links, r.readLink(row, Link{From: p.from, To: p.to, Line: p.line}, &r.columns[0]))
		}
		if p := pairs[row]; hasReverse {
			n.Links = append(n.Links, r.readLink(row, Link{From: p.to, To: p.from, Line: p.line, IsReversed: true}, &r.columns[1]))
		}
	}
	if r.err == nil && n.Links == nil {
		return n, source.Position{File: file}.Errorf("the file has no links that allow cars")
	}
	const maxTypicalMinutes = 60
	slowCount := 0
	for _, l := range n.Links {
		if l.FreeFlowTime > maxTypicalMinutes {
			slowCount++
		}
	}
	addNotice := func(applies bool, count int, text string) {
		if applies {
			n.Notices = append(n.Notices, fmt.Sprintf("%s: %d links %s", file, count, text))
		}
	}
	addNotice(excludedCount > 0, excludedCount, "do not allow cars, and are left out")
	addNotice(r.uncongestedCount > 0, r.uncongestedCount, "have no capacity given, and are never congested")
	addNotice(r.estimatedCount > 0, r.estimatedCount, "have no speed or no length, and get game.default_speed or the median of the others")
	addNotice(r.defaultCount > 0, r.defaultCount, "have no alpha or beta given, and get 0.15 and 4")
	addNotice(2*slowCount > len(n.Links), slowCount, "take over an hour at free flow; if the lengths are in feet or metres, set game.length_unit and game.speed_unit")
	return n, r.err
}

// otherModes are the uses and the facility types of GMNS that are not for cars.
var otherModes = []string{
	"walk", "w", "ped", "pedestrian", "bike", "b", "bicycle", "bus", "transit", "none",
	"rail", "railway", "light_rail", "subway", "tram", "aeroway", "footway", "sidewalk", "crosswalk", "cycleway", "bikeway",
}

// allowsCars reports whether a row is open to cars. GMNS lets a data set name its own uses, so any use that is not
// known to be another mode counts.
func (r *modelReader) allowsCars(row int) bool {
	text := readWord(r.uses, row)
	if r.isAequilibraE {
		return text == "" || strings.Contains(text, "c")
	}
	if facility := readWord(r.facility, row); (text == "" || text == "all") && slices.Contains(otherModes, facility) {
		return false
	}
	uses := strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) })
	return len(uses) == 0 || slices.ContainsFunc(uses, func(use string) bool { return !slices.Contains(otherModes, use) })
}

func (r *modelReader) readDirections(row int) (hasForward, hasReverse bool) {
	if r.isAequilibraE {
		direction := r.readNumber(r.direction, row, 0)
		if direction != 0 && math.Abs(direction) != 1 {
			r.recordError(r.direction.Cell(row).Errorf("the direction must be 1, -1, or 0 for both"))
		}
		return direction >= 0, direction <= 0
	}
	return true, !r.readFlag(r.direction, row, true)
}

// readFlag returns a cell's truth value, or fallback if column is nil or the cell is empty.
func (r *rowReader) readFlag(column *table.Column, row int, fallback bool) bool {
	switch text := readWord(column, row); text {
	case "":
	case "1", "1.0", "true", "yes":
		return true
	case "0", "0.0", "false", "no":
		return false
	default:
		r.recordError(column.Cell(row).Errorf("%s must be true or false", source.QuoteTruncated(text)))
	}
	return fallback
}

// readLink returns l with the values of one direction of row.
func (r *modelReader) readLink(row int, l Link, c *directionColumns) Link {
	const defaultB, defaultPower, minutesPerHour = 0.15, 4, 60 // those of the Bureau of Public Roads
	missing := math.NaN()
	if r.id != nil {
		l.ID = r.id.Cell(row).Text()
	}
	l.Length, l.Toll = r.readNumber(r.length, row, 0), r.readNumber(c.toll, row, 0)
	if l.FreeFlowTime = r.readNumber(c.time, row, missing); math.IsNaN(l.FreeFlowTime) {
		speed := r.readNumber(c.speed, row, 0)
		if speed == 0 || readWord(r.length, row) == "" {
			speed, l.Length = cmp.Or(speed, r.DefaultSpeed), r.readNumber(r.length, row, r.medianLength)
			r.estimatedCount++
		}
		if !(speed > 0) || math.IsNaN(l.Length) {
			r.recordError(r.All()[0].PeekCell(row).Errorf("the link from %d to %d needs a free-flow time, or a length and a positive speed; game.default_speed replaces missing speeds", l.From, l.To))
		}
		if l.FreeFlowTime = minutesPerHour * l.Length / speed; r.MetresPerLength > 0 && r.MetresPerHour > 0 {
			l.FreeFlowTime *= r.MetresPerLength / r.MetresPerHour
		}
	}
	l.B, l.Power = r.readNumber(c.b, row, defaultB), r.readNumber(c.power, row, defaultPower)
	l.Capacity = r.readNumber(c.capacity, row, r.readNumber(c.laneCapacity, row, missing)*r.readNumber(c.lanes, row, 1))
	if math.IsNaN(l.Capacity) {
		l.Capacity, l.B = math.Inf(1), 0
		r.uncongestedCount++
	} else if readWord(c.b, row) == "" || readWord(c.power, row) == "" {
		r.defaultCount++
	}
	return l
}
