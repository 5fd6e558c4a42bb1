package game

import "example.com/settle.git/tape"

// Constrained is an arena whose players may share constraints. Each component of a constraint has a
// price, which is the same for all players.
type Constrained interface {
	// Constraints names the components. The other methods are called only if there are any.
	Constraints() []string
	// ConstraintExcess records by how much each is exceeded, as a shared vector. It is met where that is not
	// positive.
	ConstraintExcess(actions Profile) *tape.Value
	// ChargeConstraintPrices records ⟨prices, excess⟩ and its gradient in each player's own action: what the prices
	// take from each group's reply.
	ChargeConstraintPrices(actions Profile, prices *tape.Value) []Reply
}

// NewPriceTable lists the constraints with their prices and excesses.
func NewPriceTable(constraints []string, prices, excesses []float64) Table {
	table := Table{Name: "prices", Columns: []string{"constraint", "price", "excess"}}
	for k, name := range constraints {
		table.Rows = append(table.Rows, []any{name, prices[k], excesses[k]})
	}
	return table
}
