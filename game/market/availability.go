package market

import (
	"cmp"
	"slices"
	"strconv"

	"example.com/settle.git/internal/input/source"
	"example.com/settle.git/internal/input/table"
)

// ListNames returns the names by which a file may refer to a plant: its own and, in a case, its label and its row.
func (p *Plant) ListNames() []string {
	names := []string{p.Name}
	if p.Label != "" {
		names = append(names, p.Label)
	}
	if p.caseRow > 0 {
		names = append(names, strconv.Itoa(p.caseRow))
	}
	return names
}

// An availabilityReader assigns a table's columns to plants.
type availabilityReader struct {
	*sheet
	rows   []int               // by period
	blocks map[string][]*Plant // by normalised name, from the cheapest

	exceededNames []string
	// maxValue and minCapacity, over all columns, tell shares from MW.
	maxValue, minCapacity float64
}

// ReadAvailability limits plants by a table with a row for each period and a column for each plant, in MW. It puts
// a case's generator in service if that has a column. Call it after the demand is set.
func (g *Grid) ReadAvailability(name string, data []byte) error {
	r := availabilityReader{blocks: map[string][]*Plant{}, minCapacity: minCapacityForShares}
	var names []string
	for _, plants := range [][]Plant{g.Plants, g.idlePlants} {
		for i := range plants {
			for _, name := range plants[i].ListNames() {
				if key := table.NormalizeLabel(name); !slices.Contains(r.blocks[key], &plants[i]) {
					names, r.blocks[key] = append(names, name), append(r.blocks[key], &plants[i])
				}
			}
		}
	}
	var err error
	if r.sheet, err = openLabelledSheet(name, data, names); err != nil {
		return err
	}
	if r.rows, err = g.alignPeriods(r.sheet); err != nil {
		return err
	}
	if err := r.readColumns(names, g.retiredPlants); err != nil {
		return err
	}
	if g.Notices = append(g.Notices, r.Notices()...); r.exceededNames != nil {
		g.Notices = append(g.Notices, r.Noticef("availability above the capacity is not used: %s", source.FormatList(r.exceededNames)))
	}
	g.activateIdlePlants()
	return nil
}

// minCapacityForShares is the capacity in MW from which a table with no value above 1 is taken for shares, and refused.
const minCapacityForShares = 10

func (r *availabilityReader) readColumns(names, retiredPlants []string) error {
	columnCount, unread := 0, r.UnreadColumns()
	for _, column := range r.All() {
		key := table.NormalizeLabel(column.Name)
		if r.blocks[key] == nil {
			key = table.NormalizeLabel(table.StripUnit(column.Name))
		}
		switch {
		case r.blocks[key] != nil:
			r.readColumn(r.useColumn(&column), r.blocks[key])
			columnCount++
		case slices.ContainsFunc(retiredPlants, func(name string) bool { return table.NormalizeLabel(name) == key }):
			columnCount++
		case isUnreadNumbers(column, unread):
			r.recordError(r.Errorf("the column %s is not a period or a plant%s", source.QuoteTruncated(column.Name), source.FormatSuggestion(column.Name, names)))
		}
		if r.err != nil {
			return r.err
		}
	}
	switch {
	case columnCount == 0:
		return r.Errorf("no column is named after a plant; availability has a row for each period and a column for each plant")
	case r.maxValue > 0 && r.maxValue <= 1 && r.minCapacity >= minCapacityForShares:
		return r.Errorf("no value is above 1, so these look like shares; availability is in MW, so multiply each column by its plant's capacity")
	}
	return r.err
}

// readColumn divides a column among the blocks of a plant: their minimum outputs first, and then from the cheapest.
func (r *availabilityReader) readColumn(f field, blocks []*Plant) {
	const relativeRounding = 1e-3 // of published figures
	r.refuseRelativeUnits(f)
	if blocks[0].Availability != nil {
		r.recordError(r.Errorf("the plant %s has an availability already", source.QuoteTruncated(f.column.Name)))
	}
	slices.SortStableFunc(blocks, func(a, b *Plant) int { return cmp.Compare(a.Linear, b.Linear) })
	capacity, maxValue := 0.0, 0.0
	for _, p := range blocks {
		capacity, p.Availability = capacity+p.MaxOutput, make([]float64, len(r.rows))
	}
	for period, row := range r.rows {
		remaining := f.readNumber(row)
		if maxValue = max(maxValue, remaining); remaining < 0 {
			f.checkCell(row, false, "an availability must not be negative")
		}
		for _, p := range blocks {
			p.Availability[period] = max(min(remaining, p.MinOutput), 0)
			remaining -= p.Availability[period]
		}
		for _, p := range blocks {
			added := max(min(remaining, p.MaxOutput-p.Availability[period]), 0)
			p.Availability[period], remaining = p.Availability[period]+added, remaining-added
		}
	}
	if r.maxValue, r.minCapacity = max(r.maxValue, maxValue), min(r.minCapacity, capacity); maxValue > capacity*(1+relativeRounding) {
		r.exceededNames = append(r.exceededNames, source.QuoteTruncated(f.column.Name))
	}
}

// activateIdlePlants moves those that have an availability among the plants, in the order of the case.
func (g *Grid) activateIdlePlants() {
	g.Plants = slices.Concat(g.Plants, slices.DeleteFunc(slices.Clone(g.idlePlants), func(p Plant) bool { return p.Availability == nil }))
	g.idlePlants = slices.DeleteFunc(g.idlePlants, func(p Plant) bool { return p.Availability != nil })
	slices.SortStableFunc(g.Plants, func(a, b Plant) int { return cmp.Compare(a.caseRow, b.caseRow) })
}
