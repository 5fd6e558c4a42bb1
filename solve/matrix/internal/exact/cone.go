package exact

import (
	"context"
	"math/big"
	"slices"
)

// MaximiseOverDistributions returns a distribution x that maximises objective·x subject to Ax ≤ 0, where A is
// constraints. The problem must be feasible. It modifies its arguments. The only error is that of ctx.
//
// With the objective shifted to be positive, it suffices to require that x sum to at most 1, so the simplex method
// can start from the origin.
func MaximiseOverDistributions(ctx context.Context, objective []*big.Rat, constraints [][]*big.Rat) ([]*big.Rat, error) {
	n := len(objective)
	subtractMinimum(objective)
	rows := make([][]*big.Int, len(constraints), len(constraints)+2)
	for i, row := range constraints {
		rows[i] = append(scaleToIntegers(row), new(big.Int))
	}
	losses := scaleToIntegers(objective)
	for _, loss := range losses {
		loss.Neg(loss.Add(loss, one))
	}
	rows = append(rows, slices.Repeat([]*big.Int{one}, n+1), append(losses, new(big.Int)))

	t := &tableau{nonbasic: newLabelRange(0, n), basic: newLabelRange(n, len(rows)-1)}
	t.integerMatrix = newIntegerMatrix(len(rows), n+1, func(i, j int) *big.Int { return rows[i][j] })
	t.indexLabels(n + len(t.basic))
	t, err := t.maximiseObjective(ctx)
	if err != nil {
		return nil, err
	}
	return t.extractDistribution(newLabelRange(0, n)), nil
}
