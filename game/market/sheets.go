package market

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/settle.git/internal/base/lazyregexp"
	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// A sheet is a user's table, which keeps the first error that is found in it.
type sheet struct {
	*table.Columns
	absent []table.Field // the optional fields that it lacks, and that would change the result
	err    error
}

// A field is a column that may be absent.
type field struct {
	*sheet
	column *table.Column
}

func openSheet(name string, data []byte) (*sheet, error) {
	cells, err := table.Parse(name, data)
	if err != nil {
		return nil, err
	}
	columns, err := cells.ReadColumns()
	return &sheet{Columns: columns}, err
}

var (
	otherUnit    = lazyregexp.New(`(?i)[ _(\[/][kg](wh?|va)\b`)
	relativeUnit = lazyregexp.New(`(?i)[(\[]\s*(%|percent|p\.?u\b|k?a\s*[)\]])`)
)

// findOptionalField finds a column by one of its names, with or without a unit after it.
func (s *sheet) findOptionalField(known table.Field) field {
	column, err := s.Find(known)
	if s.recordError(err); column == nil {
		if known.Keywords != nil {
			s.absent = append(s.absent, known)
		}
		return field{sheet: s}
	}
	return s.useColumn(column)
}

func (s *sheet) useColumn(column *table.Column) field {
	if otherUnit().MatchString(column.Name) {
		s.recordError(s.Errorf("convert the column %s: power is in MW, and prices are for a MWh", source.QuoteTruncated(column.Name)))
	}
	return field{s, column}
}

func (s *sheet) findRequiredField(known table.Field) field {
	column, err := s.Require(known)
	if s.recordError(err); column == nil {
		return field{sheet: s}
	}
	return s.useColumn(column)
}

// refuseRelativeUnits refuses a column of power that is in percent, per unit or amperes.
func (s *sheet) refuseRelativeUnits(fields ...field) {
	for _, f := range fields {
		if f.column != nil && relativeUnit().MatchString(f.column.Name) {
			s.recordError(s.Errorf("convert the column %s: power is in MW", source.QuoteTruncated(f.column.Name)))
		}
	}
}

// listRowsInService returns the rows that a column of status, if there is one, does not take out of service.
func (g *Grid) listRowsInService(s *sheet) (rows []int) {
	status := s.findOptionalField(statusField)
	var skipped []string
	for row := range s.Len() {
		if slices.Contains(outOfServiceValues, strings.ToLower(status.readText(row))) {
			skipped = append(skipped, strconv.Itoa(status.column.Cell(row).Line()))
		} else {
			rows = append(rows, row)
		}
	}
	switch {
	case rows == nil:
		s.recordError(s.Errorf("the column %s takes every row out of service", source.QuoteTruncated(status.column.Name)))
	case skipped != nil:
		g.Notices = append(g.Notices, s.Noticef("ignored lines, which are out of service by the column %s: %s", source.QuoteTruncated(status.column.Name), source.FormatList(skipped)))
	}
	return rows
}

func (s *sheet) recordError(err error) { s.err = cmp.Or(s.err, err) }

func (f field) readText(row int) string {
	if f.column == nil {
		return ""
	}
	return f.column.Cell(row).Text()
}

func (f field) readNumber(row int) float64 {
	if f.column == nil {
		return 0
	}
	x, err := f.column.Cell(row).ParseNumber()
	f.recordError(err)
	return x
}

// readNumberOr takes an empty cell for the fallback.
func (f field) readNumberOr(row int, fallback float64) float64 {
	if f.readText(row) == "" {
		return fallback
	}
	return f.readNumber(row)
}

func (f field) checkCell(row int, holds bool, format string, args ...any) {
	if !holds && f.err == nil {
		f.recordError(f.column.Cell(row).Errorf(format, args...))
	}
}

// A busIndex finds a grid's buses by name.
type busIndex struct {
	*Grid
	index map[string]int
}

func (g *Grid) newBusIndex() busIndex {
	a := busIndex{g, map[string]int{}}
	for i, name := range g.Buses {
		a.index[table.NormalizeLabel(name)] = i
	}
	return a
}

func (a busIndex) addBus(name string) int {
	key := table.NormalizeLabel(name)
	if _, known := a.index[key]; !known {
		a.index[key], a.Buses = len(a.Buses), append(a.Buses, name)
	}
	return a.index[key]
}

func (a busIndex) findBus(f field, row int) int {
	bus, known := a.index[table.NormalizeLabel(f.readText(row))]
	if !known && f.err == nil {
		f.checkCell(row, false, "there is no bus %s%s", source.QuoteTruncated(f.readText(row)), source.FormatSuggestion(f.readText(row), a.Buses))
	}
	return bus
}

// ReadLines adds the lines of a table with the columns from and to, and optionally reactance and limit.
func (g *Grid) ReadLines(name string, data []byte) error {
	s, err := openSheet(name, data)
	if err != nil {
		return err
	}
	from, to := s.findRequiredField(fromField), s.findRequiredField(toField)
	reactance, limit, buses := s.findOptionalField(reactanceField), s.findOptionalField(limitField), g.newBusIndex()
	rows := g.listRowsInService(s)
	s.refuseRelativeUnits(limit)
	s.recordError(s.RejectSimilarColumns(s.absent...))
	isZeroUnlimited := limit.column != nil && table.IsSameName(table.StripUnit(limit.column.Name), "rate_a") // as in MATPOWER
	for _, row := range rows {
		if s.err != nil {
			break
		}
		l := Line{From: buses.addBus(from.readText(row)), To: buses.addBus(to.readText(row)), Susceptance: 1, MaxFlow: limit.readNumberOr(row, math.Inf(1))}
		if isZeroUnlimited && l.MaxFlow == 0 {
			l.MaxFlow = math.Inf(1)
		}
		if l.MinFlow = -l.MaxFlow; reactance.column != nil {
			l.Susceptance = 1 / reactance.readNumber(row)
		}
		from.checkCell(row, from.readText(row) != "" && to.readText(row) != "" && l.From != l.To, "a line joins two different buses")
		reactance.checkCell(row, !math.IsInf(l.Susceptance, 0), "a reactance must not be 0")
		limit.checkCell(row, l.MaxFlow > 0, "a limit must be positive; leave it empty for none, or leave out a line that is open")
		g.Lines = append(g.Lines, l)
	}
	g.Notices = append(g.Notices, s.Notices()...)
	return s.err
}

// HasPlantColumns reports whether a file is a table with the columns that plants need.
func HasPlantColumns(name string, data []byte) bool {
	s, err := openSheet(name, data)
	return err == nil && s.findRequiredField(capacityField).column != nil && s.findRequiredField(costField).column != nil
}

// ReadPlants adds the plants of a table with the columns capacity and cost, and optionally name, firm,
// bus, minimum, quadratic and fixed. In a grid with no lines, they all stand at one bus.
func (g *Grid) ReadPlants(name string, data []byte) error {
	s, err := openSheet(name, data)
	if err != nil {
		return err
	}
	maxOutput, linear := s.findRequiredField(capacityField), s.findRequiredField(costField)
	minOutput, quadratic := s.findOptionalField(minimumField), s.findOptionalField(quadraticField)
	title, firm, fixed := s.findOptionalField(nameField), s.findOptionalField(firmField), s.findOptionalField(fixedField)
	site, buses, firms := field{sheet: s}, g.newBusIndex(), map[string]string{}
	if len(g.Lines) > 0 {
		site = s.findRequiredField(busField)
	} else {
		buses.addBus("all")
	}
	rows := g.listRowsInService(s)
	s.refuseRelativeUnits(maxOutput, minOutput)
	s.recordError(s.RejectSimilarColumns(s.absent...))
	for row := range s.Len() {
		if _, isInService := slices.BinarySearch(rows, row); !isInService && title.column != nil {
			g.retiredPlants = append(g.retiredPlants, title.readText(row))
		}
	}
	var unowned []string
	for _, row := range rows {
		if s.err != nil {
			break
		}
		p := Plant{
			Name: cmp.Or(title.readText(row), fmt.Sprint("plant ", row+1)), MinOutput: minOutput.readNumberOr(row, 0), MaxOutput: maxOutput.readNumber(row),
			Fixed: fixed.readNumberOr(row, 0), Linear: linear.readNumber(row), Quadratic: quadratic.readNumberOr(row, 0),
		}
		owner := cmp.Or(firm.readText(row), p.Name)
		p.Firm = cmp.Or(firms[table.NormalizeLabel(owner)], owner)
		if firms[table.NormalizeLabel(owner)] = p.Firm; site.column != nil {
			p.Bus = buses.findBus(site, row)
		}
		maxOutput.checkCell(row, p.MinOutput <= p.MaxOutput, "the capacity must not be below the minimum output, %v", p.MinOutput)
		quadratic.checkCell(row, p.Quadratic >= 0, "a quadratic cost must not be negative")
		if g.Plants = append(g.Plants, p); firm.column != nil && firm.readText(row) == "" {
			unowned = append(unowned, source.QuoteTruncated(p.Name))
		}
	}
	if g.Notices = append(g.Notices, s.Notices()...); unowned != nil {
		g.Notices = append(g.Notices, s.Noticef("plants with no firm, each of which is a firm of its own: %s", source.FormatList(unowned)))
	}
	return s.err
}
