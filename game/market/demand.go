package market

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// ReadDemand replaces the demand by that of a table. That has a column demand, and optionally a period and a bus or
// region; or else a row for each period and a column for each bus or region.
func (g *Grid) ReadDemand(name string, data []byte) error {
	s, err := openLabelledSheet(name, data, slices.Concat(g.Buses, g.busRegions), "demand")
	if err != nil {
		return err
	}
	amount, site := s.findOptionalField(demandField), s.findOptionalField(busField)
	period, sites := s.buildPeriodNamer(), g.newSiteIndex()
	if site.column == nil && g.busRegions != nil {
		site = s.findOptionalField(table.Field{Names: regionField.Names[:2]})
		sites.prefersRegions = site.column != nil
	}
	if site.column == nil && period(0) == "" {
		s.recordError(s.RejectEmptyRows())
	}
	if amount.column == nil && site.column == nil {
		if len(g.Lines) > 0 {
			return g.readDemandByColumn(s, period, sites)
		} else if s.countUnusedNumericColumns() > 1 {
			return s.Errorf(`there is no column "demand". A column for each bus needs game.lines, which names the buses; without lines, give their total in a column demand`)
		}
	}
	amount = s.findRequiredField(demandField)
	if s.refuseRelativeUnits(amount); site.column != nil {
		return g.readDemandByRow(amount, site, period, sites)
	}
	s.recordError(s.RejectSimilarColumns(busField))
	var totals []float64
	var names []string
	for row := 0; row < s.Len() && s.err == nil; row++ {
		totals, names = append(totals, amount.readNumber(row)), append(names, period(row))
	}
	if s.err != nil {
		return s.err
	}
	err = g.SetTotalDemands(totals)
	g.Periods, g.Notices = names, append(g.Notices, s.Notices()...)
	return err
}

// openLabelledSheet opens a table whose headings may be labels, which may be numbers.
func openLabelledSheet(name string, data []byte, labels []string, defaults ...string) (*sheet, error) {
	cells, err := table.Parse(name, data)
	if err != nil {
		return nil, err
	}
	columns, err := cells.ReadColumnsWithLabels(labels, defaults...)
	return &sheet{Columns: columns}, err
}

func (g *Grid) readDemandByRow(amount, site field, period func(row int) string, sites *siteIndex) error {
	var demand [][]float64
	var names []string
	s, periods, seen := site.sheet, map[string]int{}, map[[2]string]bool{}
	for row := 0; row < s.Len() && s.err == nil; row++ {
		when, label, shares := period(row), site.readText(row), []busShare{{0, 1}}
		if _, known := periods[when]; !known {
			site.checkCell(row, (len(demand)+1)*len(g.Buses) <= maxLoadCount, tooManyLoadsMessage, maxLoadCount)
			periods[when], demand = len(demand), append(demand, make([]float64, len(g.Buses)))
			names = append(names, when)
		}
		if len(g.Lines) > 0 {
			if shares = sites.findShares(label); shares == nil {
				site.checkCell(row, false, "there is no %s %s%s", sites.describeSites(), source.QuoteTruncated(label), source.FormatSuggestion(label, g.Buses))
			}
		}
		cell := [2]string{when, table.NormalizeLabel(label)}
		site.checkCell(row, !seen[cell], "bus %s has a demand already; give each period its own name, in a column period", source.QuoteTruncated(label))
		seen[cell] = true
		addShares(demand[periods[when]], shares, amount.readNumber(row))
	}
	if sites.rejectMissingRegions(s); s.err == nil {
		g.Demand, g.Periods, g.Notices = demand, names, append(g.Notices, s.Notices()...)
	}
	return s.err
}

// countUnusedNumericColumns counts the columns of numbers that have not been read.
func (s *sheet) countUnusedNumericColumns() (n int) {
	for _, column := range s.UnreadColumns() {
		if column.HasNumbers() {
			n++
		}
	}
	return n
}

// isUnreadNumbers reports whether a column has numbers, and is among unread.
func isUnreadNumbers(column table.Column, unread []table.Column) bool {
	return column.HasNumbers() && slices.ContainsFunc(unread, func(c table.Column) bool { return c.Name == column.Name })
}

func (g *Grid) readDemandByColumn(s *sheet, period func(row int) string, sites *siteIndex) error {
	if s.Len()*len(g.Buses) > maxLoadCount {
		return s.Errorf(tooManyLoadsMessage, maxLoadCount)
	}
	demand, headings := make([][]float64, s.Len()), map[busShare]string{}
	g.Periods = make([]string, len(demand))
	for row := range demand {
		demand[row], g.Periods[row] = make([]float64, len(g.Buses)), period(row)
	}
	unread := s.UnreadColumns()
	for _, column := range s.All() {
		shares := sites.findShares(column.Name)
		if shares == nil {
			shares = sites.findShares(table.StripUnit(column.Name))
		}
		switch {
		case shares == nil && isUnreadNumbers(column, unread):
			return s.Errorf("the column %s is not demand, period or a %s%s", source.QuoteTruncated(column.Name), sites.describeSites(), source.FormatSuggestion(column.Name, g.Buses))
		case shares == nil:
		case headings[shares[0]] != "":
			return s.Errorf("the columns %s and %s are for the same bus; keep one", source.QuoteTruncated(headings[shares[0]]), source.QuoteTruncated(column.Name))
		default:
			loads := s.useColumn(&column)
			for row := range demand {
				addShares(demand[row], shares, loads.readNumber(row))
			}
			headings[shares[0]] = column.Name
		}
	}
	if sites.rejectMissingRegions(s); len(headings) == 0 {
		s.findRequiredField(demandField)
	}
	if len(headings) > 1 && len(headings) == len(sites.regions) && sites.ambiguousCount == len(headings) {
		g.Notices = append(g.Notices, s.Noticef("the columns are read as buses, and could also be regions; for regions, head them like \"area 1\""))
	}
	g.Demand, g.Notices = demand, append(g.Notices, s.Notices()...)
	return s.err
}

// SetTotalDemands replaces the demand by periods with the given totals, spread over the buses as in the first period.
func (g *Grid) SetTotalDemands(totals []float64) error {
	if len(g.Buses) == 1 {
		g.Demand = [][]float64{{1}}
	} else if g.Demand == nil || floats.Sum(g.Demand[0]) <= 0 {
		return newInputError("demand", "a total does not say at which buses the demand is; give a table with the columns bus and demand")
	}
	shares := slices.Clone(g.Demand[0])
	floats.Scale(1/floats.Sum(shares), shares)
	g.Demand, g.Periods = [][]float64{shares}, nil
	return g.ScaleDemand(totals)
}

// ScaleDemand replaces the periods by their multiples, for one factor after another.
func (g *Grid) ScaleDemand(factors []float64) error {
	if len(factors)*len(g.Demand)*len(g.Buses) > maxLoadCount {
		return newInputError("demand", tooManyLoadsMessage, maxLoadCount)
	}
	var demand [][]float64
	var names []string
	for _, factor := range factors {
		for _, name := range g.Periods {
			if name != "" && len(factors) > 1 {
				name = fmt.Sprint(name, " × ", factor)
			}
			names = append(names, name)
		}
		for _, loads := range g.Demand {
			demand = append(demand, floats.ScaleTo(make([]float64, len(loads)), factor, loads))
		}
	}
	for i := range g.Plants {
		if p := &g.Plants[i]; p.Availability != nil {
			p.Availability = slices.Repeat(p.Availability, len(factors))
		}
	}
	g.Demand, g.Periods = demand, names
	return nil
}
