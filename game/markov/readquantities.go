package markov

// Quantity is a column c_NAME of a table.
type Quantity struct {
	Name   string
	Values []float64 // by outcome, state by state
}

// ReadWithQuantities is [Read] for a table whose columns c_NAME hold values that constraints can name.
func ReadWithQuantities(name string, data []byte) (Spec, error) { return readTable(name, data, true) }

// readQuantities sets r.Quantities. r.outcomeRows has the row of each outcome.
func (r *reader) readQuantities() error {
	columns, names := r.findPrefixedColumns("c")
	for k := range columns {
		column, err := r.Column(columns[k].Name) // which rejects a repeated name
		if err != nil {
			return err
		}
		quantity := Quantity{Name: names[k], Values: make([]float64, len(r.outcomeRows))}
		for outcome, row := range r.outcomeRows {
			if quantity.Values[outcome], err = column.Cell(row).ParseNumber(); err != nil {
				return err
			}
		}
		r.Quantities = append(r.Quantities, quantity)
	}
	return nil
}
