package finite

// PayoffsByAction returns a copy of the payoffs of player, with a row for each of its actions and a column for
// each opponent profile, in profile order.
func (t *Table) PayoffsByAction(player int) [][]float64 {
	payoffs, size, stride := t.Payoffs[player], len(t.Actions[player]), t.Strides()[player]
	rows := make([][]float64, size)
	for action := range rows {
		rows[action] = make([]float64, 0, len(payoffs)/size)
		for offset := action * stride; offset < len(payoffs); offset += size * stride {
			rows[action] = append(rows[action], payoffs[offset:offset+stride]...)
		}
	}
	return rows
}
